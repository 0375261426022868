"""The rules of Roundkeeper: facts and dice in, an explained order out. No socket, clock or global random."""

from roundkeeper.actions import parse_action
from roundkeeper.dice import Dice, Roller, Term
from roundkeeper.encounter import Encounter, parse_encounter, play
from roundkeeper.errors import InputError, LimitError, PluginError, RoundkeeperError
from roundkeeper.facts import Action, Combatant, Spend
from roundkeeper.loading import load_ruleset, parse_ruleset, rulesets
from roundkeeper.order import Order, Row
from roundkeeper.plugins import Deal, Dealer, Hand
from roundkeeper.render import breakdown
from roundkeeper.rounds import amend, decide
from roundkeeper.ruleset import Ruleset

__version__ = "0.1.0"

__all__ = [
    "Action",
    "Combatant",
    "Deal",
    "Dealer",
    "Dice",
    "Encounter",
    "Hand",
    "InputError",
    "LimitError",
    "Order",
    "PluginError",
    "Roller",
    "RoundkeeperError",
    "Row",
    "Ruleset",
    "Spend",
    "Term",
    "amend",
    "breakdown",
    "decide",
    "load_ruleset",
    "parse_action",
    "parse_encounter",
    "parse_ruleset",
    "play",
    "rulesets",
]
