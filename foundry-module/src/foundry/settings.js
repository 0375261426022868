/** The module's settings. */
import { chore } from "../conductor/queue.js";
import { dial } from "../engine/link.js";
import { HouseRules } from "../ui/house-rules.js";
import { redraw } from "../ui/redraw.js";
import { rulesetSelect } from "../ui/ruleset-select.js";
import { SelfCheck } from "../ui/self-check.js";
import { refreshCatalogQuietly } from "./start.js";

/** @param {string} key */
const words = (key) => ({ name: `ROUNDKEEPER.Setting.${key}.Name`, hint: `ROUNDKEEPER.Setting.${key}.Hint` });

/** @param {string} type */
function forEveryCombat(type) {
  for (const combat of game.combats) chore(combat, { type });
  redraw();
}

export function registerSettings() {
  const { settings } = game;
  const world = { scope: /** @type {const} */ ("world"), config: true };
  const text = { type: String, default: "" };

  // The link holds the key. Only a client setting stays out of the players' reach.
  const onLink = () => game.user.isGM && dial();
  settings.register("roundkeeper", "link", {
    ...words("link"),
    ...text,
    scope: "client",
    config: true,
    onChange: onLink,
  });
  const onRuleset = () => forEveryCombat("tidy");
  settings.register("roundkeeper", "ruleset", { ...words("ruleset"), ...text, ...world, onChange: onRuleset });
  settings.register("roundkeeper", "cards", { ...words("cards"), ...world, type: Boolean, default: true });
  const onChange = () => forEveryCombat("timer");
  settings.register("roundkeeper", "asking", {
    ...words("asking"),
    ...world,
    type: String,
    default: "ask",
    choices: { ask: "ROUNDKEEPER.Asking.ask", timer: "ROUNDKEEPER.Asking.timer", free: "ROUNDKEEPER.Asking.free" },
    onChange,
  });
  settings.register("roundkeeper", "seconds", { ...words("seconds"), ...world, type: Number, default: 30, onChange });
  for (const key of /** @type {const} */ (["dexPath", "sizePath", "bonusPath"])) {
    const config = game.system.id !== "dnd5e";
    settings.register("roundkeeper", key, {
      ...words(key),
      ...text,
      ...world,
      config,
      onChange: refreshCatalogQuietly,
    });
  }
  for (const key of /** @type {const} */ (["catalog", "houseRules", "rulings"])) {
    settings.register("roundkeeper", key, { ...text, ...world, config: false, onChange: redraw });
  }

  for (const [key, type, icon] of /** @type {const} */ ([
    ["house", HouseRules, "fa-solid fa-pen-ruler"],
    ["check", SelfCheck, "fa-solid fa-stethoscope"],
  ])) {
    const label = `ROUNDKEEPER.Setting.${key}.Label`;
    settings.registerMenu("roundkeeper", key, { ...words(key), label, icon, type, restricted: true });
  }

  // The list of rulesets is not known at `init`, and changes with the house rules.
  Hooks.on("renderSettingsConfig", (_app, element) => {
    const name = "roundkeeper.ruleset";
    const select = rulesetSelect({ name }, settings.get("roundkeeper", "ruleset"));
    element.querySelector(`input[name="${name}"]`)?.replaceWith(select);
    const input = element.querySelector('input[name="roundkeeper.link"]');
    input?.setAttribute("type", "password");
    input?.setAttribute("autocomplete", "off");
    if (!game.user.isGM) input?.closest(".form-group")?.remove();
  });
}
