"""The collection types, and the enumerations, type descriptions and errors that they depend on."""
