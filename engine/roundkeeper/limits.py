"""The stated limits. Past one, the answer is a quick refusal that names it."""

from roundkeeper.errors import LimitError

COMBATANTS = 2000
DICE = 100
FACES = 1000
EXTENDS = 10
DECLARED = 9
NUMBER = 1_000_000
FILE_BYTES = 8 * 1024 * 1024


def check_combatants(count: int) -> None:
    """Refuse a fight that is too large."""
    if count > COMBATANTS:
        raise LimitError(f"{count:,} combatants; the limit is {COMBATANTS:,}.")
