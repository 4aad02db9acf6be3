"""Whether a fit has converged, and so may be published."""
