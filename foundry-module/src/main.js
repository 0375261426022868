/** The module's entry point. */
import { api } from "./api.js";
import { extendCombat } from "./combat.js";
import { registerCommands } from "./commands/index.js";
import { startConducting } from "./conductor.js";
import { registerDnd5eHooks } from "./dnd5e.js";
import { extendEffects } from "./durations.js";
import { registerSettings } from "./settings.js";
import { listenForTurnEvents } from "./turn-events.js";
import { followAsking } from "./ui/panel.js";
import { onRedraw, redraw } from "./ui/redraw.js";
import { addSceneField } from "./ui/ruleset-select.js";
import { drawTracker } from "./ui/tracker.js";
import { registerHooks, start } from "./upkeep.js";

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
