/** The conductor's calls to the engine for an order, and what it stores of the answer. */
import { notify, Refusal, t } from "../common/text.js";
import { Away, request } from "../engine/link.js";
import { systemSetting, tableOf } from "../engine/table.js";
import { catalog, chosen, infoOf, playing, sourceOf } from "../state/catalog.js";
import { hasEnded, keyOf, planOf, stateOf } from "../state/flags.js";
import { creatures, rowId } from "../state/rows.js";
import { postCards } from "./cards.js";
import { commit } from "./commit.js";
import { refreshCatalog, warnAway } from "./engine-status.js";

const TRIES = 4;

/** @param {RK.Fight} combat  All that an order depends on, but for the sheets. */
const basis = (combat) =>
  JSON.stringify([chosen(combat), creatures(combat).map((each) => [each.id, each.isDefeated, each.initiative])]);

/**
 * Ask for an order. If roster, totals or ruleset change during the wait, the reply is dropped and it is asked again.
 * @param {RK.Fight} combat
 * @param {() => (RK.Request & { type: "decide" | "amend" }) | null} build  Null if there is nothing to ask.
 * @param {{ round?: number, opening?: Promise<unknown> }} [meanwhile]  A round that is being opened during the wait.
 * @returns {Promise<RK.Decided | null>}  Null if the engine gave no order. The GM has then been told.
 * @throws {Overtaken}
 */
export async function askForOrder(combat, build, { round = combat.round, opening } = {}) {
  opening?.catch(() => {}); // It is awaited below.
  let reply = null;
  for (let tries = 0, asked = ""; tries < TRIES && asked !== basis(combat); tries++) {
    try {
      if (!catalog()) await refreshCatalog();
      asked = basis(combat);
      const message = build();
      reply = message && (await request(message));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof Away) warnAway();
      else notify("error", error.message);
      [reply, tries] = [null, TRIES];
    }
    await opening;
    if (combat.round !== round || hasEnded(combat)) throw new Overtaken();
  }
  return reply;
}

/** The round changed, or the combat ended, during a wait. The command is dropped without a word. */
export class Overtaken extends Error {}

/**
 * @param {RK.Fight} combat
 * @param {RK.Order} order
 * @param {string[]} roll
 * @param {{ again?: boolean, reprice?: boolean, ruleset?: string }} [options]
 * @returns {RK.Request & { type: "amend" }}
 */
export function amending(combat, order, roll, { ruleset = order.ruleset || playing(combat), ...options } = {}) {
  const table = tableOf(combat, [ruleset], { round: order.round });
  return { type: "amend", ruleset: sourceOf(ruleset), table, order, roll, ...options };
}

/**
 * The record that holds an answer.
 * @param {RK.Decided} reply
 * @param {Partial<RK.Round>} [base]
 * @returns {RK.Round}
 */
export const recordFrom = ({ order, lairs }, base = {}) => ({
  ...base,
  order,
  lairs,
  durations: infoOf(order.ruleset)?.round_durations,
});

/**
 * @param {RK.Fight} combat
 * @param {RK.Menu[]} menus
 * @returns {Record<string, string>}  Those that differ from the stored ones.
 */
export function changedMenus(combat, menus) {
  const texts = menus.map((menu) => [menu.combatant, JSON.stringify(menu)]);
  return Object.fromEntries(texts.filter(([id, text]) => stateOf(combat).menus?.[id] !== text));
}

/**
 * Write an answer to the tracker, and post its cards.
 * @param {RK.Fight} combat
 * @param {RK.Decided} reply
 * @param {RK.Order | undefined} before  The order that the rows were carried over from.
 * @param {import("./commit.js").Change} change
 */
export async function apply(combat, reply, before, change) {
  const { order } = reply;
  const draws = new Map(before?.rows.map((row) => [rowId(row), String(row.tie)]));
  const rolled = order.rows.filter((row) => row.terms?.length && draws.get(rowId(row)) !== String(row.tie));

  const told = stateOf(combat).told ?? [];
  const notices = [...reply.notices, ...rivalSettings()].filter((notice) => !told.includes(notice));
  /** @type {RK.State} */
  const state = { ...change.state };
  if (notices.length) state.told = [...told, ...notices].slice(-200);
  if (reply.menus.length) state.menus = changedMenus(combat, reply.menus);
  for (const { combatant } of rolled) {
    const { edge, boon, ...rest } = planOf(combat, combatant);
    if (edge || boon) state.plans = { ...state.plans, [combatant]: JSON.stringify(rest) };
  }
  const mark = { ...change.mark, rolled: reply.from_spends ? [] : rolled.map(rowId) };
  // The cards do not wait for the write's answer, which may be lost although the write was made.
  try {
    await commit(combat, { ...change, state, mark });
  } finally {
    if (stateOf(combat).shown === order.round && wasWritten(combat, order, rolled)) {
      await postCards(combat, order, mark.decided && rolled.length ? order.rows : rolled, notices);
    }
  }
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Order} order
 * @param {RK.Row[]} rolled
 */
const wasWritten = (combat, order, [row]) =>
  !row || Boolean(stateOf(combat).rounds?.[keyOf(order.round)]?.includes(JSON.stringify(row.tie)));

/** What to turn off in a game system that rolls new orders of its own. */
function rivalSettings() {
  return (catalog()?.fields.rivals ?? [])
    .filter(({ setting, harmless }) => ![undefined, ...harmless].some((value) => value === systemSetting(setting)))
    .map(({ advice }) => t("Notice.Rival", { advice }));
}
