// The chat log, and the enrichment of its text.
import { game } from "../core/env.js";
import { Hooks } from "../core/hooks.js";
import { escapeHTML, parseHTML } from "../core/utils.js";

const ENRICHED =
  /\[\[(.*?)\]\]+(?:{([^}]+)})?|@(?:UUID|Actor|Item|Scene|JournalEntry|Macro|Compendium)\[([^\]]+)\](?:{([^}]+)})?/g;

/** Works on each text node after parsing, so escaping the HTML does not stop it. */
export function enrich(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const walker = document.createTreeWalker(template.content, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    for (const match of [...node.data.matchAll(ENRICHED)].reverse()) {
      const [text, formula, rollLabel, uuid, linkLabel] = match;
      const matched = node.splitText(match.index);
      matched.splitText(text.length);
      const textContent = uuid ? (linkLabel ?? uuid) : (rollLabel ?? formula.replace(/^\/\w+ /, ""));
      matched.replaceWith(
        Object.assign(document.createElement("a"), { className: uuid ? "content-link" : "inline-roll", textContent }),
      );
    }
  }
  return template.innerHTML;
}

const rollHTML = (formula, total) =>
  `<div class="dice-roll"><div class="dice-formula">${escapeHTML(formula)}</div><h4 class="dice-total">${total}</h4></div>`;

function messageElement(message) {
  const shown = message.isContentVisible;
  let content = shown ? enrich(message.content) : rollHTML("???", "?");
  // Rolls are drawn only when the content has no markup of its own.
  if (shown && message.isRoll && !content.includes("<"))
    content = message.rolls.map((roll) => rollHTML(roll.formula, roll.total)).join("");
  const recipients = message.whisper.map((id) => game.users.get(id)?.name).join(", ");
  const element =
    parseHTML(`<li class="chat-message message flexcol themed theme-light" data-message-id="${message.id}">
    <header class="message-header"><h4 class="message-sender">${escapeHTML(shown ? message.alias : message.author.name)}</h4>
      ${recipients && shown ? `<span class="whisper-to">To: ${escapeHTML(recipients)}</span>` : ""}
      <span class="flavor-text">${shown ? enrich(message.flavor) : "privately rolled some dice"}</span></header>
    <div class="message-content"></div></li>`);
  element.querySelector(".message-content").innerHTML = content;
  element.classList.toggle("whisper", message.whisper.length > 0);
  element.classList.toggle("blind", message.blind);
  return element;
}

export class ChatLog {
  element = parseHTML('<section id="chat" class="sidebar-tab chat-sidebar"><ol class="chat-log plain"></ol></section>');

  #find({ id }) {
    return this.element.querySelector(`li.chat-message[data-message-id="${id}"]`);
  }

  render() {
    document.getElementById("sidebar").append(this.element);
    this.element.firstChild.replaceChildren();
    game.messages.forEach((message) => this.draw(message));
  }

  draw(message) {
    if (!message.visible) return this.remove(message);
    const element = messageElement(message);
    Hooks.callAll("renderChatMessageHTML", message, element, {});
    const old = this.#find(message);
    if (old) old.replaceWith(element);
    else this.element.firstChild.append(element);
  }

  remove(message) {
    this.#find(message)?.remove();
  }
}
