import os
from pathlib import Path

import pytest


def _folder(variable, holding):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"set {variable} to a folder that holds {holding}")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def public_data():
    return _folder("MRPFLOW_DATA", "the public poll and census files")


@pytest.fixture(scope="session")
def reference():
    return _folder("MRPFLOW_REFERENCE", "the independently computed reference tables")
