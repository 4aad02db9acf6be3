"""Which effects are drawn each by itself ("low"), and which jointly, in what blocks ("top")."""

from dataclasses import dataclass

import numpy as np

from mrpflow.model.blocks import block_owners
from mrpflow.model.design import Ints
from mrpflow.model.effects import Effects

# A block costs the cube of its size on every gradient.
BLOCK_SIZE = 50
TOP_BUDGET = 1.0


@dataclass(frozen=True)
class Arrangement:
    singles: Ints
    slopes: Ints
    blocks: list[Ints]  # in the order in which they are drawn: the coarsest terms last

    @property
    def low(self) -> Ints:
        return np.concatenate([self.singles, self.slopes])

    @property
    def top(self) -> Ints:
        return np.concatenate([np.empty(0, dtype=np.int64), *self.blocks])

    @property
    def order(self) -> Ints:
        return np.concatenate([self.low, self.top])


def arrange(effects: Effects, cells: int) -> Arrangement:
    design = effects.design
    local = block_owners(design)[effects.index] >= 0
    # Terms on the same variables are the most collinear, and correlated ones must stay together.
    families: dict[frozenset[str], list[int]] = {}
    for number, batch in enumerate(design.batches):
        own = np.flatnonzero(effects.batch == number)
        key = frozenset(batch.keys) if batch.kind == "varying" else frozenset()
        families.setdefault(key, []).extend(own)
    blocks = [families.pop(frozenset(), [])]
    for key in sorted(families, key=lambda key: (len(key), len(families[key]), sorted(key))):
        members = families[key]
        if len(members) > BLOCK_SIZE or (local[members[0]] and len(members) > 20):
            continue
        if len(blocks[-1]) + len(members) <= BLOCK_SIZE:
            blocks[-1] = blocks[-1] + members
        elif sum(len(block) ** 3 for block in blocks) < TOP_BUDGET * 10 * cells:
            blocks.append(members)
    low = np.setdiff1d(np.arange(len(local)), np.concatenate(blocks))
    return Arrangement(
        singles=low[effects.parent[low] < 0],
        slopes=low[effects.parent[low] >= 0],
        blocks=[np.array(block) for block in reversed(blocks) if block],
    )
