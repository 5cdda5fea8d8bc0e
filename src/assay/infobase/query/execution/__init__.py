"""Executes plans on the infobase's SQLite connection."""
