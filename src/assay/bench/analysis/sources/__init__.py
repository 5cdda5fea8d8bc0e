"""Loading of scores from a run, a snapshot or a PRISM result file."""
