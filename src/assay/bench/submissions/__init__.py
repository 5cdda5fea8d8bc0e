"""Submissions: a run's answers and scores, packaged so that a recipient can verify them."""
