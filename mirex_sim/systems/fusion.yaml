# Timbre has two fifths of the say; modulation, rhythm and harmony have one each.
name: fusion
mp: true
scaling: local
components:
  - {feature: timbre_gaussian, distance: js, weight: 2}
  - {feature: modulation_spectrum, distance: l2, weight: 1}
  - {feature: pulse, distance: l1, weight: 1}
  - {feature: tonality, distance: l1, weight: 1}
