// Makes and finds elements. Text gets into the page only through here or textContent, so it is never read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialogById(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/**
 * @param {string} text
 * @param {() => void} onclick
 */
export function button(text, onclick, className = "button") {
  return make("button", { type: "button", className, onclick }, text);
}

/**
 * The bytes that an element holds in Base64.
 * @param {string} id
 */
export function embedded(id) {
  const binary = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * A line's text, with its colours.
 * @param {import("../raconte.js").Line} line
 */
export function tinted(line) {
  const parts = new DocumentFragment();
  for (const { text, colour } of line.runs) parts.append(tint(make("span", {}, text), colour));
  return parts;
}

/** @type {Map<string | null, string>} */
const speakerColours = new Map();

/**
 * Gives a name its line's colour, or else one of its own. Turning by the golden angle keeps those far apart.
 * @param {HTMLElement} name
 * @param {import("../raconte.js").Line} line
 */
export function tintSpeaker(name, { speaker, runs }) {
  if (speaker && !speakerColours.has(speaker)) {
    speakerColours.set(speaker, `oklch(0.6 0.1 ${230 + speakerColours.size * 137.5})`);
  }
  return tint(name, runs[0]?.colour ?? speakerColours.get(speaker));
}

/**
 * @param {HTMLElement} element
 * @param {string | null | undefined} colour A bare name is one of the theme's.
 */
function tint(element, colour) {
  if (colour) {
    element.classList.add("tinted");
    element.style.setProperty("--tint", /^\w+$/.test(colour) ? `var(--${colour})` : colour);
  }
  return element;
}
