"""Turns hits into an answer: the evidence check, extractive answers and prompts for a model."""
