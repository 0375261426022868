/** A row's terms and marks, in words. */
import { t } from "./text.js";

/** @param {number} number */
const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number)}`;

/**
 * A die and how it fell, such as "d20 [17, not 3]". Empty for a modifier.
 * @param {RK.Term} term
 * @param {boolean} valueShown  The faces are left out if they only repeat the value.
 */
function diceText({ value, dice, rolls = [], dropped = [] }, valueShown) {
  if (!dice) return "";
  const size = Math.abs(dice.scale ?? 1);
  const scale = size === 1 ? "" : size > 1 ? ` × ${size}` : ` ÷ ${Math.round(1 / size)}`;
  const faces = [rolls.join(", "), ...dropped.map((face) => t("Term.Dropped", { face }))].join(", ");
  const detail = valueShown && faces === String(Math.abs(value)) ? "" : `\u00a0[${faces}]`;
  return `${dice.count > 1 ? dice.count : ""}d${dice.faces}${detail}${scale}`;
}

/**
 * @param {RK.Row} row
 * @returns {[string, string][]}  Each line's label and amount.
 */
export function breakdownLines(row) {
  if (typeof row.typed === "string") {
    return [[row.typed ? t("Term.TypedBy", { name: row.typed }) : t("Term.Typed"), String(row.total)]];
  }
  return (row.terms ?? []).map((term, index) => [
    `${diceText(term, true)} ${term.label}`.trim(),
    index ? signed(term.value) : String(term.value),
  ]);
}

/** @param {RK.Row} row  Such as "d20 [14] + 3 Dexterity". */
export function breakdownText(row) {
  if (typeof row.typed === "string") return breakdownLines(row)[0][0];
  const parts = (row.terms ?? []).map((term) => {
    const sign = (term.dice?.scale ?? term.value) < 0 ? "−" : "+";
    return `${sign}\u00a0${diceText(term, false) || Math.abs(term.value)} ${term.label}`.trim();
  });
  return parts.join(" ").replace(/^\+\s/, "");
}

/**
 * @param {RK.Row} row
 * @param {boolean} explained  Whether its breakdown may be seen. If not, following would betray a hidden leader.
 */
export const markLabels = (row, explained) =>
  (row.marks ?? [])
    .filter((mark) => mark !== "unset" && (explained || mark !== "follower"))
    .map((mark) => t(`Mark.${mark}`));

/** @param {RK.Row} row  What it is for: the weapon of one turn among several, or all that was declared. */
export const declaredText = (row) => row.label || (row.declared ?? []).join(", ");

/** @param {RK.Account["lines"][number]} line */
export const spendLabel = ({ label, rolled }) => (rolled ? t("Ledger.Rolled", { label, rolled }) : label);

/** @param {string} side */
export const sideName = (side) => (["party", "foes", "neutral"].includes(side) ? t(`Side.${side}`) : side);
