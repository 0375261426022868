// Using an activity: what it consumes, its usage card and its attack.
import { boot, game, standin, ui } from "../core/env.js";
import { Hooks } from "../core/hooks.js";
import { deepClone, isEmpty, mergeObject } from "../core/utils.js";
import { ChatMessage5e, attackData, usageData } from "./messages.js";
import { D20Roll } from "./rules.js";

const activityDefaults = () => ({
  name: "",
  sort: 0,
  activation: { type: "action", value: null, override: false },
  consumption: { spellSlot: true, targets: [] },
  range: { override: false },
  target: { template: { type: "" }, override: false },
  uses: { spent: 0, max: "", recovery: [] },
});

export class Activity {
  constructor(data, item) {
    Object.defineProperties(this, { item: { value: item }, _source: { value: data } });
    Object.assign(this, mergeObject(activityDefaults(), data));
    this.name ||= this.type[0].toUpperCase() + this.type.slice(1);
    // A spell's own activation, range and target replace the activity's.
    for (const key of this.isSpell ? ["activation", "range", "target"] : []) {
      if (!this[key].override) mergeObject(this[key], item.system[key]);
    }
    if (this.type !== "attack") return;
    const type = ((this.attack ??= {}).type ??= {});
    type.value ||= item.system.attackType ?? "melee";
    type.classification ||= this.isSpell ? "spell" : "weapon";
  }

  get id() {
    return this._id;
  }
  get actor() {
    return this.item.actor;
  }
  get uuid() {
    return `${this.item.uuid}.Activity.${this.id}`;
  }
  get relativeUUID() {
    return `.Item.${this.item.id}.Activity.${this.id}`;
  }
  get isSpell() {
    return this.item.type === "spell";
  }
  get cachedSpell() {
    return this.actor?.items.find((item) => item.flags.dnd5e?.cachedFor === this.relativeUUID);
  }
  get requiresSpellSlot() {
    const { level, method, preparation } = this.item.system;
    return (
      this.isSpell &&
      level > 0 &&
      ["spell", "pact", "prepared", "always"].includes(method ?? preparation?.mode ?? "spell")
    );
  }
  toObject() {
    return deepClone(this._source);
  }

  /** Cast and forward activities post nothing themselves; their target records them as its cause. */
  async use(choices = {}, cause = this.item.system.linkedActivity) {
    if (!this.item.isOwner) return void ui.notifications.error("You do not own this item.");
    if (this.type === "cast")
      return (this.cachedSpell ?? (await this.#cacheSpell())).use({ ...choices, activity: undefined });
    if (this.type === "forward") return this.item.system.activities.get(this.activity.id).use(choices, this);

    const config = this.#usageConfig(choices, cause);
    const message = { create: true, data: { flags: {} }, rollMode: choices.rollMode ?? "roll" };
    if (!Hooks.call("dnd5e.preUseActivity", this, config, { configure: true }, message)) return undefined;
    const updates = this.#usageUpdates(config, cause);
    if (!updates || !Hooks.call("dnd5e.activityConsumption", this, config, message, updates)) return undefined;
    const deltas = await this.#consume(updates);
    const concentration = await this.#concentrate();

    const level = this.isSpell ? this.actor.system.spells[config.spell?.slot]?.level : undefined;
    const facts = { level, scaling: config.scaling, cause: cause?.relativeUUID, deltas, concentration };
    message.data = mergeObject(usageData(this, facts), message.data);
    if (boot.extras.includes("midi"))
      message.data.flags["midi-qol"] = { messageType: "attack", activityUuid: this.uuid };
    Hooks.callAll("dnd5e.preCreateUsageMessage", this, message);
    const results = { updates, message: await ChatMessage5e.create(message.data, { rollMode: message.rollMode }) };
    Hooks.callAll("dnd5e.postCreateUsageMessage", this, results.message);
    const goOn = Hooks.call("dnd5e.postUseActivity", this, config, results);
    if (goOn && this.type === "attack" && !choices.cancelAttack)
      await this.rollAttack({ ...choices, origin: results.message.id });
    return results;
  }

  async #cacheSpell() {
    const { uuid } = this.spell;
    const data = await (
      await fetch(`spells/${uuid.includes("24.") ? 2024 : 2014}/${uuid.split(".").pop()}.json`)
    ).json();
    mergeObject(data, { "flags.dnd5e.cachedFor": this.relativeUUID, "_stats.compendiumSource": uuid });
    return (await this.actor.createEmbeddedDocuments("Item", [data]))[0];
  }

  #usageConfig({ level, consumeSlot }, cause) {
    const { system, flags } = this.item;
    const config = {
      scaling: 0,
      consume: { spellSlot: false },
      ...(cause && { cause: { activity: cause.relativeUUID } }),
    };
    // A scroll made from an owned spell keeps its level in a flag.
    const fixed = flags.dnd5e?.spellLevel;
    if (fixed) config.scaling = Math.max(0, fixed.value - fixed.base);
    else if (this.requiresSpellSlot) {
      const chosen = level ?? cause?.spell?.level;
      config.spell = { slot: !chosen && system.method === "pact" ? "pact" : `spell${chosen ?? system.level}` };
      config.scaling = (this.actor.system.spells[config.spell.slot]?.level ?? chosen ?? system.level) - system.level;
      config.consume.spellSlot = consumeSlot ?? (!cause && this.consumption.spellSlot);
    }
    return config;
  }

  #usageUpdates(config, cause) {
    const updates = { actor: {}, item: [], delete: [] };
    if (config.consume.spellSlot) {
      const left = this.actor.system.spells[config.spell.slot]?.value;
      if (!left) return void ui.notifications.error(`You have no ${config.spell.slot} slots left.`);
      updates.actor[`system.spells.${config.spell.slot}.value`] = left - 1;
    }
    if (this.activation.type === "legendary" && this.actor.system.resources?.legact) {
      updates.actor["system.resources.legact.spent"] =
        this.actor.system.resources.legact.spent + (this.activation.value ?? 1);
    }
    const payer = cause && this.consumption.spellSlot ? cause : this;
    for (const { type, target, value } of payer.consumption.targets) {
      const item = target ? this.actor.items.get(target) : payer.item;
      if (type !== "itemUses" || !item?.system.uses.max) continue;
      const { uses, quantity } = item.system;
      const spent = uses.spent + (Number(value) || 1);
      if (spent < uses.max || !uses.autoDestroy)
        updates.item.push({ _id: item.id, "system.uses.spent": Math.min(spent, uses.max) });
      else if (quantity > 1) updates.item.push({ _id: item.id, "system.quantity": quantity - 1 });
      else
        updates.delete.push(
          item.id,
          ...item.system.activities.map((activity) => activity.cachedSpell?.id).filter(Boolean),
        );
    }
    return updates;
  }

  /** The last scroll and its cached spell are deleted before the message is made. */
  async #consume(updates) {
    const { actor } = this;
    const differences = (doc, changes) =>
      Object.entries(changes).map(([keyPath, value]) => ({
        keyPath,
        delta: value - keyPath.split(".").reduce((at, key) => at[key], doc),
      }));
    const deltas = Object.fromEntries(
      Object.entries({
        actor: differences(actor, updates.actor),
        item: Object.fromEntries(
          updates.item.map(({ _id, ...changes }) => [_id, differences(actor.items.get(_id), changes)]),
        ),
        deleted: updates.delete.map((id) => actor.items.get(id).toObject()),
      }).filter(([, value]) => !isEmpty(value)),
    );
    await actor.update(updates.actor);
    await actor.deleteEmbeddedDocuments("Item", updates.delete);
    await actor.updateEmbeddedDocuments("Item", updates.item);
    return isEmpty(deltas) ? undefined : deltas;
  }

  async #concentrate() {
    const { actor, item } = this;
    if (!this.isSpell || !item.system.properties.has("concentration") || this.duration?.override) return undefined;
    const earlier = actor.effects.filter(({ statuses }) => statuses.has("concentrating")).map(({ id }) => id);
    const flags = {
      dnd5e: {
        item: { type: item.type, id: item.id, uuid: item.uuid },
        activity: { type: this.type, id: this.id, uuid: this.uuid },
      },
    };
    const data = { name: `Concentrating: ${item.name}`, statuses: ["concentrating"], origin: item.uuid, flags };
    const [effect] = await actor.createEmbeddedDocuments("ActiveEffect", [data]);
    await actor.deleteEmbeddedDocuments("ActiveEffect", earlier);
    return effect.id;
  }

  /** Without `origin`, this is the button on the activity's latest usage card, if it has one. */
  async rollAttack({ attackMode, advantage, d20, rollMode, cancelAttack, origin = this.#latestCard()?.id } = {}) {
    const { item } = this;
    if (!Hooks.call("dnd5e.preRollAttack", { subject: this }, {}, {}) || cancelAttack) return null;
    attackMode ??= item.flags.dnd5e?.last?.[this.id]?.attackMode ?? item.system.attackModes?.[0]?.value;
    const { abilities, attributes } = this.actor.system;
    const bonus = (abilities[this.attack.type.value === "ranged" ? "dex" : "str"].mod ?? 0) + (attributes.prof ?? 0);
    const options = {
      attackMode,
      advantage: advantage > 0,
      disadvantage: advantage < 0,
      halflingLucky: this.actor.flags.dnd5e?.halflingLucky,
    };
    const roll = await new D20Roll(`1d20 + ${bonus}`, {}, options).evaluate({
      forced: d20 ? [d20].flat() : standin.nextD20s,
    });
    await postAttack(roll, attackData(this, origin, attackMode), game.messages.get(origin), rollMode);
    if (attackMode && this.actor.items.has(item.id)) await item.setFlag("dnd5e", `last.${this.id}`, { attackMode });
    for (const hook of ["dnd5e.rollAttack", "dnd5e.rollAttackV2"])
      Hooks.callAll(hook, [roll], { subject: this, ammoUpdate: null });
    return [roll];
  }

  #latestCard() {
    return game.messages.contents.findLast(
      (message) =>
        (message.type === "usage" || message.flags.dnd5e?.messageType === "usage") &&
        message.getAssociatedActivity()?.uuid === this.uuid,
    );
  }
}

async function postAttack(roll, data, card, rollMode) {
  if (card && boot.extras.includes("midi")) {
    // Midi-QOL puts the roll on the usage card, and may give the GM a copy.
    await card.update({ rolls: [...card.rolls, roll], "flags.midi-qol.d20AttackRoll": roll.d20.total });
    await ChatMessage5e.create(mergeObject(card.toObject(), { "flags.midi-qol.gmHide": true }), { rollMode: "gmroll" });
    return;
  }
  const message = await roll.toMessage(data, { rollMode });
  if (card && boot.extras.includes("rsr")) {
    // Ready Set Roll moves the attack onto the usage card, so this deletion is not an undo.
    await card.update({ rolls: [...card.rolls, roll], "flags.rsr5e.processed": true });
    await message.delete();
  }
}
