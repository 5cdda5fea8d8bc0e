"""Formats a report for the terminal, HTML, Markdown, JUnit and CSV."""
