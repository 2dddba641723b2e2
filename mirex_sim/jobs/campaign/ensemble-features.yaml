# The five features of Srivastava and Sinha, "Audio Similarity: An Ensemble Approach", MIREX 2014,
# alone and together, for any labelled collections:
#
#   mirex-sim campaign ensemble-features --list LIST --labels LABELS --out FOLDER
title: The ensemble's five features, alone and together
abstract: >-
  Each feature of Srivastava and Sinha's ensemble (MIREX 2014) as a system of its own, and their
  weighted sum. The values of k are those at which the authors took k-NN genre accuracy.
k: [1, 5, 10, 50, 100]
submissions:
  mfcc_vector:
    abstract: The MFCC single vector, by L2 distance. Its weight in the ensemble is 3/23.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --only, mfcc_vector]
  mfcc_gaussian:
    abstract: The MFCC Gaussian, by Jensen-Shannon divergence. Its weight is 8/23.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --only, mfcc_gaussian]
  ssd:
    abstract: The Statistical Spectrum Descriptor, by L1 distance. Its weight is 2/23.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --only, ssd]
  fluctuation_pattern:
    abstract: The Fluctuation Pattern, by L1 distance. Its weight is 6/23.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --only, fluctuation_pattern]
  spectral_pattern:
    abstract: The Spectral Pattern, by L1 distance. Its weight is 4/23.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --only, spectral_pattern]
  ensemble:
    abstract: All five, with the published weights.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}"]
