/** Keep the world told of the engine: what it has, and when it is away. */
import { notify } from "../common/text.js";
import { linkProblem, request } from "../engine/link.js";
import { world } from "../engine/table.js";
import { answered } from "./commit.js";
import { anyLinked } from "./tabs.js";

let warned = false;

/** Tell the GM that the engine is away, once for each time that it goes. */
export function warnAway() {
  if (warned || anyLinked()) return;
  warned = true;
  notify("warn", linkProblem());
}

/** The engine is back, so its next absence is news. */
export const rearmWarning = () => (warned = false);

/** Store the engine's list of rulesets and fields, if it has changed. */
export async function refreshCatalog() {
  const fresh = await request({ type: "describe", world: world() });
  const text = JSON.stringify({ ...fresh, id: 0 });
  if (text === game.settings.get("roundkeeper", "catalog")) return;
  await answered(game.settings.set("roundkeeper", "catalog", text));
  for (const notice of fresh.notices) notify("warn", notice);
}
