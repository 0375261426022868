/** Read what is stored on a Combat. Only the conductor writes it, in `conductor/commit.js`. */

/** The format of the stored state. */
export const VERSION = 1;

/**
 * @param {RK.Fight} combat
 * @returns {RK.State}  Empty if a newer version of the module wrote it.
 */
export const stateOf = (combat) => (isNewer(combat) ? {} : (combat.flags?.roundkeeper ?? {}));

/** @param {RK.Fight} combat */
export const isNewer = (combat) => (combat.flags?.roundkeeper?.version ?? 0) > VERSION;

/** @param {number} round */
export const keyOf = (round) => `r${round}`;

/** @param {string} key */
export const roundOf = (key) => Number(key.slice(1));

/**
 * The comparator reads the round's record for every pair of rows, so the last few stay parsed.
 * @type {{ text: string, record: RK.Round }[]}
 */
const parsed = [];

/**
 * @param {RK.Fight} combat
 * @param {number | undefined} round
 * @returns {RK.Round | null}  Shared: copy it to change it.
 */
export function recordOf(combat, round) {
  const text = round === undefined ? "" : stateOf(combat).rounds?.[keyOf(round)];
  if (!text) return null;
  const known = parsed.find((each) => each.text === text);
  // An equal text from a later copy of the flags takes the old one's place, so that it is found by identity.
  if (known) return ((known.text = text), known.record);
  parsed.unshift({ text, record: JSON.parse(text) });
  parsed.length = Math.min(parsed.length, 8);
  return parsed[0].record;
}

/**
 * The record that ranks the tracker. Null if Foundry's own order does.
 * @param {RK.Fight} combat
 */
export function inForce(combat) {
  const record = recordOf(combat, stateOf(combat).shown);
  return record?.order.ruleset ? record : null;
}

/** @param {RK.Fight} combat  Whether the round is open and nobody's turn has begun. */
export const awaitsRoll = (combat) => combat.round > 0 && combat.turn === null && combat.combatants.size > 0;

/**
 * @param {RK.Fight} combat
 * @param {string} id
 * @returns {RK.Plan}
 */
export const planOf = (combat, id) => JSON.parse(stateOf(combat).plans?.[id] || "{}");

/**
 * @param {RK.Fight} combat
 * @param {string} id
 * @returns {RK.Menu | null}
 */
export const menuOf = (combat, id) => JSON.parse(stateOf(combat).menus?.[id] || "null");

/**
 * @param {RK.Fight} combat
 * @returns {RK.Asking | null}
 */
export function askingOf(combat) {
  const asking = JSON.parse(stateOf(combat).asking || "null");
  return asking?.round === combat.round ? asking : null;
}

/**
 * @param {RK.Fight} combat
 * @param {number} [round]
 * @returns {RK.Ledger}
 */
export const ledgerOf = (combat, round = combat.round) =>
  JSON.parse(stateOf(combat).ledgers?.[keyOf(round)] || '{"accounts":[]}');

/**
 * @param {RK.Fight} combat
 * @returns {{ round: number, record: RK.Round } | null}  This round as it was before the last correction.
 */
export function undoOf(combat) {
  const undo = JSON.parse(stateOf(combat).undo || "null");
  return undo?.round === combat.round ? undo : null;
}

/**
 * A combatant's name, also after it has left the fight.
 * @param {RK.Fight} combat
 * @param {string} id
 */
export const nameOf = (combat, id) => combat.combatants.get(id)?.name ?? stateOf(combat).names?.[id] ?? "?";

/**
 * @param {object} options  Of a write.
 * @returns {RK.Mark | undefined}  Set if the write is ours.
 */
export const markOf = (options) => Reflect.get(options, "roundkeeper");

/** @param {RK.Fight} combat  Whether it has been deleted. */
export const hasEnded = (combat) => !game.combats.has(combat.id ?? "");
