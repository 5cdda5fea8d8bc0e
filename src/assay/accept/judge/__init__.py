"""Computes the report from a run's stored criteria, cases and samples."""
