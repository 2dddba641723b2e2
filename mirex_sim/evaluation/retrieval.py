"""Until its callers import from `metrics`."""

from mirex_sim.metrics import bootstrap_interval as confidence_interval

__all__ = ["confidence_interval"]
