/** Changes of place that need no engine: settling a tie, delaying, acting next, and undoing. */
import { Refusal, t } from "../common/text.js";
import { commit } from "../conductor/commit.js";
import { inForce, undoOf } from "../state/flags.js";
import { tiedWith } from "../state/permissions.js";
import { arranged, crossed, movesAfter, ranksOf, stillToAct, withFollowers } from "../state/ranking.js";
import { creatureOf, idOf, owns, takesTurn } from "../state/rows.js";
import { present, standing } from "../state/standing.js";
import { correction } from "./amend.js";
import { allow, ownCreature, passed } from "./guards.js";

/**
 * Swap two tied rows. It is a change to the order itself, so it holds as long as the roll.
 * @param {RK.Job} job
 */
export async function settleTie(job) {
  const { combat, command, user } = job;
  ownCreature(job);
  if (command.round !== combat.round || !inForce(combat)) return;
  const record = standing(combat);
  const id = String(command.combatant);
  const other = tiedWith(combat, record, user, id, command.on ? -1 : 1);
  if (!other) throw new Refusal(t("Error.NoTie"));
  const [up, down] = command.on ? [id, other] : [other, id];
  const plain = { order: record.order };
  const rising = withFollowers(plain, up);
  const ids = ranksOf(plain).ids.filter((each) => !rising.includes(each));
  ids.splice(ids.indexOf(down), 0, ...rising);
  const rows = ids.flatMap((each) => ranksOf(plain).rows.get(each) ?? []);
  await commit(combat, { record: { ...record, order: { ...record.order, rows } }, state: correction(combat) });
}

/**
 * Put a row after a later one, for this round. If it is current, the next row's turn starts and its own goes on later.
 * @param {RK.Job} job
 */
export async function delay(job) {
  const { combat, command, user } = job;
  ownCreature(job);
  if (passed(job) || !inForce(combat) || !combat.combatant) return;
  const record = standing(combat);
  const [id, after, current] = [String(command.combatant), String(command.value), idOf(combat.combatant)];
  const waiting = stillToAct(combat, inForce(combat));
  const ids = arranged(combat, record);
  const train = withFollowers(record, id);
  const ranked = [id, after].every((each) => ranksOf(record).rows.has(each));
  const later = waiting.includes(after) && ids.indexOf(after) > ids.indexOf(id) && !train.includes(after);
  const seen = user.isGM || !creatureOf(combat, after)?.hidden || owns(user, creatureOf(combat, after));
  if (!(ranked && later && seen && (id === current || waiting.includes(id)))) throw new Refusal(t("Error.NoDelay"));

  const moving = train.filter((each) => each === current || waiting.includes(each));
  const moves = [...(record.moves ?? []), ...movesAfter(moving, withFollowers(record, after).at(-1) ?? after)];
  if (!moving.includes(current)) return commit(combat, { record: { ...record, moves } });
  const moved = arranged(combat, { ...record, moves });
  const next = moved.find((each) => waiting.includes(each) && !moving.includes(each) && takesTurn(combat, each));
  if (!next) throw new Refusal(t("Error.NoDelay"));
  const delayed = [...(record.delayed ?? []), current];
  await commit(combat, {
    record: { ...record, ...crossed(moved, moved.indexOf(next), new Set([...waiting, current])), moves, delayed },
    turn: { id: next },
    mark: { handover: true },
  });
}

/**
 * Let a latecomer whose total has passed act after the current turn.
 * @param {RK.Job} job
 */
export async function actNext(job) {
  const { combat, command, user } = job;
  allow(user.isGM);
  const [id, current] = [String(command.combatant), combat.combatant?.id];
  if (passed(job) || !inForce(combat) || !current || id === current) return;
  const record = standing(combat);
  const moves = [...(record.moves ?? []), ...movesAfter(withFollowers(record, id), current)];
  await commit(combat, { record: { ...record, moves }, grants: withFollowers(record, id) });
}

/** @param {RK.Job} job */
export async function undo({ combat, command, user }) {
  allow(user.isGM);
  const saved = undoOf(combat);
  if (!saved || command.round !== combat.round) return;
  const { moves, delayed } = standing(combat);
  await commit(combat, { record: { ...present(combat, saved.record), moves, delayed }, state: { undo: "" } });
}
