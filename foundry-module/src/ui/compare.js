/** Compare rulesets on the present encounter: each combatant's chance of each place. */
import { api } from "../api.js";
import { button, chip, h } from "../common/dom.js";
import { messageOf, t } from "../common/text.js";
import { consult } from "../conductor/queue.js";
import { tableOf } from "../engine/table.js";
import { chosen, rulesets, sceneOf, sourceOf } from "../state/catalog.js";
import { hasEnded, nameOf, stateOf } from "../state/flags.js";
import { Window, windowFor } from "./window.js";

const MOST = 4;

/** @param {number} chance */
const percent = (chance) => `${Math.round(chance * 100)}%`;

class Compare extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    classes: ["rk-compare"],
    window: { title: "ROUNDKEEPER.Compare.Title", icon: "fa-solid fa-chart-simple" },
    position: { width: 820 },
  };

  /** @type {RK.Fight | null} */
  combat = null;
  /** @type {string[]} */
  picked = [];
  /** @type {RK.Column[]} */
  columns = [];
  status = "";

  /** @param {string[]} picked */
  async compare(picked) {
    Object.assign(this, { picked, status: t("Compare.Working") });
    this.refresh();
    let outcome = { columns: /** @type {RK.Column[]} */ ([]), status: "" };
    try {
      const table = this.combat && picked.length > 0 && tableOf(this.combat, picked, { round: 1 });
      if (table) outcome.columns = (await consult({ type: "compare", rulesets: picked.map(sourceOf), table })).columns;
    } catch (error) {
      outcome = { columns: [], status: messageOf(error) };
    }
    if (this.picked === picked) Object.assign(this, outcome).refresh();
  }

  /** @override */
  draw() {
    const { combat, picked, columns } = this;
    if (!combat || hasEnded(combat)) return null;
    const chips = rulesets().map(({ id, name }) => {
      const toggle = (/** @type {boolean} */ on) =>
        this.compare(on ? [...picked, id].slice(-MOST) : picked.filter((each) => each !== id));
      return chip(name, picked.includes(id), toggle);
    });
    return [
      h("div", { class: "rk-chips" }, chips),
      h("div", { class: "rk-scroll" }, columns.length > 0 && chart(combat, columns)),
      h("p", { class: "hint", role: "status" }, this.status || t("Compare.Legend")),
    ];
  }
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Column[]} columns
 */
function chart(combat, columns) {
  const use = async (/** @type {string} */ id) => {
    const scene = sceneOf(combat);
    await api.setRuleset(scene ?? combat, id);
    if (scene && stateOf(combat).ruleset) await api.setRuleset(combat, null);
  };
  const heads = columns.map(({ ruleset, name, margin }) => {
    const inUse = chosen(combat) === ruleset;
    const note = margin > 0 && h("small", {}, t("Compare.Sampled", { margin: (margin * 100).toFixed(1) }));
    return h(
      "th",
      {},
      name,
      note,
      button(t(inUse ? "Compare.InUse" : "Compare.Use"), () => use(ruleset), { disabled: inUse }),
    );
  });
  const top = Math.max(
    ...columns.map((column) => Math.max(...column.standings.map((each) => Math.max(...each.bands)))),
  );
  const rows = columns[0].standings.map(({ combatant }, index) => {
    const cells = columns.map(({ standings }) => {
      const { bands, first, place } = standings[index];
      const bars = bands.map((chance) =>
        h("i", { style: `--chance: ${(chance / top).toFixed(3)}`, "data-tooltip-text": percent(chance) }),
      );
      const words = t("Compare.Cell", { first: percent(first), place: place.toFixed(1) });
      return h("td", {}, h("div", { class: "rk-bars" }, bars), h("small", {}, words));
    });
    return h("tr", {}, h("th", { scope: "row" }, nameOf(combat, combatant)), cells);
  });
  return h("table", {}, h("thead", {}, h("tr", {}, h("th"), heads)), h("tbody", {}, rows));
}

/** @param {RK.Fight} combat */
export async function openCompare(combat) {
  const all = rulesets();
  const samples = [all[0], all.find((info) => info.class_die), all.find((info) => info.low_first)];
  const picked = new Set([chosen(combat), ...samples.map((info) => info?.id ?? "")].filter(Boolean));
  const window = await windowFor("roundkeeper-compare", Compare, { combat, columns: [] }).open();
  await window.compare([...picked].slice(0, 3));
}
