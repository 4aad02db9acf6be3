"""Load, extend and validate a study file. Nothing here imports NumPy or pandas."""
