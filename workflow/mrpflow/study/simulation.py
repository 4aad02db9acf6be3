"""The part of a study that asks for simulated stand-ins of its raw files."""

from mrpflow.study.base import Spec


class Simulation(Spec):
    """Write the study's raw files from a known truth."""

    respondents: int = 15_000
    """Respondents over all polls."""
