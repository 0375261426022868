/** Where each row stands: by its rank in the round's record, or by its number if someone else has set that. */
import { inForce } from "./flags.js";
import { idOf, rowId, takesTurn } from "./rows.js";

/**
 * @typedef {object} Ranks
 * @property {string[]} ids  The rows as the tracker shows them.
 * @property {Map<string, number>} places
 * @property {Map<string, RK.Row>} rows
 * @property {(number: number | null) => number} gap  The place of a number that has no rank.
 */

/** @type {WeakMap<RK.Round, Ranks>} */
const known = new WeakMap();

/**
 * @param {RK.Round} record
 * @returns {Ranks}
 */
export function ranksOf(record) {
  const cached = known.get(record);
  if (cached) return cached;
  const rows = new Map(record.order.rows.map((row) => [rowId(row), row]));
  const ids = [...(record.line ?? rows.keys())];
  for (const [id, after] of record.moves ?? []) {
    if (after !== null && !ids.includes(after)) continue;
    if (ids.includes(id)) ids.splice(ids.indexOf(id), 1);
    ids.splice(after === null ? 0 : ids.indexOf(after) + 1, 0, id);
  }
  const moved = new Set(record.moves?.map(([id]) => id));
  /** @type {Map<number | null, number>} */
  const gaps = new Map();
  const gap = (/** @type {number | null} */ number) => {
    if (!gaps.has(number)) {
      const below = (/** @type {string} */ id) => !moved.has(id) && beats(number, rows.get(id), record.order);
      const index = record.line ? -1 : ids.findIndex(below);
      gaps.set(number, (index < 0 ? ids.length : index) - 0.5);
    }
    return gaps.get(number) ?? 0;
  };
  const ranks = { ids, places: new Map(ids.map((id, place) => [id, place])), rows, gap };
  known.set(record, ranks);
  return ranks;
}

/**
 * Whether a number that was set by hand, or no number, comes before a row.
 * @param {number | null} number
 * @param {RK.Row | undefined} row
 * @param {RK.Order} order
 */
export function beats(number, row, order) {
  if (!row) return false;
  if (number === null) return Boolean(row.marks?.includes("defeated"));
  if (row.total === null) return !row.marks?.includes("lair");
  return order.low_first ? number < row.total : number > row.total;
}

/** @param {unknown} initiative */
export const numberOf = (initiative) => (Number.isFinite(initiative) ? Number(initiative) : null);

/**
 * Compare two rows. It is pure, since Foundry also runs it on clones.
 * @param {RK.Round} record
 * @param {{ id: string | null, initiative?: number | null }} a
 * @param {{ id: string | null, initiative?: number | null }} b
 */
export function compare(record, a, b) {
  const ranks = ranksOf(record);
  const [one, other] = [numberOf(a.initiative), numberOf(b.initiative)];
  const place = (/** @type {string} */ id, /** @type {number | null} */ number) => {
    const ranked = record.line || (ranks.rows.get(id)?.total ?? null) === number;
    return (ranked ? ranks.places.get(id) : undefined) ?? ranks.gap(number);
  };
  const [idA, idB] = [a.id ?? "", b.id ?? ""];
  const byPlace = place(idA, one) - place(idB, other);
  if (byPlace) return byPlace;
  // Equals stay in the sequence in which they joined. An id would not do: a new row has none yet when Foundry
  // works out where the turn will stand.
  if (one === other) return 0;
  if (one === null || other === null) return one === null ? 1 : -1;
  return record.order.low_first ? one - other : other - one;
}

/**
 * The tracker's rows as they stand when each shows its recorded total.
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 */
export function arranged(combat, record) {
  const { rows } = ranksOf(record);
  const shown = combat.combatants.contents.map(idOf).map((id) => ({ id, initiative: rows.get(id)?.total ?? null }));
  return shown.sort((a, b) => compare(record, a, b)).map(({ id }) => id);
}

/**
 * The rows that are still to act this round, in the tracker's order. A correction can put one above the current row.
 * @param {RK.Fight} combat
 * @param {RK.Round | null} record
 */
export function stillToAct(combat, record) {
  const shown = combat.turns.map(idOf);
  const current = combat.combatant?.id;
  if (!current) return shown;
  const before = record ? arranged(combat, record) : shown;
  const waiting = new Set([...before.slice(before.indexOf(current) + 1), ...(record?.owed ?? [])]);
  for (const id of [current, ...(record?.done ?? [])]) waiting.delete(id);
  return shown.filter((id) => waiting.has(id));
}

/**
 * A row with those that follow it.
 * @param {RK.Round} record
 * @param {string} id
 */
export function withFollowers(record, id) {
  const { ids, rows } = ranksOf(record);
  const train = [id];
  for (const next of ids.slice(ids.indexOf(id) + 1)) {
    if (!rows.get(next)?.marks?.includes("follower")) break;
    train.push(next);
  }
  return train;
}

/**
 * The moves that put some rows, in sequence, after another.
 * @param {string[]} ids
 * @param {string | null} after  Null is the top.
 * @returns {[string, string | null][]}
 */
export const movesAfter = (ids, after) => ids.map((id, index) => [id, index ? ids[index - 1] : after]);

/** @param {RK.Fight} combat  The rows that the turn is still to stop at. */
export const turnsLeft = (combat) => stillToAct(combat, inForce(combat)).filter((id) => takesTurn(combat, id));

/**
 * The rows that stand on the wrong side of the current one: `done` below it, and `owed` a turn above it.
 * @param {string[]} ids  The rows as they will stand.
 * @param {number} turn
 * @param {Set<string>} waiting  Those that are still to act.
 * @param {(id: string) => unknown} [keepsTurn]  Whether one that is above acts all the same.
 */
export const crossed = (ids, turn, waiting, keepsTurn = () => true) => ({
  owed: ids.filter((id, place) => place < turn && waiting.has(id) && keepsTurn(id)),
  done: ids.filter((id, place) => place > turn && !waiting.has(id)),
});
