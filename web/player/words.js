// The page's own words, which words.json lists in English.

/** @typedef {typeof import("./words.json")} Words */

/** @type {Words} */
let words;

/**
 * @param {keyof Words} key
 * @param {Record<string, string | number>} values What stands for each `{name}`.
 */
export function word(key, values = {}) {
  return words[key].replace(/\{(\w+)\}/g, (written, name) => String(values[name] ?? written));
}

/** @param {Words} table */
export function useWords(table) {
  words = table;
  for (const element of document.querySelectorAll("[data-word], [data-label]")) {
    const { word: text, label } = /** @type {{word?: keyof Words, label?: keyof Words}} */ (
      /** @type {HTMLElement} */ (element).dataset
    );
    if (text) element.textContent = word(text);
    if (label) element.setAttribute("aria-label", word(label));
  }
}
