"""Readers of source files. Each converts the XML of one format to `Definition` trees."""
