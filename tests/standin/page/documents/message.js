import { Roll } from "../core/dice.js";
import { FoundryDocument, OWNERSHIP } from "../core/document.js";
import { game, isV14, standin, ui } from "../core/env.js";

export const ROLL_MODES = { PUBLIC: "publicroll", PRIVATE: "gmroll", BLIND: "blindroll", SELF: "selfroll" };

export class ChatMessage extends FoundryDocument {
  static documentName = "ChatMessage";
  static defaults() {
    const text = { content: "", flavor: "", title: "", style: 0, speaker: {}, rolls: [], sound: null };
    return { type: "base", system: {}, author: game.userId, timestamp: Date.now(), whisper: [], blind: false, ...text };
  }

  /** Rolls are stored as JSON strings, and users as ids. */
  static migrateData(source) {
    source.rolls &&= source.rolls.map((roll) => (typeof roll === "string" ? roll : JSON.stringify(roll)));
    source.whisper &&= source.whisper.map((user) => user.id ?? user);
    source.author &&= source.author.id ?? source.author;
    return source;
  }
  static cleanChanges(changes) {
    return super.cleanChanges(this.migrateData(changes));
  }

  prepareBaseData() {
    this.author = game.users.get(this._source.author) ?? null;
    this.speaker = { scene: null, actor: null, token: null, ...this.speaker };
    this.rolls = this._source.rolls.map((json) => Roll.fromJSON(json));
    if (this.rolls.some((roll) => !roll._evaluated)) throw new Error("Rolls in a ChatMessage must be evaluated");
  }

  get alias() {
    return this.speaker.alias ?? this.author?.name ?? "";
  }
  get isAuthor() {
    return this.author === game.user;
  }
  get isRoll() {
    return this.rolls.length > 0;
  }
  get speakerActor() {
    return this.constructor.getSpeakerActor(this.speaker);
  }
  /** A whispered roll still shows everyone a masked card. */
  get visible() {
    return this.isRoll || this.isContentVisible;
  }
  get isContentVisible() {
    return !this.whisper.length || this.whisper.includes(game.userId) || (this.isAuthor && !this.blind);
  }
  getUserLevel(user) {
    return user === this.author ? OWNERSHIP.OWNER : OWNERSHIP.NONE;
  }

  static getWhisperRecipients(name) {
    if (["GM", "DM"].includes(name.toUpperCase())) return game.users.filter((user) => user.isGM);
    if (name.toLowerCase() === "players") return game.users.players;
    return game.users.filter((user) => user.name.toLowerCase() === name.toLowerCase());
  }

  static getSpeaker({ actor, token, alias } = {}) {
    token ??= actor?.token ?? actor?.getActiveTokens(true)[0];
    return {
      scene: token?.parent.id ?? game.scenes.viewed?.id ?? null,
      token: token?.id ?? null,
      actor: actor?.id ?? token?.actorId ?? null,
      alias: alias ?? token?.name ?? actor?.name ?? game.user.name,
    };
  }

  static getSpeakerActor({ scene, token, actor }) {
    return game.scenes.get(scene)?.tokens.get(token)?.actor ?? game.actors.get(actor) ?? null;
  }

  static applyRollMode(data, mode) {
    if (mode === "roll") mode = game.settings.get("core", isV14 ? "messageMode" : "rollMode");
    mode = mode.replace(/roll$/, "");
    if (mode === "self") data.whisper = [game.userId];
    else if (mode !== "gm" && mode !== "blind") data.whisper = [];
    else if (!data.whisper?.length) data.whisper = this.getWhisperRecipients("GM").map(({ id }) => id);
    data.blind = mode === "blind";
    return data;
  }
  static applyMode = isV14 ? (data, mode = "roll") => this.applyRollMode(data, mode) : undefined;

  /** Without a mode in the options, none is applied. */
  async _preCreate(_data, options) {
    const mode = (isV14 && options.messageMode) || options.rollMode;
    if (mode) this.updateSource(this.constructor.applyRollMode({ whisper: this.whisper }, mode));
  }

  _onCreate() {
    if (this.visible && this.sound) standin.sounds.push(this.sound);
    ui.chat?.draw(this);
  }
  _onUpdate() {
    ui.chat?.draw(this);
  }
  _onDelete() {
    ui.chat?.remove(this);
  }
}
