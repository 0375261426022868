/** This tab's connection to the engine. */
import { decode, encode } from "@msgpack/msgpack";
import Redialling from "partysocket/ws";
import { MESSAGE_BYTES, PROTOCOL } from "../common/limits.js";
import { Refusal, t } from "../common/text.js";
import { within } from "../common/within.js";

const PATIENCE = 1500;
/** For a request right after one that got no answer, so that two in a row still take under two seconds. */
const IMPATIENCE = 250;
const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;

/** @typedef {"unset" | "malformed" | "blocked" | "dialling" | "up" | "down" | "key" | "version"} LinkState */

/** The engine gave no answer. */
export class Away extends Refusal {}

export const link = {
  /** @type {LinkState} */
  state: "unset",
  /** The engine's own words when it is another version. */
  reason: "",
  /** Called whenever `state` changes. */
  onChange: () => {},
};

/** @type {Redialling | null} */
let socket = null;
/** @type {Map<number, (reply: RK.Message | null) => void>} */
const pending = new Map();
/** @type {(() => void)[]} */
const awaitingDial = [];
let lastId = 0;
let lastSilence = -Infinity;

/** @param {LinkState} state */
function become(state) {
  if (state !== "dialling") for (const wake of awaitingDial.splice(0)) wake();
  if (state !== "up") dropPending();
  if (state === link.state) return;
  link.state = state;
  link.onChange();
}

function dropPending() {
  for (const answer of pending.values()) answer(null);
  pending.clear();
}

export const linked = () => link.state === "up";

/** What is wrong with the link, and what to do about it. */
export const linkProblem = () => t(`Link.Problem.${link.state}`, { reason: link.reason });

/** Dial the link in the settings now, and again for ever whenever it drops. */
export function dial() {
  const old = socket;
  socket = null;
  old?.close();
  dropPending();
  const text = game.settings.get("roundkeeper", "link").trim();
  const [address, key] = text.split("#");
  if (!text) return become("unset");
  if (!/^wss?:\/\//i.test(address) || !key || !URL.canParse(address)) return become("malformed");
  const url = new URL(address);
  if (location.protocol === "https:" && url.protocol === "ws:" && !LOOPBACK.test(url.hostname))
    return become("blocked");
  if (link.state !== "down") become("dialling");

  // Chrome holds back every new socket, by up to 5 seconds, once some 15 have failed within a few minutes.
  // So retries thin out quickly, and one that is held back is given the time.
  const own = new Redialling(address, [], {
    minReconnectionDelay: link.state === "down" ? 2000 : 500,
    reconnectionDelayGrowFactor: 2,
    maxReconnectionDelay: 20_000,
    connectionTimeout: 12_000,
    minUptime: 1000,
  });
  socket = own;
  own.binaryType = "arraybuffer";
  own.onopen = () => own.send(encode({ type: "hello", protocol: PROTOCOL, key }));
  own.onmessage = ({ data }) => {
    if (socket !== own) return;
    const reply = /** @type {RK.Message} */ (decode(data));
    if (reply.type === "welcome") return become("up");
    pending.get(reply.id ?? 0)?.(reply);
    pending.delete(reply.id ?? 0);
  };
  own.onclose = ({ code, reason }) => {
    if (socket !== own) return;
    if (code === 4426) link.reason = reason;
    become(code === 4401 ? "key" : code === 4426 ? "version" : "down");
  };
}

/**
 * Send a request. If the link is down or drops meanwhile, it is dialled at once: another process may answer.
 * @template {RK.Request} R
 * @param {R} message
 * @param {number} [patience]  In milliseconds.
 * @returns {Promise<RK.Replies[R["type"]]>}
 * @throws {Away | Refusal}
 */
export async function request(message, patience) {
  const id = ++lastId;
  const frame = encode({ ...message, id }, { ignoreUndefined: true });
  if (frame.length > MESSAGE_BYTES) throw new Refusal(t("Error.TooLarge"));
  let wanted = true;
  const exchange = async () => {
    for (let tries = 0; tries < 2 && wanted; tries++) {
      if (link.state !== "up") {
        const dialled = new Promise((resolve) => awaitingDial.push(() => resolve(null)));
        dial();
        await dialled;
      }
      if (link.state !== "up" || !wanted) break;
      /** @type {RK.Message | null} */
      const reply = await new Promise((resolve) => {
        pending.set(id, resolve);
        socket?.send(frame);
      });
      if (reply) return reply;
    }
    return null;
  };
  const limit = patience ?? (performance.now() - lastSilence < PATIENCE ? IMPATIENCE : PATIENCE);
  const reply = await within(exchange(), limit, () => {
    wanted = false;
    if (limit > IMPATIENCE) lastSilence = performance.now();
    become("down");
    dial();
    return null;
  });
  if (!reply) throw new Away(linkProblem());
  if (reply.type === "error") throw new Refusal(t("Error.Engine", { message: reply.message }));
  return /** @type {RK.Replies[R["type"]]} */ (reply);
}
