from .comparison import Comparison, compare, compare_evaluations
from .figures import Evaluation
from .scoring import evaluate

__all__ = ["Comparison", "Evaluation", "compare", "compare_evaluations", "evaluate"]
