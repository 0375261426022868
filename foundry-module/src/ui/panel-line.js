/** One line of the declaration panel, drawn from the engine's menu. */
import { chip, h, iconButton, select } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask } from "../conductor/queue.js";
import { planOf } from "../state/flags.js";
import { idOf } from "../state/rows.js";
import { openCreature } from "./creature.js";

/**
 * @param {RK.Fight} combat
 * @param {import("./panel.js").Line} line
 * @param {object} state
 * @param {string[]} state.declared
 * @param {boolean} state.locked
 * @param {boolean} state.rolled
 * @param {(options: string[]) => unknown} state.declare
 */
export function panelLine(combat, { members, menu }, { declared, locked, rolled, declare }) {
  const ids = members.map(idOf);
  const at = (/** @type {RK.Option["place"]} */ place) => menu.options.filter((option) => option.place === place);
  const picked = (/** @type {RK.Option["place"]} */ place) =>
    declared.filter((id) => at(place).some((option) => option.id === id));
  const [[main = "", second = ""], [bonus = ""], extras] = [picked("action"), picked("bonus"), picked("extra")];
  const now = { main, second, bonus, extras };
  const change = (/** @type {Partial<typeof now>} */ changes) => {
    const next = { ...now, ...changes };
    declare([...new Set([next.main, next.second, next.bonus, ...next.extras].filter(Boolean))]);
  };
  const face = (/** @type {RK.Option} */ { label, hint }) => [label, hint && h("b", {}, hint)];
  const radio = { type: "radio", name: `rk-${menu.combatant}`, disabled: locked };
  const list = (/** @type {"second" | "bonus"} */ key, /** @type {RK.Option[]} */ options) =>
    select(
      [
        ["", t(`Panel.No.${key}`)],
        ...options.map(
          ({ id, label, hint }) => /** @type {[string, string]} */ ([id, t(`Panel.With.${key}`, { label, hint })]),
        ),
      ],
      now[key],
      (id) => change({ [key]: id }),
      { name: key, "aria-label": t(`Panel.Label.${key}`), disabled: locked },
    );

  return h(
    "section",
    { class: "rk-creature", "data-members": ids.join(" ") },
    h(
      "header",
      { class: "rk-line" },
      h(
        "strong",
        {},
        members.length > 1 ? `${members[0].actor?.name ?? members[0].name} ×${members.length}` : members[0].name,
      ),
      h("output", { class: "rk-grow rk-outcome" }, menu.outcomes.map(outcomeText).join("; ")),
      game.user.isGM && gmTools(combat, ids, rolled),
    ),
    h(
      "div",
      { class: "rk-chips", role: "radiogroup", "aria-label": t("Panel.Label.main") },
      at("action").map((option) => chip(face(option), option.id === main, () => change({ main: option.id }), radio)),
      chip(t("Panel.No.main"), !main, () => change({ main: "", second: "" }), radio),
    ),
    h(
      "div",
      { class: "rk-chips" },
      at("extra").map((option) => {
        const others = extras.filter((id) => id !== option.id);
        const toggle = (/** @type {boolean} */ on) => change({ extras: on ? [...others, option.id] : others });
        return chip(face(option), extras.includes(option.id), toggle, { disabled: locked });
      }),
      list(
        "second",
        at("action").filter((option) => option.id !== main),
      ),
      list("bonus", at("bonus")),
    ),
  );
}

/** @param {RK.Menu["outcomes"][number]} outcome */
const outcomeText = ({ formula, low, high }) =>
  low === null || high === null ? t("Mark.end-of-round") : t("Panel.Outcome", { formula, low, high });

/**
 * @param {RK.Fight} combat
 * @param {string[]} ids
 * @param {boolean} rolled
 */
function gmTools(combat, ids, rolled) {
  const split = (/** @type {boolean} */ on) => () => ask(combat, { type: "plan", ids, plan: { split: on } });
  return [
    ids.length > 1 && iconButton("scissors", t("Panel.Split"), split(true)),
    planOf(combat, ids[0]).split && iconButton("object-group", t("Panel.Join"), split(false)),
    rolled && iconButton("dice", t("Creature.Again"), () => ask(combat, { type: "roll", ids, again: ids })),
    iconButton("sliders", t("Creature.Open"), () => openCreature(combat, ids[0])),
  ];
}
