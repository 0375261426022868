/** The rulesets that the world knows of, and which one a combat plays by. They are kept for when the engine is away. */
import { Refusal, t } from "../common/text.js";
import { inForce, isNewer, stateOf, VERSION } from "./flags.js";

/** The choice of Foundry's own order, as against no choice. */
export const NONE = "none";
export const HOUSE = "house-";

/** @type {{ text: string, catalog: RK.Catalog | null }} */
let last = { text: "", catalog: null };

/** What the engine last said it has. Null if it has never been linked. */
export function catalog() {
  const text = game.settings.get("roundkeeper", "catalog");
  if (text !== last.text) last = { text, catalog: JSON.parse(text || "null") };
  return last.catalog;
}

/** @returns {{ version: number, rules: RK.HouseRule[] }} */
const storedRules = () => JSON.parse(game.settings.get("roundkeeper", "houseRules") || '{"version":1,"rules":[]}');

export function houseRules() {
  const { version, rules } = storedRules();
  return version > VERSION ? [] : rules;
}

/** @param {RK.HouseRule[]} rules */
export async function storeHouseRules(rules) {
  if (storedRules().version > VERSION) throw new Refusal(t("Error.NewerRules"));
  await game.settings.set("roundkeeper", "houseRules", JSON.stringify({ version: VERSION, rules }));
}

/** @returns {RK.Info[]} */
export const rulesets = () => [...(catalog()?.rulesets ?? []), ...houseRules().map((rule) => rule.info)];

/** @param {string} id */
export const infoOf = (id) =>
  (id.startsWith(HOUSE) ? rulesets() : (catalog()?.rulesets ?? [])).find((info) => info.id === id);

/**
 * @param {string} id
 * @returns {RK.Source}
 */
export const sourceOf = (id) => ({ id, toml: houseRules().find((rule) => rule.id === id)?.toml });

/**
 * A combat's scene. Foundry links none by default, so it is where most of the combatants stand.
 * @param {RK.Fight} combat
 * @returns {Scene.Implementation | undefined}
 */
export function sceneOf(combat) {
  if (combat.scene) return combat.scene;
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { sceneId } of combat.combatants) if (sceneId) counts.set(sceneId, (counts.get(sceneId) ?? 0) + 1);
  const [most] = [...counts].sort(([idA, a], [idB, b]) => b - a || idA.localeCompare(idB));
  return most && game.scenes.get(most[0]);
}

/**
 * The first of some choices that is made, then the world's. A deleted house rule is no choice.
 * @param {unknown[]} choices
 * @returns {string}  Empty for Foundry's own order.
 */
export function firstChoice(...choices) {
  const made = [...choices, game.settings.get("roundkeeper", "ruleset")].find(
    (id) => typeof id === "string" && id && (!id.startsWith(HOUSE) || infoOf(id)),
  );
  return typeof made === "string" && made !== NONE ? made : "";
}

/**
 * The ruleset that the next order will have: the encounter's, else its scene's, else the world's.
 * @param {RK.Fight} combat
 */
export const chosen = (combat) =>
  isNewer(combat) ? "" : firstChoice(stateOf(combat).ruleset, sceneOf(combat)?.flags.roundkeeper?.ruleset);

/**
 * The ruleset that a roll made now is under. A round keeps the one it began with.
 * @param {RK.Fight} combat
 */
export const playing = (combat) => (combat.round ? (inForce(combat)?.order.ruleset ?? "") : chosen(combat));

/** @param {RK.Fight} combat  Whether the ruleset of this round takes declarations. */
export const declares = (combat) => Boolean(infoOf(playing(combat))?.declares);

/** @param {RK.Fight} combat  Whether the ruleset of this round reads spends. */
export const readsPlay = (combat) => combat.round > 0 && typeof infoOf(playing(combat))?.pool === "number";

/** Whether nobody is asked to declare. */
export const handsFree = () => game.settings.get("roundkeeper", "asking") === "free";

/** @param {RK.Fight} combat  Whether the first roll is still to come. */
export const beforeFirstRoll = (combat) =>
  Boolean(playing(combat)) && (!combat.round || (combat.round === 1 && combat.turn === null));
