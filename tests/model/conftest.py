import pytest

from mrpflow.model.program import cached_executable
from mrpflow.resources import STAN


@pytest.fixture(scope="session")
def program():
    return cached_executable(STAN / "mrp.stan")
