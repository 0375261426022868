"""All that a creature's rows need but the dice. Rolling, menus and odds all start here."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from roundkeeper.class_die import class_of
from roundkeeper.errors import LimitError
from roundkeeper.facts import Combatant, Makeup, modifier
from roundkeeper.formula import rolled_turns, spent_turn
from roundkeeper.order import Mark
from roundkeeper.ruleset import Ruleset
from roundkeeper.timing import Turn

_makeup_of = attrgetter(*Makeup.__struct_fields__)


class Recipe(Struct, frozen=True, gc=False):
    """A creature's turns this round, with nothing rolled yet, and what goes on each of its rows."""

    turns: tuple[Turn, ...]
    rank: int
    marks: tuple[Mark, ...] = ()
    declared: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()


def recipes(
    ruleset: Ruleset, combatants: Sequence[Combatant], opening: bool = True, veterans: Collection[str] = ()
) -> list[Recipe]:
    """Each creature's recipe. `opening` is the ruleset's first round. The `veterans` are past their own first."""
    if veterans:
        combatants = [replace(w, surprised=False) if w.surprised and w.id in veterans else w for w in combatants]
    found: list[Recipe] = []
    try:
        if opening or not ruleset.spending:
            found.extend(map(_rolled, repeat(ruleset), map(_makeup_of, combatants)))
        else:
            found.extend(_recipe(ruleset, who, (spent_turn(ruleset, who),)) for who in combatants)
    except LimitError as error:
        raise LimitError(f"{combatants[len(found)].name} {error}") from None
    return found


def tie_rank(ruleset: Ruleset, who: Combatant | Makeup) -> int:
    """Of equal totals, the lower rank acts first."""
    return -who.dex if ruleset.ties.by == "score" else -modifier(who.dex)


@lru_cache(maxsize=4096)
def _rolled(ruleset: Ruleset, makeup: tuple[Any, ...]) -> Recipe:
    who = Makeup(*makeup)
    return _recipe(ruleset, who, rolled_turns(ruleset, who))


def _recipe(ruleset: Ruleset, who: Combatant | Makeup, turns: tuple[Turn, ...]) -> Recipe:
    return Recipe(
        turns,
        tie_rank(ruleset, who),
        _surprise_marks(ruleset, who.legacy) if who.surprised else (),
        tuple([action.label for action in who.declared]) if ruleset.actions else (),
        class_of(ruleset, who).tied if ruleset.class_die and len(who.classes) > 1 else (),
    )


def _surprise_marks(ruleset: Ruleset, legacy: bool) -> tuple[Mark, ...]:
    effect = ruleset.surprise.effect
    if effect == "penalty":
        return ("surprised", "no-reactions")
    return ("surprised", "loses-turn") if effect == "lose-turn" or legacy else ("surprised",)
