// Other modules a table may run. Midi-QOL and Ready Set Roll change attacks, in dnd5e/activity.js.
import { boot, game, standin, strict } from "./core/env.js";
import { Hooks } from "./core/hooks.js";
import { parseHTML } from "./core/utils.js";

export const EXTRA_IDS = {
  midi: "midi-qol",
  rsr: "ready-set-roll-5e",
  "dice-so-nice": "dice-so-nice",
  carousel: "combat-tracker-dock",
};

function startDiceSoNice() {
  game.dice3d = strict("game.dice3d", {
    async showForRoll(roll, user, synchronize = false, whisper = null, blind = false) {
      const dice = roll.dice.map(({ faces, results }) => ({ faces, results: results.map(({ result }) => result) }));
      const audience = whisper?.map((recipient) => recipient.id ?? recipient) ?? null;
      standin.dice3d.push({
        formula: roll.formula,
        total: roll.total,
        dice,
        user: user?.id,
        synchronize,
        whisper: audience,
        blind,
      });
      return true;
    },
  });
}

/** Carousel sorts for itself, and only on these hooks: a render of the tracker does not reorder it. */
function startCarousel() {
  const dock = parseHTML('<ol id="combat-dock" class="plain"></ol>');
  document.getElementById("ui-top").append(dock);
  const draw = () => {
    const { combat } = game;
    const rows =
      combat?.combatants.contents.sort(combat._sortCombatants).filter((combatant) => combatant.visible) ?? [];
    dock.replaceChildren(
      ...rows.map((combatant) => {
        const portrait = parseHTML(`<li class="combatant-portrait" data-combatant-id="${combatant.id}"></li>`);
        portrait.textContent = combatant.name;
        portrait.classList.toggle("active", combatant === combat.combatant);
        return portrait;
      }),
    );
  };
  for (const hook of ["createCombat", "deleteCombat", "createCombatant", "deleteCombatant", "canvasReady"])
    Hooks.on(hook, draw);
  Hooks.on("updateCombatant", (_combatant, changed) => "initiative" in changed && draw());
  Hooks.on("updateCombat", (_combat, changed) => ("turn" in changed || "round" in changed || changed.active) && draw());
  draw();
}

export function startExtras() {
  if (boot.extras.includes("dice-so-nice")) startDiceSoNice();
  if (boot.extras.includes("carousel")) startCarousel();
}
