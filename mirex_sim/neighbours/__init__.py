"""Feature tables to a matrix or to top-k lists, a tile at a time."""
