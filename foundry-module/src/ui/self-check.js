/** The self-check's window: a pass or fail list to paste into a bug report. */
import { button, h } from "../common/dom.js";
import { notify, t } from "../common/text.js";
import { selfCheck } from "./assumptions.js";
import { Window } from "./window.js";

export class SelfCheck extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    id: "roundkeeper-self-check",
    window: { title: "ROUNDKEEPER.Setting.check.Name", icon: "fa-solid fa-stethoscope" },
    position: { width: 600 },
  };

  /** @type {string[] | null} */
  lines = null;
  done = false;

  async #run() {
    /** @type {string[]} */
    const lines = (this.lines = []);
    for await (const line of selfCheck()) {
      lines.push(line);
      this.refresh();
    }
    this.done = true;
    this.refresh();
  }

  /** @override */
  draw() {
    if (!this.lines) this.#run();
    const text = (this.lines ?? []).join("\n");
    const copy = async () => {
      await game.clipboard.copyPlainText(text);
      notify("info", t("Check.Copied"));
    };
    return [
      h("pre", { class: "rk-scroll rk-report" }, text),
      h(
        "footer",
        { class: "rk-line" },
        button(t(this.done ? "Check.Copy" : "Check.Running"), copy, { disabled: !this.done }),
      ),
    ];
  }
}
