import os
import re
import shutil

import pytest
from support.commands import succeed
from support.tiny import command, environment, hashes, run_study, write_tiny_study

from mrpflow.resources import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (shutil.which("sbatch") and os.geteuid() == 0), reason="needs root and Debian's Slurm"
    ),
]

WITHOUT_ACCOUNTING = ("--slurm-status-command", "squeue", "--slurm-no-account")
EAGER = ("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1")


def test_a_run_through_slurm_gives_the_same_bytes_as_a_local_one(tmp_path):
    study = write_tiny_study(tmp_path / "study")
    local, cluster = tmp_path / "local" / "results", tmp_path / "la grappe à Zoë" / "results"
    run_study(study, local, "--set", "seed=5")

    cluster.parent.mkdir()
    job_log = tmp_path / "jobs.txt"
    relative = ("../study/tiny.yaml", "results")
    submit = command(
        *relative, "--set", "seed=5", "--profile", "slurm", *WITHOUT_ACCOUNTING, *EAGER
    )
    succeed(
        ROOT / ".ci" / "with-slurm",
        *submit,
        cwd=cluster.parent,
        env=environment() | {"SLURM_JOB_LOG": str(job_log)},
        timeout=900,
    )

    assert hashes(cluster, "tiny/agree/estimates/*") == hashes(local, "tiny/agree/estimates/*")
    assert (cluster / "tiny" / "report.html").is_file()
    jobs = re.findall(r"JobState=(\w+) .*?TimeLimit=(\w+) .*?mem=(\d+)M", job_log.read_text())
    assert len(jobs) >= 6  # two polls, two chains, the draws and the estimates
    for state, minutes, megabytes in jobs:
        assert state == "COMPLETED"
        assert int(minutes) <= 120
        assert int(megabytes) <= 4000
