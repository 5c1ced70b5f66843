// Text size, text speed, theme and volume: read from the shelf, shown in a form, and applied at once.

import { byId, dialogById } from "./dom.js";

/** @type {Record<string, number>} Milliseconds for each letter. */
const LETTER_TIMES = { slow: 45, normal: 18, fast: 7, instant: 0 };

/**
 * @param {import("./storage.js").Shelf} shelf
 * @param {import("./media.js").Media} media
 */
export function offerSettings(shelf, media) {
  const form = /** @type {HTMLFormElement} */ (byId("settings-form"));
  const fields = /** @type {Record<string, HTMLInputElement>} */ (/** @type {unknown} */ (form.elements));
  let isMuted = shelf.read("muted") === "true";
  const apply = () => {
    const root = document.documentElement;
    root.style.setProperty("--scale", fields.size.value);
    root.style.setProperty("--letter-time", `${LETTER_TIMES[fields.speed.value] ?? 0}ms`);
    root.dataset.speed = fields.speed.value;
    root.dataset.theme = fields.theme.value;
    byId("mute").ariaPressed = String(isMuted);
    media.setVolume(Number(fields.volume.value), isMuted);
  };
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) fields.speed.value = "instant";
  for (const name of ["size", "speed", "theme", "volume"]) {
    fields[name].value = shelf.read(name) ?? fields[name].value;
    fields[name].oninput = () => {
      shelf.write(name, fields[name].value);
      apply();
    };
  }
  byId("mute").onclick = () => {
    isMuted = !isMuted;
    shelf.write("muted", String(isMuted));
    apply();
  };
  apply();
  byId("open-settings").onclick = () => dialogById("settings").showModal();
}
