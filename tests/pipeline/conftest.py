import shutil

import pytest

from mrpflow.resources import ROOT


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy of the code, which tests may run without writing to the real checkout."""
    copy = tmp_path_factory.mktemp("code") / "checkout"
    for folder in ("workflow", "stan", "envs"):
        shutil.copytree(ROOT / folder, copy / folder)
    for file in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.fixture(scope="session")
def package(checkout):
    return checkout / "workflow" / "mrpflow"
