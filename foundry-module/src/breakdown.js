/** A row's terms and marks, in words. */
import { t } from "./text.js";

/** @param {number} number */
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number)}`;

/** @param {RK.Term} term  Such as "Fighter d10", or "d20 (17, not 3)". */
function termLabel({ label, value, dice, rolls = [], dropped = [] }) {
  if (!dice) return label;
  const size = Math.abs(dice.scale ?? 1);
  const scale = size === 1 ? "" : size > 1 ? ` × ${size}` : ` ÷ ${Math.round(1 / size)}`;
  const faces = [rolls.join(", "), ...dropped.map((face) => t("Term.Dropped", { face }))].join(", ");
  const detail = faces === String(Math.abs(value)) ? "" : ` (${faces})`;
  return `${label} ${dice.count > 1 ? dice.count : ""}d${dice.faces}${detail}${scale}`.trim();
}

/**
 * @param {RK.Row} row
 * @returns {[string, string][]}  Each line's label and amount.
 */
export function breakdownLines(row) {
  if (typeof row.typed === "string") {
    return [[row.typed ? t("Term.TypedBy", { name: row.typed }) : t("Term.Typed"), String(row.total)]];
  }
  return (row.terms ?? []).map((term, index) => [termLabel(term), index ? signed(term.value) : String(term.value)]);
}

/** @param {RK.Row} row  Such as "14 d20 +3 Dexterity". */
export const breakdownText = (row) =>
  breakdownLines(row)
    .map(([label, amount]) => (typeof row.typed === "string" ? label : `${amount}\u00a0${label}`))
    .join(" ");

/** @param {RK.Row} row */
export const markLabels = (row) =>
  (row.marks ?? []).filter((mark) => mark !== "unset").map((mark) => t(`Mark.${mark}`));

/** @param {RK.Row} row  What it is for: the weapon of one turn among several, or all that was declared. */
export const declaredText = (row) => row.label || (row.declared ?? []).join(", ");

/** @param {RK.Account["lines"][number]} line */
export const spendLabel = ({ label, rolled }) => (rolled ? t("Ledger.Rolled", { label, rolled }) : label);

/** @param {string} side */
export const sideName = (side) => (["party", "foes", "neutral"].includes(side) ? t(`Side.${side}`) : side);
