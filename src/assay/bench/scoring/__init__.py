"""Scoring: the rules, the measurement of answers, and the verdicts computed from the evidence."""
