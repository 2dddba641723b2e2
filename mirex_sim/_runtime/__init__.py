"""Where work runs, and within what limits."""
