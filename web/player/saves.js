// Named saves, and saves as files. A save is never looked into here: only the engine reads one.

import { button, byId, dialogById, inputById, make } from "./dom.js";
import { notify } from "./notices.js";
import { word } from "./words.js";

/** Far above any real save, and far below what would hang the page. */
const LARGEST_SAVE = 64 << 20;
const NAMED = "save:";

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
    byId("open-saves").onclick = () => this.#open();
    byId("save-form").onsubmit = (event) => {
      event.preventDefault();
      this.#save(this.#name.value.trim());
    };
    this.#name.oninput = () => this.#label();
    byId("download").onclick = () => download(player.place, document.title);
    byId("upload").onclick = () => byId("save-file").click();
    byId("save-file").onchange = () => this.#upload();
    player.onCommand = (command, name) => {
      if (command === "save") this.#save(name);
      else if (command === "load" && name) this.#loadNamed(name);
      else if (command === "load") this.#open();
      else return false;
      return true;
    };
  }

  /**
   * @param {string} save
   * @returns {string} The name that it is kept under.
   */
  keep(save, name = this.#freeName()) {
    this.#shelf.write(NAMED + name, JSON.stringify({ time: Date.now(), save }));
    return name;
  }

  #open() {
    byId("save-status").textContent = "";
    this.#list();
    this.#dialog.showModal();
  }

  /** @param {string} typed */
  #save(typed) {
    const name = this.keep(this.#player.place, typed || undefined);
    this.#name.value = "";
    this.#list();
    this.#tell(this.#shelf.isStored(NAMED + name) ? word("saved", { name }) : word("storageFailed"));
  }

  /** @param {string} name */
  #loadNamed(name) {
    const kept = this.#shelf.readJson(NAMED + name);
    if (kept) this.#load(String(kept.save));
    else this.#tell(word("noSuchSave", { name }));
  }

  /** @param {string} save */
  #load(save) {
    const refusal = this.#player.load(save);
    if (refusal === null) this.#dialog.close();
    else this.#tell(refusal);
  }

  async #upload() {
    const picker = inputById("save-file");
    const file = picker.files?.[0];
    if (!file) return;
    const text = file.size <= LARGEST_SAVE ? await file.text().catch(() => null) : null;
    // Or else picking the same file again would be no change.
    picker.value = "";
    if (text === null) this.#tell(word("unreadable"));
    else this.#load(text);
  }

  /** @param {string} message */
  #tell(message) {
    if (this.#dialog.open) byId("save-status").textContent = message;
    else notify("note", message);
  }

  #freeName() {
    const taken = new Set(this.#shelf.keys());
    for (let number = 1; number <= taken.size + 1; number++) {
      const name = word("defaultSaveName", { number });
      if (!taken.has(NAMED + name)) return name;
    }
    // A translation has left the number out.
    return new Date().toISOString();
  }

  #label() {
    byId("save").textContent = word(this.#shelf.read(NAMED + this.#name.value.trim()) ? "replace" : "save");
  }

  #list() {
    const keys = this.#shelf.keys().filter((key) => key.startsWith(NAMED));
    const kept = keys.map((key) => ({ key, time: 0, save: "", ...this.#shelf.readJson(key) }));
    byId("save-list").replaceChildren(...kept.sort((a, b) => b.time - a.time).map((each) => this.#row(each)));
    byId("no-saves").hidden = kept.length > 0;
    this.#name.placeholder = this.#freeName();
    this.#label();
  }

  /** @param {{key: string, time: number, save: string}} kept */
  #row({ key, time, save }) {
    const name = key.slice(NAMED.length);
    const when = new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = button(word("delete"), () => {
      remove.textContent = word("reallyDelete");
      remove.onclick = () => {
        this.#shelf.remove(key);
        this.#list();
        this.#name.focus();
      };
    });
    const actions = [
      button(word("load"), () => this.#load(save)),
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
