"""Running programs as a user would."""

import subprocess


def succeed(*command, **options):
    """All that a command printed. It has to exit with 0."""
    finished = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert finished.returncode == 0, finished.stdout[-4000:]
    return finished.stdout
