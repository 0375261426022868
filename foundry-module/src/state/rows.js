/** Rows and creatures. A creature is its first Combatant; a second turn is a copy with an id made from that one's. */
import { inForce } from "./flags.js";

const EXTRA = /^RKrow[1-9]/;

/** @param {{ combatant: string, turn?: number }} row  The id of the Combatant that shows this row. */
export const rowId = ({ combatant, turn }) => (turn ? `RKrow${turn}${combatant.slice(-10)}` : combatant);

/** @param {string | null} id */
export const isExtra = (id) => EXTRA.test(id ?? "");

/** @param {RK.Fighter} combatant */
export const idOf = (combatant) => combatant.id ?? "";

/** @param {RK.Fight} combat */
export const creatures = (combat) => combat.combatants.contents.filter((each) => !isExtra(each.id));

/**
 * The creature that a row belongs to.
 * @param {RK.Fight} combat
 * @param {string | null | undefined} id
 * @returns {RK.Fighter | undefined}
 */
export function creatureOf(combat, id) {
  if (!id) return undefined;
  if (!isExtra(id)) return combat.combatants.get(id);
  return creatures(combat).find((each) => idOf(each).endsWith(id.slice(-10)));
}

/**
 * A creature's first row in the order that is in force.
 * @param {RK.Fight} combat
 * @param {string} id
 */
export const firstRow = (combat, id) => inForce(combat)?.order.rows.find((row) => row.combatant === id);

/** @param {RK.Fighter} combatant  Whether players may not know that it is there. */
export const isSecret = (combatant) => Boolean(combatant.hidden || combatant.token?.hidden);

/** @param {RK.Fighter} combatant  Whether every player may see its declaration and breakdown. */
export const isOpen = (combatant) => !isSecret(combatant) && Boolean(combatant.actor?.hasPlayerOwner);

/** @param {RK.Fighter} combatant  Whether this user may see its declaration and breakdown. */
export const maySee = (combatant) => game.user.isGM || isOpen(combatant) || owns(game.user, combatant);

/**
 * @param {User.Implementation} user
 * @param {RK.Fighter | null | undefined} combatant
 */
export const owns = (user, combatant) => user.isGM || Boolean(combatant?.actor?.testUserPermission(user, "OWNER"));

/**
 * The creatures that have no row in an order.
 * @param {RK.Fight} combat
 * @param {RK.Order} order
 */
export function rowless(combat, order) {
  const placed = new Set(order.rows.map((row) => row.combatant));
  return creatures(combat)
    .map(idOf)
    .filter((id) => !placed.has(id));
}

/**
 * Those who have no total and would roll for one.
 * @param {RK.Fight} combat
 * @param {RK.Order} order
 */
export const unrolled = (combat, order) => [
  ...rowless(combat, order),
  ...order.rows.filter((row) => row.marks?.includes("unset")).map((row) => row.combatant),
];

/**
 * Whether the turn stops at a row.
 * @param {RK.Fight} combat
 * @param {string} id
 */
export function takesTurn(combat, id) {
  const creature = combat.combatants.has(id) ? creatureOf(combat, id) : undefined;
  return Boolean(creature) && !(Reflect.get(combat.settings, "skipDefeated") && creature?.isDefeated);
}
