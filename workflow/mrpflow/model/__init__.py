"""From a formula and respondents to posterior draws."""
