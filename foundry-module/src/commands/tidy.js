/** The conductor's own upkeep, after anyone else has changed a combat: finish, adopt and fill in what is due. */
import { answered, changesRows, commit } from "../conductor/commit.js";
import { cursorOf } from "../conductor/turn-events.js";
import { linked } from "../engine/link.js";
import { chosen, declares, handsFree, playing, readsPlay } from "../state/catalog.js";
import { askingOf, inForce, isNewer, ledgerOf, stateOf } from "../state/flags.js";
import { creatureOf, idOf, isExtra, rowless } from "../state/rows.js";
import { standing } from "../state/standing.js";
import { correction, rollInto } from "./amend.js";
import { release } from "./fallback.js";
import { allow, strings } from "./guards.js";
import { advance } from "./new-round.js";
import { rollIfReady } from "./readiness.js";
import { recordPlay, storePlay } from "./spends.js";
import { fillVacancy } from "./turns.js";

/** @param {RK.Job} job */
export async function tidy(job) {
  const { combat } = job;
  allow(job.user.isGM);
  if (isNewer(combat)) return;
  if (cursorOf(combat)?.vacant) await fillVacancy(job);
  await recordPlay(combat, true);
  const stored = inForce(combat);
  const behind = combat.round > 0 && stateOf(combat).shown !== combat.round;
  // A conductor opened this round and left before it had an order.
  if (behind && combat.turn === null && (stored || (chosen(combat) && stateOf(combat).version))) {
    return advance(combat, combat.round);
  }
  if (stored && !playing(combat)) return release(combat);
  if (!playing(combat) || (!stored && !combat.combatants.some((each) => each.initiative !== null))) return;

  const { record, typed } = await adopt(combat, behind);
  await rollLatecomers(combat, record, typed);
  await chargeLateSpends(combat);
  await rollIfReady(combat);
}

/**
 * Store what others have done to the tracker.
 * @param {RK.Fight} combat
 * @param {boolean} behind  The rounds went on while the module was off.
 */
async function adopt(combat, behind) {
  const [stored, settled] = [inForce(combat), standing(combat)];
  const record = behind ? { order: { ...settled.order, round: combat.round } } : settled;
  const typed = settled.order.rows.some((row) => !stored?.order.rows.includes(row));
  if (record !== stored || changesRows(combat, record) || combat.groups.some((group) => group.initiative !== null)) {
    await commit(combat, { record, state: typed ? correction(combat) : {} });
  }
  return { record, typed };
}

/**
 * Roll or ask those who have no row, and let followers catch up with a number that was typed.
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 * @param {boolean} typed
 */
async function rollLatecomers(combat, record, typed) {
  const lacking = combat.round ? rowless(combat, record.order) : [];
  const followers = typed && record.order.rows.some((row) => row.marks?.includes("follower"));
  const asks = declares(combat) && (!handsFree() || Boolean(record.line));
  const unasked = lacking.filter((id) => !askingOf(combat)?.ids.includes(id));
  const awaitsNumbers = combat.turn === null && record.stale;
  if (linked() && !awaitsNumbers && (followers || unasked.length)) {
    await rollInto(combat, asks ? [] : lacking, { asks: asks ? lacking : [] });
  }
}

/**
 * A spend can arrive after the round that it pays for has its order: as the round turns, or while the engine is away.
 * @param {RK.Fight} combat
 */
async function chargeLateSpends(combat) {
  const record = inForce(combat);
  if (!readsPlay(combat) || !linked() || record?.stale || !ledgerOf(combat, combat.round - 1).behind) return;
  if (await rollInto(combat, [], { reprice: true })) await storePlay(combat, {}, true, combat.round - 1);
}

/**
 * A creature's rows are defeated, hidden and removed together.
 * @param {RK.Job} job
 */
export async function mirror({ combat, command, user }) {
  allow(user.isGM);
  const source = combat.combatants.get(String(command.combatant));
  const creature = creatureOf(combat, command.combatant);
  if (!creature) return;
  if (!source) return void (await answered(combat.deleteEmbeddedDocuments("Combatant", [idOf(creature)])));
  const fields = strings(command.ids).map((key) => [key, Reflect.get(source, key)]);
  const others = combat.combatants.filter(
    (each) => each !== source && (each === creature || (isExtra(each.id) && creatureOf(combat, each.id) === creature)),
  );
  const combatants = others.map((each) => ({ _id: each.id, ...Object.fromEntries(fields) }));
  if (others.length) await commit(combat, { extra: { combatants } });
}
