"""Presentation of results: tables, exports and the report page."""
