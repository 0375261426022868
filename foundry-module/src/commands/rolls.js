/** Rolling within a round: before the fight, for latecomers, and again. */
import { Refusal, t } from "../common/text.js";
import { commit } from "../conductor/commit.js";
import { chosen, declares, handsFree, playing } from "../state/catalog.js";
import { askingOf, awaitsRoll, inForce } from "../state/flags.js";
import { creatures, idOf, unrolled } from "../state/rows.js";
import { standing } from "../state/standing.js";
import { rollInto } from "./amend.js";
import { release } from "./fallback.js";
import { allow, ownCreature, strings } from "./guards.js";
import { rollNow } from "./new-round.js";
import { setReady } from "./readiness.js";

/**
 * A row's die, the sheet's button, Roll All or Roll NPCs.
 * @param {RK.Job} job
 */
export async function roll(job) {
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
    if (inForce(combat)) await release(combat);
    return;
  }
  if (awaitsRoll(combat) && inForce(combat)?.line && ruleset === playing(combat)) return rollNow(combat);
  const ids = command.combatant ? [idOf(ownCreature(job))] : creatures(combat).map(idOf);
  if (inForce(combat)?.line) await commit(combat, { record: { ...standing(combat), line: undefined } });
  if (!(await rollInto(combat, ids, { again: true, ruleset }))) throw new Refusal(t("Error.NotRolled"));
  if (awaitsRoll(combat) && !command.combatant) await commit(combat, { turn: "first", state: { asking: "" } });
}
