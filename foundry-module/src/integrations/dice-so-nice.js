/** With Dice So Nice, each player sees the dice of their own creatures, as the engine rolled them. */
import { ranksOf } from "../state/ranking.js";
import { owns } from "../state/rows.js";

const SHAPES = [2, 4, 6, 8, 10, 12, 20, 100];

/**
 * A Foundry roll whose results are known. Null if there is no die to show.
 * @param {RK.Term[]} terms
 */
export function knownRoll(terms) {
  const { Die, OperatorTerm } = foundry.dice.terms;
  const dice = terms.flatMap(({ dice, rolls = [], dropped = [] }) => {
    if (!dice || !SHAPES.includes(dice.faces)) return [];
    const results = [...rolls, ...dropped].map((result, index) => ({ result, active: index < rolls.length }));
    return [new Die({ number: results.length, faces: dice.faces, results })];
  });
  const parts = dice.flatMap((die, index) => (index ? [new OperatorTerm({ operator: "+" }), die] : [die]));
  for (const part of parts) Reflect.set(part, "_evaluated", true);
  return parts.length ? Roll.fromTerms(parts) : null;
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Round} record
 * @param {string[]} rolled  Row ids.
 */
export function showOwnDice(combat, record, rolled) {
  /** @type {typeof game & DiceSoNice.Game} */
  const { dice3d } = game;
  if (!dice3d || game.user.isGM) return;
  const own = rolled
    .flatMap((id) => ranksOf(record).rows.get(id) ?? [])
    .filter((row) => !row.turn && owns(game.user, combat.combatants.get(row.combatant)));
  // Creatures that shared a roll show it once.
  const distinct = new Map(own.map((row) => [String(row.tie?.slice(0, 3)), row.terms ?? []]));
  const roll = knownRoll([...distinct.values()].flat());
  // A hidden tab stalls the animation, so it is not awaited.
  if (roll) dice3d.showForRoll(roll, game.user, false);
}
