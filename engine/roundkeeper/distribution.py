"""The exact distribution of a formula's total."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from roundkeeper.dice import Dice, Formula

Chances = NDArray[np.float64]
Distribution = tuple[int, Chances]
"""The lowest total, and the chance of it and of each total above it."""


@lru_cache(maxsize=128)
def distribution(formula: Formula) -> Distribution:
    """Dice that are rolled already count as the numbers they are."""
    low, chances = 0, np.ones(1)
    for term in formula:
        if term.dice and not term.rolls:
            start, own = _of_dice(term.dice)
            low, chances = low + start, own if len(chances) == 1 else np.convolve(chances, own)
        else:
            low += int(term.value)
    return low, chances


@lru_cache(maxsize=256)
def _of_dice(dice: Dice) -> Distribution:
    face = np.full(dice.faces, 1 / dice.faces)
    pool = face
    for _ in range(dice.count - 1):
        pool = np.convolve(pool, face)
    pips = np.arange(dice.count, dice.count + len(pool))
    luck = dice.luck
    if luck and luck.reroll_one:
        pool = _with_reroll(face, dice.keep)
    elif dice.keep:
        step = dice.keep
        pool = np.diff(np.cumsum(pool[::step]) ** 2, prepend=0)[::step]
    if luck:
        pips = np.minimum(np.maximum(pips, luck.minimum), luck.maximum)
    worth = np.array([dice.worth(each) for each in pips.tolist()])
    low = int(worth.min())
    return low, np.bincount(worth - low, weights=pool).astype(np.float64)


def _with_reroll(face: Chances, keep: int) -> Chances:
    """One die, or the kept one of two, when a single 1 is rolled again."""
    if not keep:
        single: Chances = np.concatenate(([0], face[1:])) + face[0] * face
        return single
    both = np.outer(face, face)
    # A 1 on either die leaves the other die standing beside a fresh one.
    standing = np.concatenate(([both[0, 0]], both[0, 1:] + both[1:, 0]))
    both[0, :] = both[:, 0] = 0
    both += np.outer(standing, face)
    index = np.arange(len(face))
    kept = (np.maximum if keep > 0 else np.minimum).outer(index, index)
    return np.bincount(kept.ravel(), weights=both.ravel()).astype(np.float64)
