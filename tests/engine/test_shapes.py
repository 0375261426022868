"""A sheet's items are copied in narrow shapes. Nothing that the reader uses may be left out of them."""

from random import Random

from roundkeeper import Combatant
from roundkeeper.systems import reader_for
from roundkeeper.systems.reader import World

READER, WORLD = reader_for("dnd5e"), World("dnd5e")
TIMES = ["action", "bonus", "reaction", "minute"]
ACTIVITY = {
    "_id": ["a", "b"], "type": ["attack", "save", "cast", "utility"], "sort": [0, 5], "activation.type": TIMES,
    "activation.override": [False, True], "consumption.spellSlot": [True, False], "attack.type.value": ["ranged", ""],
    "attack.type.classification": ["unarmed", "spell", ""], "target.template.type": ["cone", ""], "spell.level": [0, 3],
}  # fmt: skip
ITEM = {
    "_id": ["i", "j", "k"], "type": ["class", "weapon", "equipment", "spell", "consumable", "feat"],
    "name": ["Dagger", "Fire Breath", "Odd staff"], "flags.roundkeeper.kind": ["", "", "pike", "wand"],
    "flags.roundkeeper.speed": [None, None, 0, 4], "system.identifier": ["rogue", ""], "system.levels": [0, 3],
    "system.type.value": ["scroll", "natural", "heavy", "shield", ""], "system.type.baseItem": ["spear", ""],
    "system.properties": [["thr", "mgc"], []], "system.equipped": [True, False], "system.quantity": [0, 1, 1, 2],
    "system.armor.value": [0, 16], "system.range.reach": [0, 30], "system.range.value": [0, 20, 60],
    "system.damage.base.number": [0, 2], "system.damage.base.denomination": [0, 6], "system.magicalBonus": [0, 1],
    "system.level": [0, 1, 2], "system.activation.type": TIMES, "system.duration.units": ["inst", "hour"],
    "system.method": ["spell", "atwill", ""], "_source.system.preparation.mode": ["innate", ""],
    "flags.dnd5e.cachedFor": ["", "", ".Item.i.Activity.a"], "flags.dnd5e.spellLevel.value": [None, 2],
}  # fmt: skip


def copied(raw, shape):
    values = {path: raw[path] for path in shape.values if raw[path] not in (None, shape.defaults.get(path))}
    return values | {path: [copied(each, member) for each in raw[path]] for path, member in shape.lists.items()}


def facts(items):
    who = Combatant("a", "A")
    assert not READER.read({"items": items, "system.spells": [{"level": 2, "value": 1}]}, who, WORLD)
    return who


def test_narrow_items_give_the_same_facts_as_whole_ones():
    fields, random = READER.fields(WORLD), Random(0)
    assert (set(ITEM), set(ACTIVITY)) == (set(fields.item.values), set(fields.item.lists["system.activities"].values))

    def some(table):
        return {path: random.choice(values) for path, values in table.items()}

    for _ in range(1000):
        whole = [some(ITEM) | {"system.activities": [some(ACTIVITY), some(ACTIVITY)]} for _ in range(4)]
        narrow = [copied(item, fields.sheet_items.get(item["type"], fields.item)) for item in whole]
        assert facts(narrow) == facts(whole)
