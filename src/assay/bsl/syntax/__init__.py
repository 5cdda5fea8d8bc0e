"""The lexer, the preprocessor, and a parser with error recovery."""
