"""The dnd5e reader: 4.1 to 6.x, under the 2014 and the 2024 rules."""

from collections.abc import Iterable, Sequence

from roundkeeper.facts import Combatant, Spend
from roundkeeper.systems.dnd5e.chat import read_spends
from roundkeeper.systems.dnd5e.documents import ADDED_BY_MODULE, Actor, Item, Message, message_path
from roundkeeper.systems.dnd5e.sheet import read_actor
from roundkeeper.systems.reader import Event, Fields, Raw, World, shape_of, tolerant, unreadable


class Dnd5eReader:
    """See :class:`roundkeeper.systems.reader.Reader`."""

    def fields(self, world: World) -> Fields:
        """The fields to copy."""
        return Fields(
            actor=shape_of(Actor, without=ADDED_BY_MODULE),
            item=shape_of(Item),
            item_types=("class", "weapon", "equipment", "spell", "consumable", "feat"),
            class_types=("class",),
            effect_keys=(".init.", "check"),
            settings=("rulesVersion",),
            message=shape_of(Message),
            message_when={
                message_path("type"): ("usage", "attack"),
                message_path("old_type"): ("usage",),
                message_path("old_roll_type"): ("attack",),
            },
            message_items=tuple(map(message_path, ("old_item", "new_item", "old_cause", "cause"))),
        )

    def read(self, sheet: Raw, who: Combatant, world: World) -> Iterable[str]:
        """Set the facts on `who`."""
        unread: list[str] = []
        who.legacy = world.settings.get("rulesVersion") == "legacy"
        read_actor(tolerant(sheet, Actor, unread), who, unread)
        return unreadable(who, unread) if unread else ()

    def spends(self, events: Sequence[Event]) -> Iterable[Spend]:
        """What one creature spent."""
        return read_spends(events)
