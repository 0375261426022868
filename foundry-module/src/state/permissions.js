/** What a user may do. The screens ask before they offer it, and the conductor asks again before it acts. */
import { handsFree } from "./catalog.js";
import { askingOf } from "./flags.js";
import { firstRow, rowId } from "./rows.js";

/**
 * Whether a user may change a creature's declaration now. After the roll only the GM may, unless nobody is asked.
 * @param {RK.Fight} combat
 * @param {User.Implementation} user
 * @param {string} id
 */
export const mayDeclare = (combat, user, id) =>
  user.isGM || handsFree() || !combat.round || Boolean(askingOf(combat)?.ids.includes(id));

/**
 * Whether a user may give a creature a leader. An owner cannot give up a roll, or unfollowing would be a new one.
 * @param {RK.Fight} combat
 * @param {User.Implementation} user
 * @param {string} id
 */
export const mayFollow = (combat, user, id) => user.isGM || !firstRow(combat, id)?.terms?.length;

/**
 * The row that one is tied with, just above or below it, if a user may settle that tie.
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 * @param {User.Implementation} user
 * @param {string} id
 * @param {number} step  -1 is above.
 */
export function tiedWith(combat, record, user, id, step) {
  const rows = record.order.rows.filter((row) => !row.marks?.includes("follower"));
  const index = rows.findIndex((row) => rowId(row) === id);
  const [own, other] = [rows[index], rows[index + step]];
  if (!own || !other || own.total === null || own.total !== other.total || record.line) return undefined;
  const creature = combat.combatants.get(other.combatant);
  return user.isGM || (creature?.actor?.hasPlayerOwner && !creature.hidden) ? rowId(other) : undefined;
}
