// game.settings. World settings are documents that every client can read; client settings are in localStorage.
import { FoundryDocument } from "./document.js";
import { notModelled, strict } from "./env.js";
import { Hooks } from "./hooks.js";
import { worldCollections } from "./operations.js";
import { deepClone } from "./utils.js";

const registered = new Map();
const storedSetting = (id) => worldCollections.get("Setting").find(({ key }) => key === id);

function registration(namespace, key) {
  const config = registered.get(`${namespace}.${key}`);
  if (!config) throw new Error(`"${namespace}.${key}" is not a registered game setting`);
  return config;
}

export class Setting extends FoundryDocument {
  static documentName = "Setting";
  static defaults() {
    return { key: "", value: "null" };
  }

  _onCreate(_data, options, userId) {
    this._onUpdate({}, options, userId);
  }
  _onUpdate(_changed, options, userId) {
    const config = registered.get(this.key);
    config?.onChange?.(gameSettings.get(config.namespace, config.key), options, userId);
  }
}

export const gameSettings = strict("game.settings", {
  settings: registered,
  menus: new Map(),

  register(namespace, key, config) {
    if (config.scope === "user") notModelled("user-scope settings");
    const id = `${namespace}.${key}`;
    registered.set(id, { scope: "client", ...config, id, namespace, key });
  },

  registerMenu(namespace, key, config) {
    this.menus.set(`${namespace}.${key}`, { ...config, namespace, key });
  },

  get(namespace, key) {
    const config = registration(namespace, key);
    const json = config.scope === "world" ? storedSetting(config.id)?.value : localStorage.getItem(config.id);
    if (json == null) return deepClone(config.default);
    const value = JSON.parse(json);
    return value !== null && [String, Number, Boolean].includes(config.type) ? config.type(value) : value;
  },

  async set(namespace, key, value, options = {}) {
    const { id, scope, onChange } = registration(namespace, key);
    const json = JSON.stringify(value);
    if (scope === "world") {
      await (storedSetting(id)?.update({ value: json }, options) ?? Setting.create({ key: id, value: json }, options));
    } else if (localStorage.getItem(id) !== json) {
      localStorage.setItem(id, json);
      onChange?.(value, options);
      Hooks.callAll("clientSettingChanged", id, value, options);
    }
    return value;
  },
});
