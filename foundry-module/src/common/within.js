/**
 * A promise that gives up after a while.
 * @template T
 * @param {Promise<T>} promise
 * @param {number} ms
 * @param {() => T} late  Gives the result, or throws, when the time is up.
 * @returns {Promise<T>}
 */
export function within(promise, ms, late) {
  let timer = 0;
  const limit = new Promise((resolve) => (timer = window.setTimeout(resolve, ms))).then(late);
  return Promise.race([promise, limit]).finally(() => clearTimeout(timer));
}
