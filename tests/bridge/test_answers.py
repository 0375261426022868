"""Each kind of request, as the module sends it."""

from roundkeeper_bridge import codec, wire
from roundkeeper_bridge.answers import answer
from tests.bridge.running import decide, table
from tests.engine.fights import ALL, DECLARED, EACH_ROUND, LOW_FIRST


def reply(message):
    return codec.unpack(codec.encode(answer(codec.typed(message, wire.Request))), trusted=True)


def test_the_catalog_says_how_to_run_each_ruleset():
    found = {each["id"]: each for each in reply({"type": "describe", "world": {"system": "ars"}})["rulesets"]}
    for key, expected in [("declares", DECLARED), ("each_round", EACH_ROUND), ("low_first", LOW_FIRST)]:
        assert {name for name in ALL if found[name][key]} == set(expected)
    assert {name: found[name]["pool"] for name in ALL if found[name]["pool"]} == {"resource": 20}


def test_a_declared_round_opens_with_menus_and_is_finished_by_amending():
    opened = reply(decide("greyhawk", only=[]))
    assert (opened["order"]["rows"], opened["waiting"], len(opened["menus"])) == ([], ["0", "1"], 2)
    moving = table(plan={"declared": ["action:move:"]})
    offered = reply(decide("greyhawk", type="offer", table=moving, order=opened["order"]))
    assert offered["menus"][0]["outcomes"] == [{"formula": "d6", "low": 1, "high": 6}]
    rolled = reply(decide("greyhawk", type="amend", table=moving, order=opened["order"], roll=["0", "1"]))
    assert (rolled["waiting"], [row["declared"] for row in rolled["order"]["rows"]]) == ([], [["Move"]] * 2)


def test_a_spend_added_by_hand_is_priced_as_the_next_round_charges_it():
    edits = [{"id": "a", "combatant": "0", "label": "Dash"}, {"id": "b", "combatant": "0", "cost": 7}]
    spent = table() | {"ledger": {"round": 1, "edits": edits}}
    (account,) = reply(decide("resource", type="price", table=spent))["accounts"]
    assert (account["total"], [line["cost"] for line in account["lines"]]) == (9, [4, 7])
    assert [row["total"] for row in reply(decide("resource", table=spent, round=2))["order"]["rows"]] == [20, 9]


def test_a_house_rule_from_the_form_can_be_played():
    changes = [{"path": ["roll", "base"], "value": "30"}]
    form = reply({"type": "revise", "ruleset": {"id": "score"}, "name": "Thirty", "changes": changes})
    played = reply(decide() | {"ruleset": {"id": "mine", "toml": form["toml"]}})["order"]
    assert (played["name"], played["rows"][0]["total"]) == ("Thirty", 30)


def test_a_comparison_has_a_column_for_each_ruleset_in_at_most_twelve_bands():
    columns = reply({"type": "compare", "rulesets": [{"id": "standard"}, {"id": "side-d6"}], "table": table(24)})
    for column, mean in zip(columns["columns"], (10.5, 3.5), strict=True):
        standing = column["standings"][0]
        assert (standing["mean"], round(standing["place"], 6)) == (mean, 12.5)
        assert [round(band * 12, 6) for band in standing["bands"]] == [1] * 12
