"""The target of lowering: statically typed SQL, and the Python functions that it calls."""
