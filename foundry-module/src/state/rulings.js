/**
 * The GM's rulings on actors and items. They are flags on those documents, which a player who owns one can write too.
 * So each is also noted in a world setting, and on a player's sheet only a noted one counts.
 */

const GM_ONLY = ["side", "die", "kind", "speed"];

/** @returns {string[]} */
const noted = () => JSON.parse(game.settings.get("roundkeeper", "rulings") || "[]");

/**
 * @param {{ uuid: string | null }} document
 * @param {string} key
 */
const subject = (document, key) => `${document.uuid} ${key} `;

/**
 * @param {(Actor.Implementation | Item.Implementation)[]} documents
 * @param {{ side?: string, die?: string, class?: string, kind?: string, speed?: number | null }} roundkeeper
 */
export async function rule(documents, roundkeeper) {
  const ruled = documents.flatMap((document) =>
    Object.entries(roundkeeper)
      .filter(([key]) => GM_ONLY.includes(key))
      .map(([key, value]) => ({ about: subject(document, key), value })),
  );
  if (ruled.length) {
    const others = noted().filter((note) => !ruled.some(({ about }) => note.startsWith(about)));
    const notes = ruled.filter(({ value }) => value || value === 0).map(({ about, value }) => about + value);
    await game.settings.set("roundkeeper", "rulings", JSON.stringify([...others, ...notes]));
  }
  for (const document of documents) await document.update({ flags: { roundkeeper } });
}

/**
 * A document's copied fields, without the rulings that no GM made.
 * @param {Actor.Implementation | Item.Implementation} document
 * @param {Record<string, unknown>} copied
 */
export function vouched(document, copied) {
  if (!document.flags.roundkeeper || !document.hasPlayerOwner) return copied;
  for (const key of GM_ONLY) {
    const path = `flags.roundkeeper.${key}`;
    if (path in copied && !noted().includes(subject(document, key) + copied[path])) delete copied[path];
  }
  return copied;
}
