/** Rounds that the engine does not order: because it is away, or because no ruleset is chosen any more. */
import { commit } from "../conductor/commit.js";
import { offerFoundryRoll } from "../conductor/offers.js";
import { chosen, infoOf } from "../state/catalog.js";
import { awaitsRoll } from "../state/flags.js";
import { creatures, idOf, rowless } from "../state/rows.js";
import { blankRecord, present, standing } from "../state/standing.js";
import { allow, passed } from "./guards.js";

/**
 * A round that is played on an earlier order, since the engine gave none.
 * @param {RK.Fight} combat
 * @param {RK.Round} earlier
 * @param {number} round
 * @param {boolean} [own]  It is this round's own order, from before the table went back.
 * @returns {RK.Round}
 */
export function carried(combat, earlier, round, own = false) {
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
export async function waitForNumbers(combat, change) {
  await commit(combat, { ...change, turn: null, mark: {}, state: { ...change.state, asking: "" } });
  offerFoundryRoll(combat);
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

/**
 * Hand the tracker back to Foundry. Totals that it would sort wrongly are rolled its own way.
 * @param {RK.Fight} combat
 * @param {RK.Round} [leaving]  The last round under the ruleset.
 * @param {RK.State} [state]  Other flags to set.
 */
export async function release(combat, { order } = standing(combat), state = {}) {
  const misread = order.low_first || order.rows.some((row) => row.total === null && !row.marks?.includes("defeated"));
  const cleared = creatures(combat).filter((each) => misread && (each.actorId || each.tokenId));
  const extra = cleared.length ? { combatants: cleared.map((each) => ({ _id: each.id, initiative: null })) } : {};
  await commit(combat, { record: blankRecord("", combat.round), state: { ...state, asking: "" }, extra });
  if (cleared.length && combat.round) await combat.rollInitiative(cleared.map(idOf));
  if (awaitsRoll(combat)) await commit(combat, { turn: "first" });
}
