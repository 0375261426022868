/** The ledger: keep raw events on the Combat, and have the engine price them. */
import { clamp, clip, VALUE } from "../common/limits.js";
import { commit } from "../conductor/commit.js";
import { eventOf } from "../engine/events.js";
import { linked, request } from "../engine/link.js";
import { identity, playOf, world } from "../engine/table.js";
import { playing, readsPlay, sourceOf } from "../state/catalog.js";
import { keyOf, ledgerOf, roundOf, stateOf } from "../state/flags.js";
import { creatures, idOf } from "../state/rows.js";
import { allow, ownCreature } from "./guards.js";

/**
 * Stamped messages that this tab has seen come or change, and has not yet seen stored. It outlives a cleared chat log.
 * @type {Map<string, ChatMessage.Implementation>}
 */
const unread = new Map();

/**
 * @param {ChatMessage.Implementation} message
 * @returns {RK.Fight | undefined}  The combat that it was stamped for.
 */
export function noteMessage(message) {
  const combat = game.combats.get(String(message.flags.roundkeeper?.stamp?.combat));
  if (combat && game.user.isGM) unread.set(message.id ?? "", message);
  return combat;
}

/** @param {RK.Fight} combat  Let go of an ended combat's messages. */
export function forgetMessages(combat) {
  for (const [id, message] of unread) if (message.flags.roundkeeper?.stamp?.combat === combat.id) unread.delete(id);
}

/**
 * Store the events that are new or changed. They are keyed by message id, so none is counted twice.
 * @param {RK.Fight} combat
 * @param {boolean} [price]  Also bring the round's ledger up to date.
 */
export async function recordPlay(combat, price = false) {
  const mine = [...unread].filter(([, message]) => message.flags.roundkeeper?.stamp?.combat === combat.id);
  const rounds = mine.length ? Object.values(stateOf(combat).events ?? {}) : [];
  /** @type {Record<string, Record<string, string>>} */
  const events = {};
  for (const [id, message] of mine) {
    unread.delete(id);
    const stored = rounds.find((round) => round[id])?.[id];
    const event = eventOf(combat, message, stored ? JSON.parse(stored) : undefined);
    if (event && JSON.stringify(event) !== stored) (events[keyOf(event.round)] ??= {})[id] = JSON.stringify(event);
  }
  if (!Object.keys(events).length && !(price && ledgerOf(combat).behind && linked())) return;
  try {
    await storePlay(combat, { events }, price);
  } catch (error) {
    for (const [id, message] of mine) unread.set(id, message);
    throw error;
  }
}

/**
 * @param {RK.Fight} combat
 * @param {RK.State} fresh  New events or edits.
 * @param {boolean} price
 * @param {number} [round]  The round to price.
 */
export async function storePlay(combat, fresh, price, round = combat.round) {
  const touched = [...Object.keys(fresh.events ?? {}), ...Object.keys(fresh.edits ?? {})];
  const behind = (/** @type {string} */ key) => JSON.stringify({ ...ledgerOf(combat, roundOf(key)), behind: true });
  const ledgers = Object.fromEntries(touched.map((key) => [key, behind(key)]));
  if (price && linked() && readsPlay(combat)) {
    const table = { world: world(), entries: creatures(combat).map(identity), ledger: playOf(combat, round, fresh) };
    const reply = await request({ type: "price", ruleset: sourceOf(playing(combat)), table }).catch(() => null);
    if (reply) ledgers[keyOf(round)] = JSON.stringify({ accounts: reply.accounts });
  }
  await commit(combat, { state: { ...fresh, ledgers } });
}

/**
 * Add a spend. The GM can also price one that was read, or take that price back with `on: false`.
 * @param {RK.Job} job
 */
export async function editSpend(job) {
  const { id, combat, command, user } = job;
  const combatant = idOf(ownCreature(job));
  allow(readsPlay(combat) && command.round === combat.round && (user.isGM || !command.spend));
  const key = command.spend ?? id;
  const stored = stateOf(combat).edits?.[keyOf(combat.round)] ?? {};
  allow(
    /^\w{1,32}$/.test(key) && (user.isGM || (!(key in stored) && !game.messages.has(key) && !hasEvent(combat, key))),
  );
  const cost = user.isGM && Number.isFinite(command.cost) ? clamp(Number(command.cost), VALUE) : null;
  /** @type {RK.Edit} */
  const edit = { id: key, combatant, label: clip(command.label).slice(0, 80), cost: cost && Math.trunc(cost) };
  await storePlay(
    combat,
    { edits: { [keyOf(combat.round)]: { [key]: command.on === false ? "" : JSON.stringify(edit) } } },
    true,
  );
}

/**
 * @param {RK.Fight} combat
 * @param {string} id
 */
const hasEvent = (combat, id) => id in (stateOf(combat).events?.[keyOf(combat.round)] ?? {});
