"""What a round's spends cost."""

from collections.abc import Iterable
from functools import lru_cache

from roundkeeper.dice import Dice, Term
from roundkeeper.facts import ATTACKS, CASTS, Spend
from roundkeeper.ruleset import Ruleset
from roundkeeper.timing import first_fit


@lru_cache(maxsize=4096)
def charges(ruleset: Ruleset, spends: Iterable[Spend]) -> tuple[tuple[Spend, Term], ...]:
    """The spends that are charged, each with the term that it takes off next round's total."""
    rules = ruleset.spending
    assert rules
    sign = -ruleset.sooner
    charged: dict[str, tuple[Spend, Term]] = {}
    for spend in spends:
        action = spend.action
        if spend.part_of in charged or action.slot == "free" or action.kind in ("move", "swap"):
            continue
        label = action.label if action.slot == "action" else f"{action.label} ({action.slot})"
        if spend.cost is not None:
            term = Term(label, sign * spend.cost)
        elif action.kind in ATTACKS:
            die = Dice(1, 20, scale=sign / (first_fit(rules.divisors, action) or rules.divisor))
            term = Term(label, die.worth(spend.rolled), die, (spend.rolled,)) if spend.rolled else Term(label, 0, die)
        elif action.kind in CASTS:
            term = Term(label, sign * (rules.spell + rules.per_level * action.level))
        else:
            term = Term(label, sign * rules.other)
        charged[spend.part_of] = spend, term
    return tuple(charged.values())
