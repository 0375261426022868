/** What the GM is offered when the engine goes, and when it comes back. Play never waits for the answer. */
import { confirm } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask } from "./queue.js";

/** @type {Set<string>} */
const open = new Set();

/**
 * @param {RK.Fight} combat
 * @param {string} key  Under `Offer` in the language file.
 * @param {string} type  The command that accepts.
 */
async function offer(combat, key, type) {
  const { round } = combat;
  const name = `${combat.id}/${key}`;
  if (open.has(name)) return;
  open.add(name);
  const accepted = await confirm(t(`Offer.${key}.Title`), t(`Offer.${key}.Text`, { round }), t(`Offer.${key}.Yes`));
  open.delete(name);
  if (accepted) await ask(combat, { type, round });
}

/** @param {RK.Fight} combat */
export const offerFoundryRoll = (combat) => offer(combat, "Foundry", "foundryRoll");

/** @param {RK.Fight} combat */
export const offerRollNow = (combat) => offer(combat, "Back", "again");
