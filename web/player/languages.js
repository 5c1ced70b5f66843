// Picks the page's language, and offers the others.

import { byId, inputById, make } from "./dom.js";

/**
 * @typedef {object} Language
 * @property {string} tag Such as `fr`. It is empty if the translation does not say.
 * @property {import("../raconte.js").Sources["translation"] | null} translation Null for the original.
 * @property {import("./words.js").Words} words
 * @property {Record<string, string>} commands Each command's word, by its English one.
 */

/**
 * @param {Language[]} languages
 * @param {import("./storage.js").Shelf} shelf
 * @returns {Language} The player's own choice; or else the only translation; or else the nearest to the browser's.
 */
export function pickLanguage(languages, shelf) {
  const chosen = shelf.read("language");
  const only = languages.length === 2 ? languages[1] : undefined;
  return languages.find((language) => keyOf(language) === chosen) ?? only ?? nearest(languages) ?? languages[0];
}

/**
 * The script counts for more than the region, so that readers in Taiwan and Hong Kong get Traditional Chinese.
 * @param {Language[]} languages
 */
function nearest(languages) {
  const offered = languages.map((language) => ({ language, locale: inFull(language.tag) }));
  const wishes = navigator.languages.map(inFull);
  const fitting = (/** @type {Intl.Locale | null} */ wish, /** @type {("language" | "script" | "region")[]} */ parts) =>
    offered.filter(({ locale }) => wish && locale && parts.every((part) => locale[part] === wish[part]));
  return [
    ...wishes.flatMap((wish) => [
      ...fitting(wish, ["language", "script", "region"]),
      ...fitting(wish, ["language", "script"]),
    ]),
    ...wishes.flatMap((wish) => fitting(wish, ["language"])),
  ].at(0)?.language;
}

/** @param {string} tag */
function inFull(tag) {
  try {
    return new Intl.Locale(tag).maximize();
  } catch {
    return null;
  }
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
