/** Who is ready or away, the timer, and the roll once nobody is waited for. */
import { clip } from "../common/limits.js";
import { commit } from "../conductor/commit.js";
import { chore } from "../conductor/queue.js";
import { askedIds, newDeadline, readyToRoll, seatOf } from "../state/asking.js";
import { handsFree } from "../state/catalog.js";
import { askingOf, inForce, stateOf } from "../state/flags.js";
import { rollInto } from "./amend.js";
import { allow, toggled } from "./guards.js";
import { rollNow } from "./new-round.js";

/** @type {WeakMap<RK.Fight, number>} */
const timers = new WeakMap();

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
  const comeBack = () => chore(combat, { type: "tidy" });
  if (left > 0) timers.set(combat, window.setTimeout(comeBack, left + 10));
}
