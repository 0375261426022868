// Notifications, tooltips and context menus.
import { game, isV14, standin, strict } from "../core/env.js";
import { escapeHTML, parseHTML } from "../core/utils.js";

const shownNotices = new Map();
let lastNoticeId = 0;

export const notifications = strict("ui.notifications", {
  /** The message is HTML. Values given in `format` are escaped. */
  notify(message, type = "info", { localize = false, format, escape = true, permanent = false } = {}) {
    const values = Object.entries(format ?? {}).map(([key, value]) => [key, escape ? escapeHTML(value) : value]);
    let html = String(message);
    if (format) html = game.i18n.format(html, Object.fromEntries(values));
    else if (localize) html = game.i18n.localize(html);
    const element = Object.assign(document.createElement("li"), { className: `notification ${type}`, innerHTML: html });
    const notice = { id: ++lastNoticeId, type, message: html, element, remove: () => notifications.remove(notice) };
    shownNotices.set(notice.id, notice);
    standin.notifications.push({ type, text: element.textContent });
    document.getElementById("notifications").append(element);
    element.addEventListener("click", notice.remove);
    if (!permanent) setTimeout(notice.remove, 5000);
    return notice;
  },
  info: (message, options) => notifications.notify(message, "info", options),
  warn: (message, options) => notifications.notify(message, "warning", options),
  error: (message, options) => notifications.notify(message, "error", options),
  success: (message, options) => notifications.notify(message, "success", options),
  has: (notice) => shownNotices.has(notice.id ?? notice),
  remove(notice) {
    shownNotices.get(notice.id ?? notice)?.element.remove();
    shownNotices.delete(notice.id ?? notice);
  },
  clear: () => shownNotices.forEach(notifications.remove),
});

/** Only `data-tooltip-text` is plain text; `data-tooltip` is a translation key or HTML. */
export function watchTooltips() {
  const tooltip = document.getElementById("tooltip");
  document.addEventListener("pointerover", (event) => {
    const owner = event.target.closest("[data-tooltip], [data-tooltip-text], [data-tooltip-html]");
    tooltip.className = owner ? `active ${owner.closest("[data-tooltip-class]")?.dataset.tooltipClass ?? ""}` : "";
    if (!owner) return;
    const { tooltip: key, tooltipText, tooltipHtml } = owner.dataset;
    if (tooltipHtml) tooltip.innerHTML = tooltipHtml;
    else if (tooltipText || !key) tooltip.textContent = tooltipText || owner.ariaLabel;
    else tooltip.innerHTML = game.i18n.localize(key);
    const box = owner.getBoundingClientRect();
    tooltip.style.left = `${Math.max(0, box.left - tooltip.offsetWidth - 6)}px`;
    tooltip.style.top = `${Math.max(0, Math.min(box.top, innerHeight - tooltip.offsetHeight))}px`;
  });
}

/** v14 renamed an entry's keys, and still reads the old ones. */
export function openContextMenu(event, target, entries) {
  event.preventDefault();
  document.getElementById("context-menu")?.remove();
  const menu = parseHTML('<nav id="context-menu"><menu class="context-items"></menu></nav>');
  for (const entry of entries) {
    const { label = entry.name, visible = entry.condition ?? true, onClick } = isV14 ? entry : {};
    if (!(typeof visible === "function" ? visible(target) : visible)) continue;
    const item = Object.assign(document.createElement("li"), {
      className: "context-item",
      textContent: game.i18n.localize(label),
    });
    item.addEventListener("click", (click) => (onClick ? onClick(click, target) : entry.callback(target)));
    menu.firstChild.append(item);
  }
  Object.assign(menu.style, { right: `${innerWidth - event.x}px`, top: `${event.y}px` });
  document.body.append(menu);
  addEventListener(
    "pointerup",
    () => setTimeout(() => addEventListener("click", () => menu.remove(), { once: true })),
    { once: true },
  );
  menu.addEventListener("click", () => menu.remove());
}
