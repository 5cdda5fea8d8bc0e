"""The case files, pipeline contract, samples and report of a pipeline run."""
