import { applyChanges } from "../core/changes.js";
import { FoundryDocument } from "../core/document.js";
import { CONFIG, game, ui } from "../core/env.js";
import { Hooks } from "../core/hooks.js";
import { Collection, deepClone } from "../core/utils.js";
import { SceneConfig } from "../ui/sheets.js";

export class Scene extends FoundryDocument {
  static documentName = "Scene";
  static embedded = { tokens: "Token" };
  static defaults() {
    return { name: "", active: false, ownership: { default: 0 } };
  }

  #sheet;
  get sheet() {
    return (this.#sheet ??= new SceneConfig({ document: this }));
  }
  get isView() {
    return game.scenes.viewed === this;
  }

  async view() {
    game.scenes.viewedId = this.id;
    ui.combat.render({ combat: null });
    Hooks.callAll("canvasReady", globalThis.canvas);
    return this;
  }
}

export class Scenes extends Collection {
  viewedId = null;
  get active() {
    return this.find((scene) => scene.active);
  }
  get viewed() {
    return this.get(this.viewedId) ?? this.active ?? this.contents[0];
  }
  get current() {
    return this.viewed;
  }
}

export class TokenDocument extends FoundryDocument {
  static documentName = "Token";
  static defaults() {
    const place = { x: 0, y: 0, width: 1, height: 1, elevation: 0, texture: { src: "icons/svg/mystery-man.svg" } };
    return {
      name: "",
      actorId: null,
      actorLink: false,
      delta: {},
      disposition: -1,
      hidden: false,
      displayName: 0,
      ...place,
    };
  }

  #synthetic = null;
  #builtFrom = null;

  get baseActor() {
    return game.actors.get(this.actorId) ?? null;
  }
  get isLinked() {
    return this.actorLink;
  }
  get object() {
    return null;
  }
  get combatant() {
    return game.combat?.getCombatantsByToken(this)[0] ?? null;
  }
  get inCombat() {
    return !!this.combatant;
  }

  /** An unlinked token has its own actor: the base actor under the token's delta, with the same id. */
  get actor() {
    const base = this.baseActor;
    if (this.actorLink || !base) return base;
    // Each preparation gives the base actor a new `system`, which shows that it has changed.
    if (this.#builtFrom === base.system) return this.#synthetic;
    this.#builtFrom = base.system;
    const { items = [], effects = [], ...delta } = deepClone(this._source.delta ?? {});
    const source = applyChanges(base.toObject(), { ...delta, _id: base.id });
    for (const [field, own] of Object.entries({ items, effects })) {
      const rows = new Map([...source[field], ...own].map((row) => [row._id, row]));
      source[field] = [...rows.values()].filter((row) => !row._tombstone);
    }
    if (this.#synthetic) Object.assign(this.#synthetic, { _source: source }).reset();
    else this.#synthetic = new CONFIG.Actor.documentClass(source, { parent: this });
    return this.#synthetic;
  }

  getEmbeddedCollection(name) {
    return name === "Actor" ? new Collection([[this.actorId, this.actor]]) : super.getEmbeddedCollection(name);
  }
  getUserLevel(user) {
    return this.baseActor?.getUserLevel(user) ?? 0;
  }
  hasStatusEffect(id) {
    return this.actor?.statuses.has(id) ?? false;
  }

  _onUpdate(changed) {
    if ("delta" in changed) this.#builtFrom = null;
    for (const combat of game.combats) if (combat.getCombatantsByToken(this).length) combat.reset();
    ui.combat?.render();
  }

  /** Deleting a token deletes its combatants. */
  static async _onDeleteOperation(documents, _operation, user) {
    if (!game.user.isActiveGM || !user.isGM) return;
    for (const combat of game.combats) {
      const ids = documents.flatMap((token) => combat.getCombatantsByToken(token)).map(({ id }) => id);
      if (ids.length) await combat.deleteEmbeddedDocuments("Combatant", ids);
    }
  }
}
