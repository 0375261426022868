/** Draw everything again from the stored state. */

/** @type {Set<() => void>} */
const listeners = new Set();

/**
 * @param {() => void} listener
 * @returns {() => void}  Stops it.
 */
export function onRedraw(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** @param {unknown} [options]  `{ tracker: false }` where Foundry draws the tracker again by itself. */
export function redraw(options) {
  if (!game.ready) return;
  if (Reflect.get(Object(options), "tracker") !== false) ui.combat.render();
  for (const listener of listeners) listener();
}
