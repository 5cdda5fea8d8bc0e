"""Resolves names against the metadata, checks types, and lowers expressions to SQL."""
