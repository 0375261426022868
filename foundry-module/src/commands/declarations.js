/** Declaring, getting ready, and the GM's marks on a creature. */
import { clip } from "../common/copy.js";
import { Refusal, t } from "../common/text.js";
import { commit } from "../conductor/commit.js";
import { changedMenus, linked } from "../conductor/orders.js";
import { chore } from "../conductor/queue.js";
import { request } from "../engine/link.js";
import { tableOf } from "../engine/table.js";
import { askedIds, newDeadline, readyToRoll, seatOf } from "../state/asking.js";
import { beforeFirstRoll, declares, handsFree, playing, sourceOf } from "../state/catalog.js";
import { askingOf, inForce, menuOf, planOf, stateOf } from "../state/flags.js";
import { creatures, firstRow, idOf, owns } from "../state/rows.js";
import { standing } from "../state/standing.js";
import { allow, ownCreature, strings } from "./guards.js";
import { rollInto } from "./rolls.js";
import { rollNow } from "./rounds.js";

const MOST_OPTIONS = 9;

/** @type {WeakMap<RK.Fight, number>} */
const timers = new WeakMap();

/**
 * Whether a user may change a creature's declaration now. After the roll only the GM may, unless nobody is asked.
 * @param {RK.Fight} combat
 * @param {User.Implementation} user
 * @param {string} id
 */
export const mayDeclare = (combat, user, id) =>
  user.isGM || handsFree() || !combat.round || Boolean(askingOf(combat)?.ids.includes(id));

/**
 * Whether a user may give a creature a leader. An owner cannot give up a roll, or unfollowing would be a new one.
 * @param {RK.Fight} combat
 * @param {User.Implementation} user
 * @param {string} id
 */
export const mayFollow = (combat, user, id) => user.isGM || !firstRow(combat, id)?.terms?.length;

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
  allow(declares(combat) && declared.length <= MOST_OPTIONS);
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
  if (marks.boon) marks.boon = Math.min(Math.max(Math.trunc(marks.boon), -1000), 1000);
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

/**
 * @param {string[] | undefined} list
 * @param {string} item
 * @param {boolean | undefined} on
 */
const toggled = (list, item, on) => [...(list ?? []).filter((each) => each !== item), ...(on ? [item] : [])];

/**
 * Mark a player away, or back.
 * @param {RK.Job} job
 */
export async function setAway({ combat, command, user }) {
  allow(user.isGM || command.value === user.id);
  await commit(combat, { state: { away: toggled(stateOf(combat).away, clip(command.value), command.on) } });
  await rollIfReady(combat);
}

/** @param {RK.Job} job */
export async function setReady({ combat, command, user }) {
  const asking = askingOf(combat);
  if (!asking || command.round !== combat.round) return;
  await rollIfReady(combat, { ...asking, ready: toggled(asking.ready, seatOf(user), command.on !== false) });
}

/**
 * The GM rolls for all who are asked, ready or not.
 * @param {RK.Job} job
 */
export async function rollAsked({ combat, command, user }) {
  const asking = askingOf(combat);
  allow(user.isGM);
  if (asking && command.round === combat.round) await rollIfReady(combat, { ...asking, deadline: 0 });
}

/**
 * The GM has switched between asking, a timer and hands-free.
 * @param {RK.Job} job
 */
export async function restartTimer({ combat, user }) {
  const asking = askingOf(combat);
  allow(user.isGM);
  if (asking) await rollIfReady(combat, { ...asking, deadline: newDeadline() });
}

/**
 * Roll for those who can be rolled. Otherwise store who is ready, and come back at the deadline.
 * @param {RK.Fight} combat
 * @param {RK.Asking | null} [asking]
 */
export async function rollIfReady(combat, asking = askingOf(combat)) {
  clearTimeout(timers.get(combat));
  if (!asking) return;
  const ids = handsFree() ? askedIds(combat, asking) : readyToRoll(combat, asking);
  if (ids && inForce(combat)?.line) return rollNow(combat);
  if (ids && (await rollInto(combat, ids))) asking = askingOf(combat);
  else if (JSON.stringify(asking) !== stateOf(combat).asking) {
    await commit(combat, { state: { asking: JSON.stringify(asking) } });
  }
  const left = (asking?.deadline ?? 0) - Date.now();
  if (left > 0)
    timers.set(
      combat,
      window.setTimeout(() => chore(combat, { type: "tidy" }), left + 10),
    );
}
