"""Parses query text into a syntax tree."""
