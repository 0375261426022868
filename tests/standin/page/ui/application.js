// ApplicationV2: a window, its options and its queued renders.
import { game, track } from "../core/env.js";
import { Hooks } from "../core/hooks.js";
import { isPlain, parseHTML } from "../core/utils.js";
import { FormDataExtended } from "./fields.js";

export const appInstances = new Map();
const RENDER_STATES = { ERROR: -3, CLOSING: -2, CLOSED: -1, NONE: 0, RENDERING: 1, RENDERED: 2 };
let lastAppId = 0;
let topZIndex = 100;

/** Objects merge and arrays add up, from the base class down. */
function mergeOptions(target, options) {
  for (const [key, value] of Object.entries(options)) {
    if (Array.isArray(value)) target[key] = [...(target[key] ?? []), ...value];
    else target[key] = isPlain(value) ? mergeOptions(target[key] ?? {}, value) : value;
  }
  return target;
}

export class ApplicationV2 {
  static RENDER_STATES = RENDER_STATES;
  static DEFAULT_OPTIONS = {
    id: "app-{id}",
    classes: [],
    tag: "div",
    window: {
      frame: true,
      positioned: true,
      title: "",
      icon: "",
      resizable: false,
      contentTag: "section",
      contentClasses: [],
    },
    actions: {},
    form: { handler: undefined, submitOnChange: false, closeOnSubmit: false },
    position: { width: "auto", height: "auto" },
  };

  static *inheritanceChain() {
    for (let cls = this; cls.DEFAULT_OPTIONS; cls = Object.getPrototypeOf(cls)) yield cls;
  }

  #element = null;
  #content = null;
  #state = RENDER_STATES.NONE;
  #queue = Promise.resolve();
  #id;

  constructor(options = {}) {
    const layers = [...this.constructor.inheritanceChain()]
      .reverse()
      .filter((cls) => Object.hasOwn(cls, "DEFAULT_OPTIONS"));
    this.options = Object.freeze([...layers.map((cls) => cls.DEFAULT_OPTIONS), options].reduce(mergeOptions, {}));
    this.#id = this.options.id.replace("{id}", ++lastAppId);
    this.position = { ...this.options.position };
  }

  get id() {
    return this.#id;
  }
  get title() {
    return game.i18n.localize(this.options.window.title);
  }
  get element() {
    return this.#element;
  }
  get state() {
    return this.#state;
  }
  get rendered() {
    return this.#state === RENDER_STATES.RENDERED;
  }
  get hasFrame() {
    return this.options.window.frame;
  }
  get form() {
    return this.options.tag === "form" ? this.#element : null;
  }
  get window() {
    const part = (selector) => this.#element?.querySelector(selector);
    return { header: part(".window-header"), title: part(".window-title"), content: this.#content };
  }

  #enqueue(task) {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => {});
    // The caller gets a promise of its own, so that a failed render it ignores is still reported.
    return track(result).then(() => this);
  }

  #callHooks(prefix, ...args) {
    for (const { name } of this.constructor.inheritanceChain()) if (name) Hooks.callAll(prefix + name, this, ...args);
  }

  render(options = {}) {
    return this.#enqueue(() => this.#render(typeof options === "boolean" ? { force: options } : { ...options }));
  }

  async #render(options) {
    const first = !this.#element;
    if (first && !options.force) return;
    options.isFirstRender = first;
    const context = await this._prepareContext(options);
    this.#state = RENDER_STATES.RENDERING;
    if (first) this.#buildFrame();
    this._replaceHTML(await this._renderHTML(context, options), this.#content, options);
    // The title is drawn on the first render, and afterwards only when asked for.
    if (this.hasFrame && (first || options.window?.title))
      this.window.title.textContent = options.window?.title ?? this.title;
    if (first) {
      appInstances.set(this.id, this);
      this._insertElement(this.#element);
    }
    this.#state = RENDER_STATES.RENDERED;
    if (first || options.position) this.setPosition(options.position);
    if (options.force) this.bringToFront();
    if (first) await this._onFirstRender(context, options);
    await this._onRender(context, options);
    this.#callHooks("render", this.#element, context, options);
    this._postRender(context, options);
  }

  #buildFrame() {
    const { tag, classes, window: frame, form } = this.options;
    const element = (this.#element = this.#content = document.createElement(tag));
    element.id = this.id;
    element.classList.add(...classes);
    element.addEventListener("click", (event) => this.#onClick(event));
    if (tag === "form") {
      element.addEventListener("submit", (event) => this._onSubmitForm(form, event));
      element.addEventListener("change", (event) => this._onChangeForm(form, event));
    }
    if (!frame.frame) return;
    element.classList.add("application");
    element.classList.toggle("resizable", frame.resizable);
    element.innerHTML = `<header class="window-header"><i class="window-icon ${frame.icon}" inert></i><h1 class="window-title"></h1>
      <button type="button" class="header-control icon fa-solid fa-xmark" data-action="close" aria-label="Close Window"></button></header>`;
    this.#content = parseHTML(`<${frame.contentTag} class="window-content ${frame.contentClasses.join(" ")}">`);
    element.append(this.#content);
    element.addEventListener("pointerdown", () => this.bringToFront());
    this.window.header.addEventListener("pointerdown", (event) => this.#drag(event));
  }

  #drag(start) {
    if (start.target.closest("button")) return;
    const { left, top } = this.position;
    const dragging = new AbortController();
    const move = (event) => this.setPosition({ left: left + event.x - start.x, top: top + event.y - start.y });
    addEventListener("pointermove", move, { signal: dragging.signal });
    addEventListener("pointerup", () => dragging.abort(), { once: true });
  }

  #onClick(event) {
    const target = event.target.closest("[data-action]");
    if (!target) return;
    const { action } = target.dataset;
    const entry = this.options.actions[action];
    if (action === "close") this.close();
    else if (entry) (entry.handler ?? entry).call(this, event, target);
    else this._onClickAction(event, target);
  }

  setPosition(position = {}) {
    const at = Object.assign(this.position, position);
    if (!this.#element || !this.hasFrame || !this.options.window.positioned) return at;
    const { style } = this.#element;
    for (const side of ["width", "height"]) style[side] = at[side] === "auto" ? "" : `${at[side]}px`;
    const { width, height } = this.#element.getBoundingClientRect();
    at.left = Math.max(0, Math.min(at.left ?? (innerWidth - width) / 2, innerWidth - width));
    at.top = Math.max(0, Math.min(at.top ?? (innerHeight - height) / 2, innerHeight - height));
    Object.assign(style, { left: `${at.left}px`, top: `${at.top}px`, maxHeight: `calc(100vh - ${at.top}px)` });
    return at;
  }

  bringToFront() {
    if (this.hasFrame) this.#element.style.zIndex = ++topZIndex;
  }

  close(options = {}) {
    return this.#enqueue(async () => {
      if (!this.#element) return;
      await this._preClose(options);
      this.#element.remove();
      this.#element = null;
      this.#state = RENDER_STATES.CLOSED;
      appInstances.delete(this.id);
      this._onClose(options);
      this.#callHooks("close");
    });
  }

  async submit() {
    const { handler } = this.options.form;
    if (!handler || !this.form) throw new Error(`The ${this.constructor.name} has no top-level form with a handler`);
    return handler.call(this, new SubmitEvent("submit"), this.form, new FormDataExtended(this.form));
  }

  async _onSubmitForm({ handler, closeOnSubmit }, event) {
    event.preventDefault();
    await handler?.call(this, event, this.form, new FormDataExtended(this.form));
    if (closeOnSubmit) await this.close({ submitted: true });
  }

  _onChangeForm(config, event) {
    if (config.submitOnChange) this._onSubmitForm(config, event);
  }

  _insertElement(element) {
    const existing = document.getElementById(element.id);
    if (existing) existing.replaceWith(element);
    else document.body.append(element);
  }

  async _renderHTML() {
    throw new Error(`${this.constructor.name} must implement _renderHTML`);
  }
  _replaceHTML() {
    throw new Error(`${this.constructor.name} must implement _replaceHTML`);
  }
  async _prepareContext() {
    return {};
  }
  async _onFirstRender() {}
  async _onRender() {}
  _postRender() {}
  async _preClose() {}
  _onClose() {}
  _onClickAction() {}
}
