/** What the module does about things that happen in Foundry, and about the link coming and going. */
import { noteRoundChange } from "../commands/rounds.js";
import { forgetMessages, noteMessage } from "../commands/spends.js";
import { offerRollNow } from "../conductor/offers.js";
import { linked, rearmWarning, refreshCatalog, warnAway } from "../conductor/orders.js";
import { chore, takeHeld } from "../conductor/queue.js";
import { anyLinked, joinTabs, leading, setLinked, tabs } from "../conductor/tabs.js";
import { keepUp } from "../conductor/turn-events.js";
import { stampMessage } from "../engine/events.js";
import { dial, link } from "../engine/link.js";
import { showOwnDice } from "../integrations/dice-so-nice.js";
import { catalog, chosen, declares, firstChoice, playing } from "../state/catalog.js";
import { askingOf, inForce } from "../state/flags.js";
import { creatureOf, creatures, idOf, isExtra, owns } from "../state/rows.js";
import { typists } from "../state/standing.js";
import { askForLink } from "../ui/link-dialog.js";
import { redraw } from "../ui/redraw.js";
import { markOf } from "./combat.js";

/** A player who reloads is back within this time, and is still waited for. */
const RELOAD = 10_000;
/** A link that drops is redialled before anyone is told. */
const REDIAL = 2000;

/** @param {RK.Fight | null | undefined} combat */
const tidy = (combat) => combat && (inForce(combat) || chosen(combat)) && chore(combat, { type: "tidy" });
const tidyAll = () => game.combats.forEach(tidy);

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

/**
 * The order that each client last drew.
 * @type {WeakMap<RK.Fight, string>}
 */
const drawn = new WeakMap();

/**
 * Other trackers, such as Carousel, redraw a row order only for a Combatant's own update. Ours is the Combat's.
 * @param {RK.Fight} combat
 * @param {object} options
 * @param {string} userId
 */
function tellOtherTrackers(combat, options, userId) {
  const now = String(combat.turns.map((each) => [each.id, each.initiative, each.hidden, each.defeated]));
  const [first] = combat.turns;
  if (first && now !== drawn.get(combat)) {
    const changes = { _id: first.id, initiative: first.initiative };
    Hooks.callAll("updateCombatant", first, changes, /** @type {Combatant.Database.UpdateOptions} */ (options), userId);
  }
  drawn.set(combat, now);
}

/** @param {Actor.Implementation | null | undefined} actor  Its sheet or its conditions have changed. */
function actorChanged(actor) {
  if (!actor || !game.user.isGM) return;
  for (const combat of game.combats) {
    const ids = playing(combat)
      ? creatures(combat)
          .filter((each) => each.actor === actor)
          .map(idOf)
      : [];
    if (!ids.length) continue;
    tidy(combat);
    if (declares(combat) && ids.some((id) => askingOf(combat)?.ids.includes(id))) chore(combat, { type: "menus", ids });
  }
}

/** @param {{ parent: unknown }} document  An item or an effect. */
function embeddedChanged({ parent }) {
  const owner = parent instanceof foundry.documents.Item ? parent.parent : parent;
  if (owner instanceof foundry.documents.Actor) actorChanged(owner);
}

/**
 * Whether what a user did to one row holds for its creature. A player can make a row with any id.
 * @param {RK.Fight} combat
 * @param {RK.Fighter} row
 * @param {string} userId
 */
function mayMirror(combat, row, userId) {
  const user = game.users.get(userId);
  return Boolean(user && inForce(combat) && owns(user, creatureOf(combat, row.id)));
}

export function registerHooks() {
  Hooks.on("createCombat", keepUp);
  Hooks.on("deleteCombat", (combat) => (forgetMessages(combat), redraw()));
  Hooks.on("updateCombat", (combat, changed, options, userId) => {
    const mark = markOf(options);
    const record = inForce(combat);
    if (mark && ("round" in changed || (mark.decided && options.turnEvents !== false))) {
      noteRoundChange(combat, options.direction ?? 1);
    }
    if (mark) tellOtherTrackers(combat, options, userId);
    else if (Object.keys(changed).some((key) => ["combatants", "flags", "scene", "round"].includes(key))) tidy(combat);
    if (record && mark?.rolled) showOwnDice(combat, record, mark.rolled);
    /** A round has its order. Fired on every client, after the write. */
    if (record && mark?.decided) Hooks.callAll("roundkeeper.orderDecided", combat, structuredClone(record.order));
    redraw({ tracker: false });
  });

  Hooks.on("createCombatant", (combatant, options) => void (markOf(options) || tidy(combatant.parent)));
  Hooks.on("updateCombatant", (combatant, changed, options, userId) => {
    const combat = combatant.parent;
    if (markOf(options) || !combat) return;
    drawn.delete(combat);
    if ("initiative" in changed) typists.set(idOf(combatant), game.users.get(userId)?.name ?? "");
    const shared = ["defeated", "hidden"].filter((key) => key in changed);
    if (shared.length && mayMirror(combat, combatant, userId) && combat.combatants.some((each) => isExtra(each.id))) {
      chore(combat, { type: "mirror", combatant: idOf(combatant), ids: shared });
    }
    tidy(combat);
  });
  Hooks.on("deleteCombatant", (combatant, options, userId) => {
    const combat = combatant.parent;
    if (markOf(options) || !combat) return;
    if (isExtra(combatant.id) && mayMirror(combat, combatant, userId))
      chore(combat, { type: "mirror", combatant: idOf(combatant) });
    tidy(combat);
  });
  Hooks.on("updateCombatantGroup", (group) => void tidy(group.parent));
  Hooks.on("updateScene", (_scene, changed) => void ("flags" in changed && (tidyAll(), redraw())));

  Hooks.on("updateActor", (actor) => (actorChanged(actor), redraw({ tracker: false })));
  for (const hook of /** @type {const} */ (["createItem", "updateItem", "deleteItem"])) Hooks.on(hook, embeddedChanged);
  for (const hook of /** @type {const} */ (["createActiveEffect", "updateActiveEffect", "deleteActiveEffect"])) {
    Hooks.on(hook, embeddedChanged);
  }

  Hooks.on("preCreateChatMessage", (message) => void stampMessage(message));
  for (const hook of /** @type {const} */ (["createChatMessage", "updateChatMessage"])) {
    Hooks.on(hook, (/** @type {ChatMessage.Implementation} */ message) => {
      tidy(noteMessage(message));
    });
  }
  Hooks.on("userConnected", (_user, connected) => void (connected || setTimeout(tidyAll, RELOAD)));
}
