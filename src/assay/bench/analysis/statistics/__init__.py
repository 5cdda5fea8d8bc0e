"""Statistics of scores. The sampling unit is the task; categories and editions are never mixed."""
