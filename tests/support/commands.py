"""Running programs as a user would."""

import os
import subprocess

from mrpflow.resources import PACKAGE


def checkout_environment():
    """pytest finds the package through its own settings, which its children do not inherit."""
    return os.environ | {"PYTHONPATH": str(PACKAGE.parent)}


def succeed(*command, **options):
    """All that a command printed. It has to exit with 0."""
    finished = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert finished.returncode == 0, finished.stdout[-4000:]
    return finished.stdout
