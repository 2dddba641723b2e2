# Table 1 of Schnitzer, Flexer, Schedl and Widmer, "Using Mutual Proximity to Improve Content-Based
# Audio Similarity", ISMIR 2011, for any labelled collections:
#
#   mirex-sim campaign mutual-proximity --list LIST --labels LABELS --out FOLDER
title: Before and after Mutual Proximity
abstract: >-
  The experiment of Schnitzer, Flexer, Schedl and Widmer (ISMIR 2011, Table 1): genre accuracy at
  k = 1 and 5, hubness and the Goodman-Kruskal index of one timbre model, with its own distances and
  with Mutual Proximity.
differences:
  - [JS, JS + MP]
submissions:
  JS:
    abstract: One Gaussian over 25 MFCCs for each track, compared by the Jensen-Shannon divergence.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --system, gaussian, --no-mp]
  JS + MP:
    abstract: The same divergences, rescaled by Mutual Proximity.
    command: [mirex-sim, run, "{scratch}", "{list}", "{out}", -j, "{threads}", --system, gaussian, --mp]
