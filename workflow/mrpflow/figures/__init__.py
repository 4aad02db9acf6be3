"""Figures, drawn from published tables alone."""
