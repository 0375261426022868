// The page's one connection to the server.
import { notModelled, strict, track } from "./env.js";

const socketUrl = new URL(`socket${location.search}`, location.href);
socketUrl.protocol = location.protocol.replace("http", "ws");
const connection = new WebSocket(socketUrl);
const channels = new Map();
const requests = new Map();
const backlog = [];
let lastRequestId = 0;
let dispatch = (message) => backlog.push(message);

/** Resolves to the world's state. */
export const joined = new Promise((resolve) => {
  connection.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.kind === "join") resolve(message);
    else dispatch(message);
  };
});

/** Start handing messages to `handlers`, by kind. What a handler returns answers the request. */
export function listen(handlers) {
  dispatch = (message) => {
    if (message.kind === "relay") {
      // The server, not the payload, supplies the sender's id.
      for (const listener of channels.get(message.channel) ?? []) listener(message.payload, message.userId);
      return;
    }
    const waiting = requests.get(message.id);
    requests.delete(message.id);
    const result = track((async () => handlers[message.kind](message))());
    if (!waiting) return void result.catch(reportError);
    waiting.landed();
    // A write whose answer is lost stays pending for ever.
    if (message.kind !== "lost") waiting.resolve(result);
  };
  backlog.splice(0).forEach(dispatch);
}

export function sendWrite(write) {
  const id = ++lastRequestId;
  connection.send(JSON.stringify({ kind: "write", id, ...write }));
  return new Promise((resolve) => track(new Promise((landed) => requests.set(id, { resolve, landed }))));
}

export const moduleSocket = strict("game.socket", {
  get connected() {
    return connection.readyState === WebSocket.OPEN;
  },
  on(channel, listener) {
    // The typings make this a Socket.IO client, which fires "connect" on each reconnection. Here none happens.
    if (!channel.startsWith("module.") && channel !== "connect") notModelled(`the socket event "${channel}"`);
    channels.set(channel, [...(channels.get(channel) ?? []), listener]);
  },
  off(channel, listener) {
    channels.set(
      channel,
      (channels.get(channel) ?? []).filter((other) => listener && other !== listener),
    );
  },
  emit(channel, payload, { recipients } = {}) {
    connection.send(JSON.stringify({ kind: "relay", channel, payload, recipients }));
  },
});
