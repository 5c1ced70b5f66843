// Picks the page's language, and offers the others.

import { byId, inputById, make } from "./dom.js";

/**
 * @typedef {object} Language
 * @property {string} tag Such as `fr`. It is empty if the translation does not say.
 * @property {import("../raconte.js").Sources["translation"] | null} translation Null for the original.
 * @property {import("./words.js").Words} words
 */

/**
 * @param {Language[]} languages
 * @param {import("./storage.js").Shelf} shelf
 * @returns {Language} The player's own choice; or else the nearest to the browser's; or else the first.
 */
export function pickLanguage(languages, shelf) {
  const wishes = navigator.languages.flatMap((tag) => [tag, tag.split("-")[0]]).map((tag) => `${tag.toLowerCase()}-`);
  const wished = wishes.flatMap((wish) => languages.filter(({ tag }) => `${tag.toLowerCase()}-`.startsWith(wish)));
  return languages.find((language) => keyOf(language) === shelf.read("language")) ?? wished[0] ?? languages[0];
}

/**
 * @param {Language[]} languages
 * @param {import("./storage.js").Shelf} shelf
 * @param {() => void} onPicked
 */
export function offerLanguages(languages, shelf, onPicked) {
  const menu = inputById("language");
  const offer = (/** @type {Language} */ language) =>
    make("option", { value: keyOf(language), lang: language.tag }, ownName(language));
  menu.replaceChildren(...languages.map(offer));
  menu.value = keyOf(pickLanguage(languages, shelf));
  menu.onchange = () => {
    shelf.write("language", menu.value);
    onPicked();
  };
  byId("language-setting").hidden = languages.length < 2;
}

/** @param {Language} language */
function keyOf({ tag, translation }) {
  return translation ? `${tag}:${translation.name}` : tag;
}

/** @param {Language} language */
function ownName({ tag, translation }) {
  try {
    return new Intl.DisplayNames([tag], { type: "language" }).of(tag) ?? tag;
  } catch {
    return translation?.name ?? tag;
  }
}
