"""A list of tracks to feature tables: the workers and the store."""
