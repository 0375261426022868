/** The Combat class. It sorts by the stored order, and hands rolls and round changes to the conductor. */
import { ask, chore } from "../conductor/queue.js";
import { cursorOf, keepUp, moveOn, onTurnEvent, vacate } from "../conductor/turn-events.js";
import { adjacentGroups } from "../integrations/dnd5e.js";
import { chosen, playing } from "../state/catalog.js";
import { awaitsRoll, inForce, markOf, recordOf } from "../state/flags.js";
import { compare, stillToAct } from "../state/ranking.js";
import { creatures, idOf } from "../state/rows.js";

/**
 * The combats whose turn events we run, in place of those that Foundry would.
 * @type {WeakSet<RK.Fight>}
 */
const walked = new WeakSet();

/**
 * Whether a correction has put a row on the wrong side of the current one, so that the next row is not next to act.
 * @param {RK.Fight} combat
 */
function outOfStep(combat) {
  const below = combat.turns.slice((combat.turn ?? -1) + 1).map(idOf);
  return String(below) !== String(stillToAct(combat, inForce(combat)));
}

/** Extend whichever class the game system has configured. A combat with no ruleset goes straight through. */
export function extendCombat() {
  const Configured = CONFIG.Combat.documentClass;
  /**
   * @template {Combat.SubType} [SubType=Combat.SubType]
   * @extends {Configured<SubType>}
   */
  class RoundkeeperCombat extends Configured {
    /**
     * Foundry calls this with no `this`.
     * @override
     * @param {RK.Fighter} a
     * @param {RK.Fighter} b
     */
    _sortCombatants(a, b) {
      const record = a.parent && inForce(a.parent);
      return record ? compare(record, a, b) : super._sortCombatants(a, b);
    }

    /** dnd5e's grouped rows. */
    createGroups() {
      /** @type {Dnd5e.Combat} */
      const base = Object.getPrototypeOf(RoundkeeperCombat.prototype);
      return adjacentGroups(this, base.createGroups?.call(this) ?? new Map());
    }

    /** @override */
    async nextTurn() {
      if (!inForce(this) || !this.round) return super.nextTurn();
      if (awaitsRoll(this)) await ask(this, { type: "begin" });
      else if (outOfStep(this)) await ask(this, { type: "turn" });
      else return super.nextTurn();
      return this;
    }

    /** @override */
    async nextRound() {
      if (!inForce(this) || !awaitsRoll(this)) return super.nextRound();
      await ask(this, { type: "begin" });
      return this;
    }

    /**
     * @override
     * @param {string | string[]} ids
     * @param {Combat.InitiativeOptions} [options]
     */
    async rollInitiative(ids, options = {}) {
      if (!playing(this) || markOf(options)) return super.rollInitiative(ids, options);
      const rows = [ids].flat();
      const again = rows.filter((id) => typeof this.combatants.get(id)?.initiative === "number");
      if (rows.length) await ask(this, { type: "roll", ids: rows, again });
      return this;
    }

    /**
     * @override
     * @param {Combat.InitiativeOptions} [options]
     */
    async rollAll(options = {}) {
      if (!playing(this) || markOf(options)) return super.rollAll(options);
      await ask(this, {
        type: "roll",
        ids: creatures(this)
          .filter((each) => each.isOwner)
          .map(idOf),
        all: true,
      });
      return this;
    }

    /**
     * @override
     * @param {Combat.InitiativeOptions} [options]
     */
    async rollNPC(options) {
      if (!playing(this)) return super.rollNPC(options);
      await ask(this, {
        type: "roll",
        ids: creatures(this)
          .filter((each) => each.isOwner && each.isNPC)
          .map(idOf),
      });
      return this;
    }

    /**
     * Every way to another round ends in an update of `round`. Ours takes its place.
     * @override
     * @param {Combat.UpdateData} changed
     * @param {Combat.Database.PreUpdateOptions} options
     * @param {User.Stored} user
     */
    async _preUpdate(changed, options, user) {
      const { round, turn, ...extra } = changed;
      const to = Number(round ?? this.round);
      if (markOf(options)) return super._preUpdate(changed, options, user);
      const begins = to > this.round || (to === this.round && typeof turn === "number");
      if (begins && inForce(this) && awaitsRoll(this)) {
        await ask(this, { type: "begin" });
        return false;
      }
      const ours = inForce(this) || (to > this.round ? chosen(this) : recordOf(this, to)?.order.ruleset);
      if (to === this.round || !ours) return super._preUpdate(changed, options, user);
      const place = typeof turn === "number" && turn < this.turns.length - 1 ? turn : null;
      await ask(this, { type: "round", to, turn: place, timed: "worldTime" in options, extra });
      return false;
    }

    /**
     * @override
     * @param {Combat.UpdateData} changed
     * @param {Combat.Database.OnUpdateOperation} options
     * @param {string} userId
     */
    _onUpdate(changed, options, userId) {
      const mark = markOf(options);
      const before = cursorOf(this);
      if (!mark && !before?.managed && !inForce(this)) {
        walked.delete(this);
        super._onUpdate(changed, options, userId);
        return keepUp(this);
      }
      walked.add(this);
      // Foundry does not sort again for a change of flags, and reads the current row before we could ask it to.
      const sorted = this.combatants.contents.sort(this._sortCombatants);
      const moved = sorted.some((combatant, place) => combatant !== this.turns[place]);
      if (moved) this.turns = sorted;
      super._onUpdate(changed, options, userId);
      if (moved) this.setupTurns();
      const navigated = mark || "round" in changed || "turn" in changed;
      if (navigated && options.turnEvents !== false) moveOn(this, mark?.handover);
      else keepUp(this);
    }

    /**
     * @override
     * @param {Combat.OnCreateDescendantDocumentsArgs} args
     */
    _onCreateDescendantDocuments(...args) {
      super._onCreateDescendantDocuments(...args);
      keepUp(this);
    }

    /**
     * @override
     * @param {Combat.OnUpdateDescendantDocumentsArgs} args
     */
    _onUpdateDescendantDocuments(...args) {
      if (inForce(this)) walked.add(this);
      super._onUpdateDescendantDocuments(...args);
      keepUp(this);
    }

    /**
     * @override
     * @param {Combat.OnDeleteDescendantDocumentsArgs} args
     */
    _onDeleteDescendantDocuments(...args) {
      const cursor = cursorOf(this);
      if (inForce(this)) walked.add(this);
      super._onDeleteDescendantDocuments(...args);
      if (!inForce(this) || !cursor?.current || this.combatants.has(cursor.current)) return keepUp(this);
      vacate(this);
      chore(this, { type: "vacated" });
    }

    static {
      onTurnEvent((combat, event, combatant) => /** @type {RoundkeeperCombat} */ (combat).#fire(event, combatant));
    }

    /**
     * @param {import("../conductor/turn-events.js").TurnEvent} event
     * @param {RK.Fighter | undefined} combatant
     */
    async #fire({ type, round, turn = 0, skipped = false }, combatant) {
      if (type === "startRound") await super._onStartRound({ round, skipped });
      else if (type === "endRound") await super._onEndRound({ round, skipped });
      else if (combatant && type === "startTurn") await super._onStartTurn(combatant, { round, turn, skipped });
      else if (combatant) await super._onEndTurn(combatant, { round, turn, skipped });
    }

    /**
     * @override
     * @param {RK.Fighter} combatant
     * @param {Combat.TurnEventContext} context
     */
    async _onStartTurn(combatant, context) {
      if (!walked.has(this)) await super._onStartTurn(combatant, context);
    }

    /**
     * @override
     * @param {RK.Fighter} combatant
     * @param {Combat.TurnEventContext} context
     */
    async _onEndTurn(combatant, context) {
      if (!walked.has(this)) await super._onEndTurn(combatant, context);
    }

    /**
     * @override
     * @param {Combat.RoundEventContext} context
     */
    async _onStartRound(context) {
      if (!walked.has(this)) await super._onStartRound(context);
    }

    /**
     * @override
     * @param {Combat.RoundEventContext} context
     */
    async _onEndRound(context) {
      if (!walked.has(this)) await super._onEndRound(context);
    }
  }
  CONFIG.Combat.documentClass = RoundkeeperCombat;
}
