"""From posterior draws to tables."""
