"""Formats a report as per-case artifacts, HTML, Markdown and JUnit."""
