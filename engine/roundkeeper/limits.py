"""The stated limits. Past one, the answer is a quick refusal that names it."""

from roundkeeper.errors import LimitError

COMBATANTS = 2000
DICE = 100
SHEET_DICE = DICE // 2
"""What one sheet may put into a formula. The rest is left for the ruleset's own dice."""
FACES = 1000
EXTENDS = 10
DECLARED = 9
NUMBER = 1_000_000
FILE_BYTES = 8 * 1024 * 1024


def check_combatants(count: int) -> None:
    """Refuse a fight that is too large."""
    if count > COMBATANTS:
        raise LimitError(f"{count:,} combatants; the limit is {COMBATANTS:,}.")
