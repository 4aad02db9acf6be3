"""What the gate asks of a fit. A chain runs on until it has its share."""

MOST_DIVERGENT = 0.0025
# Among thousands of quantities, chance alone takes some past the usual 1.01.
MOST_RHAT = 1.05
LEAST_ESS = {"contrast": 200, "scale": 200, "correlation": 200, "estimate": 400, "deviance": 100}
