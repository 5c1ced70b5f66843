// Text size, text speed and theme: read from the shelf, shown in a form, and applied at once.

import { byId, dialogById } from "./dom.js";

/** @type {Record<string, number>} Milliseconds for each letter. */
const LETTER_TIMES = { slow: 45, normal: 18, fast: 7, instant: 0 };

/**
 * @param {import("./storage.js").Shelf} shelf
 * @param {import("./screen.js").StoryScreen} screen
 */
export function offerSettings(shelf, screen) {
  const form = /** @type {HTMLFormElement} */ (byId("settings-form"));
  const fields = /** @type {Record<string, HTMLInputElement>} */ (/** @type {unknown} */ (form.elements));
  const apply = () => {
    const root = document.documentElement;
    screen.letterTime = LETTER_TIMES[fields.speed.value] ?? 0;
    root.style.setProperty("--scale", fields.size.value);
    root.style.setProperty("--letter-time", `${screen.letterTime}ms`);
    root.dataset.theme = fields.theme.value;
  };
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) fields.speed.value = "instant";
  for (const name of ["size", "speed", "theme"]) {
    fields[name].value = shelf.read(name) ?? fields[name].value;
    fields[name].oninput = () => {
      shelf.write(name, fields[name].value);
      apply();
    };
  }
  apply();
  byId("open-settings").onclick = () => dialogById("settings").showModal();
}
