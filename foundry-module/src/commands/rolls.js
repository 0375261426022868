/** Rolling within a round: before the fight, for latecomers, and again. */
import { Refusal, t } from "../common/text.js";
import { commit } from "../conductor/commit.js";
import { amending, apply, askForOrder, recordFrom } from "../conductor/orders.js";
import { newAsking } from "../state/asking.js";
import { chosen, declares, handsFree, infoOf, playing } from "../state/catalog.js";
import { askingOf, awaitsRoll, inForce, stateOf } from "../state/flags.js";
import { creatures, idOf, rowId } from "../state/rows.js";
import { standing } from "../state/standing.js";
import { allow, ownCreature, strings } from "./guards.js";
import { release, rollNow, unrolled } from "./rounds.js";

/**
 * The flags that go with a correction: what undoing it restores, and the end of later rounds that were copies of this one.
 * @param {RK.Fight} combat
 * @returns {RK.State}
 */
export function correction(combat) {
  const record = inForce(combat);
  const copies = !combat.round || infoOf(playing(combat))?.each_round === false;
  const later = Object.keys(stateOf(combat).rounds ?? {}).filter((key) => Number(key.slice(1)) > combat.round);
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

  const asking = askingOf(combat);
  const waiting = reply.waiting.filter((id) => asks.includes(id) || asking?.ids.includes(id));
  const state = options.again || !combat.round ? correction(combat) : ids.length ? { undo: "" } : {};
  if (asking && before.line) state.asking = JSON.stringify({ ...asking, ids: waiting });
  else if (!waiting.length && !before.line) state.asking = "";
  else if (!asking || waiting.some((id) => !asking.ids.includes(id))) state.asking = newAsking(combat.round, waiting);
  else state.asking = JSON.stringify({ ...asking, ids: waiting });
  await apply(combat, reply, before.order, { record, state, mark: { decided: whole } });
  return true;
}

/**
 * A row's die, the sheet's button, Roll All or Roll NPCs.
 * @param {RK.Job} job
 * @param {(job: RK.Job) => Promise<void>} setReady
 */
export async function roll(job, setReady) {
  const { combat, command, user } = job;
  if (command.round !== combat.round || !playing(combat)) return;
  const own = (/** @type {unknown} */ list) => [...new Set(strings(list).map((id) => idOf(ownCreature(job, id))))];
  const ids = own(command.ids);
  const record = standing(combat);
  if (record.line) return user.isGM && command.all ? rollNow(combat) : setReady(job);

  const lacking = new Set(unrolled(combat, record.order));
  const again = user.isGM ? own(command.again) : [];
  const wanted = ids.filter((id) => lacking.has(id) || again.includes(id));
  if (!wanted.length) return;
  // A player who has not seen the menu yet is shown it, and rolls by saying "ready".
  const unasked = wanted.some((id) => !askingOf(combat)?.ids.includes(id));
  const asks = !user.isGM && declares(combat) && !handsFree() && unasked && wanted.every((id) => !hasRow(record, id));
  const rolled = await rollInto(combat, asks ? [] : wanted, { again: again.length > 0, asks: asks ? wanted : [] });
  if (!rolled) throw new Refusal(t("Error.NotRolled"));
}

/**
 * @param {RK.Round} record
 * @param {string} id
 */
const hasRow = (record, id) => record.order.rows.some((row) => row.combatant === id);

/**
 * Roll one creature again, or the whole round under the ruleset that is chosen now.
 * @param {RK.Job} job
 */
export async function rollAgain(job) {
  const { combat, command, user } = job;
  allow(user.isGM);
  if (command.round !== combat.round) return;
  const ruleset = command.combatant ? playing(combat) : chosen(combat);
  if (!ruleset) {
    if (inForce(combat)) await release(combat, { record: standing(combat), state: {} }, async () => {});
    return;
  }
  if (awaitsRoll(combat) && inForce(combat)?.line && ruleset === playing(combat)) return rollNow(combat);
  const ids = command.combatant ? [idOf(ownCreature(job))] : creatures(combat).map(idOf);
  if (inForce(combat)?.line) await commit(combat, { record: { ...standing(combat), line: undefined } });
  if (!(await rollInto(combat, ids, { again: true, ruleset }))) throw new Refusal(t("Error.NotRolled"));
  if (awaitsRoll(combat) && !command.combatant) await commit(combat, { turn: "first", state: { asking: "" } });
}
