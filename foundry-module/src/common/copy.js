/** Copy the fields that the engine asks for from live documents. What players can write is cut to a safe size. */
import { clip } from "./limits.js";

const MEMBERS = 64;

/** @type {WeakMap<RK.Shape, { path: string, keys: string[], member?: RK.Shape, usual?: unknown }[]>} */
const compiled = new WeakMap();

/**
 * @param {unknown} value
 * @returns {string | number | boolean | undefined}
 */
export function scalar(value) {
  if (typeof value === "string") return value ? clip(value) : undefined;
  if (typeof value === "number") return Number.isFinite(value) ? value : undefined;
  return typeof value === "boolean" ? value : undefined;
}

/**
 * The members of a collection, a set, an array or a table.
 * @param {unknown} value
 * @returns {unknown[]}
 */
export function members(value) {
  if (value instanceof Map || value instanceof Set) return [...value.values()];
  return value && typeof value === "object" ? Object.values(value) : [];
}

/**
 * @param {unknown} source
 * @param {string[]} keys
 */
function dig(source, keys) {
  let value = source;
  for (const key of keys) {
    if (!value || typeof value !== "object") return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

/**
 * @param {unknown} source
 * @param {string} path
 */
export const valueAt = (source, path) => dig(source, path.split("."));

/**
 * @param {unknown} source
 * @param {RK.Shape} shape
 * @returns {Record<string, unknown>}  By path. A field that is empty, missing or at its default is left out.
 */
export function copy(source, shape) {
  let fields = compiled.get(shape);
  if (!fields) {
    const paths = [...(shape.values ?? []), ...Object.keys(shape.lists ?? {})];
    fields = paths.map((path) => ({
      path,
      keys: path.split("."),
      member: shape.lists?.[path],
      usual: shape.defaults?.[path],
    }));
    compiled.set(shape, fields);
  }
  /** @type {Record<string, unknown>} */
  const copied = {};
  for (const { path, keys, member, usual } of fields) {
    const value = dig(source, keys);
    if (value === undefined || value === null || value === usual) continue;
    if (typeof value !== "object") {
      const plain = scalar(value);
      if (plain !== undefined) copied[path] = plain;
      continue;
    }
    const list = member
      ? members(value)
          .slice(0, MEMBERS)
          .map((each) => copy(each, member))
      : members(value)
          .slice(0, MEMBERS)
          .flatMap((each) => scalar(each) ?? []);
    if (list.length) copied[path] = list;
  }
  return copied;
}
