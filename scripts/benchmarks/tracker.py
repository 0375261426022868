"""What a table waits for, in Chromium and the Foundry stand-in."""

import time
from itertools import cycle
from statistics import mean, median

from playwright.sync_api import Page

from benchmarks.fights import Bench
from benchmarks.report import line
from roundkeeper import rulesets
from tests.table.harness import Table, creature, weapon

ROUND_TRIP = 40
REPEATS = 7
FIGHTS = 7

# Foundry's own rollInitiative makes one update and one batch of messages.
PLAIN_REROLL = """
    await combat.nextRound();
    await combat.rollInitiative(combat.combatants.map(each => each.id));
    await combat.update({turn: 0});
"""


def writes(bench: Bench) -> None:
    """Writes for a new order when the last turn ends, every ruleset"""
    for count in (5, 50, 500):
        with bench.table(bench.actors(count), "reroll") as table:
            table.press("startCombat")
            most = {"update Combat": 0, "create ChatMessage": 0}
            for ruleset in rulesets():
                table.run(table.gm, "await api.setRuleset(combat, arg)", ruleset.id)
                _to_last_turn(table)
                table.writes()
                table.press("nextTurn")
                for kind, number in table.writes().items():
                    # The game system's own recovery writes to actors and tokens.
                    if "Combat" in kind or "Chat" in kind:
                        most[kind] = max(most.get(kind, 0), number)
            figures = ", ".join(f"{number} {kind}" for kind, number in most.items())
            line(f"{count} combatants", f"at most {figures}", "1 and 1", list(most.values()) == [1, 1])


def _to_last_turn(table: Table) -> None:
    table.run(table.gm, "await combat.update({turn: combat.turns.length - 1}, {turnEvents: false})")


def _until_shown(table: Table, page: Page, action: str) -> float:
    """From an action to the first frame on Alice's screen that shows the order and turn that it ends with."""
    time.sleep(0.55)
    table.alice.evaluate("standin.frames.length = 0")
    started = table.run(
        page, f"const started = Date.now(); (async () => {{ {action} }})(); return started", settle=False
    )
    time.sleep(0.5)
    table.settle()
    frames = table.alice.evaluate("standin.frames")
    assert frames[-1]["turn"] == 0
    return next(frame["at"] for frame in frames if frame | {"at": 0} == frames[-1] | {"at": 0}) - started


def round_change(bench: Bench) -> None:
    """The end of a round to the right order on a player's screen: 30 combatants, a 40 ms round trip (ms)"""
    fights = [bench.actors(30) for _ in range(FIGHTS)]
    actors = fights[0]

    def timed(table: Table, prepare: str, page: Page, action: str) -> list[float]:
        times = []
        for _ in range(REPEATS):
            table.run(table.gm, prepare)
            times.append(_until_shown(table, page, action))
        return times

    def begin(table: Table) -> None:
        table.seat("alice")
        table.press("startCombat")
        table.world.delay_ms = ROUND_TRIP

    last = "await combat.update({turn: combat.turns.length - 1}, {turnEvents: false});"
    # The plain reroll is done two trips early when the same creature is first again, which some fights make likely.
    # So it is the mean over several fights, with those lucky rounds in it.
    rerolls = []
    for fight in fights:
        with bench.table(fight, "") as table:
            begin(table)
            rerolls += timed(table, last, table.gm, PLAIN_REROLL)
    plain = mean(rerolls)
    line("a plain in-browser reroll", f"{plain:4.0f}  ({min(rerolls):.0f} to {max(rerolls):.0f})")
    for ruleset, fight in zip(rulesets(), cycle(fights)):
        with bench.table(fight, ruleset.id) as table:
            begin(table)
            ours = median(timed(table, last, table.gm, "combat.nextTurn()"))
            figures = f"{ours:4.0f}  {plain / ours:.1f}×  {ours - ROUND_TRIP:+.0f} over 1 trip"
            line(ruleset.id, figures, "2.5×, +25", plain / ours >= 2.5 and ours <= ROUND_TRIP + 25)

    def route(label: str, trips: int, times: list[float]) -> None:
        took = median(times)
        over = took - trips * ROUND_TRIP
        line(label, f"{took:4.0f}  {over:+.0f} over {trips} trip{'s' * (trips > 1)}", "+25", over <= 25)

    with bench.table(actors, "reroll") as table:
        begin(table)
        hers_last = f"await combat.turns.find(each => each.actor.hasPlayerOwner).update({{initiative: -99}}); await new Promise(wake => setTimeout(wake, 200)); {last}"
        route("a player ends the round", 2, timed(table, hers_last, table.alice, "combat.nextTurn()"))
        route("Next Round in mid-round", 2, timed(table, "", table.gm, "combat.nextRound()"))
    with bench.table(actors, "greyhawk", "ask") as table:
        begin(table)
        opened = "await new Promise(wake => setTimeout(wake, 550)); await combat.nextRound()"
        route(
            "the GM rolls after declarations",
            1,
            timed(table, opened, table.gm, "document.querySelector('[name=roll]').click()"),
        )


def _took(table: Table, body: str) -> float:
    return table.run(table.gm, f"const started = performance.now(); {body}; return performance.now() - started")


def _until(condition: str) -> str:
    return f"while (!({condition})) await new Promise(wake => {{ const pipe = new MessageChannel(); pipe.port1.onmessage = wake; pipe.port2.postMessage(0) }})"


def other_waits(bench: Bench) -> None:
    """Other waits in the browser, with no network delay (ms)"""
    with bench.table(bench.actors(100), "reroll") as table:
        table.press("startCombat")
        for ruleset in ("reroll", "group-speed"):
            table.run(table.gm, "await api.setRuleset(combat, arg)", ruleset)
            until_sent = """await new Promise(sent => {
                const {send} = WebSocket.prototype;
                WebSocket.prototype.send = function (data) { WebSocket.prototype.send = send; send.call(this, data); sent() };
                api.rollAgain(combat);
            })"""
            line(
                f"reading 100 live sheets, {ruleset}", f"{median(_took(table, until_sent) for _ in range(REPEATS)):.1f}"
            )

    with bench.table(bench.actors(34), "weapon-priority", "ask") as table:
        table.press("startCombat")
        times = []
        for _ in range(REPEATS):
            _to_last_turn(table)
            table.calm()
            times.append(_took(table, "combat.nextTurn();" + _until("document.querySelector('.rk-creature')")))
            table.roll_if_asked()
        line("End Turn to the GM's sheet, 30 kinds", f"{median(times):.1f}")

    with bench.table([*bench.actors(11), creature("Ann", items=[weapon("Dagger")])], "resource") as table:
        table.press("startCombat")
        spends, rounds = [], []
        for number in range(2, 102):
            priced = _until("combat.flags.roundkeeper.ledgers?.[`r${combat.round}`]?.includes('Dagger')")
            spends.append(_took(table, f"actor('Ann').items.getName('Dagger').use(); {priced}"))
            _to_last_turn(table)
            table.calm()
            rounds.append(_took(table, "combat.nextTurn();" + _until(f"combat.round === {number}")))
            table.changed_round = time.monotonic()
            table.run(table.gm, "await ChatMessage.deleteDocuments(game.messages.map(each => each.id))")
        for label, times in (("an attack to its priced spend", spends), ("a round change", rounds)):
            early, late = median(times[:7]), median(times[-7:])
            line(label, f"{early:.1f} in round 1, {late:.1f} in round 100  {late / early:.1f}×")

    with bench.table(bench.actors(12), "reroll") as table:
        table.press("startCombat")
        table.calm()
        bench.engine.hang()
        took = _took(table, "await combat.nextRound()")
        bench.engine.resume()
        line("a round with the engine hung", f"{took:.0f}", "under 2,000", took < 2000)

    times = []
    for count in (200, 2000):
        with bench.table(bench.actors(count), "reroll") as table:
            table.press("startCombat")
            _to_last_turn(table)
            table.calm()
            times.append(_took(table, "combat.nextTurn();" + _until("combat.round === 2")))
            assert not table.get("JSON.parse(combat.flags.roundkeeper.rounds.r2).stale")
    line(
        "2,000 combatants against 200", f"{times[1]:.0f} / {times[0]:.0f}  {times[1] / times[0]:.1f}× for 10× the size"
    )
