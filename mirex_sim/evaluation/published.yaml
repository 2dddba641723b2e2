# Figures as their sources give them, with shares from 0 to 1. Add only what a source at hand says.
# A row with fewer values than measures has none for the last ones.

# Whether a measure leaves out results by the query's artist, and whether it is of a listening
# test's queries, which no other figure can be set against.
measures:
  mean_fine: {artist_filtered: true, of_listening_test: true}
  plotted_fine: {artist_filtered: true, of_listening_test: true}
  genre_share: {artist_filtered: true, of_listening_test: true}
  accuracy_1: {artist_filtered: false}
  filtered_accuracy_1: {artist_filtered: true}
  precision_5: {artist_filtered: false}
  hubness_5: {artist_filtered: false}
  goodman_kruskal: {artist_filtered: false}

sources:
  Tovstogan 2018: >-
    Read from a plot, to about a point: Figure 3 of Tovstogan's 2018 thesis (Universitat Pompeu
    Fabra), which follows Flexer's study of the graders' agreement.
  Allcea: >-
    Computed from the runs and the MIREX listeners' grades that come with Julián Urbano's Allcea
    (LGPL-3.0), where the systems' names are hashed.
  Musly: The methods page of musly.org, version 0.1.
  Schnitzer 2011: >-
    Schnitzer, Flexer, Schedl and Widmer, ISMIR 2011, Tables 1 and 2. Its "k = 5" is shown as
    precision at 5, since it lies well under the accuracy at 1, as a share does and a vote does not.
    The paper names Pohle's system as the best of MIREX 2009 and 2010.

collections:
  mirex:
    title: One year of MIREX, probably 2011
    tracks: 7000
    note: >-
      100 queries. Mean FINE and the genre share correlate at r = 0.992. Friedman's statistic is
      617.65, and six systems lie within the critical difference, 2.625, of the best mean rank.
    results:
      Allcea:
        measures: [mean_fine, genre_share]
        systems:
          "2d3c5b": [58.642, 0.654]
          "3f1baf": [58.586, 0.668]
          "2f07db": [58.128, 0.648]
          "77bd06": [57.700, 0.637]
          "c1d55b": [57.268, 0.648]
          "f07476": [56.208, 0.651]
          "3fd025": [50.492, 0.559]
          "0fd93c": [50.348, 0.553]
          "515326": [50.042, 0.502]
          "ccaba5": [47.784, 0.483]
          "5177f0": [47.782, 0.518]
          "2b08eb": [47.304, 0.491]
          "1255ef": [42.366, 0.386]
          "4954a8": [42.188, 0.422]
          "90faf8": [33.906, 0.280]
          "f640d6": [31.844, 0.259]
          "7f133f": [30.562, 0.280]
          "207f1d": [30.386, 0.255]

  mirex-years:
    title: The best system of each MIREX year
    ranked: false
    note: >-
      Each year had other queries and other graders, so the years cannot be ranked either. The
      upper bound is what the graders' disagreement with each other leaves any system to reach.
    results:
      Tovstogan 2018:
        measures: [plotted_fine]
        systems:
          Best of 2007: [57]
          Best of 2009: [65]
          Best of 2010: [57]
          Best of 2011: [59]
          Best of 2012: [53]
          Best of 2013: [55]
          Graders' upper bound: [65]

  gtzan:
    title: GTZAN
    tracks: 1000
    results:
      Musly:
        measures: [accuracy_1]
        systems:
          mandelellis: [0.726]
          timbre: [0.808]
          ofai: [0.826]

  ballroom:
    title: Ballroom
    tracks: 698
    results:
      Musly:
        measures: [accuracy_1]
        systems:
          mandelellis: [0.547]
          timbre: [0.602]
          ofai: [0.890]
      Schnitzer 2011:
        measures: &schnitzer [accuracy_1, precision_5, hubness_5, goodman_kruskal]
        systems:
          JS: [0.547, 0.463, 2.63, 0.16]
          JS with MP: [0.596, 0.511, 1.05, 0.20]

  homburg:
    title: Homburg
    tracks: 1886
    results:
      Musly:
        measures: [accuracy_1, filtered_accuracy_1]
        systems:
          mandelellis: [0.448, 0.427]
          timbre: [0.514, 0.489]
          ofai: [0.494, 0.466]
      Schnitzer 2011:
        measures: *schnitzer
        systems:
          JS: [0.467, 0.436, 4.26, 0.30]
          JS with MP: [0.504, 0.467, 1.33, 0.34]
          Pohle 2009: [0.509]

  ismir2004-musly:
    title: ISMIR 2004, the half that Musly used
    tracks: 729
    note: Not known to be the training half, so it is kept apart from that.
    results:
      Musly:
        measures: [accuracy_1, filtered_accuracy_1]
        systems:
          mandelellis: [0.738, 0.606]
          timbre: [0.819, 0.682]
          ofai: [0.846, 0.704]

  ismir2004-train:
    title: ISMIR 2004, training half
    tracks: 729
    results:
      Schnitzer 2011:
        measures: *schnitzer
        systems:
          JS: [0.829, 0.736, 3.61, 0.35]
          JS with MP: [0.863, 0.768, 1.15, 0.41]
          Pohle 2009: [0.876]

  ismir2004-all:
    title: ISMIR 2004, both halves
    tracks: 1458
    results:
      Schnitzer 2011:
        measures: *schnitzer
        systems:
          JS: [0.865, 0.806, 4.22, 0.37]
          JS with MP: [0.903, 0.839, 1.31, 0.42]
          Pohle 2009: [0.904]
