"""Calls the pipeline for each case, and records its response as a sample."""
