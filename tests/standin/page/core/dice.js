// Rolls: dice, numbers, arithmetic, brackets and the usual functions.
import { CONFIG, notModelled } from "./env.js";
import { deepClone, getProperty } from "./utils.js";

class RollTerm {
  constructor({ options = {}, evaluated = false } = {}) {
    this.options = options;
    this._evaluated = evaluated;
  }
  get flavor() {
    return this.options.flavor ?? "";
  }
  get formula() {
    return this.expression + (this.flavor ? `[${this.flavor}]` : "");
  }
  get isDeterministic() {
    return true;
  }
  evaluate() {
    this._evaluated = true;
    return this;
  }
  toJSON() {
    const { _evaluated, ...fields } = this;
    return { class: this.constructor.name, ...fields, evaluated: _evaluated };
  }
}

export class NumericTerm extends RollTerm {
  constructor(data) {
    super(data);
    this.number = Number(data.number);
  }
  get expression() {
    return String(this.number);
  }
  get total() {
    return this.number;
  }
}

export class OperatorTerm extends RollTerm {
  constructor(data) {
    super({ ...data, evaluated: true });
    this.operator = data.operator;
  }
  get expression() {
    return ` ${this.operator} `;
  }
  get total() {
    return this.operator;
  }
}

/** Brackets, with or without a function's name before them. */
class ParentheticalTerm extends RollTerm {
  constructor(data) {
    super(data);
    Object.assign(this, { fn: data.fn, args: data.args, total: data.total });
  }
  get expression() {
    return `${this.fn}(${this.args.join(",")})`;
  }
  get isDeterministic() {
    return this.args.every((formula) => new Roll(formula).isDeterministic);
  }
  evaluate(options) {
    const values = this.args.map((formula) => new Roll(formula)._evaluate(options).total);
    this.total = this.fn ? Math[this.fn](...values) : values[0];
    return super.evaluate();
  }
}

export class Die extends RollTerm {
  constructor({ number = 1, faces = 6, modifiers = [], results = [], ...rest } = {}) {
    super({ evaluated: results.length > 0, ...rest });
    Object.assign(this, { number, faces, modifiers, results });
  }
  get expression() {
    return `${this.number}d${this.faces}${this.modifiers.join("")}`;
  }
  get isDeterministic() {
    return false;
  }
  get values() {
    return this.results.filter(({ active }) => active).map((face) => face.count ?? face.result);
  }
  get total() {
    return this._evaluated ? this.values.reduce((sum, value) => sum + value, 0) : undefined;
  }

  evaluate({ minimize, maximize, forced = [] } = {}) {
    const roll = () => {
      const random = minimize ? 1 : maximize ? this.faces : 1 + Math.floor(Math.random() * this.faces);
      this.results.push({ result: (this.faces === 20 && forced.shift()) || random, active: true });
    };
    while (this.results.length < this.number) roll();
    for (const modifier of this.modifiers) {
      const [, name, digits] = modifier.match(/([a-z]+)=?(\d*)/);
      const n = Number(digits || 1);
      if (name === "adv" || name === "dis") roll();
      const live = this.results.filter(({ active }) => active);
      if (name === "r") {
        for (const face of live.filter(({ result }) => result === n)) {
          Object.assign(face, { active: false, rerolled: true });
          roll();
        }
      } else if (["kh", "kl", "adv", "dis"].includes(name)) {
        live.sort((a, b) => (name === "kh" || name === "adv" ? b.result - a.result : a.result - b.result));
        for (const face of live.slice(n)) Object.assign(face, { active: false, discarded: true });
      } else if (name === "min" || name === "max") {
        for (const face of live) if (name === "min" ? face.result < n : face.result > n) face.count = n;
      } else notModelled(`the dice modifier "${modifier}"`);
    }
    return super.evaluate();
  }
}

/** Split at the given characters, outside brackets, and keep them. */
function splitOutsideBrackets(text, separators) {
  const pieces = [""];
  let depth = 0;
  for (const character of text) {
    depth += "([".includes(character) - ")]".includes(character);
    if (!depth && separators.includes(character)) pieces.push(character, "");
    else pieces[pieces.length - 1] += character;
  }
  return pieces.map((piece) => piece.trim()).filter(Boolean);
}

function parseTerm(piece) {
  const [, text, flavor] = piece.match(/^(.*?)(?:\[([^\]]*)\])?$/s);
  const options = flavor ? { flavor } : {};
  if (/^[-+*/]$/.test(text)) return new OperatorTerm({ operator: text });
  if (/^\d*\.?\d+$/.test(text)) return new NumericTerm({ number: text, options });
  const die = text.match(/^(\d*)d(\d+)([a-z][a-z=\d]*)?$/i);
  if (die) {
    const modifiers = die[3]?.match(/adv|dis|[a-z]+=?\d*/g) ?? [];
    return new Die({ number: Number(die[1] || 1), faces: Number(die[2]), modifiers, options });
  }
  const call = text.match(/^(|floor|ceil|round|abs|min|max)\((.*)\)$/);
  if (!call) throw new Error(`Unresolved StringTerm ${piece}`);
  const args = splitOutsideBrackets(call[2], ",").filter((argument) => argument !== ",");
  return new ParentheticalTerm({ fn: call[1], args, options });
}

function totalOf(terms) {
  const products = [];
  let sign = 1;
  let factor = null;
  for (const { total } of terms) {
    if (total === "-") sign = -sign;
    else if (total === "*" || total === "/") factor = total;
    else if (total !== "+") {
      const value = sign * total;
      products.push(factor ? (factor === "*" ? products.pop() * value : products.pop() / value) : value);
      [sign, factor] = [1, null];
    }
  }
  return products.reduce((sum, value) => sum + value, 0);
}

export class Roll {
  constructor(formula = "", data = {}, options = {}) {
    Object.assign(this, { data, options, _evaluated: false, _total: undefined });
    this.terms = splitOutsideBrackets(Roll.replaceFormulaData(formula, data, { missing: "0" }), "+-*/").map(parseTerm);
  }
  get formula() {
    return this.terms
      .map((term) => term.formula)
      .join("")
      .trim();
  }
  get total() {
    return this._total;
  }
  get dice() {
    return this.terms.filter((term) => term instanceof Die);
  }
  get isDeterministic() {
    return this.terms.every((term) => term.isDeterministic);
  }

  static create(...args) {
    return new Roll(...args);
  }

  static replaceFormulaData(formula, data, { missing } = {}) {
    return formula.replace(/@([a-z.0-9_-]+)/gi, (match, path) =>
      String(getProperty(data, path) ?? missing ?? match).trim(),
    );
  }

  static fromTerms(terms, options = {}) {
    const states = new Set(terms.filter((term) => !(term instanceof OperatorTerm)).map((term) => term._evaluated));
    if (states.size > 1) throw new Error("Roll.fromTerms needs terms that are all evaluated, or none");
    const roll = Object.assign(new this("", {}, options), { terms });
    return states.has(true) ? roll._evaluate() : roll;
  }

  static fromData(data) {
    const cls =
      CONFIG.Dice.rolls.find(({ name }) => name === data.class) ?? notModelled(`the roll class ${data.class}`);
    const types = { Die, NumericTerm, OperatorTerm, ParentheticalTerm };
    const terms = data.terms.map((term) => new types[term.class](deepClone(term)));
    return Object.assign(new cls("", {}, data.options), { terms, _total: data.total, _evaluated: data.evaluated });
  }
  static fromJSON(json) {
    return this.fromData(JSON.parse(json));
  }

  _evaluate(options) {
    if (this._evaluated) throw new Error("The Roll has already been evaluated and is now immutable");
    for (const term of this.terms) if (!term._evaluated) term.evaluate(options);
    return Object.assign(this, { _total: totalOf(this.terms), _evaluated: true });
  }
  async evaluate(options) {
    return this._evaluate(options);
  }
  evaluateSync(options = {}) {
    if (this.isDeterministic || options.minimize || options.maximize) return this._evaluate(options);
    throw new Error("This Roll contains terms that cannot be synchronously evaluated");
  }
  clone() {
    return new this.constructor(this.formula, this.data, this.options);
  }

  toJSON() {
    const { options, formula, terms, total } = this;
    return { class: this.constructor.name, options, dice: [], formula, terms, total, evaluated: this._evaluated };
  }

  async toMessage(data = {}, { rollMode, messageMode, create = true } = {}) {
    if (!this._evaluated) await this.evaluate();
    const cls = CONFIG.ChatMessage.documentClass;
    const message = { content: String(this.total), sound: CONFIG.sounds.dice, ...data, rolls: [this] };
    cls.applyRollMode(message, messageMode ?? rollMode ?? "roll");
    return create ? cls.create(message) : new cls(message).toObject();
  }
}
