"""Which effects are drawn one by one, in tiers ("low"), and which jointly, in blocks ("top")."""

from dataclasses import dataclass

import numpy as np

from mrpflow.model.blocks import block_owners
from mrpflow.model.design import Ints
from mrpflow.model.effects import Effects

# A block costs the cube of its size on every gradient.
BLOCK_SIZE = 50
BLOCK_COST_PER_CELL = 10


@dataclass(frozen=True)
class Arrangement:
    # Both in the order in which they are drawn.
    tiers: list[Ints]  # the coarsest terms first
    blocks: list[Ints]  # the coarsest terms last

    @property
    def low(self) -> Ints:
        return np.concatenate([np.empty(0, dtype=np.int64), *self.tiers])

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
    tiers: dict[tuple[int, int, bool], list[int]] = {}
    deep = {True: 0, False: 0}
    for key in sorted(families, key=lambda key: (len(key), len(families[key]), sorted(key))):
        members = families[key]
        is_local = bool(local[members[0]])
        is_small = len(members) <= (min(20, BLOCK_SIZE) if is_local else BLOCK_SIZE)
        if is_small and len(blocks[-1]) + len(members) <= BLOCK_SIZE:
            blocks[-1] = blocks[-1] + members
        elif is_small and sum(len(block) ** 3 for block in blocks) < BLOCK_COST_PER_CELL * cells:
            blocks.append(members)
        else:
            # Deep terms have few cells in each level, so they are collinear with one another too.
            deep[is_local] += len(key) > 2
            for member in members:
                is_slope = effects.parent[member] >= 0
                tiers.setdefault((len(key), deep[is_local], is_slope), []).append(member)
    return Arrangement(
        tiers=[np.array(tiers[rank]) for rank in sorted(tiers)],
        blocks=[np.array(block) for block in reversed(blocks) if block],
    )
