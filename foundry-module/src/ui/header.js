/** Our part of the tracker's header: the ruleset, the link, and the GM's tools. */
import { api } from "../api.js";
import { button, h, iconButton, select } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask } from "../conductor/queue.js";
import { anyLinked } from "../conductor/tabs.js";
import { link } from "../engine/link.js";
import { beforeFirstRoll, catalog, chosen, declares, firstChoice, playing, sceneOf } from "../state/catalog.js";
import { askingOf, inForce, isNewer, stateOf, undoOf } from "../state/flags.js";
import { creatures, isSecret, owns } from "../state/rows.js";
import { openCompare } from "./compare.js";
import { openHistory } from "./history.js";
import { openHouseRules } from "./house-rules.js";
import { askForLink } from "./link-dialog.js";
import { openPanel } from "./panel.js";
import { rulesetName, rulesetSelect, worldDefault } from "./ruleset-select.js";
import { surpriseChips } from "./surprise.js";

/** @param {RK.Fight | null} combat */
export function header(combat) {
  const attributes = { class: "rk-header" };
  if (combat && isNewer(combat))
    return h("div", attributes, h("div", { class: "rk-line rk-banner" }, light(), h("span", {}, t("Error.Newer"))));
  if (game.user.isGM) return h("div", attributes, choice(combat), combat && [tools(combat), ...banners(combat)]);
  if (!combat || !playing(combat)) return null;
  const mine = declares(combat) && creatures(combat).some((each) => owns(game.user, each));
  const name = h("span", { class: "rk-ruleset" }, inForce(combat)?.order.name ?? rulesetName(playing(combat)));
  const declare = mine && button(t("Panel.Open"), () => openPanel(combat), { class: "rk-declare" });
  return h("div", attributes, h("div", { class: "rk-line" }, light(), name, declare));
}

function light() {
  const state = anyLinked() ? "up" : game.user.isGM ? link.state : "down";
  const attributes = { class: "rk-icon rk-light", "data-link": state };
  const open = () => game.user.isGM && askForLink();
  return iconButton(state === "up" ? "link" : "link-slash", t(`Link.State.${state}`), open, attributes);
}

/** @param {RK.Fight | null} combat */
function choice(combat) {
  if (!catalog()) return h("div", { class: "rk-line" }, light(), button(t("Link.Title"), askForLink));
  const scene = (combat && sceneOf(combat)) ?? game.scenes.viewed;
  const own = combat && stateOf(combat).ruleset;
  const target = own || !scene ? combat : scene;
  if (!target) return null;
  const selected = target.flags.roundkeeper?.ruleset ?? "";
  const sceneChoice = () => firstChoice(scene?.flags.roundkeeper?.ruleset);
  const inherited = target === scene ? worldDefault() : t("Ruleset.Scene", { name: rulesetName(sceneChoice()) });
  const attributes = { name: "rk-ruleset", "aria-label": t("Ruleset.Label") };
  const scope = (/** @type {string} */ value) =>
    combat && api.setRuleset(combat, value === "fight" ? sceneChoice() || "none" : null);
  const scopes = /** @type {[string, string][]} */ (["scene", "fight"].map((key) => [key, t(`Ruleset.For.${key}`)]));
  return h(
    "div",
    { class: "rk-line" },
    light(),
    rulesetSelect(attributes, selected, inherited, (id) => api.setRuleset(target, id)),
    combat &&
      scene &&
      select(scopes, own ? "fight" : "scene", scope, { name: "rk-scope", "aria-label": t("Ruleset.Scope") }),
  );
}

/** @param {RK.Fight} combat */
function tools(combat) {
  if (!catalog() || !(playing(combat) || chosen(combat) || combat.combatants.size)) return null;
  const record = inForce(combat);
  const lair = combat.combatants.get(record?.lairs?.[0] ?? "");
  const hasLair = combat.combatants.some((each) => Boolean(each.flags.roundkeeper?.lair));
  const addLair = () =>
    combat.createEmbeddedDocuments("Combatant", [
      {
        name: t("Mark.lair"),
        img: "icons/svg/cave.svg",
        hidden: lair && isSecret(lair),
        flags: { roundkeeper: { lair: true } },
      },
    ]);
  const started = Boolean(record && combat.round);
  return h(
    "div",
    { class: "rk-line rk-tools" },
    declares(combat) && button(t("Panel.Open"), () => openPanel(combat), { class: "rk-declare" }),
    lair && !hasLair && iconButton("dungeon", t("Header.Lair"), addLair),
    started && iconButton("dice", t("Header.Again"), () => api.rollAgain(combat)),
    record &&
      iconButton("rotate-left", t("Header.Undo"), () => ask(combat, { type: "undo" }), { disabled: !undoOf(combat) }),
    started && iconButton("clock-rotate-left", t("History.Title"), () => openHistory(combat)),
    iconButton("chart-simple", t("Compare.Title"), () => openCompare(combat)),
    iconButton("pen-ruler", t("House.Title"), openHouseRules),
  );
}

/** @param {RK.Fight} combat */
function banners(combat) {
  const record = inForce(combat);
  const banner = (/** @type {string} */ text, /** @type {string} */ label, /** @type {() => unknown} */ action) =>
    h("div", { class: "rk-line rk-banner" }, h("span", {}, text), button(label, action));
  const again = () => api.rollAgain(combat);
  const pending = combat.round > 0 && chosen(combat) !== playing(combat);
  return [
    beforeFirstRoll(combat) && combat.combatants.size > 0 && surpriseChips(combat),
    pending && banner(t("Header.Pending", { name: rulesetName(chosen(combat)) }), t("Header.Now"), again),
    !pending && record?.stale && banner(t("Header.Stale"), t("Offer.Back.Yes"), again),
    askingOf(combat) && banner(t("Header.Declaring"), t("Panel.Roll"), () => ask(combat, { type: "rollAsked" })),
  ];
}
