"""Finds the definitions in a file, and splits the file into chunks."""
