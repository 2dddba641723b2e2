"""Feature rows to distances: kernels, scaling and Mutual Proximity. No I/O."""
