"""The values, operators, member dispatch and execution state that compiled code and the library share."""
