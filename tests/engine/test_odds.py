"""The chance of each place."""

import math
import tracemalloc
from itertools import groupby, permutations, product

import pytest
from msgspec.structs import replace

from roundkeeper import InputError, Roller, decide, places
from roundkeeper import odds as module
from roundkeeper.odds import odds
from tests.engine.fights import ALL, act, every_way, rules, who

RITUAL = replace(act("spell 1"), long=True)
SMALL = 'extends = "{}"\nroll.die = "d3"'.format


def brute_force(ruleset, fight, **options):
    """Roll every way that the dice can fall, and settle the ties in every way that the rules allow."""
    found = {each.id: [0.0] * len(fight) for each in fight}
    facts = {each.id: each for each in fight}
    sides = sorted({each.side for each in fight}) if ruleset.ties.sides_roll_off else []
    for order, chance in every_way(lambda roller: decide(ruleset, fight, roller=roller, **options)):
        blocks = {}
        for row in order.rows:
            if row.turn == 0:
                one = facts[row.combatant]
                together = one.kin and row.total is not None and ruleset.id != "weapon-priority"
                blocks.setdefault((one.kin, one.declared, one.advantage) if together else one.id, []).append(row)
        ways = []
        for roll_off in permutations(sides):

            def rank(block, roll_off=roll_off):
                row, dex = block[0], facts[block[0].combatant].dex
                delay = math.inf if row.total is None else row.total if ruleset.first == "low" else -row.total
                side = roll_off.index(row.side) if roll_off else 0
                return delay, side, -(dex // 2 if ruleset.id == "weapon-priority" else dex)

            tied = [permutations(same) for _, same in groupby(sorted(blocks.values(), key=rank), key=rank)]
            draws = list(product(*tied))
            ways += [(draw, 1 / len(draws) / math.factorial(len(sides))) for draw in draws]
        for draw, share in ways:
            ahead = 0
            for block in (block for same in draw for block in same):
                for row, offset in product(block, range(len(block))):
                    found[row.combatant][ahead + offset] += chance * share / len(block)
                ahead += len(block)
    return found


def places_of(result):
    return {each.id: each.places for each in result.combatants}


def test_tom_dunns_figures_for_plus_4_against_four_at_plus_0():
    result = odds(rules("standard"), [who("Hero", dex=10, bonuses={"Bonus": 4}), *(who(name) for name in "ABCD")])
    assert (result.samples, result.margin) == (0, 0)
    assert result.combatants[0].places == pytest.approx([0.399936, 0.198656, 0.188416, 0.147456, 0.065536], abs=1e-9)


@pytest.mark.parametrize(("dex", "first"), [(9, 11 / 16), (10, 11 / 16 + 1 / 16), (11, 11 / 16 + 1 / 8)])
def test_a_d4_beats_a_d8_11_times_in_16_and_ties_1_in_8(dex, first):
    result = odds(rules("greyhawk"), [who("A", "ranged", dex=dex), who("B", "melee")])
    assert result.combatants[0].places == pytest.approx([first, 1 - first])


SMALL_FIGHTS = {
    "shared rolls": (SMALL("standard"), [who("A", kin="g"), who("B"), who("C", kin="g"), who("D", dex=11)]),
    "a group split": (SMALL("reroll"), [who("A", kin="g"), who("B", kin="g", advantage=True), who("C", kin="g")]),
    "modifier ties": (
        "weapon-priority",
        [who("A", dex=14, kin="g"), who("B", dex=15, kin="g"), who("C", state="down")],
    ),
    "side dice": ("group-speed", [who("A", "melee dagger"), who("B", "spell 2"), who("C", "spell 3", side="party")]),
    "simultaneous": ("side-d6", [who("A", dex=12), who("B"), who("C", side="party"), who("D", side="cult")]),
    "roll-offs": (SMALL("side"), [who("A", dex=20), who("B"), who("C", side="party"), who("D", side="cult")]),
    "an edge": (SMALL("side"), [who("A", edge=1), who("B"), who("C", side="party")]),
    "two turns": (
        SMALL("individual-speed"),
        [who("A", "melee dagger", "melee club", kin="g"), who("B", "melee dagger", kin="g"), who("C", "spell 3")],
    ),
    "end of round": (
        "group-speed",
        [who("A", RITUAL, kin="g"), who("B", state="down"), who("C", RITUAL, "spell 1"), who("D", side="party")],
    ),
    "low first": ("greyhawk", [who("A", "ranged", "move"), who("B", "ranged", advantage=True), who("C", "ranged")]),
    "no dice": ("score", [who("A"), who("B"), who("C", dex=11)]),
}


@pytest.mark.parametrize("case", SMALL_FIGHTS)
@pytest.mark.parametrize("cells", [7, 100_000], ids=["in batches", "at once"])
def test_exact_odds_agree_with_brute_force(case, cells, monkeypatch):
    monkeypatch.setattr(places, "_CELLS", cells)
    ruleset, fight = rules(SMALL_FIGHTS[case][0]), SMALL_FIGHTS[case][1]
    result = odds(ruleset, fight)
    assert result.samples == 0
    assert places_of(result) == {key: pytest.approx(own, abs=1e-9) for key, own in brute_force(ruleset, fight).items()}


@pytest.mark.parametrize("case", SMALL_FIGHTS)
def test_sampled_odds_say_so_and_are_near_the_exact_ones(case, monkeypatch):
    ruleset, fight = rules(SMALL_FIGHTS[case][0]), SMALL_FIGHTS[case][1]
    exact = odds(ruleset, fight)
    monkeypatch.setattr(module, "EXACT_WORK", -1)
    monkeypatch.setattr(module, "SAMPLED_ROWS", 8000)
    sampled = odds(ruleset, fight, roller=Roller(1))
    assert sampled.margin == pytest.approx(1.96 * math.sqrt(0.25 / sampled.samples))
    near = {key: pytest.approx(own, abs=2 * sampled.margin) for key, own in places_of(exact).items()}
    assert places_of(sampled) == near


def test_a_side_roll_from_the_table_counts_in_round_1_alone():
    fight, given = [who("A", "melee dagger", side="party"), who("B")], {"party": 3}
    first, second = (odds(rules("group-speed"), fight, n, side_rolls=given).combatants[0] for n in (1, 2))
    assert (first.totals, first.places[0], second.mean) == ({5: 1}, pytest.approx(0.55), 7.5)


def test_the_first_turn_counts_also_where_dice_decide_which_is_first(monkeypatch):
    monkeypatch.setattr(module, "SAMPLED_ROWS", 4000)
    house = rules('extends = "greyhawk"\nactions.combine = "each"')
    (chance,) = odds(house, [who("A", "ranged", "move")], roller=Roller(1)).combatants
    assert chance.totals[1] == pytest.approx(1 - 3 / 4 * 5 / 6, abs=0.04)


@pytest.mark.parametrize(("ruleset", "mean"), [("reroll", 10.5), ("standard", 7.175)])
def test_surprise_is_over_in_round_2_unless_the_first_roll_holds(ruleset, mean):
    assert odds(rules(ruleset), [who(surprised=True)], 2).combatants[0].mean == pytest.approx(mean)


@pytest.mark.parametrize("ruleset", ALL)
def test_every_place_is_taken_by_exactly_one_creature(ruleset):
    fight = [who(str(n), "melee", dex=8 + n // 2, side="ab"[n % 2], kin="g" * (n < 2)) for n in range(9)]
    grid = list(places_of(odds(rules(ruleset), fight)).values())
    assert [*map(sum, grid), *map(sum, zip(*grid, strict=True))] == pytest.approx([1] * 18)


def test_those_who_do_not_roll_have_no_odds():
    idle = [who("F", leader="A"), who("L", role="lair"), who("D", state="defeated")]
    assert places_of(odds(rules("standard"), [who("A"), *idle])) == {"A": [pytest.approx(1)]}
    with pytest.raises(InputError, match="nobody"):
        odds(rules("standard"), idle[1:])


def test_exact_odds_of_large_packs_take_little_memory():
    fight = [who(str(n), side="abcd"[n % 4], kin="g") for n in range(200)]
    tracemalloc.start()
    try:
        assert odds(rules("group-speed"), fight).samples == 0
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()
