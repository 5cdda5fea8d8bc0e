"""The modules of a configuration that is given as source files: compiling, loading and checking them."""
