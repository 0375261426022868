/** Before the first roll, the GM can mark whole sides surprised. The engine says which sides there are. */
import { sideName } from "../common/breakdown.js";
import { chip, h } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask, consult } from "../conductor/queue.js";
import { anyLinked } from "../conductor/tabs.js";
import { identity, tableOf } from "../engine/table.js";
import { stateOf } from "../state/flags.js";
import { creatures } from "../state/rows.js";
import { redraw } from "./redraw.js";

/** Shown until the engine has answered. */
const USUAL_SIDES = ["party", "foes"];

/** @type {WeakMap<RK.Fight, { roster: string, sides?: string[] }>} */
const surveys = new WeakMap();

/**
 * The sides as last heard. If the roster has changed since, they are asked for again.
 * @param {RK.Fight} combat
 */
function sidesOf(combat) {
  const last = surveys.get(combat);
  const roster = JSON.stringify(creatures(combat).map((each) => [identity(each), each.actor?.flags.roundkeeper]));
  if (roster !== last?.roster && anyLinked()) {
    const survey = { ...last, roster };
    surveys.set(combat, survey);
    consult({ type: "survey", table: tableOf(combat, []) }).then(
      ({ sides }) => {
        if (String(sides) === String(survey.sides ?? USUAL_SIDES)) return;
        survey.sides = sides;
        redraw();
      },
      () => (survey.roster = ""),
    );
  }
  return last?.sides ?? USUAL_SIDES;
}

/** @param {RK.Fight} combat */
export function surpriseChips(combat) {
  const marked = stateOf(combat).surprised ?? [];
  const chips = [...new Set([...sidesOf(combat), ...marked])].map((side) =>
    chip(sideName(side), marked.includes(side), (on) => ask(combat, { type: "surprise", value: side, on })),
  );
  return h("div", { class: "rk-line rk-surprise" }, h("span", {}, t("Mark.surprised")), chips);
}
