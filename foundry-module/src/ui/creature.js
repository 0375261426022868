/** One creature's window: its place in this round, its marks, its spends and what its items count as. */
import { sideName, spendLabel } from "../common/breakdown.js";
import { button, changed, chip, field, h, iconButton, select } from "../common/dom.js";
import { t } from "../common/text.js";
import { ask } from "../conductor/queue.js";
import { catalog, declares, infoOf, playing, readsPlay } from "../state/catalog.js";
import { hasEnded, inForce, ledgerOf, planOf } from "../state/flags.js";
import { mayFollow, tiedWith } from "../state/permissions.js";
import { ranksOf, stillToAct } from "../state/ranking.js";
import { creatureOf, creatures, firstRow, idOf, isOpen } from "../state/rows.js";
import { rule } from "../state/rulings.js";
import { Window, windowFor } from "./window.js";

/** @typedef {[string, string]} Choice */

class CreatureWindow extends Window {
  /** @override */
  static DEFAULT_OPTIONS = {
    classes: ["rk-creature-window"],
    window: { title: "ROUNDKEEPER.Creature.Open", icon: "fa-solid fa-sliders" },
    position: { width: 440 },
  };

  /** @type {RK.Fight | null} */
  combat = null;
  row = "";

  /** @override */
  draw() {
    const { combat, row } = this;
    const creature = combat && !hasEnded(combat) && creatureOf(combat, row);
    if (!combat || !creature || !playing(combat)) return null;
    const section = (/** @type {string} */ key, /** @type {import("../common/dom.js").Child[]} */ fields) =>
      fields.some(Boolean) && h("fieldset", {}, h("legend", {}, t(`Creature.${key}`)), fields);
    const sections = [
      section("Place", place(combat, creature, row)),
      readsPlay(combat) && creature.actor && section("Spends", spends(combat, creature)),
      creature.actor && section("Marks", marks(combat, creature, creature.actor)),
      game.user.isGM && (declares(combat) || readsPlay(combat)) && section("Items", items(combat, creature)),
    ];
    return [h("h4", {}, creature.name), h("div", { class: "rk-scroll" }, sections)];
  }
}

/**
 * @param {RK.Fight} combat
 * @param {string} row
 */
export const openCreature = (combat, row) => windowFor("roundkeeper-creature", CreatureWindow, { combat, row }).open();

/**
 * @param {RK.Fight} combat
 * @param {RK.Fighter} creature
 * @param {string} row
 */
function place(combat, creature, row) {
  const record = inForce(combat);
  if (!record || record.line || !ranksOf(record).rows.has(row)) return [];
  const name = (/** @type {string} */ id) => combat.combatants.get(id)?.name ?? "";
  const order = (/** @type {string} */ type, /** @type {Partial<RK.Command>} */ rest = {}) =>
    ask(combat, { type, combatant: row, ...rest });
  const ties = [-1, 1].map((step) => {
    const other = tiedWith(combat, record, game.user, row, step);
    return (
      other &&
      button(t(step < 0 ? "Creature.Before" : "Creature.After", { name: name(other) }), () =>
        order("tie", { on: step < 0 }),
      )
    );
  });
  const waiting = combat.combatant ? stillToAct(combat, record) : [];
  const due = waiting.includes(row) || combat.combatant?.id === row;
  const later = waiting.slice(waiting.indexOf(row) + 1).filter((id) => combat.combatants.get(id)?.visible);
  const delays = later.map((id) => /** @type {Choice} */ ([id, name(id)]));
  const gm = game.user.isGM && [
    creature.actor && button(t("Creature.Again"), () => order("again")),
    combat.combatant && !due && button(t("Creature.ActNext"), () => order("actNext")),
  ];
  return [
    ties.some(Boolean) && field(t("Creature.Tie"), ...ties),
    due &&
      delays.length > 0 &&
      field(
        t("Creature.Delay"),
        select([["", ""], ...delays], "", (value) => value && order("delay", { value }), { name: "delay" }),
      ),
    gm && gm.some(Boolean) && h("div", { class: "rk-line" }, gm),
  ];
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Fighter} creature
 */
function spends(combat, creature) {
  const edit = (/** @type {Partial<RK.Command>} */ rest) =>
    ask(combat, { type: "spend", combatant: idOf(creature), ...rest });
  const lines = ledgerOf(combat).accounts.find((each) => each.combatant === creature.id)?.lines ?? [];
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.currentTarget);
    const data = new FormData(form);
    edit({ label: String(data.get("label")), cost: data.get("cost") ? Number(data.get("cost")) : null });
    form.reset();
  };
  const rows = lines.map((line) => {
    const price = (/** @type {number} */ cost) => edit({ spend: line.id, label: line.label, cost });
    const cost = { type: "number", value: line.cost, "aria-label": t("Ledger.Cost"), disabled: !game.user.isGM };
    return h(
      "div",
      { class: "rk-line rk-spend" },
      h(line.edited && !line.cost ? "s" : "span", { class: "rk-grow" }, spendLabel(line)),
      h("input", { ...cost, onchange: changed((value) => price(Number(value))) }),
      game.user.isGM &&
        (line.edited
          ? iconButton("rotate-left", t("Ledger.Restore"), () => edit({ spend: line.id, on: false }))
          : iconButton("xmark", t("Ledger.Strike"), () => price(0))),
    );
  });
  const words = (/** @type {string} */ key) => ({ placeholder: t(key), "aria-label": t(key) });
  return [
    h("div", {}, rows),
    h(
      "form",
      { class: "rk-line", onsubmit },
      h("input", { type: "text", name: "label", required: true, maxlength: 80, ...words("Ledger.What") }),
      game.user.isGM && h("input", { type: "number", name: "cost", ...words("Ledger.Cost") }),
      h("button", { type: "submit" }, t("Ledger.Add")),
    ),
  ];
}

/**
 * @param {RK.Fight} combat
 * @param {RK.Fighter} creature
 * @param {Actor.Implementation} actor
 */
function marks(combat, creature, actor) {
  const id = idOf(creature);
  const [plan, row, info] = [planOf(combat, id), firstRow(combat, id), infoOf(playing(combat))];
  const set = (/** @type {RK.Plan} */ changes) => ask(combat, { type: "plan", ids: [id], plan: changes });
  const flags = actor.flags.roundkeeper ?? {};
  const onActors = (/** @type {Actor.Implementation[]} */ actors, /** @type {typeof flags} */ ruling) =>
    rule(actors, ruling).then(() => ask(combat, { type: "menus" }));

  const leaders = creatures(combat).filter((each) => each !== creature && (game.user.isGM || isOpen(each)));
  const unknown = plan.leader === undefined && row?.marks?.includes("follower");
  /** @type {Choice[]} */
  const follows = [
    ["", t("Creature.Nobody")],
    ...leaders.map((each) => /** @type {Choice} */ ([idOf(each), each.name ?? ""])),
  ];
  if (unknown) follows.push([id, t("Creature.Summoner")]);
  const classes = row?.choices?.map((name) => /** @type {Choice} */ ([name, name])) ?? [];
  const own = [
    field(
      t("Creature.Follows"),
      select(follows, unknown ? id : (plan.leader ?? ""), (leader) => leader !== id && set({ leader }), {
        name: "leader",
        disabled: !mayFollow(combat, game.user, id),
      }),
    ),
    classes.length > 0 &&
      field(
        t("Creature.Class"),
        select(
          [["", t("Creature.Larger")], ...classes],
          flags.class ?? "",
          (value) => onActors([actor], { class: value }),
          { name: "class" },
        ),
      ),
  ];
  if (!game.user.isGM) return own;

  const edges = [0, 1, -1].map((edge) => /** @type {Choice} */ ([String(edge), t(`Creature.Edge.${edge}`)]));
  const text = (
    /** @type {string} */ name,
    /** @type {string} */ hint,
    /** @type {(value: string) => unknown} */ change,
  ) =>
    h("input", {
      type: "text",
      name,
      value: Reflect.get(flags, name) ?? "",
      placeholder: hint,
      onchange: changed(change),
    });
  const circumstances = /** @type {NonNullable<RK.Plan["circumstances"]>} */ (info?.circumstances ?? []).map((name) => {
    const others = plan.circumstances?.filter((each) => each !== name) ?? [];
    const toggle = (/** @type {boolean} */ on) => set({ circumstances: on ? [...others, name] : others });
    return chip(t(`Circumstance.${name}`), Boolean(plan.circumstances?.includes(name)), toggle);
  });
  const boon = {
    type: "number",
    name: "boon",
    value: plan.boon || "",
    placeholder: t("Creature.Boon"),
    "aria-label": t("Creature.Boon"),
  };
  return [
    field(
      t("Creature.NextRoll"),
      select(edges, String(plan.edge ?? 0), (edge) => set({ edge: Number(edge) }), { name: "edge" }),
      h("input", { ...boon, onchange: changed((value) => set({ boon: Number(value) })) }),
    ),
    ...own,
    field(
      t("Creature.Side"),
      text("side", sideName(row?.side ?? ""), (side) => onActors([actor], { side })),
    ),
    info?.class_die &&
      field(
        t("Creature.Die"),
        text("die", t("Creature.DieHint"), (die) => onActors(sheets(creature), { die })),
      ),
    h(
      "div",
      { class: "rk-chips" },
      chip(t("Mark.surprised"), Boolean(plan.surprised), (surprised) => set({ surprised })),
      circumstances,
    ),
  ];
}

/**
 * The sheets that a ruling goes on. For an unlinked token also the base actor's, so that it holds for the next fight.
 * @param {RK.Fighter} creature
 */
const sheets = ({ actor, token }) => [...new Set([token?.baseActor, actor])].flatMap((each) => each ?? []);

/**
 * @param {RK.Fight} combat
 * @param {RK.Fighter} creature
 */
function items(combat, creature) {
  const { fields, kinds = [] } = catalog() ?? {};
  const usable = (/** @type {Item.Implementation} */ item) =>
    (!fields?.item_types || fields.item_types.includes(item.type)) && !fields?.class_types?.includes(item.type);
  const own = creature.actor?.items.filter(usable) ?? [];
  if (!own.length) return [];
  const item =
    own.find((each) => each.id === chosenItem) ?? own.find((each) => String(each.type) === "weapon") ?? own[0];
  const flags = item.flags.roundkeeper ?? {};
  const copies = sheets(creature).flatMap((actor) => actor.items.get(item.id ?? "") ?? []);
  const onItem = (/** @type {typeof flags} */ ruling) =>
    rule(copies, ruling).then(() => ask(combat, { type: "menus" }));
  const pick = (/** @type {string} */ id) => ((chosenItem = id), openCreature(combat, idOf(creature)));
  const names = own.map((each) => /** @type {Choice} */ ([each.id, each.name]));
  const speed = { type: "number", name: "speed", value: flags.speed ?? "", placeholder: t("Creature.ByRules") };
  return [
    field(t("Creature.Item"), select(names, item.id ?? "", pick, { name: "item" })),
    field(
      t("Creature.Kind"),
      select([["", t("Creature.ByRules")], ...kinds], flags.kind ?? "", (kind) => onItem({ kind }), { name: "kind" }),
    ),
    declares(combat) &&
      field(
        t("Creature.Speed"),
        h("input", {
          ...speed,
          onchange: changed((value) => onItem({ speed: value ? Math.trunc(Number(value)) : null })),
        }),
      ),
  ];
}

/** The item whose rulings are shown. */
let chosenItem = "";
