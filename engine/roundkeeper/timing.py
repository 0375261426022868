"""What declared actions add to a total, and how many turns they give."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import Struct

from roundkeeper.dice import Dice, Formula, Term, flat, parse_dice
from roundkeeper.facts import ATTACKS, CASTS, KIND_LABELS, NATURAL, Action, Circumstance, Kind, Size
from roundkeeper.ruleset import Actions, Ruleset

T = TypeVar("T")


class Turn(Struct, frozen=True, gc=False):
    """One turn of a creature. With no formula it comes at the end of the round."""

    formula: Formula | None
    label: str = ""


def fits(pattern: str, action: Action) -> bool:
    """Whether an attack has every word of a pattern such as ``melee light|finesse``."""
    has = {action.kind, *action.traits}
    return action.kind in ATTACKS and all(not has.isdisjoint(part.split("|")) for part in pattern.split())


def first_fit(table: Mapping[str, T], action: Action) -> T | None:
    """The value of the first pattern that an attack fits."""
    return next((value for pattern, value in table.items() if fits(pattern, action)), None)


def counted_kind(rules: Actions, action: Action) -> Kind:
    """The kind that an action is timed as. A value of the kind's own wins over an alias."""
    return action.kind if action.kind in rules.kinds else rules.counts_as.get(action.kind, action.kind)


def action_term(rules: Actions, action: Action, size: Size) -> Term | None:
    """The die or the modifier of one action; None if the ruleset has no row for it."""
    amount = _amount(rules, action, size)
    if amount is None:
        return None
    named = rules.combine != "sum" or action.ruled is not None or (rules.weapon_damage and action.kind in ATTACKS)
    label = action.label if named else KIND_LABELS[counted_kind(rules, action)]
    return _term(f"{label} (bonus action)" if action.slot == "bonus" else label, amount)


def _amount(rules: Actions, action: Action, size: Size) -> int | str | Dice | None:
    if action.ruled is not None:
        return action.ruled
    if rules.item_speed and action.speed is not None:
        return action.speed
    by_kind = rules.kinds.get(counted_kind(rules, action))
    if action.kind in CASTS and by_kind is None:
        return next((amount for level, amount in rules.levels.items() if int(level) == action.level), None)
    if action.kind not in ATTACKS:
        return by_kind
    if rules.weapon_damage and action.damage:
        return action.damage
    if action.weapons == (NATURAL,):
        rows = [rules.natural.get(size)]
    else:
        listed = [rules.weapons.get(weapon) for weapon in action.weapons]
        rows = [first_fit(rules.before_weapons, action), *listed, first_fit(rules.fallback, action)]
    amount = next((row for row in rows if row is not None), by_kind)
    if isinstance(amount, int) and action.plus and rules.magic_plus:
        return max(amount + action.plus * rules.magic_plus, min(amount, 0))
    return amount


def _term(label: str, amount: int | str | Dice) -> Term:
    if isinstance(amount, int):
        return flat(label, amount)
    return Term(label, 0, parse_dice(amount) if isinstance(amount, str) else amount)


def _mean(terms: Iterable[Term]) -> float:
    return sum(term.dice.count * (term.dice.faces + 1) / 2 if term.dice else term.value for term in terms)


def timed_turns(
    ruleset: Ruleset, declared: tuple[Action, ...], size: Size, circumstances: tuple[Circumstance, ...]
) -> tuple[Turn, ...]:
    """A creature's turns, earliest first, each with the terms that its actions and circumstances give."""
    rules = ruleset.actions
    values = ruleset.circumstances
    around = {name: flat(name.replace("-", " ").capitalize(), values[name]) for name in circumstances if name in values}
    if rules is None:
        return (Turn(tuple(around.values())),)

    actions = [action for action in declared if action.slot in ("action", "bonus")]
    last = [Turn(None, action.label) for action in actions if rules.long_last and action.long and action.ruled is None]
    if last and rules.combine != "each":
        return (last[0],)
    timed = [
        (action, term)
        for action in actions
        if Turn(None, action.label) not in last and (term := action_term(rules, action, size))
    ]
    factors = tuple(
        flat(pattern.replace("|", " or ").capitalize(), value)
        for pattern, value in rules.factors.items()
        if any(fits(pattern, action) for action in actions)
    )

    def turn(parts: list[tuple[Action, Term]]) -> Turn:
        casting = any(action.kind in CASTS for action, _ in parts)
        own = [term for _, term in parts] or ([_term("No timed action", rules.nothing)] if rules.nothing else [])
        added = [term for name, term in around.items() if not (casting and name in rules.casts_ignore)]
        return Turn((*own, *factors, *added), ", ".join(dict.fromkeys(action.label for action, _ in parts)))

    if rules.combine == "sum":
        return (turn(_summed(rules, timed, ruleset.sooner)),)
    if not timed:
        return tuple(last[:1]) or (turn([]),)
    by_delay: dict[float, Turn] = {}
    for part in timed:
        one = turn([part])
        delay = -ruleset.sooner * _mean(one.formula or ())
        if (same := by_delay.get(delay)) and one.label not in same.label.split(", "):
            one = Turn(same.formula, f"{same.label}, {one.label}")
        elif same:
            one = same
        by_delay[delay] = one
    turns = [by_delay[delay] for delay in sorted(by_delay)]
    return (turns[-1],) if rules.combine == "slowest" else (*turns, *last[:1])


def _summed(rules: Actions, timed: list[tuple[Action, Term]], sooner: int) -> list[tuple[Action, Term]]:
    """Each kind counts once as an action and once as a bonus action, at its slowest."""
    slowest: dict[tuple[str, str], tuple[Action, Term]] = {}
    for action, term in timed:
        kind = counted_kind(rules, action)
        merged = rules.largest_only and action.slot == "action" and kind not in ("move", "swap")
        key = (action.slot, "" if merged else kind)
        if key not in slowest or sooner * (_mean([slowest[key][1]]) - _mean([term])) > 0:
            slowest[key] = action, term
    # A fixed sequence, so that the same declaration gives the same formula however it was put together.
    return [slowest[key] for key in sorted(slowest)]
