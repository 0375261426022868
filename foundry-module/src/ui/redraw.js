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

/** For where Foundry draws the tracker again by itself, or it shows nothing that has changed. */
export function redrawWindows() {
  if (game.ready) for (const listener of listeners) listener();
}

export function redraw() {
  if (game.ready) ui.combat.render();
  redrawWindows();
}
