// Sets the page up for a story, as the program has packed it.

import { commandsFor } from "./commands.js";
import { byId } from "./dom.js";
import { Journal, anySave } from "./journal.js";
import { offerLanguages, pickLanguage } from "./languages.js";
import { Media } from "./media.js";
import { Narrator } from "./narrator.js";
import { notify, refusalOf } from "./notices.js";
import { Player } from "./player.js";
import { Saves } from "./saves.js";
import { offerSettings } from "./settings.js";
import { Shelf } from "./storage.js";
import { useWords, word } from "./words.js";

/**
 * @typedef {object} Pack
 * @property {string} title
 * @property {string | null} author
 * @property {string | null} theme
 * @property {import("../raconte.js").Sources} sources
 * @property {string} stamp It changes when the sources or the engine do.
 * @property {string} css The writer's own.
 * @property {import("./languages.js").Language[]} languages The original, and then any translations.
 */

export class Edition {
  player;
  #engine;
  #isDraft;
  #pack;
  #shelf;
  #media = new Media();
  /** @type {Narrator | undefined} */
  #narrator;
  /** @type {import("./languages.js").Language | undefined} */
  #language;
  /** A sheet that is never part of the markup has no element to break out of. */
  #sheet = new CSSStyleSheet();

  /**
   * Call `player.start()` to draw it.
   * @param {WebAssembly.Module} engine
   * @param {Pack} pack
   * @param {Record<string, string>} media The address of each picture and sound.
   * @param {{home: string, isDraft: boolean}} where `home` tells this page's saves from any other's.
   */
  constructor(engine, pack, media, { home, isDraft }) {
    this.#engine = engine;
    this.#pack = pack;
    this.#isDraft = isDraft;
    document.adoptedStyleSheets = [this.#sheet];
    this.#shelf = new Shelf(
      home,
      (other, read) => !isDraft && this.#isSameStory(other, read),
      () => notify("lasting", word("storageFailed")),
    );
    this.#media.use(media);
    const narrator = this.#dress();
    offerSettings(this.#shelf, this.#media);
    this.#shelf.write("title", pack.title);
    const journal = new Journal(this.#shelf);
    const olderGames = journal.catchUp() ? [] : journal.takeUpOldGame();
    this.player = new Player(narrator, journal, this.#media);
    const saves = new Saves(this.player, this.#shelf);
    for (const save of olderGames) saves.setAside(save);
    this.player.onCommand = commandsFor(this.player, saves, () => this.#language?.commands ?? {});
    this.player.onMisfit = (misfit, save, isAtStart) => {
      const kept = save ? word(isAtStart ? "setAside" : "wentBack", { name: saves.setAside(save) }) : "";
      notify("note", `${refusalOf(misfit)} ${kept}`);
    };
  }

  /**
   * Takes a new version of the story, and keeps the player's place.
   * @param {Pack} pack
   * @param {Record<string, string>} media
   */
  revise(pack, media) {
    this.#pack = pack;
    this.#media.use(media);
    this.player.retell(this.#dress());
  }

  /**
   * Whether another page's shelf is this story's. Stories that grew from one starter, or share a library, have lines
   * in common. So all of its sampled lines must be here; or most of them, if it also goes by the same name.
   * @param {string} home
   * @param {(key: string) => string | null} read
   */
  #isSameStory(home, read) {
    const save = anySave(read);
    if (!save) return null;
    const { title, sources, stamp } = this.#pack;
    this.#narrator ??= new Narrator(this.#engine, sources, stamp, false);
    const kinship = this.#narrator.game().kinship(save);
    // Release 0.1 kept no title, but its homes end in the main file's name.
    const isNamesake = read("title") === null ? home.endsWith(`#${sources.main}`) : read("title") === title;
    return kinship === 1 || (isNamesake && kinship > 0.5);
  }

  /** Puts the page into the player's language, and gives the story's narrator in it. */
  #dress() {
    const { title, author, theme, sources, stamp, css, languages } = this.#pack;
    this.#language = pickLanguage(languages, this.#shelf);
    const { tag, translation, words } = this.#language;
    offerLanguages(languages, this.#shelf, () => this.player.retell(this.#dress()));
    useWords(words);
    document.title = byId("title").textContent = title;
    byId("author").textContent = author && word("byline", { author });
    document.documentElement.dataset.storyTheme = theme ?? "";
    this.#sheet.replaceSync(css);
    // Without a translation, the page's own words are English whatever the story's are.
    document.documentElement.lang = (translation && tag) || "en";
    for (const id of ["title", "log", "prompt", "stage", "suggestions", "typed", "announcer", "backlog-text"]) {
      byId(id).lang = tag;
    }
    const translated = { ...sources, translation: translation ?? undefined };
    return (this.#narrator = new Narrator(this.#engine, translated, stamp, this.#isDraft));
  }
}
