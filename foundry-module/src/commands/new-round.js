/** Give a round its order: at once, or after the table has declared. */
import { changesRows, commit } from "../conductor/commit.js";
import { postEndings } from "../conductor/endings.js";
import { amending, apply, askForOrder, recordFrom } from "../conductor/orders.js";
import { eventsDone } from "../conductor/turn-events.js";
import { tableOf } from "../engine/table.js";
import { newAsking } from "../state/asking.js";
import { chosen, handsFree, infoOf, sourceOf } from "../state/catalog.js";
import { inForce, recordOf, stateOf } from "../state/flags.js";
import { turnsLeft } from "../state/ranking.js";
import { idOf, rowless, unrolled } from "../state/rows.js";
import { present, standing, unsaved } from "../state/standing.js";
import { carried, release, waitForNumbers } from "./fallback.js";
import { recordPlay } from "./spends.js";

/** @typedef {{ timed?: boolean, extra?: Record<string, unknown> }} Extras  What goes with the write of a new `round`. */

/** @param {RK.Fight} combat  Whether the next round begins with declarations. */
const asksFirst = (combat) => Boolean(infoOf(chosen(combat))?.declares) && !handsFree();

/**
 * A round's own record, if the table has been in it before under the same ruleset.
 * @param {RK.Fight} combat
 * @param {number} round
 */
function playedBefore(combat, round) {
  const record = recordOf(combat, round);
  return record && record.order.ruleset === chosen(combat) ? present(combat, record) : null;
}

/**
 * Go forward to a round, or give an open round its order.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {Extras} [extras]
 */
export async function advance(combat, round, extras = {}) {
  await recordPlay(combat);
  const from = inForce(combat)?.order.round ?? combat.round;
  const replayed = Boolean(playedBefore(combat, round));
  const skipsTurns = combat.round > 0 && turnsLeft(combat).length > 0;
  // A round that begins with declarations is opened by the write that asks for them.
  const opensFirst = combat.round === round || (skipsTurns && (replayed || !asksFirst(combat)));
  const meanwhile = opensFirst ? { round, opening: open(combat, round, extras) } : {};
  const reply = await askForOrder(combat, () => question(combat, round, from), meanwhile);

  const leaving = standing(combat, from);
  const state = unsaved(combat, leaving);
  if (!chosen(combat)) {
    await open(combat, round, extras);
    return release(combat, leaving, state);
  }
  const own = playedBefore(combat, round);
  const record = reply
    ? answerRecord(combat, reply, own)
    : own && !own.line
      ? carried(combat, own, round, true)
      : carried(combat, leaving, round);
  const declaring = Boolean(record.line);
  if (!declaring && combat.round && changesRows(combat, record)) await open(combat, round, extras);

  /** @type {import("../conductor/commit.js").Change} */
  const change = {
    ...(combat.round !== round && extras),
    round,
    record,
    turn: declaring ? null : "first",
    state: { ...state, asking: reply && declaring ? newAsking(round, reply.waiting) : "" },
    mark: { decided: !declaring },
  };
  if (reply) await apply(combat, reply, (own ?? leaving).order, change);
  else if (round === 1 && unrolled(combat, record.order).length) await waitForNumbers(combat, change);
  else await commit(combat, change);
  if (!replayed) await postEndings(combat);
}

/**
 * Open a round on the old order, with nobody's turn, so that the events of the turns that pass find the right rows.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {Extras} extras
 */
async function open(combat, round, extras) {
  if (combat.round !== round) await commit(combat, { round, turn: null, ...extras });
  await eventsDone(combat);
}

/**
 * What to ask the engine for a round. Where declarations come first, nobody is rolled yet.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {number} from  The round that ends.
 * @returns {(RK.Request & { type: "decide" | "amend" }) | null}
 */
function question(combat, round, from) {
  const [ruleset, own, asks] = [chosen(combat), playedBefore(combat, round), asksFirst(combat)];
  if (!ruleset) return null;
  if (own) return amending(combat, own.order, asks ? [] : rowless(combat, own.order), { reprice: true });
  const [table, previous] = [tableOf(combat, [ruleset], { round }), standing(combat, from).order];
  return { type: "decide", ruleset: sourceOf(ruleset), table, round, previous, only: asks ? [] : null };
}

/**
 * The record of a round that the engine has answered for. While the table declares, it has a `line`.
 * @param {RK.Fight} combat
 * @param {RK.Decided} reply
 * @param {RK.Round | null} own  The round's earlier record.
 */
function answerRecord(combat, reply, own) {
  const declaring = asksFirst(combat) && (own ? own.line : reply.waiting.length);
  const start = declaring ? { line: combat.turns.map(idOf) } : { early: reply.waiting };
  return recordFrom(reply, { stale: own?.stale, gone: own?.gone, ...start });
}

/**
 * Roll for everyone who has no total, and start the first turn.
 * @param {RK.Fight} combat
 */
export async function rollNow(combat) {
  if (stateOf(combat).shown !== combat.round) return advance(combat, combat.round);
  await eventsDone(combat);
  const reply = await askForOrder(combat, () => {
    const { order } = standing(combat);
    return amending(combat, order, unrolled(combat, order));
  });
  const { order, line } = standing(combat);
  const change = { turn: /** @type {const} */ ("first"), state: { asking: "" }, mark: { decided: true } };
  if (reply) return apply(combat, reply, order, { ...change, record: recordFrom(reply) });
  const last = line && recordOf(combat, combat.round - 1);
  const useLast = last && last.order.ruleset && last.order.rows.some((row) => row.total !== null);
  const record = carried(combat, useLast ? last : { order }, combat.round);
  if (line && !record.order.rows.some((row) => row.total !== null)) return waitForNumbers(combat, { record });
  await commit(combat, { ...change, record });
}
