/** For macros and other modules: `game.modules.get("roundkeeper").api`. */
import { t } from "./common/text.js";
import { ask, idle } from "./conductor/queue.js";
import { eventsIdle } from "./conductor/turn-events.js";
import { NONE, rulesets } from "./state/catalog.js";
import { inForce, menuOf } from "./state/flags.js";
import { idOf } from "./state/rows.js";

/** @param {RK.Fighter} combatant */
function combatOf(combatant) {
  if (!combatant?.parent) throw new TypeError(t("Error.NoCombatant"));
  return combatant.parent;
}

export const api = {
  /** Every ruleset that can be chosen. */
  rulesets: () => structuredClone(rulesets()),

  /**
   * Choose a ruleset for a scene or for one encounter. It takes effect next round.
   * @param {Scene.Implementation | RK.Fight} document
   * @param {string | null} id  "none" is Foundry's own order, and null leaves the choice to the scene or the world.
   */
  async setRuleset(document, id) {
    if (id && id !== NONE && !rulesets().some((info) => info.id === id))
      throw new RangeError(t("Error.NoRuleset", { id }));
    await document.update({ flags: { roundkeeper: { ruleset: id ?? "" } } });
  },

  /**
   * The order in force.
   * @param {RK.Fight} combat
   */
  order: (combat) => structuredClone(inForce(combat)?.order ?? null),

  /**
   * What a combatant may declare.
   * @param {RK.Fighter} combatant
   */
  async menu(combatant) {
    await ask(combatOf(combatant), { type: "menus", ids: [idOf(combatant)] });
    return menuOf(combatOf(combatant), idOf(combatant));
  },

  /**
   * @param {RK.Fighter} combatant
   * @param {string[]} options  Ids from its menu.
   */
  declare: (combatant, options) => ask(combatOf(combatant), { type: "declare", ids: [idOf(combatant)], options }),

  /**
   * @param {RK.Fighter} combatant
   * @param {string} label
   * @param {number} [cost]  Only the GM can name one.
   */
  addSpend: (combatant, label, cost) =>
    ask(combatOf(combatant), { type: "spend", combatant: idOf(combatant), label, cost }),

  /**
   * Roll the whole round again, or one combatant.
   * @param {RK.Fight} combat
   * @param {RK.Fighter} [combatant]
   */
  rollAgain: (combat, combatant) => ask(combat, { type: "again", combatant: combatant && idOf(combatant) }),

  /** Whether this tab has nothing under way. */
  idle: () => idle() && eventsIdle(),
};
