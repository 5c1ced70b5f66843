// One story's corner of the browser's storage. What the browser will not take is kept in memory instead.
//
// Keys begin with the page's address, but a host such as itch.io gives each upload another. So a shelf also reads
// those of the site's other pages that hold the same story. It writes only to its own.

const KEY = /^raconte:("(?:[^"\\]|\\.)*"):(.*)$/s;

export class Shelf {
  #home;
  #onFailure;
  #isSameStory;
  /** @type {Map<string, boolean>} Of the other homes that have been looked into. */
  #kin = new Map();
  /** @type {Map<string, string>} */
  #unstored = new Map();

  /**
   * @param {string} home What tells this page from any other on the same site.
   * @param {(home: string, read: (key: string) => string | null) => boolean | null} isSameStory Null if it cannot tell yet.
   * @param {() => void} onFailure Called when writing starts to fail.
   */
  constructor(home, isSameStory, onFailure) {
    this.#home = JSON.stringify(home);
    this.#isSameStory = isSameStory;
    this.#onFailure = onFailure;
  }

  /**
   * @param {string} key
   * @param {string} [home] Without it, the first that has the key.
   */
  read(key, home) {
    return home ? this.#read(key, home) : (this.everywhere(key)[0]?.text ?? null);
  }

  /**
   * @param {string} key
   * @param {string} [home]
   * @returns {any} Null if it is missing or damaged.
   */
  readJson(key, home) {
    try {
      return JSON.parse(this.read(key, home) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * What each home has under the key: this one first, and then the latest upload.
   * @param {string} key
   */
  everywhere(key) {
    return this.#homes().flatMap((home) => {
      const text = this.#read(key, home);
      return text === null ? [] : [{ home, text }];
    });
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  write(key, text) {
    if (this.#try((storage) => storage.setItem(`raconte:${this.#home}:${key}`, text)) !== null) {
      this.#unstored.delete(key);
      return;
    }
    if (this.#unstored.size === 0) this.#onFailure();
    this.#unstored.set(key, text);
  }

  /** @param {string} key */
  isStored(key) {
    return !this.#unstored.has(key);
  }

  /**
   * @param {string} key
   * @param {string} home
   */
  remove(key, home) {
    if (home === this.#home) this.#unstored.delete(key);
    this.#try((storage) => storage.removeItem(`raconte:${home}:${key}`));
  }

  /** Every key of the story's, with its home. */
  entries() {
    const homes = this.#homes();
    const stored = this.#stored().filter(
      ({ home, key }) => homes.includes(home) && (home !== this.#home || this.isStored(key)),
    );
    return [...stored, ...[...this.#unstored.keys()].map((key) => ({ home: this.#home, key }))];
  }

  #homes() {
    const others = [...new Set(this.#stored().map(({ home }) => home))].filter((home) => home !== this.#home);
    for (const home of others.filter((each) => !this.#kin.has(each))) {
      const verdict = this.#isSameStory(home.slice(1, -1), (key) => this.#read(key, home));
      if (verdict !== null) this.#kin.set(home, verdict);
    }
    const kin = others.filter((home) => this.#kin.get(home));
    return [this.#home, ...kin.sort((a, b) => b.localeCompare(a, "en", { numeric: true }))];
  }

  #stored() {
    return (this.#try(Object.keys) ?? []).flatMap((whole) => {
      const [, home, key] = KEY.exec(whole) ?? [];
      return home ? [{ home, key }] : [];
    });
  }

  /**
   * @param {string} key
   * @param {string} home
   */
  #read(key, home) {
    const unstored = home === this.#home ? this.#unstored.get(key) : undefined;
    return unstored ?? this.#try((storage) => storage.getItem(`raconte:${home}:${key}`));
  }

  /**
   * Where storage is blocked, even naming it throws.
   * @template T
   * @param {(storage: Storage) => T} use
   */
  #try(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }
}
