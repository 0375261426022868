"""Initiative by playing cards: one card each, every round, from a deck of 54."""

from collections.abc import Sequence
from typing import Any

from roundkeeper import Combatant, Deal, Hand, Roller

RANKS = [*map(str, range(2, 11)), "Jack", "Queen", "King", "Ace"]
SUITS = ["clubs", "diamonds", "hearts", "spades"]
JOKERS = {"Black joker": Hand("Black joker", 15, 0), "Red joker": Hand("Red joker", 15, 1)}
DECK = JOKERS | {
    f"{rank} of {suit}": Hand(f"{rank} of {suit}", total, tiebreak)
    for total, rank in enumerate(RANKS, 2)
    for tiebreak, suit in enumerate(SUITS)
}


class Cards:
    """The memory holds the cards dealt, never the order of the rest: each card is drawn when it is needed."""

    name = "Cards"
    summary = "A playing card each, every round. Jokers first, then ace high; ties by suit."
    low_first = False
    each_round = True

    def deal(self, combatants: Sequence[Combatant], round: int, memory: Any, roller: Roller) -> Deal:
        """Draw a card for each combatant."""
        memory = memory or {"round": round, "discarded": [], "held": []}
        discarded, held = memory["discarded"], memory["held"]
        if memory["round"] != round:
            discarded, held = ([] if JOKERS.keys() & held else discarded + held), []
        hands = {}
        for who in combatants:
            if len(discarded) + len(held) == len(DECK):
                # The discards are shuffled back. With more combatants than cards, a second deck is opened.
                discarded, held = [], (held if discarded else [])
            rest = [card for card in DECK if card not in discarded and card not in held]
            held.append(rest[int(roller.draw() * len(rest))])
            hands[who.id] = DECK[held[-1]]
        return Deal(hands, {"round": round, "discarded": discarded, "held": held})
