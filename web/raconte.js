// The raconte engine for a page or for Node: load raconte.wasm, open a story, and pull its events.

/**
 * A story's files, and how to compile them. All but `files` and `main` are as the flags of `raconte play`.
 * @typedef {object} Sources
 * @property {Record<string, string>} files The text of each file, by its name within the story's folder.
 * @property {string} main The file to start with.
 * @property {string} [format]
 * @property {string} [start]
 * @property {string} [actor]
 * @property {string} [strings]
 * @property {string[]} [set] Each is `NAME=VALUE`.
 * @property {string[]} [outcomes]
 * @property {number | string} [seed]
 * @property {{name: string, text: string}} [translation] A PO file from `raconte strings`.
 */

/**
 * Narration, speech, a title or an option.
 * @typedef {object} Line
 * @property {string} text
 * @property {string | null} speaker
 * @property {{text: string, colour: string | null}[]} runs The text in parts. A colour is a name or `#rrggbb`.
 * @property {boolean} question Whether it is the question before the options.
 * @property {boolean} cut Whether to wait for a key or a click after it.
 * @property {string[]} tags Its animation tags.
 * @property {string} id It keys the line's translation and voice file.
 * @property {string | null} format The format of the file that it stands in.
 * @property {string | null} place `file:line:column`.
 */

/**
 * One thing to show, do or ask. `plain` is what `raconte play --plain` prints for it. Ignore a type that you don't know.
 * @typedef {{plain: string} & (
 *   | {type: "line"} & Line
 *   | {type: "heading", seconds: number, picture: string | null} & Line
 *   | {type: "background", picture: string | null}
 *   | {type: "thumbnail", side: "left" | "right", picture: string | null}
 *   | {type: "pause", seconds: number}
 *   | {type: "cue"}
 *   | {type: "call", code: string}
 *   | {type: "options", options: Line[]}
 *   | {type: "input", command: boolean}
 *   | {type: "end"}
 * )} StoryEvent
 */

/** @typedef {{kind: "option" | "verb" | "exit" | "thing", text: string}} Suggestion */

/**
 * @typedef {object} Diagnostic
 * @property {"warning" | "error"} severity
 * @property {string} code
 * @property {string} message
 * @property {string | null} hint
 * @property {string} [file]
 * @property {number} [line]
 * @property {number} [column]
 */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} request
 * @property {() => void} call
 * @property {() => number} reply
 * @property {() => number} reply_length
 */

export class RaconteError extends Error {
  /**
   * @param {"compile" | "story" | "save" | "misuse" | "trap"} kind After a trap, open the story again and restore a save.
   * @param {string} message
   * @param {Diagnostic[]} diagnostics
   */
  constructor(kind, message, diagnostics = []) {
    super(message);
    this.name = "RaconteError";
    this.kind = kind;
    this.diagnostics = diagnostics;
  }
}

/**
 * Unpacks and compiles the engine, which then serves any number of games.
 * @param {BufferSource} packed The content of raconte.wasm.
 */
export async function loadEngine(packed) {
  const { instance } = await WebAssembly.instantiate(packed);
  const wasm = /** @type {{memory: WebAssembly.Memory, engine(): number, engine_length(): number}} */ (
    instance.exports
  );
  const [at, length] = [wasm.engine(), wasm.engine_length()];
  return WebAssembly.compile(new Uint8Array(wasm.memory.buffer, at, length));
}

/** A story in play. Each has its own memory, which is freed with it. Every method may throw a {@link RaconteError}. */
export class Game {
  /** @type {Exports | null} */
  #wasm;
  #seed;

  /**
   * @param {WebAssembly.Module} engine
   * @param {Sources} sources
   */
  constructor(engine, sources) {
    this.#wasm = /** @type {Exports} */ (new WebAssembly.Instance(engine).exports);
    this.#seed = () => String(sources.seed ?? crypto.getRandomValues(new BigUint64Array(1))[0]);
    /** @type {Diagnostic[]} What compiling found that does not stop play. */
    this.warnings = this.#call({ open: { ...sources, seed: this.#seed() } });
  }

  /** @returns {StoryEvent} The next event. At a prompt and at the end, it is the same again. */
  next() {
    return this.#call("next");
  }

  /** @param {number} index The option to pick, from 0. */
  choose(index) {
    this.#call({ choose: index });
  }

  /**
   * @param {string} typed An option's number from 1, its words, or a command.
   * @returns {boolean} Whether it was taken. If not, the prompt still stands.
   */
  answer(typed) {
    return this.#call({ answer: typed.toWellFormed() });
  }

  /**
   * @param {string} typed
   * @returns {boolean} Whether the story has a use for this text now.
   */
  understands(typed) {
    return this.#call({ understands: typed.toWellFormed() });
  }

  /** @returns {Suggestion[]} What the player could type now. */
  suggestions() {
    return this.#call("suggestions");
  }

  /**
   * Begins a conversation, or any other part of the story. Variables stay.
   * @param {string} target `NAME`, `FILE` or `FILE#NAME`.
   * @param {{init?: boolean, keepMarks?: boolean}} how Whether the file's `init` runs, and its once-marks are kept.
   */
  begin(target, { init, keepMarks = false } = {}) {
    this.#call({ begin: { target, init, marks: keepMarks } });
  }

  /** @returns {Record<string, unknown>} The variables that are not null. */
  variables() {
    return this.#call("variables");
  }

  /**
   * @param {string} name
   * @param {string | number | boolean | null} value
   */
  setVariable(name, value) {
    this.#call({ set: `${name}=${JSON.stringify(value)}` });
  }

  /** @returns {string | null} The block, label, narrative or room that play is in, as `FILE#NAME`. */
  block() {
    return this.#call("block");
  }

  /** @returns {StoryEvent[]} The lines and headings since the last answer, to show after `undo` or `restore`. */
  recap() {
    return this.#call("recap");
  }

  /** @returns {Diagnostic[]} What the writer should hear of since the last call, such as Lua's `print`. */
  takeNotices() {
    return this.#call("notices");
  }

  /** @returns {boolean} Whether there was an answer to take back. */
  undo() {
    return this.#call("undo");
  }

  restart() {
    this.#call({ restart: this.#seed() });
  }

  /** @returns {string} The same JSON that `raconte play --load` reads. */
  save() {
    return this.#call("save");
  }

  /**
   * @param {string} save
   * @returns {string[]} What could not be carried over, if the story was edited since.
   */
  restore(save) {
    return this.#call({ restore: save });
  }

  /** @param {string | object} request */
  #call(request) {
    const wasm = this.#wasm;
    if (!wasm) throw new RaconteError("trap", "The engine has stopped.");
    const bytes = new TextEncoder().encode(JSON.stringify(request));
    // Pointers come back signed.
    const view = (/** @type {number} */ at, /** @type {number} */ length) =>
      new Uint8Array(wasm.memory.buffer, at >>> 0, length);
    const reply = () => new TextDecoder().decode(view(wasm.reply(), wasm.reply_length()));
    try {
      view(wasm.request(bytes.length), bytes.length).set(bytes);
      wasm.call();
    } catch (trap) {
      this.#wasm = null;
      let reason = String(trap);
      try {
        reason = reply() || reason;
      } catch {
        // With its stack used up, the module cannot even say why.
      }
      throw new RaconteError("trap", reason);
    }
    const { value, error } = JSON.parse(reply());
    if (error) throw new RaconteError(error.kind, error.message, error.diagnostics);
    return value;
  }
}
