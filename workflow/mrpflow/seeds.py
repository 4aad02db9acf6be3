"""Seeds that depend on the study's seed and a job's name, never on the order of jobs."""

import hashlib


def derive_seed(seed: int, *names: object) -> int:
    """A 31-bit seed, which both NumPy and Stan accept."""
    digest = hashlib.sha256("/".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
