"""Analysis of finished scores: loading them, statistics, the audit and drift."""
