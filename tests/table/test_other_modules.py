"""Other modules: scenarios 30 and 31."""

from tests.table.harness import creature


def dock(page):
    return page.locator("#combat-dock li").all_text_contents()


def test_carousel_shows_the_right_order_after_each_of_our_writes(open_table, mode):
    table = open_table(extras=["carousel"], waiting=[creature("Snail", 3)])
    table.alice.evaluate("document.querySelector('#combat').hidden = true")
    table.press("startCombat", roll=False)
    if table.ruleset == "house-declared":
        table.alice.get_by_role("button", name="Ready", exact=True).click()
        table.roll_if_asked()
    assert dock(table.alice) == ["Ann", "Ogre", "Bo", "Wolf"]
    table.join("Snail")
    table.roll_if_asked()
    assert dock(table.alice) == ["Ann", "Ogre", "Bo", "Snail", "Wolf"]
    table.speed("Wolf", 6)
    table.run(table.gm, "await api.rollAgain(combat, row('Wolf'))")
    upper, lower = dock(table.alice)[1:3]
    assert {upper, lower} == {"Ogre", "Wolf"}
    table.options(lower).get_by_role("button", name=f"Go before {upper}").click()
    table.settle()
    assert dock(table.alice) == ["Ann", lower, upper, "Bo", "Snail"]


def test_a_fractional_total_from_a_drag_moves_the_row_and_holds_like_a_typed_one(open_table, mode):
    table = open_table(extras=["carousel"])
    table.press("startCombat")
    between = table.total(6.5)
    table.run(table.gm, "await row('Wolf').update({initiative: arg})", between)
    assert (dock(table.alice), table.totals()["Wolf"]) == (["Ann", "Wolf", "Ogre", "Bo"], between)
    table.run(table.gm, "await api.rollAgain(combat, row('Bo'))")
    assert (table.order(table.bob), table.totals()["Wolf"]) == (["Ann", "Wolf", "Ogre", "Bo"], between)
    table.press("nextRound")
    assert dock(table.alice) == ["Ann", "Ogre", "Bo", "Wolf"]
