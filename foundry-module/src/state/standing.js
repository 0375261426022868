/** Bring a round's record in line with what others have done to the tracker. It needs no engine. */
import { clamp, NUMBER } from "../common/limits.js";
import { chosen, infoOf, playing } from "./catalog.js";
import { inForce, keyOf } from "./flags.js";
import { beats, compare, numberOf, ranksOf } from "./ranking.js";
import { creatureOf, idOf, isExtra, rowId } from "./rows.js";

/**
 * Who last set each row's number, by row id.
 * @type {Map<string, string>}
 */
export const typists = new Map();

/**
 * @param {string} ruleset
 * @param {number} round
 * @param {RK.Info} [info]
 * @returns {RK.Round}
 */
export const blankRecord = (ruleset, round, info) => ({
  order: { ruleset, name: info?.name ?? ruleset, round, rows: [], low_first: info?.low_first ?? false },
});

/**
 * The record without the rows of creatures that have left, or that were defeated and are back.
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 * @returns {RK.Round}
 */
export function present(combat, record) {
  const rows = record.order.rows.filter((row) => {
    const creature = combat.combatants.get(row.combatant);
    return creature && (creature.isDefeated || !row.marks?.includes("defeated"));
  });
  if (rows.length === record.order.rows.length) return record;
  const left = record.order.rows.filter((row) => !combat.combatants.has(row.combatant));
  return { ...record, order: { ...record.order, rows }, gone: [...(record.gone ?? []), ...left] };
}

/**
 * The record with each number that someone has typed, dragged or cleared, at the place where the tracker shows it.
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 * @returns {RK.Round}  The same object if there is nothing to change.
 */
function settle(combat, record) {
  const base = present(combat, record);
  const recorded = ranksOf(record).rows;
  const changed = combat.combatants.contents
    .filter((each) => numberOf(each.initiative) !== (recorded.get(idOf(each))?.total ?? null))
    .filter((each) => !isExtra(each.id) || (recorded.has(idOf(each)) && creatureOf(combat, each.id)))
    .sort((a, b) => compare(record, a, b));
  if (!changed.length) return base;

  const ids = new Set(changed.map(idOf));
  const rows = base.order.rows.filter((row) => !ids.has(rowId(row)));
  for (const combatant of changed) {
    const id = idOf(combatant);
    const number = numberOf(combatant.initiative);
    const { side, since = combat.round, turn, label, declared, choices } = recorded.get(id) ?? {};
    const total = number === null ? null : clamp(number, NUMBER);
    /** @type {RK.Row} */
    const row = { combatant: recorded.get(id)?.combatant ?? id, total, side, since: since || 1, turn, label, declared };
    Object.assign(row, { choices }, total === null ? { marks: ["unset"] } : { typed: typists.get(id) ?? "" });
    const index = rows.findIndex((other) => beats(total, other, record.order));
    rows.splice(index < 0 ? rows.length : index, 0, row);
  }
  return { ...base, order: { ...base.order, rows }, moves: base.moves?.filter(([id]) => !ids.has(id)) };
}

/**
 * Whether Foundry rolled a row's number, as against someone typing it.
 * @param {RK.Fighter} combatant
 */
export function rolledByFoundry(combatant) {
  return game.messages.contents.some(
    (message) =>
      foundry.utils.getProperty(message, "flags.core.initiativeRoll") &&
      (combatant.tokenId ? message.speaker.token === combatant.tokenId : message.speaker.actor === combatant.actorId) &&
      message.rolls[0]?.total === combatant.initiative,
  );
}

/**
 * The tracker as it stands, as a record.
 * Before the fight, only totals that were typed or rolled under the ruleset count.
 * @param {RK.Fight} combat
 * @param {number} [round]  The round that it stands for, if the next one is open already.
 * @returns {RK.Round}
 */
export function standing(combat, round = combat.round) {
  const stored = inForce(combat);
  const ruleset = round ? playing(combat) : chosen(combat);
  const record = settle(combat, stored ?? blankRecord(ruleset, round, infoOf(ruleset)));
  if (round && !stored) {
    // Foundry's own order: nobody in it is new to the fight.
    return { order: { ...record.order, rows: record.order.rows.map((row) => ({ ...row, since: 0 })) } };
  }
  if (round || stored?.order.ruleset === ruleset) return record;
  const rows = record.order.rows.filter((row) => {
    const creature = combat.combatants.get(row.combatant);
    return typeof row.typed === "string" && creature && (stored || !rolledByFoundry(creature));
  });
  const blank = blankRecord(ruleset, 0, infoOf(ruleset));
  const sooner = blank.order.low_first ? 1 : -1;
  return { order: { ...blank.order, rows: rows.sort((a, b) => sooner * ((a.total ?? 0) - (b.total ?? 0))) } };
}

/**
 * The flags that store a round which is being left, if the tracker shows it otherwise than its record does.
 * @param {RK.Fight} combat
 * @param {RK.Round} record  From `standing`.
 * @returns {RK.State}
 */
export const unsaved = (combat, record) =>
  record === inForce(combat) ? {} : { rounds: { [keyOf(record.order.round)]: JSON.stringify(record) } };
