# Memory and run time come from the rules. docs/clusters.md shows how to name an account
# and a partition.
executor: slurm
jobs: 100
local-cores: 2
# Each retry doubles a job's memory and time.
retries: 2
# Seconds that a node's files may take to show on the login node.
latency-wait: 60
# The plugin's 40 would be paid at every stage of the analysis.
slurm-init-seconds-before-status-checks: 10
