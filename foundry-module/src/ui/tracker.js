/** Add to Foundry's tracker: our header, and on each row its marks, declaration, breakdown and next total. */
import { breakdownLines, declaredText, markLabels, spendLabel } from "../common/breakdown.js";
import { h, iconButton, morph } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask } from "../conductor/queue.js";
import { beforeFirstRoll, infoOf, playing, readsPlay } from "../state/catalog.js";
import { inForce, ledgerOf, planOf } from "../state/flags.js";
import { ranksOf } from "../state/ranking.js";
import { creatureOf, idOf, maySee, owns, rowId } from "../state/rows.js";
import { openCreature } from "./creature.js";
import { header } from "./header.js";

/**
 * @param {[string, string][]} lines
 * @param {[string, string]} last
 */
const tooltip = (lines, last) =>
  h(
    "table",
    { class: "rk-tooltip" },
    [...lines, last].map(([label, amount]) => h("tr", {}, h("td", {}, label), h("td", {}, amount))),
  ).outerHTML;

/**
 * A partial render keeps old nodes, so this can run on what it has drawn before.
 * @param {foundry.applications.sidebar.tabs.CombatTracker} app
 * @param {HTMLElement} element
 */
export function drawTracker(app, element) {
  const combat = app.viewed;
  const [old, fresh] = [element.querySelector(".rk-header"), header(combat)];
  if (old && fresh) morph(old, fresh);
  else if (fresh) element.querySelector(".combat-tracker-header")?.append(fresh);
  else old?.remove();
  for (const added of element.querySelectorAll(".rk-added")) added.remove();
  if (!combat || !playing(combat)) return;

  const view = viewOf(combat);
  for (const item of element.querySelectorAll("li.combatant[data-combatant-id]")) {
    const combatant = combat.combatants.get(item.getAttribute("data-combatant-id") ?? "");
    if (combatant) drawRow(item, combatant, view);
  }
  // dnd5e folds like creatures into a row with no number.
  for (const group of element.querySelectorAll(".combatant-group")) {
    const member = group.querySelector("[data-combatant-id]");
    const total = combat.combatants.get(member?.getAttribute("data-combatant-id") ?? "")?.initiative;
    const cell = group.querySelector(".group-header .token-initiative");
    const explained = member?.querySelector(".token-initiative")?.getAttribute("data-tooltip-html") ?? undefined;
    cell?.prepend(h("span", { class: "rk-added rk-total", "data-tooltip-html": explained }, total));
    const notes = [...group.querySelectorAll("[data-combatant-id]")].map((each) => each.querySelector(".rk-note"));
    const [note] = notes;
    if (note && notes.every((other) => note.isEqualNode(other)))
      group.querySelector(".group-header .token-name")?.append(note.cloneNode(true));
  }
}

/** @param {RK.Fight} combat  What all rows draw from. */
function viewOf(combat) {
  const record = inForce(combat);
  const rows = record?.order.rows ?? [];
  const seen = rows.filter((row) => combat.combatants.get(rowId(row))?.visible && !row.marks?.includes("follower"));
  // Only rows that this user sees count, or the mark would give a hidden creature away.
  const tied = seen.filter((row, index) => row.total !== null && row.total === seen[index + 1]?.total);
  const mine = rows.filter((row) => owns(game.user, combat.combatants.get(row.combatant)));
  return {
    combat,
    record,
    simultaneous: new Set(record?.order.simultaneous ? tied.map((row) => row.total) : []),
    moved: new Set(record?.moves?.map(([id]) => id)),
    sides: new Set(mine.map((row) => row.side)),
    pool: readsPlay(combat) ? infoOf(playing(combat))?.pool : null,
    ledger: ledgerOf(combat),
    early: beforeFirstRoll(combat),
  };
}

/**
 * @param {Element} item
 * @param {RK.Fighter} combatant
 * @param {ReturnType<typeof viewOf>} view
 */
function drawRow(item, combatant, view) {
  const { combat, record } = view;
  const id = idOf(combatant);
  const recorded = record ? ranksOf(record).rows.get(id) : undefined;
  const row = recorded?.total === combatant.initiative ? recorded : undefined;
  const creature = combat.combatants.get(recorded?.combatant ?? id) ?? creatureOf(combat, id) ?? combatant;
  const open = maySee(creature);

  const marks = row ? markLabels(row, open) : [];
  if (row && view.simultaneous.has(row.total)) marks.push(t("Mark.simultaneous"));
  if (view.moved.has(id)) marks.push(t("Mark.moved"));
  const declared = row && open ? declaredText(row) : "";
  const next = row && nextTotal(row, creature, view);
  if (marks.length || declared || next) {
    const tags = marks.map((mark) => h("span", { class: "rk-mark" }, mark));
    const what = declared && h("span", { class: "rk-declared", "data-tooltip-text": declared }, declared);
    item.querySelector(".token-name")?.append(h("div", { class: "rk-added rk-note" }, what, next, tags));
  }

  const cell = item.querySelector(".token-initiative");
  const lines = row && open ? breakdownLines(row) : [];
  if (lines.length) cell?.setAttribute("data-tooltip-html", tooltip(lines, [t("Term.Total"), String(row?.total)]));
  else cell?.removeAttribute("data-tooltip-html");
  const rollable = !record?.line && (!row || row.marks?.includes("unset"));
  item.classList.toggle("rk-no-roll", combatant.initiative === null && !rollable);

  if (!owns(game.user, creature)) return;
  const controls = [iconButton("sliders", t("Creature.Open"), () => openCreature(combat, id))];
  if (game.user.isGM && view.early && creature.actor) {
    const surprised = Boolean(planOf(combat, idOf(creature)).surprised);
    const toggle = () => ask(combat, { type: "plan", ids: [id], plan: { surprised: !surprised } });
    controls.push(iconButton("face-surprise", t("Mark.surprised"), toggle, { "aria-pressed": String(surprised) }));
  }
  const bar = item.querySelector(".combatant-controls");
  bar?.insertBefore(h("span", { class: "rk-added rk-controls" }, controls), bar.querySelector(".token-effects"));
}

/**
 * Next round's total so far. Players see it for their own side, and the spends for player characters.
 * @param {RK.Row} row
 * @param {RK.Fighter} creature
 * @param {ReturnType<typeof viewOf>} view
 */
function nextTotal(row, creature, { pool, ledger, sides }) {
  if (typeof pool !== "number" || !creature.actor || creature.isDefeated) return null;
  if (!game.user.isGM && !sides.has(row.side)) return null;
  const account = ledger.accounts.find((each) => each.combatant === row.combatant);
  const total = `${account?.total ?? pool}${ledger.behind ? "?" : ""}`;
  /** @type {[string, string][]} */
  const lines = (account?.lines ?? []).map((line) => [spendLabel(line), `−${line.cost}`.replace("−-", "+")]);
  const explained = tooltip([[t("Ledger.Pool"), String(pool)], ...lines], [t("Ledger.Title"), total]);
  return h(
    "span",
    { class: "rk-next", "data-tooltip-html": maySee(creature) && explained },
    t("Ledger.Next", { total }),
  );
}
