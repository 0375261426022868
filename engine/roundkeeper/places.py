"""The exact chance of each place in the order.

Fix the sides' dice, a block's total and its tie draw `u`. Every other block is then ahead of it independently,
with a chance that is linear in `u`. The number of creatures ahead is a product of polynomials, and
Gauss-Legendre quadrature integrates `u` out exactly.
"""

import math
from collections import Counter
from functools import lru_cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from roundkeeper.distribution import Chances, Distribution
from roundkeeper.facts import Combatant

_CELLS = 100_000
"""The size of one batch of the work. It bounds the memory, and fits a processor's cache."""
_CASES = 1_000_000
"""The most cases times blocks, all of which are held in memory at once."""


class Block(NamedTuple):
    """Creatures that share one roll and stay together."""

    members: list[Combatant]
    own: Distribution | None
    """Its total without its side's die. None at the end of the round."""
    rank: int
    side: str | None
    """The side whose die is added."""


class Contest(NamedTuple):
    """Everything that the places depend on."""

    blocks: list[Block]
    sooner: int
    side_die: Distribution
    roll_off: bool

    def sides(self) -> list[str]:
        """The sides whose die is still to be rolled."""
        return sorted({block.side for block in self.blocks if block.side is not None})

    def rivals(self) -> list[str]:
        """The sides that roll off."""
        return sorted({block.members[0].side for block in self.blocks}) if self.roll_off else []

    def nodes(self) -> int:
        """How many values of the tie draw make the quadrature exact."""
        return (max(Counter(block.rank for block in self.blocks).values()) + 1) // 2

    def work(self) -> float:
        """About how many array steps :func:`exact_places` takes."""
        if len(self.sides()) > 6 or len(self.rivals()) > 6:
            return math.inf
        cases: int = len(self.side_die[1]) ** len(self.sides()) * math.factorial(len(self.rivals()))
        if cases * len(self.blocks) > _CASES:
            return math.inf
        totals = sum(len(block.own[1]) if block.own else 1 for block in self.blocks)
        creatures = sum(len(block.members) for block in self.blocks)
        return cases * totals * len(self.blocks) * (self.nodes() * (creatures + 4) + 20)


@lru_cache(maxsize=64)
def _quadrature(nodes: int) -> tuple[Chances, Chances]:
    points, weights = np.polynomial.legendre.leggauss(nodes)
    return (points + 1) / 2, weights / 2


def exact_places(contest: Contest) -> Chances:
    """For each block, the chance that one of its members has each place."""
    blocks = contest.blocks
    count = len(blocks)
    sizes = [len(block.members) for block in blocks]
    creatures = sum(sizes)

    # Count in delays, where lower is earlier. The end of the round is later than any total.
    spreads = []
    for block in blocks:
        low, own = block.own or (0, np.ones(1))
        spread = (low, own) if contest.sooner < 0 else (1 - low - len(own), own[::-1])
        spreads.append(spread if block.own else (10**9, own))
    lengths = np.array([len(own) for _, own in spreads])
    width = int(lengths.max()) + 2
    equal = np.zeros((count, width))
    for row, (_, own) in zip(equal, spreads, strict=True):
        row[1 : len(own) + 1] = own
    below = np.cumsum(equal, axis=1) - equal

    shifts, ranks, chance = _cases(contest)
    starts = np.array([low for low, _ in spreads]) + shifts  # case, block
    owner, column = np.nonzero(equal)  # One entry for each total that each block can have.
    others = np.arange(count)[:, None]
    draws, weights = _quadrature(contest.nodes())
    first = np.zeros((count, creatures))  # The chance that so many creatures are ahead of a block.
    pairs = len(owner) * len(chance)
    step = max(_CELLS // (creatures * len(draws)), 1)
    for start in range(0, pairs, step):
        entry, case = np.divmod(np.arange(start, min(start + step, pairs)), len(chance))
        whose, offset = owner[entry], column[entry]
        at = np.clip(starts[case, whose] + offset - starts[case].T, 0, width - 1) + others * width  # other, pair
        tied = equal.take(at)
        lead = ranks[case].T - ranks[case, whose]
        rival = others != whose
        surely, drawn = (below.take(at) + tied * (lead < 0)) * rival, tied * ((lead == 0) & rival)
        ahead = _count_ahead(sizes, surely, drawn, draws, weights[:, None] * (chance[case] * equal[whose, offset]))
        edges = np.searchsorted(whose, np.arange(whose[0], whose[-1] + 1))
        first[whose[0] : whose[-1] + 1] += np.add.reduceat(ahead, edges, axis=1).T

    for row, size in zip(first, sizes, strict=True):
        if size > 1:
            row[:] = np.convolve(row, np.full(size, 1 / size))[:creatures]
    places: Chances = np.clip(first, 0, 1)
    return places


def _count_ahead(sizes: list[int], surely: Chances, drawn: Chances, draws: Chances, weights: Chances) -> Chances:
    """The weight of each number of creatures ahead, when each block is ahead `surely` or if it wins the draw."""
    creatures = sum(sizes)
    ahead = np.zeros((creatures + max(sizes), *weights.shape))
    ahead[0] = weights
    reach = 1
    for size, sure, draw in zip(sizes, surely, drawn, strict=True):
        moved = ahead[:reach] * (sure + draws[:, None] * draw)
        ahead[:reach] -= moved
        ahead[size : size + reach] += moved
        reach = min(reach + size, creatures)
    summed: Chances = ahead[:creatures].sum(axis=1)
    return summed


def _cases(contest: Contest) -> tuple[np.ndarray, np.ndarray, Chances]:
    """For each way that the sides' dice and roll-offs can fall: each block's shift and tie rank, and its chance."""
    blocks, sides, rivals = contest.blocks, contest.sides(), contest.rivals()
    low, die = contest.side_die
    faces = np.array(list(product(range(len(die)), repeat=len(sides))), dtype=np.int64)
    weights = die[faces].prod(axis=1)
    if sides and all(block.side is not None for block in blocks):
        # Where everyone adds a side's die, only the differences between those dice matter.
        span = 2 * len(die)
        keys = (faces - faces[:, :1] + len(die)) @ span ** np.arange(len(sides))
        _, kept, same = np.unique(keys, return_index=True, return_inverse=True)
        faces, weights = faces[kept], np.bincount(same, weights).astype(np.float64)
    rolled = np.column_stack([(faces + low) * -contest.sooner, np.zeros(len(faces), dtype=np.int64)])
    shifts = rolled[:, [-1 if block.side is None else sides.index(block.side) for block in blocks]]
    ranks = np.array(
        [
            [block.rank + (1000 * turn.index(block.members[0].side) if turn and block.own else 0) for block in blocks]
            for turn in permutations(rivals)
        ]
    )
    chance = np.repeat(weights, len(ranks)) / len(ranks)
    return np.repeat(shifts, len(ranks), axis=0), np.tile(ranks, (len(faces), 1)), chance
