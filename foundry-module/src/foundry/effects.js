/** Effects that end at the round's boundary, where the ruleset says so. No effect is ever changed. */
import { h } from "../common/dom.js";
import { t } from "../common/text.js";
import { cardData } from "../conductor/cards.js";
import { answered } from "../conductor/commit.js";
import { inForce } from "../state/flags.js";
import { creatures } from "../state/rows.js";

/** @type {Record<string, string | undefined>} */
const BOUNDARY = { turnStart: "roundStart", turnEnd: "roundEnd" };

/** Foundry v14 asks each effect whether an event ends it. Answer for the round's events in place of the turn's. */
export function extendEffects() {
  /** @type {V14.Effect} */
  const prototype = CONFIG.ActiveEffect.documentClass.prototype;
  const base = prototype.isExpiryEvent;
  if (!base) return;
  prototype.isExpiryEvent = function (event, context) {
    const boundary = BOUNDARY[this.duration.expiry ?? ""];
    const combat = this.start?.combat ?? context?.combat;
    if (!boundary || !combat?.started || !inForce(combat)?.durations) return base.call(this, event, context);
    if (event !== boundary || (context?.combat ?? combat) !== combat) return false;
    // At a round's end the Combat is in the next one already, so count from the round that the event is for.
    const { units, value } = this.duration;
    const round = context?.round ?? combat.round - Number(event === "roundEnd");
    return units !== "rounds" || round >= (this.start?.round ?? 0) + (value ?? 0);
  };
}

/**
 * Foundry v13 ends no effect. At the start of a round, list for the GM those whose time is up.
 * @param {RK.Fight} combat
 */
export async function postExpiring(combat) {
  if (game.release.generation >= 14 || !inForce(combat)?.durations) return;
  const lines = [];
  for (const creature of creatures(combat)) {
    for (const { name, duration } of creature.actor?.appliedEffects ?? []) {
      const rounds = duration.rounds ?? (duration.seconds ? duration.seconds / (CONFIG.time.roundTime || 6) : null);
      const length = rounds ?? (duration.turns ? 0 : null);
      if (length === null || typeof duration.startRound !== "number") continue;
      const last = Math.max(duration.startRound, 1) + Math.ceil(length);
      const key = last === combat.round ? "Due" : last === combat.round - 1 ? "Over" : "";
      if (key) lines.push(h("li", {}, t(`Durations.${key}`, { effect: name, name: creature.name ?? "" })));
    }
  }
  if (!lines.length) return;
  const card = cardData("gm", t("Durations.Title", { round: combat.round }), [h("ul", {}, lines)]);
  await answered(ChatMessage.implementation.createDocuments([card]));
}
