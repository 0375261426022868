import { Roll } from "../core/dice.js";
import { FoundryDocument } from "../core/document.js";
import { CONFIG, game, isV14, switches } from "../core/env.js";
import { deepClone } from "../core/utils.js";

const isInitiative = (value) => value === null || Number.isFinite(value);

/** The turn order that an operation would give, from a throwaway clone of the combat. */
function predictOrder(combat, change) {
  const clone = combat.clone();
  change(clone._source);
  clone.reset();
  return clone.setupTurns().map(({ id }) => id);
}

/** The pointer follows the combatant: the sender attaches its new index, unless the caller gave one. */
function followCurrent(operation, change) {
  const current = operation.parent.combatant;
  if (!current || "combatTurn" in operation) return;
  const index = predictOrder(operation.parent, change).indexOf(current.id);
  if (index >= 0) operation.combatTurn = index;
}

export class Combatant extends FoundryDocument {
  static documentName = "Combatant";
  static checks = { initiative: isInitiative };
  static defaults() {
    const links = { actorId: null, tokenId: null, sceneId: null, group: null };
    const state = { initiative: null, hidden: false, defeated: false, ...(isV14 && { roundJoined: 1 }) };
    return { type: "base", system: {}, name: "", img: null, ...links, ...state };
  }

  get combat() {
    return this.parent;
  }
  get token() {
    return game.scenes.get(this.sceneId ?? this.parent?._source.scene)?.tokens.get(this.tokenId) ?? null;
  }
  get actor() {
    return this.token?.actor ?? game.actors.get(this.actorId) ?? null;
  }
  get players() {
    return game.users.players.filter((user) => this.testUserPermission(user, "OWNER"));
  }
  get isNPC() {
    return !this.hasPlayerOwner;
  }
  get visible() {
    return this.isOwner || !this.hidden;
  }
  get turnNumber() {
    return isV14 ? this.parent.turns.indexOf(this) : undefined;
  }
  get isDefeated() {
    return (
      this.defeated ||
      (switches.defeated_counts_status && !!this.actor?.statuses.has(CONFIG.specialStatusEffects.DEFEATED))
    );
  }
  getUserLevel(user) {
    return this.actor?.getUserLevel(user) ?? 0;
  }

  prepareDerivedData() {
    this.name ||= this.token?.name || this.actor?.name || "Unknown Participant";
    this.img ||= this.token?.texture.src ?? this.actor?.img ?? "icons/svg/mystery-man.svg";
    this.group = this.parent?.groups.get(this._source.group) ?? null;
    if (this.parent?.combatants.get(this.id) === this) this.group?.members.add(this);
    // A group's own initiative overrides its members'.
    this.initiative = this.group?.initiative ?? this.initiative;
  }

  _getInitiativeFormula() {
    return CONFIG.Combat.initiative.formula ?? "1d20";
  }
  getInitiativeRoll(formula) {
    return new Roll(formula || this._getInitiativeFormula(), this.actor?.getRollData() ?? {});
  }
  async rollInitiative(formula) {
    return this.update({ initiative: (await this.getInitiativeRoll(formula).evaluate()).total });
  }

  async _preCreate() {
    if (isV14 && this.parent.started) this.updateSource({ roundJoined: this.parent.round });
  }

  static async _preCreateOperation(documents, operation) {
    followCurrent(operation, (source) => source.combatants.push(...documents.map((doc) => doc.toObject())));
  }

  static async _preUpdateOperation(_documents, operation) {
    const { parent: combat, updates } = operation;
    followCurrent(operation, (source) =>
      Object.assign(source, combat.clone({ combatants: deepClone(updates) })._source),
    );
  }

  /** Deleting the current combatant hands the turn to the next. */
  static async _preDeleteOperation(_documents, operation) {
    const { parent: combat, ids } = operation;
    const remove = (source) => (source.combatants = source.combatants.filter(({ _id }) => !ids.includes(_id)));
    if (!ids.includes(combat.combatant?.id) || "combatTurn" in operation) return followCurrent(operation, remove);
    const order = predictOrder(combat, remove);
    const next = combat.turns.slice(combat.turn).find(({ id }) => !ids.includes(id));
    if (!order.length) operation.combatTurn = null;
    else if (next) operation.combatTurn = order.indexOf(next.id);
    else if (switches.delete_last_current === "clamp") operation.combatTurn = order.length - 1;
    else Object.assign(operation, { combatTurn: 0, combatRound: combat.round + 1 });
  }
}

export class CombatantGroup extends FoundryDocument {
  static documentName = "CombatantGroup";
  static checks = { initiative: isInitiative };
  static defaults() {
    return { type: "base", system: {}, name: "", img: null, initiative: null, ownership: { default: 0 } };
  }

  prepareBaseData() {
    this.members = new Set();
  }
  get hidden() {
    return [...this.members].every((member) => member.hidden);
  }
  get defeated() {
    return [...this.members].every((member) => member.isDefeated);
  }
}
