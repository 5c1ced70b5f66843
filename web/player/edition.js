// Sets the page up for a story, as the program has packed it.

import { byId } from "./dom.js";
import { notify } from "./notices.js";
import { Player } from "./player.js";
import { Saves } from "./saves.js";
import { offerSettings } from "./settings.js";
import { Shelf } from "./storage.js";
import { useWords, word } from "./words.js";

/**
 * @typedef {object} Pack
 * @property {import("../raconte.js").Sources} sources
 * @property {string} css The writer's own.
 * @property {string} language The tag of the language that the story is written in.
 * @property {import("./words.js").Words} words
 */

export class Edition {
  player;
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
    const shelf = new Shelf(home, () => notify("lasting", word("storageFailed")));
    this.player = new Player(engine, pack.sources, shelf);
    this.player.onRest = onRest;
    this.#dress(pack, pictures);
    offerSettings(shelf, this.player.screen);
    const saves = new Saves(this.player, shelf);
    this.player.start((save) => saves.keep(save));
  }

  /**
   * Takes a new version of the story, and keeps the player's place.
   * @param {Pack} pack
   * @param {Record<string, string>} pictures
   */
  revise(pack, pictures) {
    this.#dress(pack, pictures);
    this.player.replace(pack.sources);
  }

  /**
   * @param {Pack} pack
   * @param {Record<string, string>} pictures
   */
  #dress(pack, pictures) {
    useWords(pack.words);
    this.#sheet.replaceSync(pack.css);
    this.player.screen.stage.pictures = new Map(Object.entries(pictures));
    for (const id of ["title", "log", "prompt", "stage", "suggestions", "typed", "announcer", "backlog-text"]) {
      byId(id).lang = pack.language;
    }
  }
}
