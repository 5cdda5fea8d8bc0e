"""Computes the report from a run's stored cases and samples."""
