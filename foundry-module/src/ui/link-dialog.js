/** Where the GM pastes the link, and reads what is wrong with it. */
import { h } from "../common/dom.js";
import { t } from "../common/text.js";
import { link, linkProblem } from "../engine/link.js";
import { Window, windowFor } from "./window.js";

class LinkWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    window: { title: "ROUNDKEEPER.Link.Title", icon: "fa-solid fa-link" },
    position: { width: 480 },
  };

  pasted = false;

  /** @override */
  draw() {
    if (this.pasted && link.state === "up") return null;
    const onsubmit = async (/** @type {Event} */ event) => {
      event.preventDefault();
      const form = /** @type {HTMLFormElement} */ (event.currentTarget);
      await game.settings.set("roundkeeper", "link", String(new FormData(form).get("link")).trim());
      this.pasted = true;
      this.refresh();
    };
    const calm = ["up", "unset", "dialling"].includes(link.state);
    const input = { name: "link", type: "password", autocomplete: "off", required: true, placeholder: "ws://…/#…" };
    return [
      h("p", {}, t("Link.How")),
      h(
        "form",
        { class: "rk-line", onsubmit },
        h("input", { ...input, "aria-label": t("Setting.link.Name") }),
        h("button", { type: "submit" }, t("Link.Save")),
      ),
      link.state !== "unset" && h("p", { class: calm ? "hint" : "rk-error", role: "status" }, linkProblem()),
    ];
  }
}

export const askForLink = () => windowFor("roundkeeper-link", LinkWindow, { pasted: false }).open();
