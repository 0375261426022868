/** The base of the module's windows. A window says what it shows now, and is kept showing that. */
import { h, morph } from "../common/dom.js";
import { onRedraw } from "./redraw.js";

export class Window extends foundry.applications.api.ApplicationV2 {
  /**
   * @override
   * @type {foundry.applications.api.ApplicationV2.DefaultOptions}
   */
  static DEFAULT_OPTIONS = { classes: ["roundkeeper"], window: { resizable: true } };

  /** @type {(() => void) | null} */
  #stop = null;

  /**
   * The content. Null closes the window.
   * @returns {import("../common/dom.js").Child[] | null}
   */
  draw() {
    return [];
  }

  /** Show the window, in front of the others. */
  async open() {
    await this.render({ force: true });
    return this;
  }

  refresh() {
    if (this.rendered) this.render();
  }

  /** @override */
  async _renderHTML() {
    return this.draw();
  }

  /**
   * @override
   * @param {import("../common/dom.js").Child[] | null} children
   * @param {HTMLElement} content
   */
  _replaceHTML(children, content) {
    this.#stop ??= onRedraw(() => this.refresh());
    if (!children) return void this.close();
    const body = h("div", { class: "rk-body" }, children);
    if (content.firstChild) morph(content.firstChild, body);
    else content.append(body);
  }

  /**
   * @override
   * @param {foundry.applications.api.ApplicationV2.RenderOptions} options
   */
  _onClose(options) {
    super._onClose(options);
    this.#stop?.();
    this.#stop = null;
  }
}

/**
 * The open window with an id, or a new one.
 * @template {Window} W
 * @param {string} id
 * @param {new (options: { id: string }) => W} Kind
 * @param {Partial<W>} subject  What it is about.
 */
export function windowFor(id, Kind, subject) {
  const open = foundry.applications.instances.get(id);
  return Object.assign(open instanceof Kind ? open : new Kind({ id }), subject);
}
