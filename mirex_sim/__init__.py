"""Audio music similarity for MIREX.

The names in `__init__.pyi` load on first use, so that a call pays only for what it needs.
"""

import lazy_loader

__version__ = "2.0.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
