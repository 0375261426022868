"""House rules made in Foundry, the comparison chart, plugins, and other game systems."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.standin import srd
from tests.table.harness import creature, four, owned

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_a_house_rule_is_made_played_exported_and_rolled_from_the_command_line(
    open_table, version, needs_srd, tmp_path
):
    table = open_table([owned(srd.hero("Zanna", 5), "bob"), owned(srd.monster("Wolf"))], "")
    gm = table.gm
    gm.get_by_label("House rules").click()
    gm.select_option("[name=base]", "greyhawk")
    gm.fill(".rk-house [name=name]", "Slow spells")
    gm.fill('[name="actions.kinds.spell"]', "d")
    gm.locator(".rk-error", has_text='actions: kinds: spell: "d" is not dice').wait_for()
    gm.fill('[name="actions.kinds.spell"]', "D12")
    gm.get_by_role("button", name="Save", exact=True).click()
    with gm.expect_download() as download:
        gm.locator(".rk-rule", has_text="Slow spells").get_by_label("Export as TOML").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    assert path.read_text() == 'extends = "greyhawk"\nname = "Slow spells"\n\n[actions.kinds]\nspell = "d12"\n'

    gm.select_option("[name=rk-ruleset]", label="Slow spells")
    table.settle()
    table.press("startCombat")
    played = {name: [term[1:3] for term in table.terms(name)] for name in ("Zanna", "Wolf")}
    assert played == {"Zanna": [(1, 12)], "Wolf": [(1, 8), (1, 6)]}
    (fight := tmp_path / "fight.toml").write_text(
        'combatant = [{name = "Zanna", declare = ["spell 0"]}, {name = "Wolf", declare = ["move", "melee natural"]}]'
    )
    command = [sys.executable, "-m", "roundkeeper_bridge", "roll", fight, "--ruleset", path, "--json"]
    rolled = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["rounds"][0]["order"]
    assert {row["name"]: [(term["count"], term["faces"]) for term in row["terms"]] for row in rolled} == played


def test_a_file_is_imported_as_windows_saves_it_and_a_mistake_is_named(open_table, tmp_path):
    table = open_table(four(), "", users=["gm"])
    table.gm.get_by_label("House rules").click()
    (bad := tmp_path / "bad.toml").write_text('extends = "score"\n[roll]\nbaze = 3')
    table.gm.set_input_files(".rk-house [type=file]", bad)
    table.gm.locator(".rk-error", has_text='Did you mean "base"?').wait_for()
    (good := tmp_path / "Épée.toml").write_bytes('Extends = "Score"\r\n[Roll]\r\nBase = 30\r\n'.encode("utf-8-sig"))
    table.gm.set_input_files(".rk-house [type=file]", good)
    table.gm.select_option("[name=rk-ruleset]", label="Épée")
    table.settle()
    table.press("startCombat")
    assert table.totals()["Ann"] == 38


def test_compare_rulesets_shows_the_odds_and_sets_the_scene(open_table, version):
    table = open_table([creature("Ann", 4, "alice"), *(creature(f"Orc {n}") for n in range(4))], "")
    table.gm.get_by_label("Compare rulesets").click()
    cells = table.gm.locator(".rk-compare tbody tr", has_text="Ann").locator("td")
    # Tom Dunn's figure: d20 + 4 against four at d20 + 0 is first with a chance of .399936.
    assert cells.first.text_content().startswith("first 40%")
    table.gm.locator(".rk-compare th", has_text="Class die").get_by_role("button").click()
    table.settle()
    assert table.world.documents("Scene")[0]["flags"]["roundkeeper"] == {"ruleset": "class-die"}


def test_a_plugins_memory_lasts_from_round_to_round(open_table, own_engine, tmp_path, monkeypatch):
    (record := tmp_path / "roundkeeper_cards-0.1.0.dist-info").mkdir()
    (record / "METADATA").write_text("Metadata-Version: 2.1\nName: roundkeeper-cards\nVersion: 0.1.0\n")
    (record / "entry_points.txt").write_text(
        "[roundkeeper.rulesets]\ncards = roundkeeper_cards:Cards\nbroken = nowhere:Nothing\n"
    )
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{EXAMPLES / 'cards'}")
    own_engine.stop()
    own_engine.start()
    table = open_table(four(), "cards")
    assert 'The plugin "broken"' in table.notices()[0].replace("&quot;", '"')
    table.press("startCombat")
    first = [table.terms(name)[0][0] for name in table.order()]
    table.press("nextRound")
    memory = table.get("api.order(combat).memory")
    assert sorted(memory["discarded"]) == ([] if any("joker" in card for card in first) else sorted(first))
    assert sorted(memory["held"]) == sorted(table.terms(name)[0][0] for name in table.order())


def plain(name, owner=None, items=(), **system):
    return owned({"name": name, "type": "character", "system": system, "items": list(items)}, owner)


def test_ars_gives_speeds_and_casting_times_and_the_gm_is_told_of_its_rival_setting(open_table):
    sword = {"name": "Long Sword +1", "type": "weapon", "system": {"attack": {"speed": "4", "type": "melee"}}}
    spell = {"name": "Bless", "type": "spell", "system": {"castingTime": "1 round", "level": 1}}
    actors = [plain("Knight", "alice", [sword]), plain("Priest", "bob", [spell])]
    table = open_table(
        actors, "group-speed", system="ars", system_version="1.0", settings={"ars.rollInitEachRound": True}
    )
    table.press("startCombat", roll=False)
    table.bob.locator(".rk-chip", has_text="Bless").click()
    table.settle()
    table.roll_if_asked()
    assert (table.terms("Knight")[-1], table.rows()[-1]) == (("Long Sword +1", 4), ("Priest", None))
    assert "Turn off ARS" in table.cards("gm")[0]["content"]


@pytest.mark.parametrize("system", ["ose", "homebrew"])
def test_any_other_system_runs_every_ruleset_from_names_and_paths(open_table, system):
    pike = {"name": "Rusty pike", "type": "weapon"}
    actors = [plain("Knight", "alice", [pike], agility=16, bulk="Large", quick=5), plain("Slime")]
    settings = {"roundkeeper.asking": "free", f"{system}.rerollInitiative": "reset"}
    table = open_table(actors, "score", system=system, system_version="2.0", settings=settings, users=["gm"])
    table.press("startCombat")
    told = table.cards("gm")[0]["content"]
    assert ("Dexterity, size, the initiative bonus" in told, "Set OSE" in told) == (True, system == "ose")
    for key, path in (("dexPath", "agility"), ("sizePath", "bulk"), ("bonusPath", "quick")):
        table.run(table.gm, "await game.settings.set('roundkeeper', ...arg)", [key, f"system.{path}"])
    terms = {}
    for ruleset in table.get("api.rulesets().map(each => each.id)"):
        table.run(table.gm, "await api.setRuleset(combat, arg); await api.rollAgain(combat)", ruleset)
        assert None not in table.totals().values()
        terms[ruleset] = table.terms("Knight")
    assert terms["score"] == [("Base", 10), ("Dexterity", 3), ("Initiative bonus", 2)]
    assert (terms["class-die"][1], terms["group-speed"][1]) == (("Large", 1, 6, 0), ("Rusty pike", 13))
