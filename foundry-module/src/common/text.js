/** Words for people: translations, notifications, and the errors that carry them. */

/**
 * @param {string} key  Under `ROUNDKEEPER` in the language file.
 * @param {Record<string, string | number>} [data]
 * @returns {string}  Plain text.
 */
export function t(key, data = {}) {
  const text = game.i18n.localize(`ROUNDKEEPER.${key}`);
  return text.replace(/\{(\w+)\}/g, (_, name) => String(data[name] ?? ""));
}

/**
 * @param {"info" | "warn" | "error"} level
 * @param {string} text  Plain text. A notification is HTML, so it is escaped here.
 */
export function notify(level, text) {
  ui.notifications[level](foundry.utils.escapeHTML(text));
}

/** A command that may not or cannot be carried out. Its message is for the user who gave it. */
export class Refusal extends Error {}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
