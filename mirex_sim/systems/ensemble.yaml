# Srivastava and Sinha, "Audio Similarity: An Ensemble Approach", MIREX 2014.
# Weights count relative to their sum, here 23.
name: ensemble
mp: false
scaling: global
components:
  - {feature: mfcc_vector, distance: l2, standardise: true, weight: 3}
  - {feature: mfcc_gaussian, distance: js, weight: 8}
  - {feature: ssd, distance: l1, standardise: true, weight: 2}
  - {feature: fluctuation_pattern, distance: l1, standardise: true, weight: 6}
  - {feature: spectral_pattern, distance: l1, weight: 4}
