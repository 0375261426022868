/** The list of rulesets, wherever one is chosen. */
import { field, h, select } from "../common/dom.js";
import { t } from "../common/text.js";
import { firstChoice, infoOf, NONE, rulesets } from "../state/catalog.js";

/** @param {string} id */
export const rulesetName = (id) => (id ? (infoOf(id)?.name ?? id) : t("Ruleset.None"));

/**
 * @param {import("../common/dom.js").Attributes} attributes
 * @param {string} selected
 * @param {string} [inherited]  The label of the empty choice. Left out, that is Foundry's own order.
 * @param {(id: string) => unknown} [change]
 */
export function rulesetSelect(attributes, selected, inherited, change) {
  /** @type {[string, string][]} */
  const options = inherited
    ? [
        ["", inherited],
        [NONE, rulesetName("")],
      ]
    : [["", rulesetName("")]];
  for (const { id, name } of rulesets()) options.push([id, name]);
  // A choice that is not in the list, as when a plugin is gone, must not be lost by saving the form.
  if (!options.some(([id]) => id === selected)) options.push([selected, t("Ruleset.Missing", { id: selected })]);
  return select(options, selected, change ?? null, attributes);
}

/** The label of the choice that leaves it to the world. */
export const worldDefault = () => t("Ruleset.World", { name: rulesetName(firstChoice()) });

/**
 * @param {foundry.applications.sheets.SceneConfig} app
 * @param {HTMLElement} element
 */
export function addSceneField(app, element) {
  if (element.querySelector(".rk-scene")) return;
  const own = app.document.flags.roundkeeper?.ruleset ?? "";
  const group = field(t("Ruleset.Label"), rulesetSelect({ name: "flags.roundkeeper.ruleset" }, own, worldDefault()));
  group.classList.add("rk-scene");
  group.append(h("p", { class: "hint" }, t("Ruleset.SceneHint")));
  element.querySelector('.tab[data-tab="basics"]')?.append(group);
}
