/** The engine's limits, which what is stored must keep to even while the engine is away. A test compares them. */

export const PROTOCOL = 1;
export const MESSAGE_BYTES = 8388608;
const TEXT = 500;
export const DECLARED = 9;
export const VALUE = 1000;
export const NUMBER = 1000000;

/** @param {unknown} value */
export const clip = (value) => String(value ?? "").slice(0, TEXT);

/**
 * @param {number} number
 * @param {number} limit  Either side of 0.
 */
export const clamp = (number, limit) => Math.min(Math.max(number, -limit), limit);
