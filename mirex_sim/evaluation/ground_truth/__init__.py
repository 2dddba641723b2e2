"""Scoring by tags, cover songs and triplets.

A track without ground truth is no query, but stays a candidate: dropping it would make the task
easier. So these take the system with all its tracks, whether or not they have a genre.
"""
