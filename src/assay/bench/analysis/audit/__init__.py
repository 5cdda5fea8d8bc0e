"""Consistency checks, outlier detection and drift between sets of scores. Scores are never modified."""
