# The system of Schnitzer, Flexer, Schedl and Widmer's paper on Mutual Proximity, ISMIR 2011.
name: gaussian
mp: false
scaling: global
components:
  - {feature: mfcc_gaussian, settings: {coefficients: 25, window: 1024}, distance: js, weight: 1}
