/** Chat cards: one that everyone may see, and one for the GM with the rest. */
import { breakdownText, declaredText, markLabels } from "../common/breakdown.js";
import { h, inertHTML } from "../common/dom.js";
import { notify, t } from "../common/text.js";
import { nameOf, stateOf } from "../state/flags.js";
import { isOpen, isSecret } from "../state/rows.js";
import { answered } from "./commit.js";

/**
 * Rows as a list. Like rows that follow one another are one line.
 * @param {RK.Fight} combat
 * @param {RK.Row[]} rows
 * @param {(combatant: RK.Fighter) => boolean} explained  Whose declaration and breakdown to show.
 */
export function orderList(combat, rows, explained) {
  /** @type {{ total: string, names: Map<string, number>, kin?: string, detail: string }[]} */
  const lines = [];
  for (const row of rows) {
    const combatant = combat.combatants.get(row.combatant);
    const known = !combatant || explained(combatant);
    const parts = [...markLabels(row, known), ...(known ? [declaredText(row), breakdownText(row)] : [])];
    const [total, detail] = [String(row.total ?? "–"), parts.filter(Boolean).join(" · ")];
    let line = lines.at(-1);
    if (!line || !row.kin || line.kin !== row.kin || line.total !== total || line.detail !== detail) {
      lines.push((line = { total, names: new Map(), kin: row.kin, detail }));
    }
    const name = nameOf(combat, row.combatant);
    line.names.set(name, (line.names.get(name) ?? 0) + 1);
  }
  return h(
    "ul",
    { class: "rk-order" },
    lines.map(({ total, names, detail }) => {
      // "Goblin 3, Goblin 1" is written "Goblin 3, 1".
      const stem = [...names.keys()][0].replace(/\d+$/, "");
      const named = [...names]
        .map(([name, count]) => (count > 1 ? `${name} ×${count}` : name))
        .map((name, index) =>
          index && name.startsWith(stem) && /^\d+$/.test(name.slice(stem.length)) ? name.slice(stem.length) : name,
        )
        .join(", ");
      return h("li", {}, h("b", {}, total), " ", h("span", {}, named, " ", detail && h("small", {}, detail)));
    }),
  );
}

/**
 * The data of one card.
 * @param {"public" | "gm"} card
 * @param {string} title
 * @param {(Node | false)[]} body
 * @returns {ChatMessage.CreateData}
 */
export function cardData(card, title, body) {
  return {
    speaker: { alias: t("Title") },
    content: inertHTML(h("div", { class: "rk-card" }, h("h4", {}, title), body)),
    whisper: card === "gm" ? game.users.filter((user) => user.isGM).map((user) => user.id) : [],
    flags: { roundkeeper: { card } },
  };
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Order} order
 * @param {RK.Row[]} rows  Those to tell of.
 * @param {string[]} notices
 */
export async function postCards(combat, order, rows, notices) {
  if (stateOf(combat).quiet) return;
  if (!game.settings.get("roundkeeper", "cards")) {
    for (const notice of notices.slice(0, 5)) notify("warn", notice);
    return;
  }
  const where = (/** @type {(combatant: RK.Fighter) => boolean} */ test) =>
    rows.filter((row) => {
      const combatant = combat.combatants.get(row.combatant);
      return combatant && !row.marks?.includes("defeated") && test(combatant);
    });
  const [seen, rest] = [where((each) => !isSecret(each)), where((each) => !isOpen(each))];
  const title = t(order.round ? "Card.Title" : "Card.Before", { ruleset: order.name, round: order.round });
  const cards = [];
  if (seen.length) {
    cards.push({ ...cardData("public", title, [orderList(combat, seen, isOpen)]), sound: CONFIG.sounds.dice });
  }
  if (rest.length || notices.length) {
    const notes = notices.map((notice) => h("p", { class: "rk-notice" }, notice));
    cards.push(cardData("gm", t("Card.ForGM", { title }), [orderList(combat, rest, () => true), ...notes]));
  }
  if (cards.length) await answered(ChatMessage.implementation.createDocuments(cards));
}
