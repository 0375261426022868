/** Chat messages as events. The author stamps a message with where the fight stood; the conductor copies it. */
import { copy, valueAt } from "../common/copy.js";
import { clip, NUMBER } from "../common/limits.js";
import { catalog, readsPlay } from "../state/catalog.js";
import { creatureOf, creatures, idOf, owns } from "../state/rows.js";
import { vouched } from "../state/rulings.js";

/** @param {ChatMessage.Implementation} message  Whether the engine's reader wants it. */
const isEvent = (message) =>
  Object.entries(catalog()?.fields.message_when ?? {}).some(([path, values]) =>
    values.includes(String(valueAt(message, path))),
  );

/**
 * Runs on the author's client, before the message is sent.
 * @param {ChatMessage.Implementation} message
 */
export function stampMessage(message) {
  const { token, actor } = message.speaker;
  if (!(token || actor) || !isEvent(message)) return;
  const viewedFirst = game.combats.filter(readsPlay).sort((a, b) => +(b === game.combat) - +(a === game.combat));
  for (const combat of viewedFirst) {
    // Identical monsters share an actor, so only the token tells them apart. A linked actor is itself anywhere.
    const byActor = creatures(combat).filter((each) => each.actorId === actor && (!token || !each.actor?.isToken));
    const speaker =
      creatures(combat).find((each) => token && each.tokenId === token) ??
      byActor.find((each) => each === combat.combatant) ??
      (byActor.length === 1 ? byActor[0] : undefined);
    if (!speaker) continue;
    const at = performance.timeOrigin + performance.now();
    const where = { combat: combat.id ?? "", round: combat.round, row: combat.combatant?.id ?? "" };
    message.updateSource({ flags: { roundkeeper: { stamp: { ...where, combatant: idOf(speaker), at } } } });
    return;
  }
}

/**
 * A stamped message's raw fields.
 * @param {RK.Fight} combat
 * @param {ChatMessage.Implementation} message
 * @param {RK.Event} [stored]  An earlier copy. It keeps the items that have been used up since.
 * @returns {RK.Event | null}  Null if the stamp is not one that its author could have made.
 */
export function eventOf(combat, message, stored) {
  const fields = catalog()?.fields;
  const stamp = message.flags.roundkeeper?.stamp;
  const creature = creatureOf(combat, clip(stamp?.combatant));
  const sound = stamp && Number.isInteger(stamp.round) && stamp.round > 0 && stamp.round <= NUMBER;
  if (!fields?.message || !sound || !creature || !message.author || !owns(message.author, creature)) return null;
  const ids = (fields.message_items ?? []).map((path) =>
    clip(valueAt(message, path)).replace(/^.*?Item\.(\w+).*$/, "$1"),
  );
  const items = [...new Set(ids)].flatMap((id) => creature.actor?.items.get(id) ?? []);
  return {
    id: message.id ?? "",
    combatant: stored?.combatant ?? idOf(creature),
    round: stored?.round ?? stamp.round,
    at: stored?.at ?? (Number.isFinite(stamp.at) ? Math.min(Math.max(stamp.at, 0), 1e15) : Date.now()),
    row: stored?.row ?? clip(stamp.row),
    acting: stored?.acting ?? creatureOf(combat, clip(stamp.row))?.id ?? clip(stamp.row),
    message: copy(message, fields.message),
    items: stored?.items?.length ? stored.items : items.map((item) => vouched(item, copy(item, fields.item))),
  };
}
