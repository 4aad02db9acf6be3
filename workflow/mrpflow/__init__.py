"""Multilevel regression and poststratification, from raw polls to estimates."""

__version__ = "0.1.0"
