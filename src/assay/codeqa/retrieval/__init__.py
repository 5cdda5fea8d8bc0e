"""Ranks the files and chunks of a snapshot for a question."""
