// The base of every document. `_source` is what is stored; the instance's own fields are prepared from it.
import { ForcedDeletion, applyChanges, diffChanges, toPrefixes } from "./changes.js";
import { CONFIG, game, isV14, notModelled } from "./env.js";
import { collectionOf, requestCreate, requestDelete, requestUpdate, resolvePath } from "./operations.js";
import { Collection, deepClone, expandObject, getProperty, randomID } from "./utils.js";

export const OWNERSHIP = { INHERIT: -1, NONE: 0, LIMITED: 1, OBSERVER: 2, OWNER: 3 };

/** Make a collection match stored rows, keeping the instances it already has. */
export function syncCollection(collection, rows, name, parent = null) {
  const known = new Map(collection.entries());
  collection.clear();
  for (const row of rows) {
    row._id ??= randomID();
    let doc = known.get(row._id);
    if (doc) {
      doc._source = row;
      if (parent) doc._initialize();
      else doc.reset();
    } else doc = new CONFIG[name].documentClass(row, { parent, stored: true });
    collection.set(row._id, doc);
  }
  return collection;
}

export class FoundryDocument {
  static documentName = "";
  /** Embedded collections: field name to document name, in order of preparation. */
  static embedded = {};
  /** Checks on stored values, by field. */
  static checks = {};
  /** The stored fields and their defaults. */
  static defaults() {
    return {};
  }

  static get implementation() {
    return CONFIG[this.documentName].documentClass;
  }
  static fieldFor(name) {
    return Object.keys(this.embedded).find((f) => f === name || this.embedded[f] === name);
  }

  static allDefaults() {
    const lists = Object.fromEntries(Object.keys(this.embedded).map((field) => [field, []]));
    return { _id: null, flags: {}, _stats: {}, ...this.defaults(), ...lists };
  }

  static migrateData(source) {
    return source;
  }

  /** Fill in defaults and drop what the schema does not have, in place. */
  static cleanData(source) {
    this.migrateData(source);
    const defaults = this.allDefaults();
    for (const key in source) if (!(key in defaults)) delete source[key];
    for (const key in defaults) if (source[key] === undefined) source[key] = defaults[key];
    return source;
  }

  static cleanChanges(changes) {
    const defaults = this.allDefaults();
    const clean = {};
    for (const [key, value] of Object.entries(changes)) {
      if (key === "_id" || value === undefined || !(key.replace(/^==/, "") in defaults)) continue;
      if (this.checks[key]?.(value) === false) throw new Error(`${this.documentName} validation: ${key} is ${value}`);
      const child = this.embedded[key] && CONFIG[this.embedded[key]].documentClass;
      clean[key] = child ? value.map((row) => ({ _id: row._id ?? randomID(), ...child.cleanChanges(row) })) : value;
    }
    return clean;
  }

  constructor(data = {}, { parent = null, stored = false } = {}) {
    Object.defineProperties(this, {
      parent: { value: parent },
      _source: { value: stored ? data : expandObject(data), writable: true },
    });
    if (this._source._id && !stored && !/^[A-Za-z0-9]{16}$/.test(this._source._id)) {
      throw new Error(`${this.documentName} validation: _id must be 16 letters or digits`);
    }
    this._initialize();
    // Preparation happens during construction, so before a subclass's own fields exist.
    if (!(stored && parent)) this.prepareData();
  }

  _initialize() {
    const { embedded } = this.constructor;
    for (const [key, value] of Object.entries(this.constructor.cleanData(this._source))) {
      if (key in embedded) syncCollection((this[key] ??= new Collection()), value, embedded[key], this);
      else this[key] = deepClone(value);
    }
  }

  reset() {
    this._initialize();
    this.prepareData();
  }

  prepareData() {
    this.prepareBaseData();
    this.prepareEmbeddedDocuments();
    this.prepareDerivedData();
  }
  prepareBaseData() {}
  prepareEmbeddedDocuments() {
    for (const field in this.constructor.embedded) for (const doc of this[field]) doc.prepareData();
  }
  prepareDerivedData() {}

  get id() {
    return this._id;
  }
  get documentName() {
    return this.constructor.documentName;
  }
  get collection() {
    return collectionOf(this.documentName, this.parent);
  }
  get isEmbedded() {
    return !!this.parent;
  }
  get uuid() {
    return `${this.parent ? `${this.parent.uuid}.` : ""}${this.documentName}.${this.id}`;
  }
  get isOwner() {
    return this.testUserPermission(game.user, "OWNER");
  }
  get visible() {
    return this.testUserPermission(game.user, "LIMITED");
  }
  get hasPlayerOwner() {
    return game.users.some((user) => !user.isGM && this.testUserPermission(user, "OWNER"));
  }

  getUserLevel(user = game.user) {
    const level = this.ownership?.[user.id] ?? this.ownership?.default ?? OWNERSHIP.INHERIT;
    return level === OWNERSHIP.INHERIT ? (this.parent?.getUserLevel(user) ?? OWNERSHIP.NONE) : level;
  }

  testUserPermission(user, permission, { exact = false } = {}) {
    const level = user.isGM ? OWNERSHIP.OWNER : this.getUserLevel(user);
    const wanted = OWNERSHIP[permission] ?? permission;
    return exact ? level === wanted : level >= wanted;
  }

  toObject() {
    return deepClone(this._source);
  }
  toJSON() {
    return this.toObject();
  }

  clone(changes = {}, { keepId = false } = {}) {
    const data = applyChanges(this.toObject(), toPrefixes(expandObject(changes)), this.constructor.embedded);
    return new this.constructor({ ...data, _id: keepId ? this.id : null }, { parent: this.parent });
  }

  updateSource(changes = {}) {
    const diff = diffChanges(this._source, this.constructor.cleanChanges(toPrefixes(expandObject(changes))));
    applyChanges(this._source, diff, this.constructor.embedded);
    this.reset();
    return diff;
  }

  getFlag(scope, key) {
    return getProperty(this.flags[checkedScope(scope)], key);
  }
  async setFlag(scope, key, value) {
    return this.update({ flags: { [checkedScope(scope)]: { [key]: value } } });
  }
  async unsetFlag(scope, key) {
    const path = `flags.${checkedScope(scope)}.${key}`;
    return this.update(isV14 ? { [path]: new ForcedDeletion() } : { [path.replace(/[^.]+$/, "-=$&")]: null });
  }

  static createDocuments(data = [], options = {}) {
    return requestCreate(this.implementation, data, options);
  }
  static updateDocuments(updates = [], options = {}) {
    return requestUpdate(this.implementation, updates, options);
  }
  static deleteDocuments(ids = [], options = {}) {
    return requestDelete(this.implementation, ids, options);
  }

  static async create(data = {}, options = {}) {
    const created = await this.implementation.createDocuments([data].flat(), options);
    return Array.isArray(data) ? created : created[0];
  }
  async update(data = {}, options = {}) {
    return (
      await this.constructor.updateDocuments([{ ...data, _id: this.id }], { ...options, parent: this.parent })
    )[0];
  }
  async delete(options = {}) {
    return (await this.constructor.deleteDocuments([this.id], { ...options, parent: this.parent }))[0];
  }

  getEmbeddedCollection(name) {
    return this[this.constructor.fieldFor(name) ?? notModelled(`${name} inside ${this.documentName}`)];
  }
  getEmbeddedDocument(name, id) {
    return this.getEmbeddedCollection(name).get(id);
  }
  createEmbeddedDocuments(name, data, options) {
    return CONFIG[name].documentClass.createDocuments(data, { ...options, parent: this });
  }
  updateEmbeddedDocuments(name, updates, options) {
    return CONFIG[name].documentClass.updateDocuments(updates, { ...options, parent: this });
  }
  deleteEmbeddedDocuments(name, ids, options) {
    return CONFIG[name].documentClass.deleteDocuments(ids, { ...options, parent: this });
  }

  async _preCreate() {}
  async _preUpdate() {}
  async _preDelete() {}
  _onCreate() {}
  _onUpdate() {}
  _onDelete() {}
  _onCreateDescendantDocuments() {}
  _onUpdateDescendantDocuments() {}
  _onDeleteDescendantDocuments() {}
  static async _preCreateOperation() {}
  static async _preUpdateOperation() {}
  static async _preDeleteOperation() {}
  static async _onCreateOperation() {}
  static async _onUpdateOperation() {}
  static async _onDeleteOperation() {}
}

function checkedScope(scope) {
  if (["core", "world", game.system.id].includes(scope) || game.modules.get(scope)?.active) return scope;
  throw new Error(`Flag scope "${scope}" is not valid or not currently active`);
}

/** A uuid that starts with a dot is relative to `relative`. No compendium is loaded. */
export function fromUuidSync(uuid, { relative } = {}) {
  if (!uuid || uuid.startsWith("Compendium.")) return null;
  const parts = (uuid.startsWith(".") ? `${relative?.uuid}${uuid}` : uuid).split(".");
  return resolvePath(parts.flatMap((part, i) => (i % 2 ? [] : [[part, parts[i + 1]]]))) ?? null;
}
