/** A change of round, whoever asks for it: who may, what is a double click, and going back. */
import { NUMBER } from "../common/limits.js";
import { commit } from "../conductor/commit.js";
import { awaitsRoll, inForce, recordOf } from "../state/flags.js";
import { turnsLeft } from "../state/ranking.js";
import { owns } from "../state/rows.js";
import { present, standing, unsaved } from "../state/standing.js";
import { allow, passed } from "./guards.js";
import { advance, rollNow } from "./new-round.js";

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

/** @param {RK.Job} job */
export async function changeRound(job) {
  const { combat, command, user } = job;
  const to = Number(command.to);
  const direction = Math.sign(to - combat.round);
  allow(Number.isInteger(to) && to >= 0 && to <= NUMBER);
  if (passed(job) || !direction || isDoubleClick(job, direction)) return;
  if (!user.isGM) {
    const atEdge = direction > 0 ? !turnsLeft(combat).length : combat.turn === 0 && to > 0;
    allow(combat.round && to === combat.round + direction && atEdge && owns(user, combat.combatant));
  }
  const extras = { timed: Boolean(command.timed), extra: user.isGM ? command.extra : undefined };
  if (direction > 0) await advance(combat, to, extras);
  else await goBack(combat, to, { ...extras, turn: user.isGM && Number.isInteger(command.turn) ? command.turn : null });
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
 * Go back to a round as it was. It needs no engine.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {import("./new-round.js").Extras & { turn?: number | null }} extras
 */
async function goBack(combat, round, { turn, ...extras }) {
  const leaving = standing(combat);
  const stored = recordOf(combat, round);
  const usable = stored && !stored.line ? stored : { ...leaving, line: undefined };
  const { order, moves, gone, stale, durations, lairs } = present(combat, usable);
  const record = { order: { ...order, round }, ...(usable === stored && { moves, gone }), stale, durations, lairs };
  const state = { ...(inForce(combat) && unsaved(combat, leaving)), asking: "" };
  await commit(combat, { ...extras, round, record, state, turn: round ? (turn ?? "last") : null });
}
