"""Mutation testing: small edits to a canonical solution that the hidden tests should detect."""
