// A line's words as elements: their colours, their emphasis and their direction.

import { byId, make } from "./dom.js";

const EMPHASES = /** @type {const} */ ([
  ["italic", "em"],
  ["bold", "strong"],
  ["underlined", "u"],
  ["struck", "s"],
]);
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const RIGHT_TO_LEFT_LANGUAGE = /^(ar|he|fa|ur|ps|sd|ug|yi|dv|ckb|syr)\b/i;

/** @param {{text: string} & Partial<import("../raconte.js").Line>} line */
export function styled({ text, runs }) {
  const parts = new DocumentFragment();
  if (!runs) parts.append(text);
  for (const run of runs ?? []) {
    /** @type {HTMLElement | string} */
    let part = run.text;
    for (const [emphasis, tag] of EMPHASES) if (run[emphasis]) part = make(tag, {}, part);
    parts.append(run.colour ? tint(make("span", {}, part), run.colour) : part);
  }
  return parts;
}

/**
 * The words without their markup.
 * @param {{text: string} & Partial<import("../raconte.js").Line>} line
 */
export function wordsOf({ text, runs }) {
  return runs?.map((run) => run.text).join("") ?? text;
}

/**
 * A browser goes by the first letter, which may be that of a name in another script. This goes by most of the words.
 * @param {string} text
 */
export function directionOf(text) {
  const words = text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const leftwards = words.filter((each) => RIGHT_TO_LEFT.test(each)).length;
  const isStorysOwn = RIGHT_TO_LEFT_LANGUAGE.test(byId("log").lang);
  if (leftwards === 0) return isStorysOwn && words.length === 0 ? "rtl" : "ltr";
  return isStorysOwn || leftwards * 2 >= words.length ? "rtl" : "ltr";
}

/**
 * Gives a name its line's colour, or else one of its own, which is the same whenever the page is opened.
 * @param {HTMLElement} name
 * @param {import("../raconte.js").Line} line
 */
export function tintSpeaker(name, { speaker, runs }) {
  const hash = [...(speaker ?? "")].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0)) % 9973, 7);
  // Turning by the golden angle keeps those of similar names far apart.
  return tint(name, runs[0]?.colour ?? `oklch(0.6 0.1 ${(hash * 137.5) % 360})`);
}

/**
 * @param {HTMLElement} element
 * @param {string} colour A bare name is one of the theme's.
 */
function tint(element, colour) {
  element.classList.add("tinted");
  element.style.setProperty("--tint", /^\w+$/.test(colour) ? `var(--${colour})` : colour);
  return element;
}
