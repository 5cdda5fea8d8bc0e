"""The BSL types that hold a query's output: results, selections and temporary tables."""
