// What dnd5e sets up in `init`, before any module's handler runs.
import { CONFIG, boot, game, strict } from "../core/env.js";
import { Hooks } from "../core/hooks.js";
import { ActiveEffect5e, Actor5e } from "./actor.js";
import { Combat5e, CombatTracker5e, Combatant5e, CombatantGroup5e } from "./combat.js";
import { Item5e } from "./item.js";
import { ChatMessage5e } from "./messages.js";
import { BasicRoll, D20Roll, since } from "./rules.js";

const INCAPACITATING = ["paralyzed", "petrified", "stunned", "unconscious"];
const OTHER_STATUSES = `blinded charmed concentrating dead deafened dodging encumbered exhaustion frightened grappled
  heavilyEncumbered hiding incapacitated invisible poisoned prone restrained sleeping surprised`.split(/\s+/);

export function initDnd5e() {
  for (const cls of [Actor5e, Item5e, ActiveEffect5e, ChatMessage5e, Combat5e, Combatant5e, CombatantGroup5e]) {
    CONFIG[cls.documentName].documentClass = cls;
  }
  CONFIG.ui.combat = CombatTracker5e;
  CONFIG.time.roundTime = 6;
  CONFIG.Dice.rolls.push(BasicRoll, D20Roll);
  Object.assign(CONFIG.Dice, { BasicRoll, D20Roll });
  CONFIG.DND5E = strict("CONFIG.DND5E", {});
  CONFIG.statusEffects = [...INCAPACITATING, ...OTHER_STATUSES].map((id) => ({
    id,
    name: id[0].toUpperCase() + id.slice(1),
    statuses: INCAPACITATING.includes(id) ? ["incapacitated"] : [],
  }));
  game.documentTypes.Actor = ["base", "character", "npc", "vehicle", "group", "encounter"];
  game.documentTypes.Item =
    "base weapon equipment consumable tool loot race background class subclass spell feat container".split(" ");

  const settings = {
    rulesVersion: "modern",
    initiativeDexTiebreaker: false,
    initiativeScore: "none",
    proficiencyModifier: "bonus",
    autoRecharge: "no",
    ...(since("6.0") && { initiativeGroupRoll: true, initiativeGroupCombatants: true }),
  };
  for (const [key, value] of Object.entries(settings))
    game.settings.register("dnd5e", key, { scope: "world", default: value });
  globalThis.dnd5e = game.dnd5e = strict("dnd5e", {
    version: boot.system.version,
    settings: strict("dnd5e.settings", {
      get rulesVersion() {
        return game.settings.get("dnd5e", "rulesVersion");
      },
    }),
  });
  Hooks.on("renderCombatTracker", (app, html) => app.renderGroups(html));
}
