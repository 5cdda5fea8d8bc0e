"""Analyzes a question: its identifiers, its intent and its search terms."""
