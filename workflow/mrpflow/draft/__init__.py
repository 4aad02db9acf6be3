"""A first study file, drafted from a poll and a population table."""
