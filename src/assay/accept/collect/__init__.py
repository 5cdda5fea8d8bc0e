"""Sends one request per case and round, and records each response as a sample."""
