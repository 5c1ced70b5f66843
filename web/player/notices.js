// Tells the player what is no part of the story, and tells a screen reader what is new.

import { button, byId, make } from "./dom.js";
import { word } from "./words.js";

/** A turn is seldom a tenth as long, and nobody listens to more. */
const MOST_ANNOUNCED = 200;

/**
 * Shows a message until it is closed or, unless it is `lasting`, until the next move.
 * @param {"note" | "error" | "lasting"} kind
 * @param {string} message
 * @param {Node[]} details
 */
export function notify(kind, message, ...details) {
  const close = button("×", () => notice.remove(), "close");
  close.setAttribute("aria-label", word("close"));
  const text = make("div", {}, make("p", { dir: "auto" }, message), ...details);
  const notice = make("div", { className: `notice ${kind}` }, text, close);
  if (kind === "note") byId("notices").querySelector(".note")?.remove();
  byId("notices").append(notice);
}

export function clearNotices() {
  for (const notice of byId("notices").querySelectorAll(".notice:not(.lasting)")) notice.remove();
}

/** @param {import("../raconte.js").Diagnostic} diagnostic */
export function drawDiagnostic({ file, line, column, message, hint }) {
  return make(
    "span",
    { className: "diagnostic" },
    ...(file ? [make("code", {}, `${file}:${line}:${column}`)] : []),
    make("span", {}, message),
    ...(hint ? [make("small", {}, hint)] : []),
  );
}

/** @param {string} text */
export function announce(text) {
  const announcer = byId("announcer");
  if (text && announcer.childElementCount < MOST_ANNOUNCED) announcer.append(make("p", {}, text));
}

export function clearAnnouncements() {
  byId("announcer").replaceChildren();
}
