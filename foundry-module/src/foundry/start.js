/** This tab's start, and what it does when it becomes the conductor or its link comes and goes. */
import { noteMessage } from "../commands/spends.js";
import { rearmWarning, refreshCatalog, warnAway } from "../conductor/engine-status.js";
import { offerRollNow } from "../conductor/offers.js";
import { takeHeld, tidyAll } from "../conductor/queue.js";
import { anyLinked, joinTabs, leading, setLinked, tabs } from "../conductor/tabs.js";
import { dial, link, linked } from "../engine/link.js";
import { catalog, chosen, firstChoice } from "../state/catalog.js";
import { inForce } from "../state/flags.js";
import { askForLink } from "../ui/link-dialog.js";
import { redraw } from "../ui/redraw.js";

/** A link that drops is redialled before anyone is told. */
const REDIAL = 2000;

export const refreshCatalogQuietly = () => leading() && linked() && refreshCatalog().catch(() => {});

/** This tab has become the conductor, or its link has come up. */
async function takeUp() {
  if (!leading()) return;
  takeHeld();
  tidyAll();
  await refreshCatalogQuietly();
  for (const combat of game.combats) if (linked() && inForce(combat)?.stale) offerRollNow(combat);
}

/** Warn the GM if the engine is away and a ruleset is in use. */
function checkLink() {
  const used = game.combats.some((each) => Boolean(chosen(each))) || game.scenes.some(sceneHasRuleset) || firstChoice();
  if (link.state !== "up" && (used || link.state !== "unset")) warnAway();
}

/** @param {Scene.Implementation} scene */
const sceneHasRuleset = (scene) => Boolean(firstChoice(scene.flags.roundkeeper?.ruleset));

/** Join the other tabs, and as a GM dial the engine. */
export async function start() {
  tabs.onLead = takeUp;
  tabs.onChange = () => {
    if (anyLinked()) rearmWarning();
    redraw();
  };
  const joined = joinTabs();
  if (!game.user.isGM) return;
  for (const message of game.messages) noteMessage(message);
  link.onChange = () => {
    setLinked(linked());
    if (linked()) takeUp();
    else if (link.state === "down") setTimeout(checkLink, REDIAL);
    else if (link.state !== "dialling") joined.then(checkLink);
    redraw();
  };
  dial();
  // A GM who comes back to this window may just have started the engine.
  window.addEventListener("focus", () => link.state === "down" && dial());
  await joined;
  if (link.state === "unset" && !catalog() && !anyLinked()) askForLink();
  else if (link.state !== "dialling") checkLink();
}
