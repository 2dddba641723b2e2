# musicnn's embedding. Smoothing over neighbours keeps hubs down, so nothing is rescaled.
name: neural
excerpt_seconds: 30
components:
  - {feature: neural, distance: smoothed}
