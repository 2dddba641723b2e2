"""What the terms in the tables mean, for the notes beneath them."""

FILTER = "The artist filter leaves out results by the query's own artist."
PRECISION = "Precision is the share of a track's first k results that are in its genre."
INTERVAL = "Low and high bound the 95% interval, from resampling {}."
HUBNESS = (
    "Hubness is the skewness of the number of result lists that each track is in: near 0 is even, "
    "and a high value means that a few tracks, the hubs, turn up everywhere."
)
GOODMAN_KRUSKAL = (
    "The Goodman-Kruskal index (G-K) runs from -1 to 1, and is 1 if all pairs within a genre are "
    "nearer than all others."
)
TAGS = (
    "Precision is the share of the first k results with a tag in common with the query. nDCG "
    "(normalised discounted cumulative gain) weighs each result by its rank and by the share of "
    "tags in common, and is 1 for the best possible order."
)
CLIQUES = (
    "MAP (mean average precision) is 1 if all covers come before all other tracks. MRR is the mean "
    "of 1 over the rank of the first cover, and first rank is the mean of that rank. In top 10 is "
    "the mean number of covers among the first ten results. There is no artist filter."
)
TRIPLETS = (
    "Agreement is the share of triplets in which the track that listeners found more like the "
    "anchor is the nearer one. A tie counts half, and chance is 50%."
)
MEAN_RANK = (
    "The systems are ranked on each of the {}, from 1 for the best, and mean rank is the average. "
    "p is how often chance alone would make the systems differ this much."
)
