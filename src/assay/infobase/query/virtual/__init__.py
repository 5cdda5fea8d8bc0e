"""The virtual tables of registers."""
