/**
 * The one queue of commands. Any tab may `ask`; the conductor runs them one at a time.
 * Every GM tab holds a command until it hears that it is done, so one that the conductor leaves behind is not lost.
 */
import { messageOf, notify, Refusal, t } from "../common/text.js";
import { within } from "../common/within.js";
import { request } from "../engine/link.js";
import { chosen } from "../state/catalog.js";
import { inForce } from "../state/flags.js";
import { agreeing, broadcast, elect, leading, listen, rollCall, tabs } from "./tabs.js";

const UNANSWERED = 700;
const GIVE_UP = 12_000;
const CONSULT = 30_000;
/** Commands that one player may have waiting. */
const BACKLOG = 40;

/** @typedef {{ error?: string, result?: unknown }} Outcome */
/** @typedef {{ id: string, command: RK.Command, user: User.Implementation, arrived: number, taken: boolean }} Held */

/**
 * What each type of command does. `commands/index.js` fills it.
 * @type {Map<string, (job: RK.Job) => Promise<unknown>>}
 */
export const handlers = new Map();

/** @type {Map<string, Held>} */
const held = new Map();
/** @type {Map<string, (outcome: Outcome) => void>} */
const askers = new Map();
/** @type {Set<string>} */
const chores = new Set();
let queue = Promise.resolve();
let queued = 0;

/**
 * Ask the conductor for something about a combat, as it stands on this screen.
 * @param {RK.Fight} combat
 * @param {RK.Command} command
 * @returns {Promise<boolean>}  False if it was refused. The user has then been told why.
 */
export async function ask(combat, command) {
  const seen = { combat: combat.id ?? "", round: combat.round, row: combat.combatant?.id ?? null };
  const { error } = await send({ ...seen, ...command }, GIVE_UP);
  if (error) notify("warn", error);
  return !error;
}

/**
 * Put a question to the engine through the conductor. It changes nothing, so it does not queue.
 * @template {RK.Request} R
 * @param {R} message
 * @returns {Promise<RK.Replies[R["type"]]>}
 */
export async function consult(message) {
  const { error, result } = await send({ type: "consult", request: message }, CONSULT + 1000);
  if (error) throw new Refusal(error);
  return /** @type {RK.Replies[R["type"]]} */ (result);
}

/**
 * Queue the conductor's own work, unless the same is waiting already. Another GM tab does it only if it has to take over.
 * @param {RK.Fight} combat
 * @param {RK.Command} command
 */
export function chore(combat, command) {
  const key = `${combat.id}/${JSON.stringify(command)}`;
  if (!game.user.isGM || chores.has(key)) return;
  chores.add(key);
  if (!leading()) {
    // The conductor has seen the same change, unless it is gone without a word.
    rollCall().then(() => (chores.delete(key), leading() && chore(combat, command)));
    return;
  }
  enqueue(async () => {
    chores.delete(key);
    if (!leading()) return;
    const own = { id: foundry.utils.randomID(), user: game.user, arrived: performance.now(), taken: true };
    const { error } = await run({ ...own, command: { ...command, combat: combat.id ?? "" } });
    if (error) notify("warn", error);
  });
}

/**
 * @param {RK.Command} command
 * @param {number} patience
 * @returns {Promise<Outcome>}
 */
async function send(command, patience) {
  if (!game.users.activeGM) return { error: t("Error.NoGM") };
  const id = foundry.utils.randomID();
  /** @type {Promise<Outcome>} */
  const outcome = new Promise((resolve) => askers.set(id, resolve));
  if (!leading()) broadcast("command", { id, command });
  if (game.user.isGM) hold(id, command, game.user);
  return within(outcome, patience, () => ({ error: t("Error.NoAnswer") })).finally(() => askers.delete(id));
}

/**
 * @param {string} id
 * @param {RK.Command} command
 * @param {User.Implementation} user
 */
function hold(id, command, user) {
  const waiting = [...held.values()].filter((each) => each.user === user).length;
  if (held.has(id) || (!user.isGM && waiting >= BACKLOG)) return;
  held.set(id, { id, command, user, arrived: performance.now(), taken: false });
  if (leading()) takeHeld();
  else setTimeout(() => held.has(id) && rollCall(), UNANSWERED);
}

/** Run every command that is not known to be done. */
export function takeHeld() {
  for (const each of held.values()) {
    if (each.taken) continue;
    each.taken = true;
    if (performance.now() - each.arrived > GIVE_UP) held.delete(each.id);
    else if (each.command.type === "consult") run(each).then((outcome) => finish(each, outcome));
    else enqueue(async () => void (leading() ? finish(each, await run(each)) : (each.taken = false)));
  }
}

/** @param {() => Promise<void>} work */
function enqueue(work) {
  queued++;
  queue = queue.then(work).finally(() => {
    queued--;
    elect();
  });
}

/**
 * @param {Held} held
 * @returns {Promise<Outcome>}
 */
async function run({ id, command, user, arrived }) {
  try {
    if (command.type === "consult" && command.request && user.isGM) {
      return { result: await request(command.request, command.request.type === "compare" ? CONSULT : undefined) };
    }
    const handler = handlers.get(command.type);
    const combat = game.combats.get(String(command.combat));
    if (!handler) throw new Refusal(t("Error.NotAllowed"));
    if (combat) await handler({ id, combat, command, user, arrived });
    return {};
  } catch (error) {
    if (error instanceof Refusal) return { error: error.message };
    // A combat that ended meanwhile explains any failure.
    if (!game.combats.has(String(command.combat))) return {};
    console.error(error);
    return { error: t("Error.Failed", { message: messageOf(error) }) };
  }
}

/**
 * @param {Held} held
 * @param {Outcome} outcome
 */
function finish({ id }, outcome) {
  broadcast("done", { id, ...outcome });
  done(id, outcome);
}

/**
 * @param {string} id
 * @param {Outcome} outcome
 */
function done(id, outcome) {
  held.delete(id);
  askers.get(id)?.(outcome);
}

/** Whether this tab has nothing queued, held or asked, and knows who conducts. */
export const idle = () => queued === 0 && held.size === 0 && askers.size === 0 && !agreeing();

export function startConducting() {
  tabs.busy = () => queued > 0;
  listen("command", ({ id, command }, sender) => {
    if (!game.user.isGM || typeof id !== "string" || !/^\w{1,32}$/.test(id)) return;
    if (command && typeof command === "object") hold(id, /** @type {RK.Command} */ (command), sender);
  });
  listen("done", ({ id, error, result }, sender) => {
    if (sender.isGM) done(String(id), { error: error ? String(error) : undefined, result });
  });
}

/** @param {RK.Fight | null | undefined} combat  Have it brought up to date, if it is played under a ruleset. */
export const tidySoon = (combat) => combat && (inForce(combat) || chosen(combat)) && chore(combat, { type: "tidy" });
export const tidyAll = () => game.combats.forEach(tidySoon);
