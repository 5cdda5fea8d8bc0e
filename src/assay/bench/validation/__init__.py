"""Validation of rules, tasks and hidden tests: the definition gate behind `assay bench check`."""
