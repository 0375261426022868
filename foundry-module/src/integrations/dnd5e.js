/** Keep dnd5e working under a ruleset. In any other game system none of this has an effect. */
import { scalar } from "../common/copy.js";
import { clip } from "../common/limits.js";
import { firstChoice, playing } from "../state/catalog.js";
import { inForce, stateOf } from "../state/flags.js";
import { isExtra } from "../state/rows.js";

/** @type {Set<RK.Fighter>} */
const refilling = new Set();

/**
 * The system's own initiative roll, unrolled, with its formulas' data filled in.
 * @param {Actor.Implementation & Dnd5e.Actor} actor
 * @returns {{ data: Record<string, unknown>, roll: Record<string, unknown> }}
 */
export function initiativeRoll(actor) {
  if (!actor.getInitiativeRollConfig || !foundry.utils.getProperty(actor, "system.attributes.init")) {
    return { data: {}, roll: {} };
  }
  try {
    const { parts = [], data = {}, options = {} } = actor.getInitiativeRollConfig() ?? {};
    /** @type {Record<string, unknown>} */
    const roll = {
      "roll.parts": parts.slice(0, 64).map((part) => ({
        name: /^@\w+$/.test(part) ? part.slice(1) : "",
        formula: clip(Roll.replaceFormulaData(String(part), data, { missing: "0" })),
      })),
    };
    for (const key of ["advantage", "disadvantage", "halflingLucky", "minimum", "maximum", "fixed"]) {
      if (options[key] !== false) roll[`roll.${key}`] = scalar(options[key]);
    }
    return { data, roll };
  } catch {
    return { data: {}, roll: { "roll.failed": true } };
  }
}

/**
 * Refill the features that come back "when you roll initiative".
 * @param {(RK.Fighter & Dnd5e.Combatant)[]} combatants
 */
export async function refill(combatants) {
  for (const combatant of combatants) {
    refilling.add(combatant);
    await combatant.recoverCombatUses?.(["initiative"]).catch(console.error);
    refilling.delete(combatant);
  }
}

/**
 * dnd5e folds like creatures into one row, where the first of them stands. Keep only the groups that reorder nothing.
 * @param {RK.Fight} combat
 * @param {Dnd5e.Groups} groups
 */
export function adjacentGroups(combat, groups) {
  if (!inForce(combat)) return groups;
  const places = new Map(combat.turns.map((combatant, place) => [combatant, place]));
  for (const [key, { combatants }] of groups) {
    const own = combatants.map((combatant) => places.get(combatant) ?? 0).sort((a, b) => a - b);
    const apart = own[own.length - 1] - own[0] >= own.length;
    // A group's header would count its hidden members for the players.
    if (apart || combatants.some((each) => !each.visible)) groups.delete(key);
  }
  return groups;
}

export function registerDnd5eHooks() {
  // Returning false here would abort the roll, so the dialog is configured away. 4.x fires only the second hook.
  for (const hook of /** @type {const} */ (["dnd5e.preRollInitiativeDialog", "dnd5e.preRollInitiativeDialogV2"])) {
    Hooks.on(hook, (_config, dialog) => {
      // The roll may be the one that brings the first combatant, and with it the scene.
      const { combat } = game;
      const own = combat && stateOf(combat).ruleset;
      const ruleset = combat?.combatants.size
        ? playing(combat)
        : firstChoice(own, game.scenes.viewed?.flags.roundkeeper?.ruleset);
      if (ruleset) dialog.configure = false;
    });
  }
  Hooks.on("dnd5e.preCombatRecovery", (combatant, periods) => {
    const combat = combatant.parent;
    if (isExtra(combatant.id)) return false;
    if (!combat || !periods.includes("initiative") || refilling.has(combatant)) return true;
    return !inForce(combat) && !stateOf(combat).refilled?.includes(combatant.actor?.uuid ?? "");
  });
}
