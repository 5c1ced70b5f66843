// The story's pictures and sounds by their names, and the playing of the sounds.

import { byId } from "./dom.js";

export class Media {
  /** @type {Map<string, string>} */
  #addresses = new Map();
  #music = Object.assign(new Audio(), { id: "music", loop: true });
  /** @type {Set<HTMLAudioElement>} */
  #effects = new Set();
  /** @type {string[]} The sounds that came before the browser would play any. */
  #held = [];

  constructor() {
    document.body.append(this.#music);
    // A browser plays nothing until the player has done something. These come after the page's own handlers.
    for (const gesture of ["click", "keyup"]) addEventListener(gesture, () => this.#resume());
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#music.pause() : this.#resume()));
  }

  /** @param {Record<string, string>} addresses */
  use(addresses) {
    this.#addresses = new Map(Object.entries(addresses));
    const hasSound = Object.values(addresses).some((address) => /^(data:audio|\/sounds)\//.test(address));
    byId("mute").hidden = byId("volume-setting").hidden = !hasSound;
  }

  /**
   * @param {string | null | undefined} name
   * @returns {string | null} Null for one that the page lacks.
   */
  address(name) {
    return this.#addresses.get(name ?? "") ?? null;
  }

  /**
   * @param {number} volume From 0 to 1.
   * @param {boolean} muted
   */
  setVolume(volume, muted) {
    for (const audio of [this.#music, ...this.#effects]) Object.assign(audio, { volume, muted });
  }

  /** @param {string | null | undefined} name Music that is playing already goes on where it is. */
  playMusic(name) {
    const address = this.address(name);
    if (address === this.#music.getAttribute("src")) return;
    if (address) this.#music.src = address;
    else this.#music.removeAttribute("src");
    this.#music.load();
    this.#resume();
  }

  /** @param {string[]} names */
  playSounds(names) {
    this.#held = [];
    const { volume, muted } = this.#music;
    for (const name of new Set(names)) {
      const address = this.address(name);
      if (!address || muted) continue;
      const audio = Object.assign(new Audio(address), { volume });
      this.#effects.add(audio);
      audio.onended = () => this.#effects.delete(audio);
      audio.play().catch((error) => {
        this.#effects.delete(audio);
        if (error.name === "NotAllowedError") this.#held.push(name);
      });
    }
  }

  stopSounds() {
    for (const audio of this.#effects) audio.pause();
    this.#effects.clear();
    this.#held = [];
  }

  #resume() {
    // The next gesture tries again.
    if (this.#music.src && this.#music.paused && !document.hidden) this.#music.play().catch(() => {});
    if (this.#held.length > 0) this.playSounds(this.#held);
  }
}
