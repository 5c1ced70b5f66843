// Named saves, and saves as files. A save is never looked into here: only the engine reads one.

import { button, byId, dialogById, inputById, make } from "./dom.js";
import { notify, refusalOf } from "./notices.js";
import { word } from "./words.js";

/** Far above any real save, and far below what would hang the page. */
const LARGEST_SAVE = 64 << 20;
const NAMED = "save:";

/** @typedef {import("./player.js").Place & {home: string, key: string, name: string, time: number}} Kept */

export class Saves {
  #player;
  #shelf;
  #dialog = dialogById("saves");
  #name = inputById("save-name");

  /**
   * @param {import("./player.js").Player} player
   * @param {import("./storage.js").Shelf} shelf
   */
  constructor(player, shelf) {
    this.#player = player;
    this.#shelf = shelf;
    byId("open-saves").onclick = () => this.open();
    byId("save-form").onsubmit = (event) => {
      event.preventDefault();
      this.save(this.#name.value.trim() || this.#freeName());
    };
    byId("save-form").onkeydown = (event) => {
      if (event.repeat && event.key === "Enter") event.preventDefault();
    };
    this.#name.oninput = () => this.#label();
    byId("download").onclick = () => download(player.place.save, document.title);
    byId("upload").onclick = () => byId("save-file").click();
    byId("save-file").onchange = () => this.#upload();
  }

  open() {
    byId("save-status").textContent = "";
    this.#list();
    this.#dialog.showModal();
  }

  /** @param {string} name Saves of that name, in any letter case, make way. */
  save(name) {
    const replaced = this.#named(name);
    this.#keep(name, this.#player.place);
    const [kept] = this.#named(name);
    const isStored = this.#shelf.isStored(NAMED + name);
    for (const { key, home } of replaced) {
      if (isStored && (key !== kept.key || home !== kept.home)) this.#shelf.remove(key, home);
    }
    this.#name.value = "";
    this.#list();
    this.#tell(isStored ? word("saved", { name }) : word("storageFailed"));
  }

  /** @param {string} name */
  has(name) {
    return this.#named(name).length > 0;
  }

  /** @param {string} name */
  load(name) {
    if (this.has(name)) this.#load(this.#named(name)[0]);
    else this.#tell(word("noSuchSave", { name }));
  }

  /**
   * Keeps a game that would otherwise be lost.
   * @param {string} save
   * @returns {string} The name that it is kept under.
   */
  setAside(save) {
    return this.#all().find((kept) => kept.save === save)?.name ?? this.#keep(this.#freeName(), { save });
  }

  /**
   * @param {string} name
   * @param {import("./player.js").Place} place
   */
  #keep(name, place) {
    const time = Math.max(Date.now(), (this.#all()[0]?.time ?? 0) + 1);
    this.#shelf.write(NAMED + name, JSON.stringify({ time, ...place }));
    return name;
  }

  /** @returns {Kept[]} The newest first. */
  #all() {
    const entries = this.#shelf.entries().filter(({ key }) => key.startsWith(NAMED));
    const kept = entries.map(({ key, home }) => {
      const { time, save, decor } = this.#shelf.readJson(key, home) ?? {};
      return { key, home, name: key.slice(NAMED.length), time: Number(time) || 0, save: String(save), decor };
    });
    return kept.sort((a, b) => b.time - a.time);
  }

  /** @param {string} name */
  #named(name) {
    const plain = (/** @type {string} */ text) => text.toLowerCase().normalize();
    return this.#all().filter((kept) => plain(kept.name) === plain(name));
  }

  /** @param {import("./player.js").Place} place */
  #load(place) {
    const refusal = this.#player.load(place);
    if (refusal) this.#tell(refusalOf(refusal));
    else this.#dialog.close();
  }

  async #upload() {
    const picker = inputById("save-file");
    const file = picker.files?.[0];
    if (!file) return;
    const text = file.size <= LARGEST_SAVE ? await file.text().catch(() => null) : null;
    // Or else picking the same file again would be no change.
    picker.value = "";
    if (text === null) this.#tell(word("unreadable"));
    else this.#load({ save: text });
  }

  /** @param {string} message */
  #tell(message) {
    if (this.#dialog.open) byId("save-status").textContent = message;
    else notify("note", message);
  }

  #freeName() {
    const taken = new Set(this.#all().map(({ name }) => name.toLowerCase()));
    for (let number = 1; number <= taken.size + 1; number++) {
      const name = word("defaultSaveName", { number });
      if (!taken.has(name.toLowerCase())) return name;
    }
    // A translation has left the number out.
    return new Date().toISOString();
  }

  #label() {
    byId("save").textContent = word(this.has(this.#name.value.trim()) ? "replace" : "save");
  }

  #list() {
    const kept = this.#all();
    byId("save-list").replaceChildren(...kept.map((each) => this.#row(each)));
    byId("no-saves").hidden = kept.length > 0;
    this.#name.placeholder = this.#freeName();
    this.#label();
  }

  /** @param {Kept} kept */
  #row({ key, home, name, time, save, decor }) {
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = button(word("delete"), () => {
      remove.textContent = word("reallyDelete");
      remove.onclick = ({ detail }) => {
        if (detail > 1) return;
        this.#shelf.remove(key, home);
        this.#list();
        this.#name.focus();
      };
    });
    // A key that is held down repeats as quickly as a double click.
    remove.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
    const actions = [
      button(word("load"), () => this.#load({ save, decor })),
      button(word("download"), () => download(save, `${document.title} - ${name}`)),
      remove,
    ];
    const about = make("small", {}, this.#shelf.isStored(key) ? when : word("notStored"));
    return make(
      "li",
      {},
      make("div", {}, make("bdi", {}, name), about),
      make("div", { className: "row", role: "group", ariaLabel: name }, ...actions),
    );
  }
}

/**
 * @param {string} save
 * @param {string} name
 */
function download(save, name) {
  const href = URL.createObjectURL(new Blob([save], { type: "application/json" }));
  make("a", { href, download: `${name}.json` }).click();
  // Some browsers read it only after they have asked where to put it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
