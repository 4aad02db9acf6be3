# From raw polls and census files to estimates, figures and a report, by MRP.
#
# The study named in config.yaml decides which jobs there are. See docs/running.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"  # stand-ins for the raw files, if the study asks
include: "workflow/rules/polls.smk"  # raw polls -> respondents
include: "workflow/rules/population.smk"  # censuses -> cells; tables -> area predictors
include: "workflow/rules/impute.smk"  # respondents -> completed, training and test sets
include: "workflow/rules/model.smk"  # respondents -> cells -> chains -> draws
include: "workflow/rules/posterior.smk"  # draws -> tables, not yet published
include: "workflow/rules/gate.smk"  # diagnostics; publishes the tables if the fits pass
include: "workflow/rules/report.smk"  # tables -> figures -> report.html, provenance.json


rule all:
    default_target: True
    input:
        lambda wildcards: run.done_file(run.plan.target),
    localrule: True


onstart:
    run.start(forced_jobs())


onsuccess:
    run.finish()
    print(f"Done. The results are in {run.layout.root}; open report.html first.")


onerror:
    print(
        "Stopped. Finished jobs are kept: the same command goes on from here.",
        file=sys.stderr,
    )
