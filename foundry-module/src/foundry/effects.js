/** Foundry v14's effects, where the ruleset ends them at the round's boundary. No effect is ever changed. */
import { catalog } from "../state/catalog.js";
import { inForce } from "../state/flags.js";

/** Foundry asks each effect whether an event ends it. Answer for the event that the engine puts in its place. */
export function extendEffects() {
  /** @type {V14.Effect} */
  const prototype = CONFIG.ActiveEffect.documentClass.prototype;
  const base = prototype.isExpiryEvent;
  if (!base) return;
  prototype.isExpiryEvent = function (event, context) {
    const boundary = catalog()?.boundaries?.[this.duration.expiry ?? ""];
    const combat = this.start?.combat ?? context?.combat;
    if (!boundary || !combat?.started || !inForce(combat)?.durations) return base.call(this, event, context);
    if (event !== boundary || (context?.combat ?? combat) !== combat) return false;
    // At a round's end the Combat is in the next one already, so count from the round that the event is for.
    const { units, value } = this.duration;
    const round = context?.round ?? combat.round - Number(event === "roundEnd");
    return units !== "rounds" || round >= (this.start?.round ?? 0) + (value ?? 0);
  };
}
