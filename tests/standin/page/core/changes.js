// Update data: the v14 operators, diffing and merging. On the wire, both versions use "-=key" and "==key".
import { CONFIG, isV14 } from "./env.js";
import { deepClone, isEmpty, isPlain, randomID } from "./utils.js";

export class ForcedDeletion {}

export class ForcedReplacement {
  static create(value) {
    return Object.assign(new ForcedReplacement(), { value });
  }
}

export function toPrefixes(changes) {
  if (Array.isArray(changes)) return changes.map(toPrefixes);
  if (!isPlain(changes)) return changes;
  return Object.fromEntries(
    Object.entries(changes).map(([key, value]) => {
      if (value instanceof ForcedDeletion) return [`-=${key}`, null];
      if (value instanceof ForcedReplacement) return [`==${key}`, value.value];
      if (isV14 && /^[-=]=/.test(key)) console.warn(`The key "${key}" is deprecated since version 14`);
      return [key, toPrefixes(value)];
    }),
  );
}

/** What handlers see as `changed`. */
export function fromPrefixes(changes) {
  if (!isV14 || !isPlain(changes)) return changes;
  return Object.fromEntries(
    Object.entries(changes).map(([key, value]) => {
      if (key.startsWith("-=")) return [key.slice(2), new ForcedDeletion()];
      return key.startsWith("==") ? [key.slice(2), value] : [key, fromPrefixes(value)];
    }),
  );
}

export function diffChanges(source, changes) {
  const diff = {};
  for (const [key, value] of Object.entries(changes)) {
    if (key.startsWith("-=")) {
      if (key.slice(2) in source) diff[key] = null;
    } else if (isPlain(value) && isPlain(source[key])) {
      const inner = diffChanges(source[key], value);
      if (!isEmpty(inner)) diff[key] = inner;
    } else if (value !== undefined && JSON.stringify(value) !== JSON.stringify(source[key])) diff[key] = value;
  }
  return diff;
}

/** Objects merge deeply, arrays are replaced, embedded documents merge by id. */
export function applyChanges(target, changes, embedded = {}) {
  for (const [key, value] of Object.entries(changes)) {
    if (Object.hasOwn(embedded, key)) {
      for (const entry of value) {
        entry._id ??= randomID();
        let row = target[key].find(({ _id }) => _id === entry._id);
        if (!row) target[key].push((row = CONFIG[embedded[key]].documentClass.cleanData({})));
        applyChanges(row, entry, CONFIG[embedded[key]].documentClass.embedded);
      }
    } else if (key.startsWith("-=")) delete target[key.slice(2)];
    else if (key.startsWith("==")) target[key.slice(2)] = deepClone(value);
    else if (isPlain(value)) applyChanges(isPlain(target[key]) ? target[key] : (target[key] = {}), value);
    else target[key] = deepClone(value);
  }
  return target;
}
