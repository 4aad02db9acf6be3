# Plans the run, and holds what all rules share.
#
# Each rule runs the module of its name in workflow/mrpflow/jobs, on a file that holds the job's
# part of the study. All paths are relative to results/<study>/work.

import math
import os
import sys

# In a checkout the package need not be installed.
if Path(workflow.basedir, "workflow", "mrpflow").is_dir():
    sys.path.insert(0, str(Path(workflow.basedir, "workflow")))

from mrpflow.errors import InputError
from mrpflow.pipeline.run import JOBS, LOGS, Run, SubmittedRun, load_mb
from mrpflow.pipeline.terminal import PlainProgress
from mrpflow.resources import PACKAGE

shown = workflow.output_settings
if workflow.is_main_process and not (shown.dryrun or shown.verbose or shown.quiet):
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.filters.insert(0, PlainProgress())


configfile: str(Path(workflow.basedir, "config.yaml"))


try:
    run = Run(config, shown.dryrun) if workflow.is_main_process else SubmittedRun()
except (InputError, OSError) as error:
    sys.exit(str(error))


workdir: str(run.layout.work)


# Snakemake ignores `workdir` when it is given --directory.
os.chdir(run.layout.work)

if not PACKAGE.joinpath("bundled").is_dir():
    paths = [str(PACKAGE.parent), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
PYTHON = sys.executable
LOG = LOGS + "/{rule}/{name}.log"
STAGE = (
    "{PYTHON:q} -P -m mrpflow stage {JOBS}/{wildcards.rule}/{wildcards.name:q}.json"
    " --done {output:q} 2> {log:q}"
)


def done(rule):
    return f"{JOBS}/{{rule,{rule}}}/{{name}}.done"


def after(*rules):
    """The jobs of these rules that the plan has a job wait for."""

    def inputs(wildcards):
        needs = run.job(wildcards.rule, wildcards.name).needs
        unlisted = {need.rule for need in needs} - set(rules)
        assert not unlisted, f"rule {wildcards.rule} must come after {unlisted}"
        return [run.done_file(need) for need in needs]

    return inputs


def fingerprint(wildcards):
    """A hash of the job's part of the study, its raw files, its code and its libraries."""
    return run.job(wildcards.rule, wildcards.name).fingerprint


def growing(base, for_each_mb):
    """A resource that follows the size of the job's input, and doubles with each retry."""

    def resource(wildcards, attempt):
        size = load_mb(run.job(wildcards.rule, wildcards.name))
        return math.ceil(base + for_each_mb * size) * 2 ** (attempt - 1)

    return resource


def forced_jobs():
    dag = workflow.dag
    forced = (job.wildcards for job in dag.needrun_jobs() if dag.reason(job).forced)
    return [run.job(each.rule, each.name) for each in forced if each]
