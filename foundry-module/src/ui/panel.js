/** The declaration panel: a player's creatures, or for the GM every NPC, with who is ready. */
import { button, changed, chip, h, icon, select } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask } from "../conductor/queue.js";
import { kinOf } from "../engine/table.js";
import { askedIds, deciders, GM, ownersOf, seatOf } from "../state/asking.js";
import { declares, handsFree, playing } from "../state/catalog.js";
import { askingOf, hasEnded, inForce, menuOf, planOf, stateOf } from "../state/flags.js";
import { mayDeclare } from "../state/permissions.js";
import { creatures, idOf, owns } from "../state/rows.js";
import { panelLine } from "./panel-line.js";
import { rulesetName } from "./ruleset-select.js";
import { Window, windowFor } from "./window.js";

/** @typedef {{ members: RK.Fighter[], menu: RK.Menu }} Line */

class Panel extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    classes: ["rk-panel"],
    window: { title: "ROUNDKEEPER.Panel.Title", icon: "fa-solid fa-list-check" },
    position: { width: 560, top: 70, left: 120 },
  };

  /** @type {RK.Fight | null} */
  combat = null;
  /** It opened for a round of asking, and closes with it. */
  prompted = false;
  /**
   * Choices on their way to the conductor, by combatant id.
   * @type {Map<string, string[]>}
   */
  drafts = new Map();
  #ticker = 0;

  /** @override */
  draw() {
    const { combat } = this;
    const asking = combat && askingOf(combat);
    if (!combat || hasEnded(combat) || !declares(combat) || (this.prompted && !asking)) return null;
    clearTimeout(this.#ticker);
    if (asking?.deadline) this.#ticker = window.setTimeout(() => this.refresh(), 1000);

    const asked = asking && askedIds(combat, asking);
    const shown = creatures(combat).filter(
      (each) => owns(game.user, each) && !each.isDefeated && (!asked || asked.includes(idOf(each))),
    );
    const draw = (/** @type {Line} */ line) =>
      panelLine(combat, line, {
        declared: this.drafts.get(line.menu.combatant) ?? line.menu.declared,
        locked: !mayDeclare(combat, game.user, line.menu.combatant),
        rolled: !asking && combat.round > 0,
        declare: (options) => this.#declare(combat, line.members.map(idOf), options),
      });
    const forPlayer = (/** @type {RK.Fighter} */ each) => game.user.isGM && deciders(combat, idOf(each))[0] !== GM;
    const [own, others] = [shown.filter((each) => !forPlayer(each)), shown.filter(forPlayer)];
    const title = t(combat.round ? "Card.Title" : "Card.Before", {
      ruleset: rulesetName(playing(combat)),
      round: combat.round,
    });
    const lines = [
      ...linesOf(combat, own).map(draw),
      others.length > 0 &&
        button(t(this.#players ? "Panel.HidePlayers" : "Panel.ShowPlayers"), this.#toggle, { class: "rk-quiet" }),
      ...(this.#players ? linesOf(combat, others).map(draw) : []),
    ];
    return [
      h("div", { class: "rk-line" }, h("strong", { class: "rk-grow" }, title), game.user.isGM && modeControls()),
      h("div", { class: "rk-scroll" }, lines),
      asking ? footer(combat, asking) : h("p", { class: "hint" }, t(hintKey(combat))),
    ];
  }

  #players = false;
  #toggle = () => {
    this.#players = !this.#players;
    this.refresh();
  };

  /**
   * @param {RK.Fight} combat
   * @param {string[]} ids
   * @param {string[]} options
   */
  async #declare(combat, ids, options) {
    for (const id of ids) this.drafts.set(id, options);
    this.refresh();
    await ask(combat, { type: "declare", ids, options });
    for (const id of ids) if (this.drafts.get(id) === options) this.drafts.delete(id);
    this.refresh();
  }
}

/** @param {RK.Fight} combat */
const hintKey = (combat) =>
  handsFree() || !combat.round ? "Panel.Standing" : game.user.isGM ? "Panel.AfterGM" : "Error.Rolled";

/**
 * Identical creatures with the same menu are one line, unless the GM has split them.
 * @param {RK.Fight} combat
 * @param {RK.Fighter[]} combatants
 */
function linesOf(combat, combatants) {
  /** @type {Map<string, Line>} */
  const lines = new Map();
  const byName = combatants.toSorted((a, b) =>
    String(a.name).localeCompare(String(b.name), undefined, { numeric: true }),
  );
  for (const combatant of byName) {
    const id = idOf(combatant);
    const menu = menuOf(combat, id);
    if (!menu) continue;
    const kin = planOf(combat, id).split ? "" : kinOf(combatant);
    const key = kin ? JSON.stringify([kin, menu.options, menu.declared, menu.outcomes]) : id;
    const line = lines.get(key) ?? { members: [], menu };
    line.members.push(combatant);
    lines.set(key, line);
  }
  return [...lines.values()];
}

function modeControls() {
  const mode = game.settings.get("roundkeeper", "asking");
  const modes = /** @type {[string, string][]} */ (["ask", "timer", "free"].map((key) => [key, t(`Asking.${key}`)]));
  const seconds = (/** @type {string} */ value) =>
    Number(value) >= 1 && game.settings.set("roundkeeper", "seconds", Number(value));
  const timer = { type: "number", min: 1, name: "seconds", "aria-label": t("Setting.seconds.Name") };
  return [
    select(modes, mode, (value) => game.settings.set("roundkeeper", "asking", value), {
      name: "asking",
      "aria-label": t("Setting.asking.Name"),
    }),
    mode === "timer" &&
      h("input", { ...timer, value: game.settings.get("roundkeeper", "seconds"), onchange: changed(seconds) }),
  ];
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Asking} asking
 */
function footer(combat, asking) {
  const away = stateOf(combat).away ?? [];
  const players = new Set(askedIds(combat, asking).flatMap((id) => ownersOf(combat.combatants.get(id))));
  const seats = [...players]
    .filter((user) => user.active && (game.user.isGM || user === game.user || !away.includes(user.id)))
    .map((user) => {
      const state = away.includes(user.id) ? "Away" : asking.ready.includes(user.id) ? "Ready" : "Choosing";
      const status = [icon({ Away: "moon", Ready: "check", Choosing: "hourglass-half" }[state]), user.name];
      const toggle = (/** @type {boolean} */ on) => ask(combat, { type: "away", value: user.id, on });
      const may = game.user.isGM || user === game.user;
      const seat = chip(status, state === "Away", toggle, {
        disabled: !may,
        "aria-label": t("Panel.MarkAway", { name: user.name }),
      });
      seat.classList.add("rk-seat");
      Object.assign(seat.dataset, {
        state,
        tooltipText: `${t(`Panel.Seat.${state}`)}${may ? ` ${t("Panel.Seat.Hint")}` : ""}`,
      });
      return seat;
    });
  const ready = asking.ready.includes(seatOf(game.user));
  const left = asking.deadline && Math.max(Math.ceil((asking.deadline - Date.now()) / 1000), 0);
  const toggle = () => ask(combat, { type: "ready", on: !ready });
  return h(
    "footer",
    { class: "rk-line" },
    h("div", { class: "rk-chips rk-grow" }, seats),
    h("span", { class: "rk-timer", role: "timer" }, typeof left === "number" && t("Panel.Seconds", { seconds: left })),
    game.user.isGM && button(t("Panel.Roll"), () => ask(combat, { type: "rollAsked" }), { name: "roll" }),
    button(t(ready ? "Panel.Waiting" : "Panel.Ready"), toggle, {
      name: "ready",
      class: "rk-primary",
      "aria-pressed": String(ready),
    }),
  );
}

/**
 * @param {RK.Fight} combat
 * @param {boolean} [prompted]
 */
export async function openPanel(combat, prompted = Boolean(askingOf(combat))) {
  const typing = document.activeElement?.matches("input, textarea, [contenteditable]");
  if (!prompted) ask(combat, { type: "menus" });
  const panel = await windowFor(`roundkeeper-panel-${combat.id}`, Panel, { combat, prompted }).open();
  if (!typing && panel.rendered)
    /** @type {HTMLElement | null} */ (panel.element.querySelector("[name=ready]"))?.focus();
}

/** @type {WeakMap<RK.Fight, string>} */
const prompted = new WeakMap();

/** Open the panel once for each time that this user is asked. It needs no sidebar. */
export function followAsking() {
  for (const combat of game.combats) {
    const asking = askingOf(combat);
    if (!asking || handsFree() || stateOf(combat).quiet || prompted.get(combat) === asking.token) continue;
    const seat = seatOf(game.user);
    const wanted = askedIds(combat, asking).some((id) => deciders(combat, id).includes(seat));
    if (!wanted && !(game.user.isGM && inForce(combat)?.line)) continue;
    prompted.set(combat, asking.token);
    openPanel(combat, true);
  }
}
