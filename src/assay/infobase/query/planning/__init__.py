"""Lowers the clauses of a statement to an execution plan."""
