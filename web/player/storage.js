// One story's corner of the browser's storage. What the browser will not take is kept in memory instead.

export class Shelf {
  #prefix;
  #onFailure;
  /** @type {Map<string, string>} */
  #unstored = new Map();

  /**
   * @param {string} story What tells this story from any other on the same site.
   * @param {() => void} onFailure Called when writing starts to fail.
   */
  constructor(story, onFailure) {
    this.#prefix = `raconte:${JSON.stringify(story)}:`;
    this.#onFailure = onFailure;
  }

  /** @param {string} key */
  read(key) {
    return this.#unstored.get(key) ?? this.#try((storage) => storage.getItem(this.#prefix + key));
  }

  /**
   * @param {string} key
   * @returns {any} Null if it is missing or damaged.
   */
  readJson(key) {
    try {
      return JSON.parse(this.read(key) ?? "null");
    } catch {
      return null;
    }
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  write(key, text) {
    if (this.#try((storage) => storage.setItem(this.#prefix + key, text)) !== null) {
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

  /** @param {string} key */
  remove(key) {
    this.#unstored.delete(key);
    this.#try((storage) => storage.removeItem(this.#prefix + key));
  }

  keys() {
    const stored = (this.#try(Object.keys) ?? []).filter((key) => key.startsWith(this.#prefix));
    return [...new Set([...stored.map((key) => key.slice(this.#prefix.length)), ...this.#unstored.keys()])];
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
