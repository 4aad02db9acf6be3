# The defaults of a run. Change them with, for example:
#     snakemake --cores 2 --config study=death-penalty-anes data=DIR

# The name of a shipped study (see workflow/studies), or the path of your own.
study: death-penalty-simulated

# Raw files are looked for here, and then beside the study file. Downloads land here.
data: data

# Each study gets a folder of its own in this one.
results: results

# Rehearse: run every stage on the real files, with simulated answers.
blind: false

# A plan written by `mrpflow register`. An undeclared departure from it stops the run.
registration: null

# The size of a simulated study, where not the study's own.
respondents: null

# Other values of the study to override, as in {seed: 2, sampler.draws: 4000}.
set: {}
