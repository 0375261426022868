"""The link: scenarios 24 to 26, 28 and 29."""

import signal
import threading
import time

import msgpack
from websockets.sync.server import serve

from tests.table.conftest import LAN_HOST
from tests.table.harness import creature, four

NAMES = ["Ann", "Ogre", "Bo", "Wolf"]


def away_notices(table):
    return [text for text in table.notices() if "does not answer" in text]


def test_with_the_engine_down_play_goes_on_and_the_gm_is_told_once(open_table, own_engine, mode):
    table = open_table()
    table.speed("Bo", -3)
    table.press("startCombat")
    first = table.rows()
    own_engine.stop()
    table.speed("Wolf", 9)
    table.go_to_last_turn()
    table.press("nextTurn", table.bob)
    table.press("nextRound")
    assert (table.round(), table.current(), table.rows()) == (3, "Ann", first)
    table.press("previousRound")
    table.press("nextTurn")
    assert (table.round(), len(away_notices(table))) == (3, 1)
    assert table.gm.locator("[name=rk-ruleset] option").all_text_contents().count("Greyhawk") == 1

    own_engine.start()
    table.gm.locator("dialog").get_by_role("button", name="Roll this round now").click()
    table.settle()
    assert (table.order(), table.current()) == (["Wolf", "Ann", "Ogre", "Bo"], "Ann")


def test_play_goes_on_when_the_engine_hangs_or_is_killed_mid_request(open_table, own_engine, mode):
    table = open_table()
    table.press("startCombat")
    for number, kill in ((2, False), (3, True)):
        own_engine.hang()
        table.calm()
        table.run(table.gm, "combat.nextRound()", settle=False)
        if kill:
            time.sleep(0.2)
            own_engine.stop()
        table.settle()
        table.changed_round = time.monotonic()
        assert (table.round(), table.current(), table.order()) == (number, "Ann", NAMES)
    assert len(away_notices(table)) == 1


def test_with_no_engine_at_the_start_the_gm_is_offered_foundrys_roll(open_table, own_engine, mode):
    table = open_table()
    own_engine.stop()
    table.reload(table.gm)
    table.gm.wait_for_function("standin.notifications.length")
    assert len(away_notices(table)) == 1
    table.press("startCombat")
    table.gm.get_by_role("button", name="Use Foundry’s roll").click()
    table.settle()
    assert (table.round(), table.current()) == (1, table.order()[0])
    assert None not in table.totals().values()
    assert table.events() == ["start round 1", f"start {table.current()}"]
    assert table.gm.evaluate("standin.recoveries.filter(each => each.periods.includes('initiative')).length") == 4


def test_the_module_reconnects_unaided_with_throttled_timers(open_table, own_engine, version):
    table = open_table(users=[])
    table.seat("gm", clock=True)
    own_engine.stop(signal.SIGTERM)
    table.gm.wait_for_selector('.rk-light[data-link="down"]')
    # A tab in the background gets one timer a minute. Let half an hour of those pass.
    table.gm.clock.pause_at(time.time() + 60)
    for _ in range(30):
        table.gm.clock.fast_forward(60_000)
        time.sleep(0.02)
    own_engine.start()
    table.gm.clock.fast_forward(60_000)
    table.gm.clock.resume()
    table.linked(table.gm)
    table.press("startCombat")
    assert table.totals()["Ann"] == 18


def test_a_reply_that_roster_or_ruleset_has_overtaken_is_not_applied(open_table, own_engine, mode):
    table = open_table(waiting=[creature("Hawk", 9)])
    table.press("startCombat")
    table.go_to_last_turn()
    table.calm()
    own_engine.hang()
    table.run(
        table.gm,
        """combat.nextTurn();
        await new Promise(wake => setTimeout(wake, 100));
        const token = game.scenes.viewed.tokens.getName("Hawk");
        await combat.createEmbeddedDocuments("Combatant", [{tokenId: token.id, actorId: token.actorId, sceneId: token.parent.id}]);
        await row("Ogre").delete();
        await api.setRuleset(game.scenes.viewed, "house-low");""",
        settle=False,
    )
    own_engine.resume()
    table.settle()
    assert (table.round(), table.current()) == (2, "Hawk")
    assert (table.rows(), len(table.cards())) == ([("Hawk", 1), ("Ann", 2), ("Bo", 6), ("Wolf", 8)], 2)


def test_a_write_that_is_never_answered_does_not_stop_the_queue(open_table, version):
    table = open_table()
    table.press("startCombat")
    table.speed("Wolf", 9)
    table.world.lose_next_ack()
    table.press("nextRound")
    assert (table.round(), table.current(), len(table.cards())) == (2, "Wolf", 2)


def test_everything_works_on_plain_http_at_a_lan_address(open_table, mode):
    table = open_table(users=[])
    for user in ("gm", "alice"):
        table.seat(user, url=table.world.url(user).replace("127.0.0.1", LAN_HOST))
    assert table.get("[isSecureContext, !!crypto.randomUUID, !!navigator.locks]") == [False] * 3
    table.press("startCombat")
    table.press("nextRound")
    assert (table.round(), table.totals(table.alice)["Ann"]) == (2, table.total(8))


def test_a_new_gm_is_asked_for_the_link_and_pastes_it_once(open_table, version):
    table = open_table(four(), "", users=[])
    page = table.seat("gm", link=None)
    page.get_by_label("Engine link", exact=True).fill(f" {table.link} ")
    page.get_by_role("button", name="Link", exact=True).click()
    page.select_option("[name=rk-ruleset]", "score")
    table.reload(page)
    table.linked(page)
    table.press("startCombat")
    assert table.totals()["Ann"] == 18


def test_the_gm_is_told_what_is_wrong_with_a_link(open_table, own_engine, version):
    table = open_table(users=[])

    def told(link):
        page = table.seat("gm", link=link, wait=False)
        page.wait_for_function("standin.notifications.length")
        [text] = table.notices(page)
        table.leave(page)
        return text

    def later_engine(connection):
        assert msgpack.unpackb(connection.recv())["type"] == "hello"
        connection.close(4426, "engine 9.0.0, protocol 7")

    assert "does not accept the link’s key" in told(own_engine.link + "x")
    assert "incomplete" in told(own_engine.link.partition("#")[0])
    with serve(later_engine, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert "(engine 9.0.0, protocol 7) and this module are different versions" in told(
            f"ws://127.0.0.1:{server.socket.getsockname()[1]}/#key"
        )
    own_engine.stop()
    assert "local network access" in told(own_engine.link)
