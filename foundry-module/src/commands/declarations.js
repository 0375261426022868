/** Declaring, and the GM's marks on a creature. */
import { clamp, clip, DECLARED, VALUE } from "../common/limits.js";
import { Refusal, t } from "../common/text.js";
import { commit } from "../conductor/commit.js";
import { changedMenus } from "../conductor/orders.js";
import { linked, request } from "../engine/link.js";
import { tableOf } from "../engine/table.js";
import { beforeFirstRoll, declares, playing, sourceOf } from "../state/catalog.js";
import { inForce, menuOf, planOf, stateOf } from "../state/flags.js";
import { mayDeclare, mayFollow } from "../state/permissions.js";
import { creatures, idOf, owns } from "../state/rows.js";
import { standing } from "../state/standing.js";
import { rollInto } from "./amend.js";
import { allow, ownCreature, strings, toggled } from "./guards.js";

/**
 * Store plans, with the menus that they come to.
 * @param {RK.Fight} combat
 * @param {Record<string, RK.Plan>} plans
 * @param {RK.Fighter[]} only  Whose menus to work out again.
 */
async function storePlans(combat, plans, only) {
  const texts = Object.entries(plans).map(([id, plan]) => [id, JSON.stringify(plan)]);
  /** @type {RK.Menu[]} */
  let menus = [];
  if (declares(combat)) {
    const ruleset = playing(combat);
    const { order } = standing(combat);
    const rows = order.rows.filter((row) => only.some((each) => each.id === row.combatant));
    const table = tableOf(combat, [ruleset], { only, plans });
    const offer = () => request({ type: "offer", ruleset: sourceOf(ruleset), table, order: { ...order, rows } });
    const reply = linked() ? await offer().catch(() => null) : null;
    // With no engine the choice is kept all the same, with no formula to show.
    const unworked = Object.entries(plans).flatMap(([id, { declared }]) => {
      const menu = menuOf(combat, id);
      return menu && declared ? [{ ...menu, declared, outcomes: [] }] : [];
    });
    menus = reply?.menus ?? unworked;
  }
  await commit(combat, { state: { plans: Object.fromEntries(texts), menus: changedMenus(combat, menus) } });
}

/**
 * Work out menus again, after a sheet has changed or before any is stored.
 * @param {RK.Job} job
 */
export async function refreshMenus({ combat, command, user }) {
  const wanted = (/** @type {RK.Fighter} */ each) => !command.ids || strings(command.ids).includes(idOf(each));
  const only = creatures(combat).filter((each) => owns(user, each) && wanted(each));
  if (declares(combat) && only.length) await storePlans(combat, {}, only);
}

/** @param {RK.Job} job */
export async function declare(job) {
  const { combat, command, user } = job;
  const only = strings(command.ids).map((id) => ownCreature(job, id));
  const declared = [...new Set(strings(command.options))];
  allow(declares(combat) && declared.length <= DECLARED);
  if (only.some((each) => !menuOf(combat, idOf(each)))) await storePlans(combat, {}, only);
  for (const id of only.map(idOf)) {
    if (!mayDeclare(combat, user, id)) throw new Refusal(t("Error.Rolled"));
    const options = menuOf(combat, id)?.options ?? [];
    if (!declared.every((each) => options.some((option) => option.id === each))) throw new Refusal(t("Error.NoOption"));
  }
  const plans = only.map(idOf).map((id) => [id, { ...planOf(combat, id), declared }]);
  await storePlans(combat, Object.fromEntries(plans), only);
}

/**
 * Set marks on creatures. An owner may only say whom one follows.
 * @param {RK.Job} job
 */
export async function plan(job) {
  const { combat, command, user } = job;
  const only = strings(command.ids).map((id) => ownCreature(job, id));
  const { leader } = command.plan ?? {};
  const follows = typeof leader === "string" ? { leader: clip(leader) } : {};
  allow(user.isGM || leader === "" || combat.combatants.get(String(leader))?.actor?.hasPlayerOwner);
  allow(only.every((each) => !leader || mayFollow(combat, user, idOf(each))));
  const marks = user.isGM ? { ...command.plan } : {};
  if (marks.boon) marks.boon = clamp(Math.trunc(marks.boon), VALUE);
  const plans = only.map(idOf).map((id) => [id, { ...planOf(combat, id), ...marks, ...follows }]);
  await storePlans(combat, Object.fromEntries(plans), only);

  if ("surprised" in marks) await rollSurprised(combat, (row) => only.some((each) => each.id === row.combatant));

  const record = inForce(combat);
  if (!("leader" in follows) || !record) return;
  const followers = record.order.rows.filter((row) => row.marks?.includes("follower")).map((row) => row.combatant);
  const freed = leader ? [] : only.map(idOf).filter((id) => followers.includes(id));
  await rollInto(combat, record.line ? [] : freed, { asks: record.line ? only.map(idOf) : [] });
}

/** @param {RK.Job} job */
export async function surpriseSide(job) {
  const { combat, command, user } = job;
  allow(user.isGM);
  await commit(combat, { state: { surprised: toggled(stateOf(combat).surprised, clip(command.value), command.on) } });
  await refreshMenus(job);
  await rollSurprised(combat, (row) => row.side === command.value);
}

/**
 * Those who rolled before their surprise was settled roll again, as long as no turn has begun.
 * @param {RK.Fight} combat
 * @param {(row: RK.Row) => boolean} concerned
 */
async function rollSurprised(combat, concerned) {
  const rows = beforeFirstRoll(combat) ? (inForce(combat)?.order.rows ?? []) : [];
  const ids = rows.filter((row) => row.terms?.length && concerned(row)).map((row) => row.combatant);
  if (ids.length) await rollInto(combat, ids, { again: true });
}
