/** Build elements from text and nodes. Nothing is parsed as HTML, so users' text stays text. */
import { t } from "./text.js";

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

const HANDLERS = /** @type {const} */ (["onclick", "ondblclick", "onchange", "oninput", "onsubmit"]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]  A function is an event handler, such as `onclick`.
 * @param {...(Child | (Child | Child[])[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Reflect.set(element, name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children.flat(2)) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/** @param {string} name  Of a Font Awesome icon. */
export const icon = (name) => h("i", { class: `fa-solid fa-${name}`, inert: true });

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Attributes} [attributes]
 */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", ...attributes, onclick }, label);

/**
 * A button with an icon, named by its tooltip.
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} action
 * @param {Attributes} [attributes]
 */
export function iconButton(name, label, action, attributes = {}) {
  // The tracker takes a click on a row as one on its combatant.
  const onclick = (/** @type {Event} */ event) => (event.stopPropagation(), action());
  const ondblclick = (/** @type {Event} */ event) => event.stopPropagation();
  const named = { "aria-label": label, "data-tooltip-text": label };
  return h("button", { type: "button", class: "rk-icon", ...named, ...attributes, onclick, ondblclick }, icon(name));
}

/**
 * A handler that gets a control's value. The change goes no further: Foundry's tracker would take it for a total.
 * @param {(value: string, checked: boolean) => unknown} change
 * @returns {(event: Event) => void}
 */
export const changed = (change) => (event) => {
  event.stopPropagation();
  const { value, checked } = /** @type {HTMLInputElement} */ (event.currentTarget);
  change(value, checked);
};

/**
 * @param {[string, string][]} options  Each one's value and label.
 * @param {string} selected
 * @param {((value: string) => unknown) | null} change
 * @param {Attributes} [attributes]
 */
export const select = (options, selected, change, attributes = {}) =>
  h(
    "select",
    { ...attributes, onchange: change ? changed(change) : undefined },
    options.map(([value, label]) => h("option", { value, selected: value === selected }, label)),
  );

/**
 * A checkbox or a radio button that is drawn as its label.
 * @param {Child | Child[]} label
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} change
 * @param {Attributes} [attributes]
 */
export const chip = (label, checked, change, attributes = {}) =>
  h(
    "label",
    { class: "rk-chip" },
    h("input", { type: "checkbox", checked, ...attributes, onchange: changed((_, on) => change(on)) }),
    label,
  );

/**
 * @param {string} label
 * @param {...Child} controls
 */
export function field(label, ...controls) {
  for (const control of controls) {
    if (control instanceof Element && control.matches("input, select")) control.ariaLabel ??= label;
  }
  return h("div", { class: "form-group" }, h("label", {}, label), h("div", { class: "form-fields" }, controls));
}

/**
 * Make an element look like another. Nodes stay in place, so that focus, scrolling and an open list are not lost.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (old.nodeName !== fresh.nodeName) return void old.parentNode?.replaceChild(fresh, old);
  if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  if (old.nodeType !== Node.ELEMENT_NODE) return;
  // A window that is detached has element classes of its own, so `instanceof` would not do.
  const [element, model] = /** @type {HTMLInputElement[]} */ ([old, fresh]);
  const { value, checked } = model;
  for (const { name } of [...element.attributes]) if (!model.hasAttribute(name)) element.removeAttribute(name);
  for (const { name, value: text } of model.attributes) {
    if (element.getAttribute(name) !== text) element.setAttribute(name, text);
  }
  for (const handler of HANDLERS) Reflect.set(element, handler, model[handler]);
  const [own, wanted] = [[...old.childNodes], [...fresh.childNodes]];
  wanted.forEach((child, index) => (own[index] ? morph(own[index], child) : old.appendChild(child)));
  for (const child of own.slice(wanted.length)) child.remove();
  const typing = element.matches(":is(input, textarea):focus");
  if (element.matches("[type=checkbox], [type=radio]")) element.checked = checked;
  else if (element.matches("input:not([type=file]), select") && !typing && element.value !== value)
    element.value = value;
}

/**
 * HTML for a chat card or a journal page. Foundry turns `[[/r 1d6]]`, `@UUID[…]` and addresses in a text node into
 * links and rolls, so each mark that they need gets a node of its own.
 * @param {HTMLElement} root
 */
export function inertHTML(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const parts = text.data.split(/(\[|:(?=\/\/)|(?<=www)\.)/i);
    if (parts.length > 1) text.replaceWith(...parts.map((part, index) => (index % 2 ? h("span", {}, part) : part)));
  }
  return root.outerHTML;
}

/**
 * @param {string} title
 * @param {string} text
 * @param {string} yes
 */
export const confirm = (title, text, yes) =>
  foundry.applications.api.DialogV2.confirm({
    window: { title },
    position: { width: 420 },
    content: h("p", {}, text).outerHTML,
    yes: { label: yes },
    no: { label: t("No") },
  });
