"""Roll creatures' formulas into rows, sharing the dice that the rules share."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from roundkeeper.dice import Formula, Roller, Term
from roundkeeper.errors import InputError
from roundkeeper.facts import Combatant
from roundkeeper.formula import class_of, side_die, tie_rank, turns
from roundkeeper.order import Mark, Order, Row, SideRoll
from roundkeeper.plugins import PluginRuleset
from roundkeeper.ruleset import Ruleset
from roundkeeper.timing import Turn

GroupKey = tuple[str | Formula, ...]

_label = attrgetter("label")


def waits_to_the_end(ruleset: Ruleset, who: Combatant) -> bool:
    """A creature that cannot act has nothing to declare or spend, so those rulesets give it no total."""
    return who.state == "down" and bool(ruleset.actions or ruleset.spending)


def share_key(ruleset: Ruleset, who: Combatant) -> str:
    """The same for creatures that may share a roll, and empty for one that never does."""
    return f"{who.side}/{who.kin}" if who.kin and ruleset.roll.by != "creature" else ""


def group_key(kin: str, own: Sequence[Turn]) -> GroupKey:
    """Identical creatures share their rolls when all of their turns have the same formulas."""
    return (kin, *[turn.formula for turn in own if turn.formula is not None])


def table_rolls(ruleset: Ruleset, rolled: Mapping[str, int], roller: Roller) -> list[SideRoll]:
    """Side rolls that were made at the table. A ruleset with no side roll has no use for them."""
    term = side_die(ruleset)
    if term is None or term.dice is None:
        return []
    low, high = term.dice.count, term.dice.count * term.dice.faces
    for side, value in rolled.items():
        if not low <= value <= high:
            raise InputError(f"side_rolls: {side}: a {ruleset.roll.die} cannot roll {value}. Write {low} to {high}.")
    return [SideRoll(side, Term(term.label, n, term.dice, (n,)), roller.draw()) for side, n in rolled.items()]


def roll_rows(
    ruleset: Ruleset,
    order: Order,
    combatants: Sequence[Combatant],
    since: Mapping[str, int],
    shared: Iterable[Row],
    roller: Roller,
) -> list[Row]:
    """Rows for `combatants`, unsorted. New side rolls and a plugin's memory are put on `order`.

    `since` has the first round of those who were there before, and `shared` the rows whose rolls may be joined.
    """
    now = max(order.round, 1)
    if isinstance(ruleset, PluginRuleset):
        return _dealt_rows(ruleset, order, combatants, since, roller)

    opening = now <= order.since
    by_side = side_die(ruleset)
    sides = {each.side: each for each in order.sides}
    groups = _groups(shared)
    side_terms = {side: {by_side: each.term} for side, each in sides.items() if by_side}
    draw, roll = roller.draw, roller.roll
    declares, roll_off, class_die = ruleset.actions, ruleset.ties.sides_roll_off, ruleset.class_die
    rows = []
    for who in combatants:
        first, side = since.get(who.id, now), who.side
        surprised = who.surprised and first == now
        marks = _surprise_marks(ruleset, who) if surprised else ()
        declared = tuple(map(_label, who.declared)) if declares else ()
        own = turns(ruleset, who, opening=opening, surprised=surprised)
        kin = who.kin and share_key(ruleset, who)
        mates = groups.setdefault(group_key(kin, own), []) if kin else []
        if by_side and side not in sides:
            sides[side] = SideRoll(side, roll((by_side,))[0][0], draw())
            side_terms[side] = {by_side: sides[side].term}
        # The dice that are rolled already: the side's, and then those of the creature's earlier turn.
        held = side_terms.get(side)
        side_draw = sides[side].draw if roll_off and by_side else 0.0

        for number, turn in enumerate(own):
            formula = turn.formula
            if formula is None:
                tie = (0.0, tie_rank(ruleset, who), draw())
                row = Row(who.id, None, (), tie, side, first, "", ("end-of-round", *marks), declared)
            elif number < len(mates):
                mate = mates[number]
                row = Row(who.id, mate.total, mate.terms, (*mate.tie[:3], draw()), side, first, kin, marks, declared)
            else:
                terms, total = roll(map(held.get, formula, formula) if held else formula)
                tie_own = (side_draw, tie_rank(ruleset, who), draw(), draw() if kin else 0.0)
                row = Row(who.id, total, terms, tie_own, side, first, kin, marks, declared)
                mates.append(row)
            if len(own) > 1:
                row.turn, row.label = number, turn.label
                held = (held or {}) | dict(zip(formula or (), row.terms, strict=True))
            if class_die and len(who.classes) > 1:
                row.choices = class_of(ruleset, who).tied
            rows.append(row)
    order.sides = list(sides.values())
    return rows


def _dealt_rows(
    ruleset: PluginRuleset, order: Order, combatants: Sequence[Combatant], since: Mapping[str, int], roller: Roller
) -> list[Row]:
    if not combatants:
        return []
    now = max(order.round, 1)
    deal = ruleset.deal(combatants, now, order.memory, roller)
    order.memory = deal.memory
    rows = []
    for who in combatants:
        hand = deal.hands[who.id]
        tie = (-hand.tiebreak, tie_rank(ruleset, who), roller.draw())
        rows.append(Row(who.id, hand.total, (Term(hand.label, hand.total),), tie, who.side, since.get(who.id, now)))
    return rows


def _groups(rows: Iterable[Row]) -> dict[GroupKey, list[Row]]:
    """The rolls that a latecomer may join: for each group, one member's turns."""
    members: dict[str, list[Row]] = {}
    for row in rows:
        if row.kin and row.typed is None:
            members.setdefault(row.combatant, []).append(row)
    groups = {}
    for own in members.values():
        own.sort(key=lambda row: row.turn)
        groups[group_key(own[0].kin, [Turn(_unrolled(row.terms)) for row in own])] = own
    return groups


def _unrolled(terms: Formula) -> Formula:
    return tuple(Term(term.label, 0, term.dice) if term.dice else term for term in terms)


def _surprise_marks(ruleset: Ruleset, who: Combatant) -> tuple[Mark, ...]:
    effect = ruleset.surprise.effect
    if effect == "penalty":
        return ("surprised", "no-reactions")
    return ("surprised", "loses-turn") if effect == "lose-turn" or who.legacy else ("surprised",)
