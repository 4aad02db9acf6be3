# The default study with ten times the paper's respondents, all simulated.
extends: death-penalty-simulated
simulation: {respondents: 582530}
