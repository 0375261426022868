"""The odds of a ruleset: each combatant's totals, and its chance of each place.

Exact odds work from the formulas that are rolled. Where they would take too long, or a plugin deals,
the round itself is played many times.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import mul

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from roundkeeper import limits
from roundkeeper.dice import Formula, Roller, Term, bounds
from roundkeeper.distribution import distribution
from roundkeeper.errors import InputError
from roundkeeper.facts import Combatant
from roundkeeper.formula import side_die
from roundkeeper.order import Order
from roundkeeper.places import Block, Contest, exact_places
from roundkeeper.plugins import PluginRuleset
from roundkeeper.recipes import recipes, tie_rank
from roundkeeper.rolling import group_key, share_key, table_rolls, waits_to_the_end
from roundkeeper.rounds import decide, leaders
from roundkeeper.ruleset import Ruleset

EXACT_WORK = 1e9
"""Array steps that take about a second."""
SAMPLED_ROWS = 200_000
"""Rows that take about a second to roll and count."""


class Chance(Struct, frozen=True):
    """One combatant's odds, by its first turn. At the end of the round it has no totals and no mean."""

    id: str
    name: str
    mean: float | None
    totals: dict[int, float]
    places: list[float]

    @property
    def place(self) -> float:
        """Its mean place, from 1."""
        return sum(place * chance for place, chance in enumerate(self.places, 1))


class Odds(Struct, frozen=True):
    """The odds of one ruleset. `samples` is 0 where they are exact."""

    ruleset: str
    name: str
    low_first: bool
    combatants: list[Chance]
    samples: int = 0
    margin: float = 0.0
    """Of a sampled chance, at 95% confidence."""


def odds(
    ruleset: Ruleset,
    combatants: Sequence[Combatant],
    round: int = 1,
    *,
    roller: Roller | None = None,
    side_rolls: Mapping[str, int] | None = None,
) -> Odds:
    """The odds of one round, among those who roll: not followers, lair rows or the defeated."""
    limits.check_combatants(len(combatants))
    follows = leaders(combatants)
    rolling = [w for w in combatants if w.role == "creature" and w.state != "defeated" and w.id not in follows]
    if not rolling:
        raise InputError("there is nobody here who rolls initiative.")
    roller = roller or Roller()
    round = round if ruleset.each_round else 1
    if round > 1:
        rolling, side_rolls = [replace(who, surprised=False) for who in rolling], None
    contest = (
        None if isinstance(ruleset, PluginRuleset) else _contest(ruleset, rolling, round, side_rolls or {}, roller)
    )
    if contest is None or contest.work() > EXACT_WORK:
        return _sampled(ruleset, rolling, round, roller, side_rolls)
    chances = {}
    for block, places in zip(contest.blocks, exact_places(contest).tolist(), strict=True):
        totals = {}
        if block.own:
            low, own = block.own
            if block.side is not None:
                low, own = low + contest.side_die[0], np.convolve(own, contest.side_die[1])
            possible = own.nonzero()[0]
            totals = dict(zip((possible + low).tolist(), own[possible].tolist(), strict=True))
        for who in block.members:
            chances[who.id] = _chance(who, totals, places)
    return Odds(ruleset.id, ruleset.name, ruleset.first == "low", [chances[who.id] for who in rolling])


def _chance(who: Combatant, totals: dict[int, float], places: list[float]) -> Chance:
    mean = math.fsum(map(mul, totals, totals.values())) if totals else None
    return Chance(who.id, who.name, mean and round(mean, 12), totals, places)


def _contest(
    ruleset: Ruleset, rolling: Sequence[Combatant], round: int, side_rolls: Mapping[str, int], roller: Roller
) -> Contest | None:
    """Who shares which roll. None where the dice are too many, or decide which of two turns is the first."""
    shared = side_die(ruleset)
    given = {each.side: each.term for each in table_rolls(ruleset, side_rolls, roller)}
    groups: dict[object, tuple[Formula | None, list[Combatant]]] = {}
    for who, made in zip(rolling, recipes(ruleset, rolling, round <= 1), strict=True):
        own = made.turns
        formula = None if waits_to_the_end(ruleset, who) else own[0].formula
        if len(own) > 1 and len({_dice_of(turn.formula) for turn in own if turn.formula is not None}) > 1:
            return None
        kin = share_key(ruleset, who) if formula is not None else ""
        groups.setdefault(group_key(kin, own) if kin else who.id, (formula, []))[1].append(who)
    if sum(_span(formula) ** 2 for formula, _ in groups.values() if formula) > EXACT_WORK:
        return None

    blocks = []
    for formula, members in groups.values():
        who, side, own_terms = members[0], None, formula
        if formula and shared and formula[0] == shared:
            side = None if who.side in given else who.side
            own_terms = (given.get(who.side, Term("", 0)), *formula[1:])
        spread = None if own_terms is None else distribution(own_terms)
        blocks.append(Block(members, spread, tie_rank(ruleset, who), side))
    return Contest(
        blocks, ruleset.sooner, distribution((shared,) if shared else ()), bool(shared and ruleset.ties.sides_roll_off)
    )


def _dice_of(formula: Formula) -> Formula:
    return tuple(term for term in formula if term.dice)


def _span(formula: Formula) -> float:
    if all(not term.dice or term.dice.count * term.dice.faces < limits.DICE for term in formula):
        return 0
    low, high = bounds(formula)
    return high - low


def _sampled(
    ruleset: Ruleset, rolling: Sequence[Combatant], round: int, roller: Roller, side_rolls: Mapping[str, int] | None
) -> Odds:
    count = len(rolling)
    index = {who.id: number for number, who in enumerate(rolling)}
    places: list[Counter[int]] = [Counter() for _ in rolling]
    totals: list[Counter[int]] = [Counter() for _ in rolling]
    # Only a plugin can carry something from round to round, so only its earlier rounds are played.
    start = 1 if isinstance(ruleset, PluginRuleset) else round
    rolling = [replace(who, leader="") for who in rolling]
    probe = decide(ruleset, rolling, round, roller=roller)
    weight = count + sum(len(term.rolls) for row in probe.rows for term in row.terms) // 4
    samples = min(max(SAMPLED_ROWS // (weight * (round - start + 1)), 30), 20_000)
    for _ in range(samples):
        order: Order | None = None
        for number in range(start, round + 1):
            order = decide(ruleset, rolling, number, previous=order, roller=roller, side_rolls=side_rolls)
        assert order
        firsts: dict[int, float | None] = {}
        for row in order.rows:
            firsts.setdefault(index[row.combatant], row.total)
        for place, (number, total) in enumerate(firsts.items()):
            places[number][place] += 1
            if total is not None:
                totals[number][int(total)] += 1
    chances = []
    for who, own, taken in zip(rolling, totals, places, strict=True):
        shares = [0.0] * count
        for place, times in taken.items():
            shares[place] = times / samples
        chances.append(_chance(who, {total: times / samples for total, times in sorted(own.items())}, shares))
    return Odds(ruleset.id, ruleset.name, ruleset.first == "low", chances, samples, 0.98 / math.sqrt(samples))
