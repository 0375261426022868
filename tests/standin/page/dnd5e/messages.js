// dnd5e's usage and attack messages, in their three shapes.
import { fromUuidSync } from "../core/document.js";
import { game } from "../core/env.js";
import { escapeHTML, mergeObject } from "../core/utils.js";
import { ChatMessage } from "../documents/message.js";
import { since } from "./rules.js";

const reference = ({ type, id, uuid }) => ({ type, id, uuid });
const subjectOf = (activity) => ({ activity: reference(activity), item: reference(activity.item), targets: [] });

export function usageData(activity, { level, scaling, cause, deltas, concentration }) {
  const data = {
    content: `<div class="chat-card activation-card"><strong>${escapeHTML(activity.item.name)}</strong></div>`,
    speaker: ChatMessage.getSpeaker({ actor: activity.actor }),
  };
  const subject = subjectOf(activity);
  if (since("6.0")) {
    const activation = { type: activity.activation.type };
    return {
      ...data,
      type: "usage",
      flags: {},
      system: { ...subject, activation, level, scaling, cause, deltas, concentration },
    };
  }
  if (since("5.3")) {
    return {
      ...data,
      type: "usage",
      flags: { dnd5e: subject },
      system: { spellLevel: level, scaling, cause, deltas, concentration },
    };
  }
  const use = { spellLevel: level, cause, consumed: deltas, concentrationId: concentration };
  return { ...data, flags: { dnd5e: { ...subject, messageType: "usage", scaling: scaling || undefined, use } } };
}

export function attackData(activity, origin, attackMode) {
  const data = {
    flavor: `${escapeHTML(activity.item.name)} - Attack Roll`,
    speaker: ChatMessage.getSpeaker({ actor: activity.actor }),
  };
  const subject = subjectOf(activity);
  if (since("6.0")) return { ...data, type: "attack", system: { ...subject, origin, mode: attackMode } };
  return mergeObject(data, {
    "flags.dnd5e": {
      ...subject,
      messageType: "roll",
      roll: { type: "attack", attackMode },
      originatingMessage: origin,
    },
  });
}

const factsOf = (message) => (since("6.0") && message.type !== "base" ? message.system : (message.flags.dnd5e ?? {}));

export class ChatMessage5e extends ChatMessage {
  prepareDerivedData() {
    if (this.type !== "attack") return;
    // In 6.0 the origin is stored as an id, and is a document when live.
    Object.defineProperty(this.system, "origin", { get: () => game.messages.get(this._source.system.origin) ?? null });
  }

  getAssociatedActor() {
    return this.speakerActor ?? undefined;
  }
  /** Finds nothing once the item is used up. */
  getAssociatedItem() {
    return fromUuidSync(factsOf(this).item?.uuid) ?? undefined;
  }
  getAssociatedActivity() {
    return fromUuidSync(factsOf(this).activity?.uuid) ?? undefined;
  }
  getOriginatingMessage() {
    return game.messages.get(this._source.system.origin ?? this.flags.dnd5e?.originatingMessage) ?? this;
  }
  getAssociatedRolls(type) {
    return game.messages.filter(
      (other) =>
        other !== this &&
        other.getOriginatingMessage() === this &&
        (!type || type === (other.flags.dnd5e?.roll?.type ?? other.type)),
    );
  }
}
