/** Every command that the conductor takes. Each checks for itself who may give it. */
import { Unanswered } from "../conductor/commit.js";
import { Overtaken } from "../conductor/orders.js";
import { chore, handlers } from "../conductor/queue.js";
import { moveOn } from "../conductor/turn-events.js";
import { inForce } from "../state/flags.js";
import { actNext, delay, settleTie, undo } from "./corrections.js";
import { declare, plan, refreshMenus, surpriseSide } from "./declarations.js";
import { foundryRoll } from "./fallback.js";
import { restartTimer, rollAsked, setAway, setReady } from "./readiness.js";
import { roll, rollAgain } from "./rolls.js";
import { begin, changeRound } from "./rounds.js";
import { editSpend } from "./spends.js";
import { mirror, tidy } from "./tidy.js";
import { endTurn, fillVacancy } from "./turns.js";

/** @type {Record<string, (job: RK.Job) => Promise<unknown>>} */
const COMMANDS = {
  round: changeRound,
  begin,
  turn: endTurn,
  vacated: fillVacancy,
  foundryRoll,
  roll,
  again: rollAgain,
  declare,
  plan,
  menus: refreshMenus,
  surprise: surpriseSide,
  ready: setReady,
  rollAsked,
  away: setAway,
  timer: restartTimer,
  tie: settleTie,
  delay,
  actNext,
  undo,
  spend: editSpend,
  mirror,
  tidy,
};

/** After these, someone may be left with no row, or a ledger unpriced. */
const UNTIDY = ["round", "begin", "turn", "vacated", "undo", "rollAsked", "ready"];

export function registerCommands() {
  for (const [type, run] of Object.entries(COMMANDS)) {
    handlers.set(type, async (job) => {
      try {
        await run(job);
        if (UNTIDY.includes(type)) chore(job.combat, { type: "tidy" });
      } catch (error) {
        if (!(error instanceof Overtaken || error instanceof Unanswered)) throw error;
        // A write that was made with no answer has fired no hook here, so its turn events are still to run.
        if (error instanceof Unanswered && inForce(job.combat)) moveOn(job.combat);
        // Whatever was written, `tidy` finishes it. It does not retry for ever against a server that is gone.
        if (type !== "tidy") chore(job.combat, { type: "tidy" });
        if (error instanceof Unanswered) throw error;
      }
    });
  }
}
