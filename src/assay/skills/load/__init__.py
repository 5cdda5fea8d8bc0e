"""The load stage: read a suite file or an evals.json into a `Plan`."""
