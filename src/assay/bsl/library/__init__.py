"""The built-in functions and types. `standard` lists the modules that declare them."""
