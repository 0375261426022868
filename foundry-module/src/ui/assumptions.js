/** Try, in the GM's own Foundry, each thing that the module assumes of it. Everything made here is removed again. */
import { api } from "../api.js";
import { messageOf, t } from "../common/text.js";
import { within } from "../common/within.js";
import { ask, consult } from "../conductor/queue.js";
import { world } from "../engine/table.js";
import { knownRoll } from "../integrations/dice-so-nice.js";
import { catalog, NONE } from "../state/catalog.js";
import { askingOf, inForce, markOf, stateOf } from "../state/flags.js";
import { ranksOf } from "../state/ranking.js";
import { creatures, idOf, rowId } from "../state/rows.js";

const PATIENCE = 8000;
/**
 * The version of Foundry from which an assumption is made.
 * @type {Record<string, number>}
 */
const SINCE = { expiry: 14 };

/** @typedef {{ scene: Scene.Implementation, actor: Actor.Implementation, combats: RK.Fight[] }} Scratch */

/**
 * A quiet fight of three, which is not the active one.
 * @param {Scratch} scratch
 * @param {string} ruleset
 */
async function fight({ scene, actor, combats }, ruleset) {
  const combatants = ["A", "B", "C"].map((name) => ({ name, actorId: actor.id, hidden: true }));
  const flags = { roundkeeper: { ruleset, quiet: true } };
  const combat = await Combat.implementation.create({ scene: scene.id, active: false, combatants, flags });
  if (!combat) throw new Error(t("Check.NotMade"));
  combats.push(combat);
  return combat;
}

/**
 * The assumptions, by their key under `Check` in the language file.
 * @type {Record<string, (scratch: Scratch) => Promise<boolean>>}
 */
const ASSUMPTIONS = {
  engine: async () => (await consult({ type: "describe", world: world() })).rulesets.length > 0,

  async options(scratch) {
    const combat = await fight(scratch, NONE);
    let seen = false;
    const hook = Hooks.on(
      "updateCombat",
      (each, _changed, options) => void (seen ||= each === combat && !!markOf(options)),
    );
    const ours = { roundkeeper: {}, render: true };
    await combat.update({ sort: 1 }, ours).finally(() => Hooks.off("updateCombat", hook));
    return seen;
  },

  async oneWrite(scratch) {
    const combat = await fight(scratch, NONE);
    const ids = creatures(combat).map(idOf);
    const ours = { roundkeeper: {}, turnEvents: false };
    await combat.update(
      { round: 1, turn: 1, combatants: ids.map((_id, initiative) => ({ _id, initiative })).slice(1) },
      ours,
    );
    return String(combat.turns.map(idOf)) === String(ids.toReversed()) && combat.combatant?.id === ids[1];
  },

  async nobodysTurn(scratch) {
    const combat = await fight(scratch, NONE);
    await combat.update({ round: 1, turn: 0 });
    await combat.update({ round: 2, turn: null });
    return combat.round === 2 && combat.turn === null && !combat.combatant;
  },

  async pointer(scratch) {
    const combat = await fight(scratch, NONE);
    await combat.update({ round: 1, turn: 0 });
    const current = combat.combatant?.id;
    await combat.turns[2].update({ initiative: 20 });
    return combat.combatant?.id === current && combat.turn === 1;
  },

  async secondRow(scratch) {
    const combat = await fight(scratch, NONE);
    const _id = rowId({ combatant: idOf(combat.turns[0]), turn: 1 });
    await combat.createEmbeddedDocuments("Combatant", [{ _id, name: "A", hidden: true }], { keepId: true });
    return combat.combatants.has(_id);
  },

  async roundChange(scratch) {
    const combat = await fight(scratch, catalog()?.rulesets[0].id ?? NONE);
    /** @type {boolean[]} */
    const marked = [];
    const hook = Hooks.on("updateCombat", (each, changed, options) => {
      if (each === combat && "round" in changed) marked.push(Boolean(markOf(options)));
    });
    await combat.update({ round: 1, turn: 0 }).finally(() => Hooks.off("updateCombat", hook));
    return String(marked) === "true" && stateOf(combat).shown === 1;
  },

  async removal(scratch) {
    const combat = await fight(scratch, catalog()?.rulesets[0].id ?? NONE);
    await combat.update({ round: 1, turn: 0 });
    const [first, second] = combat.turns;
    await first.delete();
    await ask(combat, { type: "tidy" });
    return combat.round === 1 && combat.combatant?.id === second.id;
  },

  expiry: async () => "isExpiryEvent" in foundry.documents.ActiveEffect.prototype,

  async dice() {
    const die = (/** @type {number} */ faces, /** @type {number} */ value) => ({
      label: "",
      value,
      dice: { count: 1, faces },
      rolls: [value],
    });
    return knownRoll([die(20, 17), die(8, 3)])?.total === 20;
  },

  async sceneField({ scene }) {
    const sheet = scene.sheet;
    if (!(sheet instanceof foundry.applications.api.ApplicationV2)) return false;
    await sheet.render({ force: true });
    const control = sheet.element.querySelector('select[name="flags.roundkeeper.ruleset"]');
    if (control) Reflect.set(control, "value", NONE);
    await sheet.submit().finally(() => sheet.close());
    return scene.flags.roundkeeper?.ruleset === NONE;
  },

  async tracker() {
    await ui.combat.render();
    return Boolean(ui.combat.element.querySelector(".combat-tracker-header .rk-header"));
  },
};

/**
 * One round under a ruleset: everyone gets a row, the tracker shows them in order, and the first one is current.
 * @param {Scratch} scratch
 * @param {string} ruleset
 */
async function playsRound(scratch, ruleset) {
  const combat = await fight(scratch, ruleset);
  await combat.update({ round: 1, turn: 0 });
  if (askingOf(combat)) await ask(combat, { type: "rollAsked" });
  const record = inForce(combat);
  const rows = api.order(combat)?.rows ?? [];
  const shown = combat.turns.every((each, place) => each.initiative === rows[place]?.total && each.initiative !== null);
  return Boolean(record) && !record?.stale && shown && combat.combatant?.id === (record && ranksOf(record).ids[0]);
}

/**
 * Run the checks.
 * @returns {AsyncGenerator<string>}  The report's lines. None holds the link.
 */
export async function* selfCheck() {
  const { version } = game.modules.get("roundkeeper") ?? {};
  yield `Roundkeeper ${version}, Foundry ${game.version}, ${game.system.id} ${game.system.version}`;
  const name = t("Setting.check.Name");
  const types = game.documentTypes.Actor;
  const type = types.find((each) => ["npc", "monster"].includes(each)) ?? types.findLast(Boolean) ?? "base";
  const scene = await Scene.implementation.create({ name, navigation: false });
  const actor = await Actor.implementation.create({ name, type });
  /** @type {RK.Fight[]} */
  const combats = [];
  let failed = 0;
  try {
    if (!scene || !actor) return yield `${t("Check.Fail")}  ${t("Check.NotMade")}`;
    const scratch = { scene, actor, combats };
    /** @type {[string, () => Promise<boolean>][]} */
    const checks = Object.entries(ASSUMPTIONS)
      .filter(([key]) => game.release.generation >= (SINCE[key] ?? 0))
      .map(([key, check]) => [t(`Check.${key}`), () => check(scratch)]);
    for (const { id, name } of catalog()?.rulesets ?? [])
      checks.push([t("Check.Round", { name }), () => playsRound(scratch, id)]);
    for (const [label, check] of checks) {
      const result = await within(check(), PATIENCE, () => false).catch(messageOf);
      failed += Number(result !== true);
      yield `${t(result === true ? "Check.Pass" : "Check.Fail")}  ${label}${typeof result === "string" ? `: ${result}` : ""}`;
      for (const combat of combats.splice(0)) await combat.delete();
    }
  } finally {
    for (const document of [...combats, actor, scene]) await document?.delete();
  }
  yield t(failed ? "Check.Failed" : "Check.Passed", { failed });
}
