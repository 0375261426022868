/** Going from turn to turn, where the next row is not the next to act. */
import { commit } from "../conductor/commit.js";
import { cursorOf } from "../conductor/turn-events.js";
import { inForce } from "../state/flags.js";
import { arranged, crossed, movesAfter, ranksOf, stillToAct } from "../state/ranking.js";
import { owns, takesTurn } from "../state/rows.js";
import { standing } from "../state/standing.js";
import { allow, passed } from "./guards.js";
import { advance } from "./new-round.js";

/**
 * End the current turn when a correction has left rows on the wrong side of it.
 * @param {RK.Job} job
 */
export async function endTurn(job) {
  const { combat, user } = job;
  if (passed(job)) return;
  allow(combat.combatant && owns(user, combat.combatant));
  await passTurn(combat, stillToAct(combat, inForce(combat)), combat.combatant?.id ?? null);
}

/**
 * The current row was deleted: start the next one's turn.
 * @param {RK.Job} job
 */
export async function fillVacancy({ combat, user }) {
  const cursor = cursorOf(combat);
  allow(user.isGM);
  if (!cursor?.vacant) return;
  // When the last row is deleted, Foundry may have moved on to the next round by itself.
  const waiting = cursor.waiting.filter((id) => combat.combatants.has(id));
  await passTurn(combat, waiting, null, cursor.round);
}

/**
 * Give the turn to the first row that is still to act. Those passed over or owed a turn are moved for this round,
 * so that all who have acted stand above it.
 * @param {RK.Fight} combat
 * @param {string[]} waiting
 * @param {string | null} current
 * @param {number} [round]
 */
async function passTurn(combat, waiting, current, round = combat.round) {
  const next = waiting.find((id) => takesTurn(combat, id));
  if (!next && combat.combatants.size) return advance(combat, round + 1, { timed: true });
  const record = standing(combat);
  const ids = arranged(combat, record);
  const above = current ? ids.slice(0, ids.indexOf(current) + 1) : [];
  const owed = above.filter((id) => waiting.includes(id));
  const moves = [...(record.moves ?? [])];
  if (owed.length) {
    // A latecomer with no total yet has no rank, so it is pinned where it stands.
    const unranked = above.filter((id) => !ranksOf(record).places.has(id));
    moves.push(
      ...unranked.flatMap((id) => movesAfter([id], above[above.indexOf(id) - 1] ?? null)),
      ...movesAfter(owed, current),
    );
  }
  const moved = arranged(combat, { ...record, moves });
  const later = new Set(waiting.slice(waiting.indexOf(next ?? "")));
  await commit(combat, {
    round,
    record: { ...record, moves, ...crossed(moved, moved.indexOf(next ?? ""), new Set(waiting), (id) => later.has(id)) },
    turn: next ? { id: next } : null,
    // Foundry may have put the index there already, and an update that changes nothing is not sent.
    state: { turnToken: foundry.utils.randomID() },
  });
}
