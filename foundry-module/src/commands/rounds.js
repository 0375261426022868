/** Going from round to round, and from turn to turn where the next row is not the next to act. */
import { changesRows, commit, takesTurn } from "../conductor/commit.js";
import { offerFoundryRoll } from "../conductor/offers.js";
import { amending, apply, askForOrder, recordFrom, rowless } from "../conductor/orders.js";
import { cursorOf, eventsDone } from "../conductor/turn-events.js";
import { tableOf } from "../engine/table.js";
import { postExpiring } from "../foundry/effects.js";
import { newAsking } from "../state/asking.js";
import { chosen, handsFree, infoOf, sourceOf } from "../state/catalog.js";
import { awaitsRoll, inForce, keyOf, recordOf, stateOf } from "../state/flags.js";
import { arranged, movesAfter, ranksOf, stillToAct } from "../state/ranking.js";
import { creatures, idOf, owns } from "../state/rows.js";
import { blankRecord, present, standing } from "../state/standing.js";
import { allow, passed } from "./guards.js";
import { recordPlay } from "./spends.js";

const DOUBLE_CLICK = 500;

/** @type {WeakMap<RK.Fight, { at: number, direction: number }>} */
const lastChange = new WeakMap();

/**
 * Every tab notes each round change, so that a new conductor knows of it too.
 * @param {RK.Fight} combat
 * @param {number} direction
 */
export const noteRoundChange = (combat, direction) => lastChange.set(combat, { at: performance.now(), direction });

/**
 * @param {RK.Job} job
 * @param {number} direction
 */
function isDoubleClick({ combat, arrived }, direction) {
  const last = lastChange.get(combat);
  return last?.direction === direction && arrived - last.at < DOUBLE_CLICK;
}

/** @param {RK.Fight} combat  The rows that the turn is still to stop at. */
const turnsLeft = (combat) => stillToAct(combat, inForce(combat)).filter((id) => takesTurn(combat, id));

/** @param {RK.Job} job */
export async function changeRound(job) {
  const { combat, command, user } = job;
  const to = Number(command.to);
  const direction = Math.sign(to - combat.round);
  allow(Number.isInteger(to) && to >= 0 && to <= 1e6);
  if (passed(job) || !direction || isDoubleClick(job, direction)) return;
  if (!user.isGM) {
    const atEdge = direction > 0 ? !turnsLeft(combat).length : combat.turn === 0 && to > 0;
    allow(combat.round && to === combat.round + direction && atEdge && owns(user, combat.combatant));
  }
  const how = { timed: Boolean(command.timed), extra: user.isGM ? command.extra : undefined };
  if (direction > 0) await advance(combat, to, how);
  else await goBack(combat, to, { ...how, turn: user.isGM && Number.isInteger(command.turn) ? command.turn : null });
}

/**
 * Next Turn or Next Round while it is nobody's turn: roll now.
 * @param {RK.Job} job
 */
export async function begin(job) {
  allow(job.user.isGM);
  if (!passed(job) && awaitsRoll(job.combat) && !isDoubleClick(job, 1)) await rollNow(job.combat);
}

/**
 * Roll for everyone who has no total, and start the first turn.
 * @param {RK.Fight} combat
 */
export async function rollNow(combat) {
  if (stateOf(combat).shown !== combat.round) return advance(combat, combat.round, {});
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
 * Go forward to a round, or give an open round its order.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {{ timed?: boolean, extra?: Record<string, unknown> }} how
 */
export async function advance(combat, round, how) {
  await recordPlay(combat);
  const from = inForce(combat)?.order.round ?? combat.round;
  /** The round that ends, as the tracker shows it. It is stored with the new one if it differs from its record. */
  const leaving = () => {
    const record = standing(combat, from);
    return { record, state: record === inForce(combat) ? {} : { rounds: { [keyOf(from)]: JSON.stringify(record) } } };
  };
  /** Open the round on the old order, so that Foundry's own handling of the turns that pass finds the right rows. */
  const open = async () => {
    if (combat.round === round) return eventsDone(combat);
    await commit(combat, { round, turn: null, ...how });
    how = {};
    await eventsDone(combat);
  };
  const asks = () => Boolean(infoOf(chosen(combat))?.declares) && !handsFree();
  const known = () => {
    const record = recordOf(combat, round);
    return record && record.order.ruleset === chosen(combat) ? present(combat, record) : null;
  };

  const replayed = Boolean(known());
  const question = () => {
    const [ruleset, record] = [chosen(combat), known()];
    if (!ruleset) return null;
    if (record) return amending(combat, record.order, asks() ? [] : rowless(combat, record.order), { reprice: true });
    const table = tableOf(combat, [ruleset], { round });
    const [previous, only] = [leaving().record.order, asks() ? [] : null];
    return /** @type {const} */ ({ type: "decide", ruleset: sourceOf(ruleset), table, round, previous, only });
  };

  const opensFirst = combat.round === round || (combat.round && turnsLeft(combat).length && (!asks() || known()));
  const reply = await askForOrder(combat, question, opensFirst ? { round, opening: open() } : {});
  if (!chosen(combat)) return release(combat, leaving(), open);

  const before = known() ?? leaving().record;
  const declaring = reply && asks() && (known() ? known()?.line : reply.waiting.length);
  const record = reply
    ? recordFrom(reply, {
        stale: known()?.stale,
        gone: known()?.gone,
        early: declaring ? undefined : reply.waiting,
        line: declaring ? combat.turns.map(idOf) : undefined,
      })
    : carried(combat, before.line ? leaving().record : before, round, Boolean(known()) && !before.line);
  if (!declaring && combat.round && changesRows(combat, record)) await open();
  /** @type {import("../conductor/commit.js").Change} */
  const change = { ...how, round, record, turn: declaring ? null : "first", mark: { decided: !declaring } };
  change.state = { ...leaving().state, asking: reply && declaring ? newAsking(round, reply.waiting) : "" };

  if (reply) await apply(combat, reply, before.order, change);
  else if (round === 1 && unrolled(combat, record.order).length) await waitForNumbers(combat, change);
  else await commit(combat, change);
  if (!replayed) await postExpiring(combat);
}

/**
 * A round that is played on an earlier order, since the engine gave none.
 * @param {RK.Fight} combat
 * @param {RK.Round} earlier
 * @param {number} round
 * @param {boolean} [own]  It is this round's own order, from before the table went back.
 * @returns {RK.Round}
 */
function carried(combat, earlier, round, own = false) {
  const { order, durations, lairs } = present(combat, earlier);
  if (!order.ruleset) return blankRecord("", round);
  /** @type {RK.Row[]} */
  const blanks = rowless(combat, order).map((id) => ({
    combatant: id,
    total: null,
    since: round,
    marks: [combat.combatants.get(id)?.isDefeated ? "defeated" : "unset"],
  }));
  const holds = order.ruleset === chosen(combat) && infoOf(order.ruleset)?.each_round === false && !blanks.length;
  const stale = own ? earlier.stale : earlier.stale || !holds;
  return { order: { ...order, round, rows: [...order.rows, ...blanks] }, durations, lairs, stale };
}

/**
 * With no engine and no order yet, the round waits for numbers, and the GM is offered Foundry's own roll.
 * @param {RK.Fight} combat
 * @param {import("../conductor/commit.js").Change} change
 */
async function waitForNumbers(combat, change) {
  await commit(combat, { ...change, turn: null, mark: {}, state: { ...change.state, asking: "" } });
  offerFoundryRoll(combat);
}

/**
 * Hand the tracker back to Foundry. Totals that it would sort wrongly are rolled its own way.
 * @param {RK.Fight} combat
 * @param {{ record: RK.Round, state: RK.State }} leaving
 * @param {() => Promise<unknown>} open
 */
export async function release(combat, { record, state }, open) {
  await open();
  const { order } = record;
  const misread = order.low_first || order.rows.some((row) => row.total === null && !row.marks?.includes("defeated"));
  const cleared = creatures(combat).filter((each) => misread && (each.actorId || each.tokenId));
  const extra = cleared.length ? { combatants: cleared.map((each) => ({ _id: each.id, initiative: null })) } : {};
  await commit(combat, { record: blankRecord("", combat.round), state: { ...state, asking: "" }, extra });
  if (cleared.length && combat.round) await combat.rollInitiative(cleared.map(idOf));
  if (awaitsRoll(combat)) await commit(combat, { turn: "first" });
}

/**
 * Go back to a round as it was. It needs no engine.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {{ timed: boolean, extra?: Record<string, unknown>, turn?: number | null }} how
 */
async function goBack(combat, round, { turn, ...how }) {
  const leaving = standing(combat);
  const stored = recordOf(combat, round);
  const usable = stored && !stored.line ? stored : { ...leaving, line: undefined };
  const { order, moves, gone, stale, durations, lairs } = present(combat, usable);
  const record = { order: { ...order, round }, ...(usable === stored && { moves, gone }), stale, durations, lairs };
  const unsaved = inForce(combat) && leaving !== inForce(combat);
  const state = { asking: "", rounds: unsaved ? { [keyOf(leaving.order.round)]: JSON.stringify(leaving) } : {} };
  await commit(combat, { ...how, round, record, state, turn: round ? (turn ?? "last") : null });
}

/**
 * End the current turn when a correction has left rows on the wrong side of it.
 * @param {RK.Job} job
 */
export async function endTurn(job) {
  const { combat, user } = job;
  if (passed(job)) return;
  allow(combat.combatant && owns(user, combat.combatant));
  await passTurn(combat, stillToAct(combat, inForce(combat)), combat.combatant?.id ?? null);
}

/**
 * The current row was deleted: start the next one's turn.
 * @param {RK.Job} job
 */
export async function fillVacancy({ combat, user }) {
  const cursor = cursorOf(combat);
  allow(user.isGM);
  if (!cursor?.vacant) return;
  // When the last row is deleted, Foundry may have moved on to the next round by itself.
  const waiting = cursor.waiting.filter((id) => combat.combatants.has(id));
  await passTurn(combat, waiting, null, cursor.round);
}

/**
 * Give the turn to the first row that is still to act. Those passed over or owed a turn are moved for this round,
 * so that all who have acted stand above it.
 * @param {RK.Fight} combat
 * @param {string[]} waiting
 * @param {string | null} current
 * @param {number} [round]
 */
async function passTurn(combat, waiting, current, round = combat.round) {
  const next = waiting.find((id) => takesTurn(combat, id));
  if (!next && combat.combatants.size) return advance(combat, round + 1, { timed: true });
  const record = standing(combat);
  const ids = arranged(combat, record);
  const above = current ? ids.slice(0, ids.indexOf(current) + 1) : [];
  const owed = above.filter((id) => waiting.includes(id));
  const moves = [...(record.moves ?? [])];
  if (owed.length) {
    // A latecomer with no total yet has no rank, so it is pinned where it stands.
    const unranked = above.filter((id) => !ranksOf(record).places.has(id));
    moves.push(
      ...unranked.flatMap((id) => movesAfter([id], above[above.indexOf(id) - 1] ?? null)),
      ...movesAfter(owed, current),
    );
  }
  const moved = arranged(combat, { ...record, moves });
  const place = moved.indexOf(next ?? "");
  await commit(combat, {
    round,
    record: {
      ...record,
      moves,
      done: moved.slice(place + 1).filter((id) => !waiting.includes(id)),
      owed: current ? [] : moved.slice(0, place).filter((id) => waiting.indexOf(id) > waiting.indexOf(next ?? "")),
    },
    turn: next ? { id: next } : null,
    // Foundry may have put the index there already, and an update that changes nothing is not sent.
    state: { turnToken: foundry.utils.randomID() },
  });
}

/**
 * The GM has taken the offer of Foundry's own roll. Its numbers hold like typed ones.
 * @param {RK.Job} job
 */
export async function foundryRoll(job) {
  const { combat, user } = job;
  allow(user.isGM);
  if (passed(job) || !awaitsRoll(combat)) return;
  const ours = { roundkeeper: {}, updateTurn: false };
  await combat.rollAll(ours);
  await commit(combat, { record: standing(combat), turn: "first" });
}
