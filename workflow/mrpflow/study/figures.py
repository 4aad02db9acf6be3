"""The part of a study that asks for figures."""

from mrpflow.study.base import Spec


class Figure(Spec):
    """A figure."""

    kind: str
    """Its kind."""
