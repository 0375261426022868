// Form helpers.
import { game } from "../core/env.js";
import { parseHTML } from "../core/utils.js";

export function createFormGroup({ label, hint, input, localize = false, rootId, classes = [] }) {
  const text = (value) => (localize ? game.i18n.localize(value) : value);
  const group = parseHTML('<div class="form-group"><label></label><div class="form-fields"></div></div>');
  const inputs = input instanceof HTMLCollection || Array.isArray(input) ? [...input] : [input];
  group.classList.add(...classes);
  group.firstChild.textContent = text(label);
  group.lastChild.append(...inputs);
  if (rootId) inputs[0].id = `${rootId}-${inputs[0].name}`;
  if (inputs[0].id) group.firstChild.htmlFor = inputs[0].id;
  if (hint) group.append(Object.assign(document.createElement("p"), { className: "hint", textContent: text(hint) }));
  return group;
}

export function createSelectInput({ name, id, options, value, blank, localize = false, disabled = false, dataset }) {
  const select = Object.assign(document.createElement("select"), { name, disabled }, id && { id });
  Object.assign(select.dataset, dataset);
  for (const option of [...(typeof blank === "string" ? [{ value: "", label: blank }] : []), ...options]) {
    const chosen = !!option.selected || String(option.value) === String(value);
    select.add(new Option(localize ? game.i18n.localize(option.label) : option.label, option.value, chosen, chosen));
  }
  return select;
}

/** `object` holds the values by control name, dots and all. */
export class FormDataExtended extends FormData {
  object = {};

  constructor(form) {
    super(form);
    for (const control of form.elements) {
      const { name, type, value } = control;
      if (!name || control.disabled || control.matches("button, fieldset") || (type === "radio" && !control.checked))
        continue;
      if (type === "checkbox") this.object[name] = control.checked;
      else if (type === "number" || type === "range") this.object[name] = value === "" ? null : Number(value);
      else this.object[name] = value;
    }
  }
}
