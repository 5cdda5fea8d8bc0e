"""Level 2 scoring: experts score a sample of answers, and their agreement with level 1 is measured."""
