/** The conductor's writes to a Combat. Round, turn, totals, ranks and state go in one update. */
import { Refusal, t } from "../common/text.js";
import { within } from "../common/within.js";
import { refill } from "../integrations/dnd5e.js";
import { inForce, isNewer, keyOf, stateOf, VERSION } from "../state/flags.js";
import { arranged, crossed, numberOf, ranksOf, stillToAct } from "../state/ranking.js";
import { creatures, idOf, isExtra, rowId, takesTurn } from "../state/rows.js";
import { rolledByFoundry } from "../state/standing.js";

/** A write whose answer is lost in a brief disconnect stays pending for ever. */
const WRITE_PATIENCE = 3000;

/** Foundry did not answer a write. It may or may not have been made. */
export class Unanswered extends Refusal {}

/**
 * @template T
 * @param {Promise<T>} write
 */
export const answered = (write) =>
  within(write, WRITE_PATIENCE, () => {
    throw new Unanswered(t("Error.Unanswered"));
  });

/**
 * @typedef {object} Change
 * @property {RK.Round} [record]  The round's new record. The tracker is made to show it.
 * @property {number} [round]
 * @property {"first" | "last" | number | { id: string } | null} [turn]  Left out, the same row stays current.
 * @property {string[]} [grants]  Rows that get a turn this round although theirs has passed.
 * @property {RK.State} [state]  Other flags to set.
 * @property {RK.Mark} [mark]
 * @property {boolean} [timed]  Advance the world's time with the round.
 * @property {Record<string, unknown>} [extra]  Other fields of the Combat.
 */

/**
 * Whether showing a record takes creating or deleting second rows.
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 */
export function changesRows(combat, record) {
  const { missing, surplus } = secondRows(combat, record);
  return missing.length + surplus.length > 0;
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 */
function secondRows(combat, record) {
  const { rows } = ranksOf(record);
  const lacking = (/** @type {RK.Row} */ row) => row.turn && !combat.combatants.has(rowId(row));
  return {
    missing: record.order.rows.filter((row) => lacking(row) && combat.combatants.has(row.combatant)),
    surplus: combat.combatants.contents.map(idOf).filter((id) => isExtra(id) && !rows.has(id)),
  };
}

/**
 * @param {RK.Fight} combat
 * @param {Change} change
 */
export async function commit(combat, change) {
  if (isNewer(combat)) throw new Refusal(t("Error.Newer"));
  const ours = { roundkeeper: {}, turnEvents: false };
  const round = change.round ?? combat.round;
  const { missing, surplus } = change.record ? secondRows(combat, change.record) : { missing: [], surplus: [] };
  // While a turn is under way its rows stay, so that the events of the round's end find them.
  const deleteFirst = combat.turn === null || (round === combat.round && !surplus.includes(combat.combatant?.id ?? ""));
  const remove = () => {
    const left = surplus.filter((id) => combat.combatants.has(id));
    return left.length ? answered(combat.deleteEmbeddedDocuments("Combatant", left, { ...ours })) : null;
  };
  if (deleteFirst) await remove();
  if (missing.length) {
    const copies = missing.map((row) => {
      const { actorId, tokenId, sceneId, name, img, hidden, defeated } = combat.combatants.get(row.combatant) ?? {};
      return { _id: rowId(row), actorId, tokenId, sceneId, name, img, hidden, defeated };
    });
    await answered(combat.createEmbeddedDocuments("Combatant", copies, { ...ours, keepId: true }));
  }

  const { data, fresh } = updateFor(combat, change, round);
  const direction = Math.sign(round - combat.round);
  const delta = change.timed ? combat.getTimeDelta(combat.round, combat.turn, round, data.turn ?? 0) : 0;
  const options = {
    roundkeeper: change.mark ?? {},
    ...(change.turn === undefined ? { turnEvents: false } : {}),
    ...(direction ? { direction: /** @type {1 | -1} */ (direction) } : {}),
    ...(change.timed ? { worldTime: { delta } } : {}),
  };
  await answered(combat.update(data, options));
  if (combat.round === round) refill(fresh);
  await remove();
}

/**
 * The update, worked out at the moment of writing.
 * @param {RK.Fight} combat
 * @param {Change} change
 * @param {number} round
 */
function updateFor(combat, change, round) {
  const stored = stateOf(combat);
  /** @type {RK.State} */
  const state = { version: VERSION, ...change.state };
  /** @type {Combat.UpdateData & { turn?: number | null }} */
  const data = { ...change.extra };
  if (round !== combat.round) data.round = round;
  let { record } = change;
  let ids = combat.turns.map(idOf);
  /** @type {RK.Fighter[]} */
  let fresh = [];

  // A round that was played in Foundry's own order has rows too, for going back to it.
  if (record && (record.order.ruleset || record.order.rows.length)) {
    const { rows } = ranksOf(record);
    ids = arranged(combat, record);
    const totals = combat.combatants.contents
      .map((each) => ({
        _id: idOf(each),
        initiative: rows.get(idOf(each))?.total ?? null,
        was: each._source.initiative,
      }))
      .filter(({ initiative, was }) => initiative !== numberOf(was));
    if (totals.length) data.combatants = totals.map(({ _id, initiative }) => ({ _id, initiative }));
    // A group's own number would override its members'.
    const groups = combat.groups.filter((group) => typeof group.initiative === "number");
    if (groups.length) data.groups = groups.map((group) => ({ _id: group.id, initiative: null }));
    if (record.order.ruleset) fresh = newlyRolled(combat, rows, state);
    const unnamed = creatures(combat).filter((each) => stored.names?.[idOf(each)] === undefined);
    state.names = Object.fromEntries(unnamed.map((each) => [each.id, each.name]));
  }

  const turn = turnIndex(combat, ids, change);
  if (turn !== combat.turn || round !== combat.round) data.turn = turn;
  if (record) {
    const under = round === combat.round && stored.shown === round && combat.combatant && turn !== null;
    if (under && record.order.ruleset) record = { ...record, ...crossings(combat, ids, turn, change) };
    state.shown = round;
    state.rounds = { ...state.rounds, [keyOf(round)]: JSON.stringify(record) };
  }
  data.flags = { ...data.flags, roundkeeper: state };
  return { data, fresh };
}

/**
 * @param {RK.Fight} combat
 * @param {string[]} ids  The rows as they will stand.
 * @param {Change} change
 * @returns {number | null}
 */
function turnIndex(combat, ids, { turn: wanted, record }) {
  if (wanted === null || !ids.length) return null;
  // A second row that is about to be deleted must not be given the turn.
  const surplus = record ? secondRows(combat, record).surplus : [];
  const staying = ids.filter((id) => !surplus.includes(id));
  if (wanted === "last") return ids.indexOf(staying[staying.length - 1]);
  if (typeof wanted === "number") return ids.indexOf(staying[Math.min(Math.max(wanted, 0), staying.length - 1)]);
  if (wanted === "first") return ids.indexOf(staying.find((id) => takesTurn(combat, id)) ?? staying[0]);
  const id = wanted?.id ?? combat.combatant?.id;
  return id && ids.includes(id) ? ids.indexOf(id) : null;
}

/**
 * Who will stand on the wrong side of the current row. A latecomer never does: a total that has passed is missed.
 * @param {RK.Fight} combat
 * @param {string[]} ids
 * @param {number} turn
 * @param {Change} change
 */
function crossings(combat, ids, turn, change) {
  if (change.turn !== undefined) return {};
  const old = inForce(combat);
  const waiting = new Set([...stillToAct(combat, old), ...(change.grants ?? [])]);
  const due = (/** @type {string} */ id) => {
    if (!old || old.owed?.includes(id) || old.early?.includes(id)) return true;
    const row = ranksOf(old).rows.get(id);
    return row && !row.marks?.includes("defeated");
  };
  return crossed(ids, turn, waiting, due);
}

/**
 * The creatures that have a total for the first time in this fight. They are noted in `state`.
 * @param {RK.Fight} combat
 * @param {Map<string, RK.Row>} rows
 * @param {RK.State} state
 */
function newlyRolled(combat, rows, state) {
  const stored = stateOf(combat);
  const refilled = new Set(stored.refilled);
  const fresh = [];
  for (const creature of creatures(combat)) {
    const uuid = creature.actor?.uuid;
    if (!uuid || refilled.has(uuid)) continue;
    const numbered = typeof creature.initiative === "number";
    const bySystem = !inForce(combat) && numbered && (combat.round > 0 || rolledByFoundry(creature));
    if (!bySystem && (creature.isDefeated || typeof rows.get(idOf(creature))?.total !== "number")) continue;
    refilled.add(uuid);
    if (!bySystem) fresh.push(creature);
  }
  if (refilled.size > (stored.refilled?.length ?? 0)) state.refilled = [...refilled];
  return fresh;
}
