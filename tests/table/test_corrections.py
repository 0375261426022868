"""What the GM and the owners can change, and the rules common to all rulesets as the tracker shows them."""

import json
from pathlib import Path

from tests.standin import srd
from tests.table.harness import creature, four, owned, weapon

NAMES = ["Ann", "Ogre", "Bo", "Wolf"]


def starts(table):
    return [event.removeprefix("start ") for event in table.events() if event.startswith("start")]


def test_surprise_and_one_off_marks_count_once(open_table, version):
    table = open_table()
    table.gm.locator(".rk-surprise").get_by_text("Foes").click()
    table.item("Bo").get_by_label("Surprised").click()
    window = table.options("Ann")
    window.locator("[name=edge]").select_option("1")
    window.locator("[name=boon]").fill("2")
    window.locator("[name=boon]").press("Tab")
    table.settle()
    table.press("startCombat")
    assert table.rows() == [("Ann", 25), ("Ogre", 11), ("Bo", 9), ("Wolf", 7)]
    assert table.item("Ogre", table.alice).locator(".rk-mark").all_text_contents() == ["Surprised"]
    table.press("nextRound")
    assert table.rows() == [("Ann", 18), ("Ogre", 16), ("Bo", 14), ("Wolf", 12)]


def test_each_side_that_the_engine_finds_can_be_marked_surprised(open_table):
    table = open_table()
    chips = table.gm.locator(".rk-surprise .rk-chip")
    table.run(table.gm, "await row('Wolf').token.update({disposition: 0})")
    side = table.options("Ogre").locator("[name=side]")
    side.fill(" Die  Straße ")
    side.press("Tab")
    table.settle()
    # A player can write a side on a sheet, and it counts for nothing.
    table.run(table.alice, "await actor('Ann').update({'flags.roundkeeper.side': 'mine'})")
    assert sorted(chips.all_text_contents()) == ["Foes", "Neutral", "Party", "die strasse"]
    chips.get_by_text("die strasse").click()
    table.settle()
    table.press("startCombat")
    assert table.rows() == [("Ann", 18), ("Bo", 14), ("Wolf", 12), ("Ogre", 11)]


def test_a_surprised_status_counts_in_the_first_round_only_also_when_declared(open_table, mode):
    table = open_table()
    table.run(
        table.gm,
        "await actor('Ann').toggleStatusEffect('surprised'); await actor('Bo').toggleStatusEffect('surprised')",
    )
    table.run(table.gm, "await actor('Bo').toggleStatusEffect('poisoned')")
    table.press("startCombat")
    assert [table.totals()[name] for name in ("Ann", "Bo")] == [table.total(3), table.total(-1)]
    table.press("nextRound")
    assert [table.totals()[name] for name in ("Ann", "Bo")] == [table.total(8), table.total(-1)]


def test_the_gm_rolls_again_types_and_undoes(fight):
    fight.press("nextTurn")
    fight.speed("Wolf", 5)
    fight.speed("Bo", 0)
    first = fight.rows()
    fight.options("Wolf").get_by_role("button", name="Roll again").click()
    fight.settle()
    assert fight.rows() == [(name, fight.total(n)) for name, n in [("Ann", 8), ("Ogre", 6), ("Wolf", 5), ("Bo", 4)]]
    second = fight.rows()
    for change in (lambda: fight.gm.get_by_label("Roll this round again").click(), lambda: fight.type_total("Ann", 10)):
        change()
        fight.settle()
        assert fight.rows() not in (first, second)
        fight.gm.get_by_label("Undo the last correction").click()
        fight.settle()
        assert (fight.rows(), fight.current()) == (second, "Ogre")
    assert starts(fight) == ["Ogre"]


def test_a_tie_settled_by_hand_holds_as_long_as_the_roll(open_table, version):
    table = open_table([creature("Ann", 4, "alice"), creature("Bo", 4, "bob"), creature("Ogre", 9)], "house-once")
    table.press("startCombat")
    _, upper, lower = table.order()
    page = table.alice if lower == "Ann" else table.bob
    table.options(lower, page).get_by_role("button", name=f"Go before {upper}").click()
    table.settle()
    table.press("nextRound")
    assert table.rows() == [("Ogre", 19), (lower, 14), (upper, 14)]

    table.type_total("Ogre", 14)
    assert table.order() == [lower, upper, "Ogre"]
    owner = table.alice if upper == "Ann" else table.bob
    assert table.options(upper, owner).get_by_role("button", name="Go after Ogre").count() == 0
    table.options("Ogre").get_by_role("button", name=f"Go before {upper}").click()
    table.settle()
    assert table.order() == [lower, "Ogre", upper]


def test_a_delayed_turn_starts_once_and_the_delay_lasts_one_round(open_table, version):
    table = open_table(four(), "house-once")
    table.press("startCombat")
    table.options("Ann", table.alice).locator("[name=delay]").select_option(label="Bo")
    table.settle()
    assert (table.order(), table.current()) == (["Ogre", "Bo", "Ann", "Wolf"], "Ogre")
    table.finish_round()
    assert table.events() == [
        "start round 1", "start Ann", "start Ogre", "end Ogre", "start Bo", "end Bo", "end Ann", "start Wolf",
        "end Wolf", "end round 1", "start round 2", "start Ann",
    ]  # fmt: skip
    assert table.order() == NAMES


def test_a_latecomer_whose_total_has_passed_can_act_next(open_table):
    table = open_table(waiting=[creature("Hawk", 9)])
    table.press("startCombat")
    table.join("Hawk")
    table.options("Hawk").get_by_role("button", name="Act next").click()
    table.settle()
    table.events()
    table.finish_round()
    assert starts(table) == ["Hawk", "Ogre", "Bo", "Wolf", "round 2", "Hawk"]


def test_a_tied_multiclass_owner_picks_the_die_and_the_gm_can_overrule_it(open_table, needs_srd):
    classes = [srd.feature(name) for name in ("Wizard", "Rogue")]
    table = open_table([creature("Ann", 0, "alice", items=classes), creature("Ogre")], "class-die")
    table.press("startCombat")
    assert table.terms("Ann") == [("", 1, 20, 0), ("Rogue", 1, 12, 0)]
    table.options("Ann", table.alice).locator("[name=class]").select_option("wizard")
    table.settle()
    table.options("Ogre").locator("[name=die]").fill("2d4")
    table.gm.keyboard.press("Tab")
    table.settle()
    table.run(table.gm, "await api.rollAgain(combat)")
    assert [table.terms(name)[1] for name in ("Ann", "Ogre")] == [("Wizard", 1, 4, 0), ("Initiative die", 2, 4, 0)]


def test_followers_lairs_markers_and_the_revived(open_table, version, needs_srd):
    lair = owned(srd.monster("Aboleth", "2014"))
    table = open_table([creature("Ann", 10, "alice"), creature("Ogre", 6), lair], waiting=[creature("Imp", 9, "alice")])
    table.run(table.gm, "await combat.createEmbeddedDocuments('Combatant', [{name: 'Flood', initiative: 12}])")
    table.run(table.gm, "await row('Ogre').update({defeated: true})")
    table.press("startCombat")
    table.run(
        table.gm, "await game.actors.getName('Imp').setFlag('dnd5e', 'summon.origin', `${actor('Ann').uuid}.Item.x`)"
    )
    table.join("Imp")
    table.gm.get_by_label("Add a lair row").click()
    table.settle()
    table.run(table.gm, "await row('Ogre').update({defeated: false})")
    expected = [("Ann", 20), ("Imp", 20), ("Lair", 20), ("Ogre", 16), ("Flood", 12), ("Aboleth", 9)]
    assert table.rows() == expected
    table.press("nextRound")
    assert table.rows() == expected
    table.options("Imp", table.alice).locator("[name=leader]").select_option("")
    table.settle()
    assert table.rows()[:3] == [("Ann", 20), ("Lair", 20), ("Imp", 19)]


def test_identical_creatures_and_foundrys_groups_share_a_roll_but_a_poisoned_one_rolls_apart(open_table, version):
    table = open_table([(creature("Rat"), 3), creature("Cat"), creature("Dog")], "reroll")
    table.run(
        table.gm,
        """await actor("Rat 2").toggleStatusEffect("poisoned");
        const [group] = await combat.createEmbeddedDocuments("CombatantGroup", [{name: "Pets"}]);
        await combat.updateEmbeddedDocuments("Combatant", ["Cat", "Dog"].map(name => ({_id: row(name).id, group: group.id})));""",
    )
    table.press("startCombat")
    for one, other in (("Rat 1", "Rat 3"), ("Cat", "Dog")):
        assert table.totals()[one] == table.totals()[other]
        assert abs(table.order().index(one) - table.order().index(other)) == 1
    assert table.terms("Rat 2")[0] == ("", 1, 20, -1)
    table.run(table.gm, "await row('Cat').update({initiative: 77})")
    table.press("nextRound")
    assert table.totals()["Cat"] == table.totals()["Dog"] <= 20


def test_an_actor_with_nothing_to_read_never_stops_a_round(open_table, version, needs_srd):
    cart = owned(srd.load("vehicles-2024")[0], name="Cart")
    table = open_table([cart, owned({"name": "Mob", "type": "group"}), creature("Ghost", 5, "bob")])
    table.run(table.gm, "await game.actors.getName('Ghost').delete()")
    table.press("startCombat")
    assert list(table.totals().values()) == [10, 10, 10]


def test_a_field_that_cannot_be_read_costs_one_combatant_its_bonus(open_table, mode):
    table = open_table()
    table.run(
        table.alice,
        """await actor("Ann").update({"system.attributes.init.bonus": "2d6kh", flags: {roundkeeper: {side: {a: [1]}, die: "x".repeat(1e6)}}});
        await row("Ann").update({flags: {roundkeeper: {lair: true}}});""",
    )
    table.run(table.bob, "await row('Bo').update({initiative: 1e300})")
    table.press("startCombat")
    assert table.totals() == {"Ann": 10, "Bo": 1_000_000, "Ogre": table.total(6), "Wolf": table.total(2)}
    assert "Ann: the initiative bonus" in table.cards("gm")[0]["content"]
    table.press("nextRound")
    assert "could not be read" not in table.cards("gm")[-1]["content"]


def test_a_players_own_flags_choose_nothing_but_the_gms_ruling_on_the_same_sheet_holds(open_table):
    actors = [creature("Ann", 0, "alice", items=[weapon("Dagger")]), creature("Ogre")]
    table = open_table(actors, "group-speed")
    table.run(
        table.alice,
        """await actor("Ann").update({flags: {roundkeeper: {side: "foes", die: "d1000"}}});
        await actor("Ann").setFlag("dnd5e", "summon.origin", `${actor("Ogre").uuid}.Item.x`);
        await actor("Ann").items.getName("Dagger").update({flags: {roundkeeper: {speed: -99, kind: "pike"}}});""",
    )
    table.press("startCombat")
    assert (table.terms("Ann")[1], len(table.get("api.order(combat).sides"))) == (("Dagger", 2), 2)
    table.options("Ann").locator("[name=speed]").fill("0")
    table.gm.keyboard.press("Tab")
    table.settle()
    table.press("nextRound")
    assert table.terms("Ann")[1] == ("Dagger", 0)

    table.run(
        table.alice,
        """const data = {_id: `RKrow1${row("Ogre").id.slice(-10)}`, actorId: actor("Ann").id};
        const [forged] = await combat.createEmbeddedDocuments("Combatant", [data], {keepId: true, roundkeeper: {}});
        await forged.delete();""",
    )
    assert sorted(table.order()) == ["Ann", "Ogre"]


def test_the_history_shows_each_round_and_is_saved_for_the_gm_alone(open_table):
    table = open_table()
    table.press("startCombat")
    table.run(table.gm, "await row('Wolf').delete()")
    table.speed("Ann", 1)
    table.press("nextRound")
    table.gm.get_by_label("History of the fight").click()
    table.gm.get_by_role("button", name="Save as a journal entry").click()
    table.settle()
    [entry] = table.world.documents("JournalEntry")
    text = entry["pages"][0]["text"]["content"].replace("&nbsp;", " ")
    assert all(
        part in text
        for part in ("Round 1: High", "+ 8 Initiative bonus", "Wolf", "Round 2: High", "+ 1 Initiative bonus")
    )
    assert not entry.get("ownership", {}).get("default")


def test_macros_set_a_ruleset_and_hear_of_each_order(open_table):
    table = open_table(four(), "")
    table.run(
        table.alice,
        "globalThis.heard = []; Hooks.on('roundkeeper.orderDecided', (_, order) => heard.push(order.round))",
    )
    table.run(table.gm, "await api.setRuleset(combat, 'score')")
    assert "nope" in table.run(table.gm, "return api.setRuleset(combat, 'nope').catch(error => error.message)")
    table.press("startCombat")
    table.press("nextRound")
    assert table.alice.evaluate("heard") == [1, 2]
    assert "greyhawk" in json.dumps(table.get("api.rulesets()"))


def test_the_manuals_macro_runs(open_table):
    table = open_table()
    table.press("startCombat")
    manual = (Path(__file__).parents[2] / "docs" / "macro-api.md").read_text("utf-8")
    table.gm.evaluate(f"async () => {{ {manual.split('```js')[1].split('```')[0]} }}")
    table.settle()
    assert table.notices() == ["Now playing Greyhawk"]
    assert table.gm.locator(".rk-declared").all_text_contents().count("Move") == 1


def test_surprise_counts_for_those_who_rolled_early(open_table):
    table = open_table()
    table.press("rollAll")
    table.gm.locator(".rk-surprise").get_by_text("Party").click()
    table.item("Wolf").get_by_label("Surprised").click()
    table.settle()
    table.press("startCombat")
    assert table.totals() == {"Ann": 13, "Ogre": 16, "Bo": 9, "Wolf": 7}


def test_an_owner_cannot_trade_a_roll_for_another_by_following(open_table):
    table = open_table()
    table.press("startCombat")
    leader = table.options("Bo", table.bob).locator("[name=leader]")
    assert leader.is_disabled()
    leader.evaluate(
        "(list, id) => { list.value = id; list.dispatchEvent(new Event('change')) }", table.get("row('Ann').id")
    )
    table.settle()
    assert (table.totals()["Bo"], table.notices(table.bob)) == (14, ["You cannot do that now."])


def test_going_back_to_a_round_in_foundrys_own_order_restores_it(open_table, version):
    table = open_table(four(), "")
    table.press("rollAll")
    table.press("startCombat")
    first = table.rows()
    table.gm.select_option("[name=rk-ruleset]", "house-low")
    table.settle()
    table.press("nextRound")
    second = table.rows()
    table.press("previousRound")
    assert (table.rows(), table.current()) == (first, first[-1][0])
    table.press("nextTurn")
    assert table.rows() == second == [("Ann", 2), ("Ogre", 4), ("Bo", 6), ("Wolf", 8)]
