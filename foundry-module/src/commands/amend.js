/** Change the present order through the engine, and keep what undoing a change needs. */
import { amending, apply, askForOrder, recordFrom } from "../conductor/orders.js";
import { newAsking } from "../state/asking.js";
import { infoOf, playing } from "../state/catalog.js";
import { askingOf, inForce, roundOf, stateOf } from "../state/flags.js";
import { creatures, idOf, rowId } from "../state/rows.js";
import { standing } from "../state/standing.js";

/**
 * The flags that go with a correction: what undoing it restores, and the end of later rounds that were copies of this one.
 * @param {RK.Fight} combat
 * @returns {RK.State}
 */
export function correction(combat) {
  const record = inForce(combat);
  const copies = !combat.round || infoOf(playing(combat))?.each_round === false;
  const later = Object.keys(stateOf(combat).rounds ?? {}).filter((key) => roundOf(key) > combat.round);
  return {
    undo: record && !record.line ? JSON.stringify({ round: combat.round, record }) : "",
    rounds: Object.fromEntries(copies ? later.map((key) => [key, ""]) : []),
  };
}

/**
 * Roll some creatures into the present order. The current turn does not move.
 * @param {RK.Fight} combat
 * @param {string[]} ids
 * @param {{ again?: boolean, reprice?: boolean, ruleset?: string, asks?: string[] }} [options]  Of `asks`, those who declare are asked to.
 * @returns {Promise<boolean>}  False if the engine gave no answer.
 */
export async function rollInto(combat, ids, { asks = [], ...options } = {}) {
  const reply = await askForOrder(combat, () => amending(combat, standing(combat).order, ids, options));
  if (!reply) return false;
  const before = standing(combat);
  const whole = options.again && creatures(combat).every((each) => ids.includes(idOf(each)));
  const rerolled = new Set([...ids, ...before.order.rows.filter((row) => ids.includes(row.combatant)).map(rowId)]);
  const moves = before.moves?.filter(([id]) => !rerolled.has(id));
  const record = recordFrom(reply, { ...before, moves, stale: before.stale && !whole });

  const state = options.again || !combat.round ? correction(combat) : ids.length ? { undo: "" } : {};
  state.asking = stillAsking(combat, reply.waiting, asks, Boolean(before.line));
  await apply(combat, reply, before.order, { record, state, mark: { decided: whole } });
  return true;
}

/**
 * Who is asked to declare after a roll. Someone new starts a new asking, unless the whole table is declaring.
 * @param {RK.Fight} combat
 * @param {string[]} unrolled
 * @param {string[]} asks
 * @param {boolean} declaring
 * @returns {string}  An `RK.Asking` to store, or none.
 */
function stillAsking(combat, unrolled, asks, declaring) {
  const asking = askingOf(combat);
  const ids = unrolled.filter((id) => asks.includes(id) || asking?.ids.includes(id));
  if (!ids.length && !declaring) return "";
  const goesOn = asking && (declaring || ids.every((id) => asking.ids.includes(id)));
  return goesOn ? JSON.stringify({ ...asking, ids }) : newAsking(combat.round, ids);
}
