/** Foundry v13 ends no effect. Where the ruleset ends them at the round's boundary, the GM gets a list. */
import { h } from "../common/dom.js";
import { clamp, clip, NUMBER } from "../common/limits.js";
import { t } from "../common/text.js";
import { linked, request } from "../engine/link.js";
import { inForce, nameOf } from "../state/flags.js";
import { creatures, idOf } from "../state/rows.js";
import { cardData } from "./cards.js";
import { answered } from "./commit.js";

/** @param {RK.Fight} combat  Its round has just begun. */
export async function postEndings(combat) {
  if (game.release.generation >= 14 || !inForce(combat)?.durations || !linked()) return;
  const effects = creatures(combat).flatMap((creature) =>
    (creature.actor?.appliedEffects ?? []).flatMap(({ name, duration }) => {
      const [start_round, rounds, turns, seconds] = [
        duration.startRound,
        duration.rounds,
        duration.turns,
        duration.seconds,
      ].map((value) => (Number.isFinite(value) ? clamp(Number(value), NUMBER) : null));
      return start_round === null
        ? []
        : { combatant: idOf(creature), name: clip(name), start_round, rounds, turns, seconds };
    }),
  );
  if (!effects.length) return;
  const { round } = combat;
  const question = /** @type {const} */ ({
    type: "expire",
    round,
    round_seconds: CONFIG.time.roundTime || null,
    effects,
  });
  const reply = await request(question).catch(() => null);
  if (!reply?.endings.length) return;
  const lines = reply.endings.map(({ combatant, name, when }) =>
    h("li", {}, t(`Durations.${when}`, { effect: name, name: nameOf(combat, combatant) })),
  );
  const card = cardData("gm", t("Durations.Title", { round }), [h("ul", {}, lines)]);
  await answered(ChatMessage.implementation.createDocuments([card]));
}
