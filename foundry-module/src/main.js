/** The module's entry point. */
import { api } from "./api.js";
import { registerCommands } from "./commands/index.js";
import { startConducting } from "./conductor/queue.js";
import { listenForTurnEvents } from "./conductor/turn-events.js";
import { extendCombat } from "./foundry/combat.js";
import { extendEffects } from "./foundry/effects.js";
import { registerHooks } from "./foundry/hooks.js";
import { registerSettings } from "./foundry/settings.js";
import { start } from "./foundry/start.js";
import { registerDnd5eHooks } from "./integrations/dnd5e.js";
import { followAsking } from "./ui/panel.js";
import { onRedraw, redraw } from "./ui/redraw.js";
import { addSceneField } from "./ui/ruleset-select.js";
import { drawTracker } from "./ui/tracker.js";

Hooks.once("init", () => {
  registerSettings();
  extendCombat();
  extendEffects();
  registerCommands();
  registerDnd5eHooks();
  Hooks.on("renderCombatTracker", drawTracker);
  Hooks.on("renderSceneConfig", addSceneField);
  Object.assign(game.modules.get("roundkeeper") ?? {}, { api });
});

Hooks.once("ready", () => {
  registerHooks();
  startConducting();
  listenForTurnEvents();
  onRedraw(followAsking);
  start();
  redraw();
});
