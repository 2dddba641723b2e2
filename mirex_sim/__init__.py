"""Audio music similarity for MIREX."""

__version__ = "1.0.0"
