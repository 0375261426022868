/** Describe a combat to the engine. */
import { copy, members, valueAt } from "../common/copy.js";
import { clip } from "../common/limits.js";
import { initiativeRoll } from "../integrations/dnd5e.js";
import { catalog, infoOf } from "../state/catalog.js";
import { keyOf, planOf, stateOf } from "../state/flags.js";
import { creatures, idOf } from "../state/rows.js";
import { vouched } from "../state/rulings.js";

/** How many earlier rounds of events the engine gets, to tell a spell's later use from its casting. */
const LOOK_BACK = 10;
const ITEMS = 1000;
const EFFECTS = 200;
/**
 * How an effect's change says that it adds: its type in v14, its mode in v13.
 * @type {unknown[]}
 */
const ADDS = ["add", 2];

/**
 * A setting of the game system. Undefined if this version of it has none by that name.
 * @param {string} key
 * @returns {unknown}
 */
export function systemSetting(key) {
  /** @type {{ settings: Map<string, unknown>, get(namespace: string, key: string): unknown }} */
  const settings = game.settings;
  return settings.settings.has(`${game.system.id}.${key}`) ? settings.get(game.system.id, key) : undefined;
}

/** @returns {RK.World} */
export function world() {
  const path = (/** @type {"dexPath" | "sizePath" | "bonusPath"} */ key) =>
    clip(game.settings.get("roundkeeper", key)).trim();
  return {
    system: game.system.id,
    settings: Object.fromEntries((catalog()?.fields.settings ?? []).map((key) => [key, systemSetting(key)])),
    paths: { dex: path("dexPath"), size: path("sizePath"), bonus: path("bonusPath") },
  };
}

/**
 * @param {RK.Fight} combat
 * @param {string[]} rulesets  Items are copied only if one of these looks at them.
 * @param {object} [options]
 * @param {RK.Fighter[]} [options.only]
 * @param {number} [options.round]  The round that is being rolled.
 * @param {Record<string, RK.Plan>} [options.plans]  Plans that are not stored yet.
 * @returns {RK.Table}
 */
export function tableOf(combat, rulesets, { only = creatures(combat), round = combat.round, plans = {} } = {}) {
  const fields = catalog()?.fields;
  const infos = rulesets.map(infoOf);
  const whole = infos.some((info) => info?.reads_items);
  return {
    world: world(),
    entries: only.map((combatant) => ({
      ...identity(combatant),
      sheet: fields && combatant.actor ? sheetOf(combatant.actor, fields, whole) : null,
      plan: plans[idOf(combatant)] ?? planOf(combat, idOf(combatant)),
    })),
    ledger: round > 1 && infos.some((info) => typeof info?.pool === "number") ? playOf(combat, round - 1) : null,
    surprised: round > 1 ? [] : stateOf(combat).surprised,
  };
}

/**
 * The same for identical creatures, and empty for one that has no like.
 * @param {RK.Fighter} combatant
 */
export function kinOf({ group, token, actorId }) {
  const groupId = typeof group === "string" ? group : valueAt(group, "id");
  return groupId ? String(groupId) : token && !token.actorLink ? (actorId ?? "") : "";
}

/**
 * All of a combatant that does not come from its sheet.
 * @param {RK.Fighter} combatant
 * @returns {RK.Entry}
 */
export function identity(combatant) {
  const { actor, token } = combatant;
  const bare = !combatant.actorId && !combatant.tokenId;
  return {
    id: idOf(combatant),
    name: clip(combatant.name),
    role: !bare ? "creature" : combatant.flags.roundkeeper?.lair ? "lair" : "marker",
    actor: actor?.uuid ?? "",
    kin: kinOf(combatant),
    disposition: (token ?? actor?.prototypeToken)?.disposition ?? -1,
    player: actor?.hasPlayerOwner ?? false,
    defeated: combatant.isDefeated,
  };
}

/**
 * @param {Actor.Implementation} actor
 * @param {RK.Fields} fields
 * @param {boolean} whole
 */
function sheetOf(actor, fields, whole) {
  const { data, roll } = initiativeRoll(actor);
  const effects = [];
  for (const effect of actor.allApplicableEffects()) {
    if (effect.disabled || effect.isSuppressed) continue;
    const changes = members(valueAt(effect, "system.changes") ?? effect.changes)
      .filter((change) => fields.effect_keys?.some((part) => String(valueAt(change, "key")).includes(part)))
      .map((change) => ({
        key: clip(valueAt(change, "key")),
        value: clip(Roll.replaceFormulaData(clip(valueAt(change, "value")), data, { missing: "0" })),
        adds: ADDS.includes(valueAt(change, "type") ?? valueAt(change, "mode")),
      }));
    effects.push({ name: clip(effect.name), changes });
  }
  const types = whole ? fields.item_types : (fields.class_types ?? []);
  const items = actor.items
    .filter((item) => !types || types.includes(item.type))
    .slice(0, ITEMS)
    .map((item) => vouched(item, copy(item, fields.sheet_items?.[item.type] ?? fields.item)));
  return { ...vouched(actor, copy(actor, fields.actor)), ...roll, effects: effects.slice(0, EFFECTS), items };
}

/**
 * What was played in a round, with the events of the rounds just before it.
 * @param {RK.Fight} combat
 * @param {number} round
 * @param {RK.State} [fresh]  Events and edits that are not stored yet.
 */
export function playOf(combat, round, fresh = {}) {
  const read = (/** @type {"events" | "edits"} */ kind, /** @type {number} */ number) => {
    const texts = { ...stateOf(combat)[kind]?.[keyOf(number)], ...fresh[kind]?.[keyOf(number)] };
    return Object.values(texts).flatMap((text) => (text ? [JSON.parse(text)] : []));
  };
  /** @type {RK.Event[]} */
  const events = read("events", round);
  const active = new Set(events.map((event) => event.combatant));
  for (let number = Math.max(round - LOOK_BACK, 1); number < round; number++) {
    events.push(...read("events", number).filter((event) => active.has(event.combatant)));
  }
  return { round, events, edits: /** @type {RK.Edit[]} */ (read("edits", round)) };
}
