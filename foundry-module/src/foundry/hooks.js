/** What the module does about things that happen in Foundry. */
import { noteRoundChange } from "../commands/rounds.js";
import { forgetMessages, noteMessage } from "../commands/spends.js";
import { chore, tidyAll, tidySoon } from "../conductor/queue.js";
import { keepUp } from "../conductor/turn-events.js";
import { stampMessage } from "../engine/events.js";
import { showOwnDice } from "../integrations/dice-so-nice.js";
import { declares, playing } from "../state/catalog.js";
import { askingOf, inForce, markOf } from "../state/flags.js";
import { creatureOf, creatures, idOf, isExtra, owns } from "../state/rows.js";
import { typists } from "../state/standing.js";
import { redraw, redrawWindows } from "../ui/redraw.js";

/** A player who reloads is back within this time, and is still waited for. */
const RELOAD = 10_000;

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
    tidySoon(combat);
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
    else if (Object.keys(changed).some((key) => ["combatants", "flags", "scene", "round"].includes(key)))
      tidySoon(combat);
    if (record && mark?.rolled) showOwnDice(combat, record, mark.rolled);
    /** A round has its order. Fired on every client, after the write. */
    if (record && mark?.decided) Hooks.callAll("roundkeeper.orderDecided", combat, structuredClone(record.order));
    redrawWindows();
  });

  Hooks.on("createCombatant", (combatant, options) => void (markOf(options) || tidySoon(combatant.parent)));
  Hooks.on("updateCombatant", (combatant, changed, options, userId) => {
    const combat = combatant.parent;
    if (markOf(options) || !combat) return;
    drawn.delete(combat);
    if ("initiative" in changed) typists.set(idOf(combatant), game.users.get(userId)?.name ?? "");
    const shared = ["defeated", "hidden"].filter((key) => key in changed);
    if (shared.length && mayMirror(combat, combatant, userId) && combat.combatants.some((each) => isExtra(each.id))) {
      chore(combat, { type: "mirror", combatant: idOf(combatant), ids: shared });
    }
    tidySoon(combat);
  });
  Hooks.on("deleteCombatant", (combatant, options, userId) => {
    const combat = combatant.parent;
    if (markOf(options) || !combat) return;
    if (isExtra(combatant.id) && mayMirror(combat, combatant, userId))
      chore(combat, { type: "mirror", combatant: idOf(combatant) });
    tidySoon(combat);
  });
  Hooks.on("updateCombatantGroup", (group) => void tidySoon(group.parent));
  Hooks.on("updateScene", (_scene, changed) => void ("flags" in changed && (tidyAll(), redraw())));

  Hooks.on("updateActor", (actor, changed) => {
    actorChanged(actor);
    // A ruling may have put it on another side.
    if (foundry.utils.getProperty(changed, "flags.roundkeeper")) redraw();
    else redrawWindows();
  });
  for (const hook of /** @type {const} */ (["createItem", "updateItem", "deleteItem"])) Hooks.on(hook, embeddedChanged);
  for (const hook of /** @type {const} */ (["createActiveEffect", "updateActiveEffect", "deleteActiveEffect"])) {
    Hooks.on(hook, embeddedChanged);
  }

  Hooks.on("preCreateChatMessage", (message) => void stampMessage(message));
  for (const hook of /** @type {const} */ (["createChatMessage", "updateChatMessage"])) {
    Hooks.on(hook, (/** @type {ChatMessage.Implementation} */ message) => {
      tidySoon(noteMessage(message));
    });
  }
  Hooks.on("userConnected", (_user, connected) => void (connected || setTimeout(tidyAll, RELOAD)));
}
