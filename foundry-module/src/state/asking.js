/** Who is asked to declare, and whether they are ready. */
import { inForce, stateOf } from "./flags.js";
import { owns } from "./rows.js";

export const GM = "gm";

/** When a timer that starts now runs out. Null if there is no timer. */
export const newDeadline = () =>
  game.settings.get("roundkeeper", "asking") === "timer"
    ? Date.now() + game.settings.get("roundkeeper", "seconds") * 1000
    : null;

/**
 * @param {number} round
 * @param {string[]} ids
 * @returns {string}  An `RK.Asking`, to store.
 */
export const newAsking = (round, ids) =>
  JSON.stringify({ token: foundry.utils.randomID(), round, ids, ready: [], deadline: newDeadline() });

/** @param {User.Implementation} user  The name under which a user is ready. */
export const seatOf = (user) => (user.isGM ? GM : (user.id ?? ""));

/**
 * The players who own a creature.
 * @param {RK.Fighter | undefined} creature
 */
export const ownersOf = (creature) => game.users.filter((user) => !user.isGM && owns(user, creature));

/**
 * Who declares for a creature: its owners who are there, or else the GM.
 * @param {RK.Fight} combat
 * @param {string} id
 */
export function deciders(combat, id) {
  const away = stateOf(combat).away ?? [];
  const there = ownersOf(combat.combatants.get(id)).filter((user) => user.active && !away.includes(user.id));
  return there.length ? there.map(seatOf) : [GM];
}

/**
 * The asked creatures that are still in the fight and still declare.
 * @param {RK.Fight} combat
 * @param {RK.Asking} asking
 */
export const askedIds = (combat, asking) => asking.ids.filter((id) => combat.combatants.get(id)?.isDefeated === false);

/**
 * The asked creatures that can be rolled now. A round waits for everyone, and a latecomer only for its own.
 * @param {RK.Fight} combat
 * @param {RK.Asking} asking
 * @returns {string[] | null}  Null while there is someone to wait for.
 */
export function readyToRoll(combat, asking) {
  const ids = askedIds(combat, asking);
  if (asking.deadline !== null && Date.now() >= asking.deadline) return ids;
  const ready = (/** @type {string} */ seat) => asking.ready.includes(seat);
  if (inForce(combat)?.line) return ready(GM) && ids.every((id) => deciders(combat, id).every(ready)) ? ids : null;
  const own = ids.filter((id) => deciders(combat, id).some(ready));
  return own.length ? own : null;
}
