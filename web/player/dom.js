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

/** The bytes of raconte.wasm, which `dense` in the program's `page.rs` has written. */
export function embeddedEngine() {
  const [length, signs] = (byId("engine").textContent ?? "").replaceAll("~", "<").split(" ");
  const digit = (/** @type {number} */ at) => signs.charCodeAt(at) - "#".charCodeAt(0);
  const bytes = new Uint8Array(Number(length));
  for (let at = 0, written = 0, bits = 0, count = 0; at < signs.length; at += 2) {
    bits |= (digit(at) + digit(at + 1) * 91) << count;
    for (count += 13; count >= 8; count -= 8, bits >>= 8) bytes[written++] = bits;
  }
  return bytes;
}
