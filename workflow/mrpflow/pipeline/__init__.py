"""From a study to jobs, and the running of one job. Only `terminal` knows of Snakemake."""
