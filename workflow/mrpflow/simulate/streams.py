"""A random stream for each thing that is drawn, so that changing one leaves the others alone."""

from collections.abc import Callable

import numpy as np

from mrpflow.seeds import derive_seed

Streams = Callable[..., np.random.Generator]


def streams_of(seed: int) -> Streams:
    return lambda *names: np.random.default_rng(derive_seed(seed, "simulate", *names))
