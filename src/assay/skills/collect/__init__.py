"""The collect stage: run agents, lookups, interpreters and the judge model, and record the evidence."""
