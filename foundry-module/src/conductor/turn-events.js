/**
 * Turn events under a ruleset. Foundry finds the turns that passed by their index, which is wrong once the order has
 * changed. So we remember where the turn stood, by id, and walk from there: each turn starts once and ends once.
 */
import { within } from "../common/within.js";
import { inForce } from "../state/flags.js";
import { stillToAct } from "../state/ranking.js";
import { creatureOf, idOf } from "../state/rows.js";
import { alone, broadcast, listen, rollCall, runsTurnEvents } from "./tabs.js";

const PATIENCE = 1000;

/**
 * @typedef {object} Cursor
 * @property {number} round
 * @property {string | null} current
 * @property {string[]} ids  The rows, in order.
 * @property {string[]} waiting  Those still to act.
 * @property {string[]} delayed  Those whose turn has started already.
 * @property {boolean} managed
 * @property {boolean} [vacant]  The current row was deleted, and the conductor has yet to name the next.
 */

/** @typedef {{ type: "startTurn" | "endTurn" | "startRound" | "endRound", round: number, id?: string,
 *   turn?: number, skipped?: boolean }} TurnEvent */

/** @type {WeakMap<RK.Fight, Cursor>} */
const cursors = new WeakMap();
/** @type {WeakMap<RK.Fight, Promise<unknown>>} */
const running = new WeakMap();
/** @type {Map<string, { promise: Promise<boolean>, resolve: (ran: boolean) => void }>} */
const signals = new Map();
let underWay = 0;
/** @type {(combat: RK.Fight, event: TurnEvent, combatant: RK.Fighter | undefined) => Promise<void>} */
let fire;

/** @param {typeof fire} handler  Passes one event on to the game system. */
export const onTurnEvent = (handler) => (fire = handler);

/**
 * @param {RK.Fight} combat
 * @returns {Cursor}
 */
function look(combat) {
  const record = inForce(combat);
  return {
    round: combat.round,
    current: combat.combatant?.id ?? null,
    ids: combat.turns.map(idOf),
    waiting: stillToAct(combat, record),
    delayed: record?.delayed ?? [],
    managed: Boolean(record),
  };
}

/** @param {RK.Fight} combat  Where the turn stood before the change that is being applied. */
export const cursorOf = (combat) => cursors.get(combat);

/** @param {RK.Fight} combat  Note where the turn stands, with no events. */
export function keepUp(combat) {
  if (!cursors.get(combat)?.vacant) cursors.set(combat, look(combat));
}

/** @param {RK.Fight} combat  The current row is gone. Wherever Foundry has put the turn, none has started yet. */
export function vacate(combat) {
  const cursor = cursors.get(combat);
  if (cursor) cursors.set(combat, { ...cursor, vacant: true });
}

/**
 * The events between two places.
 * @param {Cursor} from
 * @param {Cursor} to
 * @param {boolean} handover
 * @returns {TurnEvent[]}
 */
function walk(from, to, handover) {
  /** @type {TurnEvent[]} */
  const events = [];
  const turn = (/** @type {Cursor} */ at, /** @type {string} */ id) => ({
    round: at.round,
    id,
    turn: at.ids.indexOf(id),
  });
  const start = (/** @type {Cursor} */ at, /** @type {string} */ id, skipped = false) => {
    if (!at.delayed.includes(id)) events.push({ type: "startTurn", ...turn(at, id), skipped });
  };
  const end = (/** @type {Cursor} */ at, /** @type {string} */ id, skipped = false) =>
    events.push({ type: "endTurn", ...turn(at, id), skipped });
  const skip = (/** @type {Cursor} */ at, /** @type {string[]} */ ids) =>
    ids.forEach((id) => (start(at, id, true), end(at, id, true)));

  if (to.round < from.round || to.round === 0) return events;
  const passed = to.current ? to.ids.slice(0, to.ids.indexOf(to.current)) : [];
  if (to.round > from.round) {
    if (from.round > 0) {
      if (from.current && !from.vacant) end(from, from.current);
      if (from.current) skip(from, from.waiting);
      events.push({ type: "endRound", round: from.round });
    }
    events.push({ type: "startRound", round: to.round });
    skip(to, passed);
  } else if (!to.current || to.current === from.current) {
    return events;
  } else if (!from.current) {
    skip(to, passed);
  } else if (!handover) {
    if (!from.vacant && !passed.includes(from.current)) return events;
    if (!from.vacant) end(from, from.current);
    skip(
      to,
      passed.filter((id) => from.waiting.includes(id)),
    );
  }
  if (to.current) start(to, to.current);
  return events;
}

/**
 * Note where the turn stands, and run the events since it was last noted, in one tab of the active GM.
 * @param {RK.Fight} combat
 * @param {boolean} [handover]
 */
export function moveOn(combat, handover = false) {
  const [from, to] = [cursors.get(combat), look(combat)];
  cursors.set(combat, to);
  if (!from || !game.user.isGM) return;
  // A second row may be deleted before its events run, so each is looked up now.
  const events = walk(from, to, handover)
    .map((event) => ({ event, combatant: combat.combatants.get(event.id ?? "") }))
    .filter(({ event, combatant }) => !event.id || (combatant && creatureOf(combat, event.id)));
  if (!events.length) return;

  const key = `${combat.id}/${to.round}/${to.current}`;
  const mine = runsTurnEvents();
  const elsewhere = mine ? null : ranElsewhere(key);
  const run = async () => {
    if (elsewhere && ((await elsewhere) || !runsTurnEvents())) return;
    for (const { event, combatant } of events) await fire(combat, event, combatant).catch(console.error);
    if (!alone()) broadcast("ran", { key });
  };
  underWay++;
  running.set(
    combat,
    (running.get(combat) ?? Promise.resolve()).then(run).finally(() => underWay--),
  );
}

export const eventsIdle = () => underWay === 0;

/** @param {string} key */
function signal(key) {
  const found = signals.get(key) ?? Promise.withResolvers();
  signals.set(key, found);
  return found;
}

/**
 * Whether another tab has run some events. If it does not say so, find out whether it is still there.
 * @param {string} key
 */
async function ranElsewhere(key) {
  const { promise } = signal(key);
  const ran = (await within(promise, PATIENCE, () => false)) || (await Promise.race([promise, rollCall()]));
  signals.delete(key);
  return Boolean(ran);
}

/** @param {RK.Fight} combat  Wait for the turn events so far. One that waits on a dialog does not hold up the round. */
export const eventsDone = (combat) => within(running.get(combat) ?? Promise.resolve(), PATIENCE, () => undefined);

export function listenForTurnEvents() {
  listen("ran", ({ key }, sender) => {
    if (!sender.isGM || !game.user.isGM) return;
    const found = signal(String(key));
    found.resolve(true);
    setTimeout(() => signals.get(String(key)) === found && signals.delete(String(key)), PATIENCE);
  });
  for (const combat of game.combats) keepUp(combat);
}
