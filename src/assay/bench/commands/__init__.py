"""The operations behind `assay bench` commands that combine several lower layers."""
