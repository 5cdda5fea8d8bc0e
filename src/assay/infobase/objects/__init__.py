"""The 1C object model: managers, references, data objects and record sets.

A `position` parameter is the 1-based number of a BSL argument, for use in error messages.
A module that declares a global function, property or type must be listed in `assay.infobase.platform`.
"""
