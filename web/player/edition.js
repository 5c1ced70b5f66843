// Sets the page up for a story, as the program has packed it.

import { byId } from "./dom.js";
import { offerLanguages, pickLanguage } from "./languages.js";
import { notify } from "./notices.js";
import { Player } from "./player.js";
import { Saves } from "./saves.js";
import { offerSettings } from "./settings.js";
import { Shelf } from "./storage.js";
import { useWords, word } from "./words.js";

/**
 * @typedef {object} Pack
 * @property {string} title
 * @property {import("../raconte.js").Sources} sources
 * @property {string} css The writer's own.
 * @property {import("./languages.js").Language[]} languages There is at least one.
 */

export class Edition {
  player;
  /** The story, in the language that is shown. */
  sources;
  #shelf;
  /** A sheet that is never part of the markup has no element to break out of. */
  #sheet = new CSSStyleSheet();

  /**
   * @param {WebAssembly.Module} engine
   * @param {Pack} pack
   * @param {Record<string, string>} pictures The address of each.
   * @param {string} home What tells this story's saves from any other's.
   * @param {import("./player.js").Player["onRest"]} onRest
   */
  constructor(engine, pack, pictures, home, onRest = () => {}) {
    document.adoptedStyleSheets = [this.#sheet];
    this.#shelf = new Shelf(home, () => notify("lasting", word("storageFailed")));
    this.sources = this.#dress(pack, pictures);
    this.player = new Player(engine, this.sources, this.#shelf);
    this.player.onRest = onRest;
    this.player.screen.stage.pictures = new Map(Object.entries(pictures));
    offerSettings(this.#shelf, this.player.screen);
    const saves = new Saves(this.player, this.#shelf);
    this.player.start((save) => saves.keep(save));
  }

  /**
   * Takes a new version of the story, or another language, and keeps the player's place.
   * @param {Pack} pack
   * @param {Record<string, string>} pictures
   */
  revise(pack, pictures) {
    this.sources = this.#dress(pack, pictures);
    this.player.screen.stage.pictures = new Map(Object.entries(pictures));
    this.player.replace(this.sources);
  }

  /**
   * @param {Pack} pack
   * @param {Record<string, string>} pictures
   * @returns {import("../raconte.js").Sources}
   */
  #dress(pack, pictures) {
    const { tag, translation, words } = pickLanguage(pack.languages, this.#shelf);
    offerLanguages(pack.languages, this.#shelf, () => this.revise(pack, pictures));
    useWords(words);
    this.#sheet.replaceSync(pack.css);
    // Without a translation, the page's own words are English whatever the story's are.
    document.documentElement.lang = (translation && tag) || "en";
    for (const id of ["title", "log", "prompt", "stage", "suggestions", "typed", "announcer", "backlog-text"]) {
      byId(id).lang = tag;
    }
    return { ...pack.sources, translation: translation ?? undefined };
  }
}
