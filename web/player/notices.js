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
  const text = make("div", {}, make("p", { dir: "auto" }, ...withCode(message)), ...details);
  const notice = make("div", { className: `notice ${kind}` }, text, close);
  if (kind === "note") byId("notices").querySelector(".note")?.remove();
  byId("notices").append(notice);
}

/**
 * @param {import("../raconte.js").RaconteError} failure
 * @param {string | null} [block] Where play was, for a trap, which has no place of its own.
 */
export function notifyFailure({ kind, message, diagnostics }, block) {
  if (kind === "story") return notify("error", word("storyError"), ...diagnostics.map(drawDiagnostic));
  notify(
    "error",
    word("engineError"),
    drawDiagnostic({ severity: "error", code: kind, message: block ?? "", hint: message }),
  );
}

/**
 * Why a save does not fit, in a player's words and language.
 * @param {import("../raconte.js").RaconteError} error
 */
export function refusalOf({ refusal }) {
  return word(/** @type {const} */ (`${refusal ?? "placeGone"}Save`));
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
    make("span", {}, ...withCode(message)),
    ...(hint ? [make("small", {}, ...withCode(hint))] : []),
  );
}

/**
 * The engine's messages put names between backticks.
 * @param {string} message
 */
export function withCode(message) {
  return message.split(/`([^`]*)`/).map((part, index) => (index % 2 === 1 ? make("code", {}, part) : part));
}

/** @param {string[]} texts */
export function announce(texts) {
  const said = texts.filter(Boolean).slice(0, MOST_ANNOUNCED);
  byId("announcer").replaceChildren(...said.map((text) => make("p", {}, text)));
}
