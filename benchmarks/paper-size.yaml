# The default study with as many simulated respondents as Shirley and Gelman had real ones.
extends: death-penalty-simulated
simulation: {respondents: 58253}
