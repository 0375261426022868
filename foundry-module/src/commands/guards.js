/** Checks on a command before it runs, and helps for reading its fields. */
import { Refusal, t } from "../common/text.js";
import { creatureOf, owns } from "../state/rows.js";

/** @param {unknown} allowed */
export function allow(allowed) {
  if (!allowed) throw new Refusal(t("Error.NotAllowed"));
}

/**
 * The creature that a command is about, if its sender may act for it.
 * @param {RK.Job} job
 * @param {unknown} [id]
 */
export function ownCreature({ combat, command, user }, id = command.combatant) {
  const creature = typeof id === "string" ? creatureOf(combat, id) : undefined;
  if (!creature || !owns(user, creature)) throw new Refusal(t("Error.NotYours"));
  return creature;
}

/** @param {RK.Job} job  Whether the round and the turn that its sender saw have passed. */
export const passed = ({ combat, command }) =>
  command.round !== combat.round || command.row !== (combat.combatant?.id ?? null);

/**
 * @param {unknown} list
 * @returns {string[]}
 */
export const strings = (list) => (Array.isArray(list) ? list.filter((each) => typeof each === "string") : []);

/**
 * A list with an item put in or taken out.
 * @param {string[] | undefined} list
 * @param {string} item
 * @param {boolean | undefined} on
 */
export const toggled = (list, item, on) => [...(list ?? []).filter((each) => each !== item), ...(on ? [item] : [])];
