"""Running jobs in local worker processes or on a cluster, and caching their results."""
