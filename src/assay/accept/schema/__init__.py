"""The inputs, samples and report of an acceptance run, and the JSON values and paths that they refer to."""
