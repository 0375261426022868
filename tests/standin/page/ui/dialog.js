import { game } from "../core/env.js";
import { escapeHTML, parseHTML } from "../core/utils.js";
import { ApplicationV2 } from "./application.js";
import { FormDataExtended } from "./fields.js";

export class DialogV2 extends ApplicationV2 {
  static DEFAULT_OPTIONS = { id: "dialog-{id}", classes: ["dialog"], tag: "dialog" };

  async _renderHTML() {
    const { content = "", buttons } = this.options;
    const form = parseHTML(`<form class="dialog-form standard-form">
      <div class="dialog-content standard-form"></div><footer class="form-footer"></footer></form>`);
    // An element is taken as markup, so its listeners are lost. A string also loses its scripts.
    form.firstElementChild.innerHTML = content.innerHTML ?? content;
    if (typeof content === "string") {
      for (const node of form.querySelectorAll("*")) {
        for (const name of node.getAttributeNames()) if (name.startsWith("on")) node.removeAttribute(name);
      }
    }
    for (const { action, label, icon, type = "submit", default: isDefault } of buttons) {
      form.lastElementChild.append(
        parseHTML(`<button type="${type}" data-action="${action}" ${isDefault ? "autofocus" : ""}>
        ${icon ? `<i class="${icon}" inert></i>` : ""}<span>${escapeHTML(game.i18n.localize(label))}</span></button>`),
      );
    }
    form.addEventListener("submit", (event) => event.preventDefault());
    return form;
  }

  _replaceHTML(form, content) {
    content.replaceChildren(form);
  }

  _insertElement(element) {
    super._insertElement(element);
    if (this.options.modal) element.showModal();
    else element.show();
    element.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  async _onClickAction(event, target) {
    const button = this.options.buttons.find(({ action }) => action === target.dataset.action);
    if (!button) return;
    event.preventDefault();
    const result = (await button.callback?.(event, target, this)) ?? button.action;
    await this.options.submit?.(result, this);
    await this.close({ submitted: true });
  }

  _onRender() {
    this.options.render?.(new Event("render"), this);
  }
  _onClose() {
    this.options.close?.(new Event("close"), this);
  }

  /** Resolves to the callback's value, else the button's action, or to null when dismissed. */
  static wait({ rejectClose = false, close, submit, ...options }) {
    return new Promise((resolve, reject) => {
      new this({
        ...options,
        async submit(result, dialog) {
          await submit?.(result, dialog);
          resolve(result);
        },
        close(...args) {
          const result = close?.(...args);
          if (rejectClose) reject(new Error("Dialog was dismissed without pressing a button."));
          else resolve(result ?? null);
        },
      })
        .render({ force: true })
        .catch(reject);
    });
  }

  static confirm({ yes, no, buttons = [], ...options }) {
    const agree = { action: "yes", label: "Yes", icon: "fa-solid fa-check", callback: () => true, ...yes };
    const refuse = {
      action: "no",
      label: "No",
      icon: "fa-solid fa-xmark",
      default: true,
      callback: () => false,
      ...no,
    };
    return this.wait({ position: { width: 400 }, ...options, buttons: [agree, refuse, ...buttons] });
  }

  static prompt({ ok, buttons = [], ...options }) {
    const button = { action: "ok", label: "Confirm", icon: "fa-solid fa-check", default: true, ...ok };
    return this.wait({ position: { width: 400 }, ...options, buttons: [button, ...buttons] });
  }

  static input({ ok, ...options }) {
    return this.prompt({
      ...options,
      ok: { callback: (_event, button) => new FormDataExtended(button.form).object, ...ok },
    });
  }
}
