/** The world's house rules: copy a ruleset, change it in a form that the engine describes, export and import it. */
import { button, changed, confirm, field, h, iconButton, select } from "../common/dom.js";
import { messageOf, t } from "../common/text.js";
import { consult } from "../conductor/queue.js";
import { HOUSE, houseRules, infoOf, rulesets, sourceOf, storeHouseRules } from "../state/catalog.js";
import { Window, windowFor } from "./window.js";

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {RK.Source} base
 * @property {string} name
 * @property {RK.FormField[]} fields
 * @property {Map<string, RK.Change>} changes
 */

const newId = () => HOUSE + foundry.utils.randomID();

/**
 * @param {string} id
 * @param {RK.Replies["revise"]} form
 */
function store(id, { info, toml }) {
  const rule = { id, toml: toml ?? "", info: { ...info, id } };
  const rules = houseRules();
  return storeHouseRules(
    rules.some((each) => each.id === id) ? rules.map((each) => (each.id === id ? rule : each)) : [...rules, rule],
  );
}

export class HouseRules extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "roundkeeper-house-rules",
    classes: ["rk-house"],
    window: { title: "ROUNDKEEPER.House.Title", icon: "fa-solid fa-pen-ruler" },
    position: { width: 620 },
  };

  /** @type {Draft | null} */
  draft = null;
  error = "";
  #attempts = 0;

  /**
   * Do something with the engine, and show why if it fails. A slow answer never replaces a later one.
   * @param {() => Promise<unknown>} work
   */
  async #attempt(work) {
    const attempt = ++this.#attempts;
    const error = await work().then(() => "", messageOf);
    if (attempt === this.#attempts) this.error = error;
    this.refresh();
  }

  /** @override */
  draw() {
    const problem = h("p", { class: "rk-error", role: "alert" }, this.error);
    return this.draft ? this.#editor(this.draft, problem) : this.#list(problem);
  }

  /** @param {HTMLElement} problem */
  #list(problem) {
    const rules = houseRules().map(({ id, toml, info: { name } }) => {
      const file = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").toLowerCase()}.toml`;
      const remove = async () => {
        const sure = await confirm(t("House.Delete"), t("House.Sure", { name }), t("House.Delete"));
        if (sure) await storeHouseRules(houseRules().filter((each) => each.id !== id));
      };
      return h(
        "div",
        { class: "rk-line rk-rule" },
        h("strong", { class: "rk-grow" }, name),
        iconButton("pen", t("House.Edit"), () => this.#edit(id, id, name)),
        iconButton("file-export", t("House.Export"), () =>
          foundry.utils.saveDataToFile(toml, "application/toml", file),
        ),
        iconButton("trash", t("House.Delete"), remove),
      );
    });
    const bases = rulesets().flatMap((info) =>
      info.editable ? [/** @type {[string, string]} */ ([info.id, info.name])] : [],
    );
    const copy = (/** @type {string} */ id) =>
      id && this.#edit(newId(), id, t("House.CopyName", { name: infoOf(id)?.name ?? "" }));
    const onchange = (/** @type {Event} */ event) =>
      this.#import(/** @type {HTMLInputElement} */ (event.currentTarget));
    return [
      h("div", { class: "rk-scroll" }, rules.length ? rules : h("p", { class: "hint" }, t("House.Empty"))),
      field(t("House.Copy"), select([["", t("House.Pick")], ...bases], "", copy, { name: "base" })),
      field(t("House.Import"), h("input", { type: "file", accept: ".toml,.txt", onchange })),
      problem,
    ];
  }

  /**
   * @param {string} id
   * @param {string} baseId
   * @param {string} name
   */
  #edit(id, baseId, name) {
    return this.#attempt(async () => {
      const base = sourceOf(baseId);
      const { fields } = await consult({ type: "revise", ruleset: base });
      this.draft = { id, base, name, fields, changes: new Map() };
    });
  }

  /** @param {HTMLInputElement} input */
  #import(input) {
    const file = input.files?.[0];
    input.value = "";
    if (!file) return;
    this.#attempt(async () => {
      // The engine names a file that has no name of its own after its id.
      const ruleset = { id: file.name.replace(/\.\w+$/, "").slice(0, 80), toml: await file.text() };
      await store(newId(), await consult({ type: "revise", ruleset }));
    });
  }

  /**
   * @param {Draft} draft
   * @param {HTMLElement} problem
   */
  #editor(draft, problem) {
    const revise = () =>
      consult({ type: "revise", ruleset: draft.base, name: draft.name, changes: [...draft.changes.values()] });
    const check = () => this.#attempt(revise);
    const save = () =>
      this.#attempt(async () => {
        await store(draft.id, await revise());
        this.draft = null;
      });
    const sections = [...Map.groupBy(draft.fields, (each) => each.section)].map(([legend, fields]) => {
      const table = fields.every((each) => each.path.length > 1 && each.control === "text" && each.label.length < 28);
      const groups = fields.map((each) => field(each.label, control(draft, each, check)));
      return h("fieldset", { class: table && "rk-table" }, h("legend", {}, legend), groups);
    });
    // Dice and table values are what a GM most often changes, so they come before the options.
    sections.sort((a, b) => Number(Boolean(b.className)) - Number(Boolean(a.className)));
    const rename = (/** @type {string} */ name) => ((draft.name = name), check());
    const cancel = () => this.#attempt(async () => (this.draft = null));
    return [
      field(
        t("House.Name"),
        h("input", { type: "text", name: "name", value: draft.name, maxlength: 80, oninput: changed(rename) }),
      ),
      h("div", { class: "rk-scroll" }, sections),
      problem,
      h(
        "footer",
        { class: "rk-line" },
        button(t("House.Cancel"), cancel),
        button(t("House.Save"), save, { class: "rk-primary" }),
      ),
    ];
  }
}

/**
 * @param {Draft} draft
 * @param {RK.FormField} described
 * @param {() => unknown} check
 */
function control(draft, { path, control, value: original, choices = [] }, check) {
  const name = path.join(".");
  const value = draft.changes.get(name)?.value ?? original;
  const set = (/** @type {string | boolean} */ fresh) => (draft.changes.set(name, { path, value: fresh }), check());
  if (control === "select")
    return select(
      choices.map((choice) => [choice, choice]),
      String(value),
      set,
      { name },
    );
  if (control === "checkbox")
    return h("input", { type: "checkbox", name, checked: value, onchange: changed((_, on) => set(on)) });
  return h("input", { type: "text", name, value: String(value), oninput: changed(set) });
}

export const openHouseRules = () => windowFor("roundkeeper-house-rules", HouseRules, {}).open();
