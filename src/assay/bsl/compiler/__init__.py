"""Compiles a syntax tree to Python bytecode: name binding, boxing, type inference and code generation."""
