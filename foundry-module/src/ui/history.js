/** The fight so far, round by round. */
import { spendLabel } from "../common/breakdown.js";
import { button, h, inertHTML } from "../common/dom.js";
import { notify, t } from "../common/text.js";
import { orderList } from "../conductor/cards.js";
import { hasEnded, ledgerOf, nameOf, recordOf, roundOf, stateOf } from "../state/flags.js";
import { ranksOf } from "../state/ranking.js";
import { Window, windowFor } from "./window.js";

/** @param {RK.Fight} combat */
function rounds(combat) {
  const numbers = Object.keys(stateOf(combat).rounds ?? {}).map(roundOf);
  return numbers
    .filter((round) => round > 0 && round <= combat.round)
    .sort((a, b) => a - b)
    .flatMap((round) => {
      const record = recordOf(combat, round);
      if (!record?.order.ruleset || record.line) return [];
      const { ids, rows } = ranksOf(record);
      const spent = ledgerOf(combat, round).accounts.map(({ combatant, lines }) => {
        const spends = lines.map((line) => `${spendLabel(line)} ${line.cost}`).join(", ");
        return h("p", { class: "hint" }, t("History.Spent", { name: nameOf(combat, combatant), spends }));
      });
      return h(
        "section",
        {},
        h("h4", {}, t("Card.Title", { ruleset: record.order.name, round })),
        record.stale && h("p", { class: "hint" }, t("Header.Stale")),
        orderList(
          combat,
          ids.flatMap((id) => rows.get(id) ?? []),
          () => true,
        ),
        Boolean(record.gone?.length) && [
          h("p", { class: "hint" }, t("History.Gone")),
          orderList(combat, record.gone ?? [], () => true),
        ],
        spent,
      );
    });
}

/** @param {RK.Fight} combat  Only GMs can read the entry, since it shows hidden creatures. */
async function save(combat) {
  const name = t("History.Entry", { date: new Date().toLocaleString() });
  const content = inertHTML(h("div", {}, rounds(combat)));
  await JournalEntry.implementation.create({ name, pages: [{ name, type: "text", text: { content } }] });
  notify("info", t("History.Saved", { name }));
}

class History extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    window: { title: "ROUNDKEEPER.History.Title", icon: "fa-solid fa-clock-rotate-left" },
    position: { width: 480 },
  };

  /** @type {RK.Fight | null} */
  combat = null;

  /** @override */
  draw() {
    const { combat } = this;
    if (!combat || hasEnded(combat)) return null;
    return [
      h("div", { class: "rk-scroll rk-card" }, rounds(combat)),
      h(
        "footer",
        { class: "rk-line" },
        button(t("History.Save"), () => save(combat), { class: "rk-primary" }),
      ),
    ];
  }
}

/** @param {RK.Fight} combat */
export const openHistory = (combat) => windowFor("roundkeeper-history", History, { combat }).open();
