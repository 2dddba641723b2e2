"""From distance matrices and ground truth to figures. `reports` renders them.

The names load on first use, so that `validation` starts without pandas and SciPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
