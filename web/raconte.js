// The raconte engine for a page or for Node: load raconte.wasm, open a story, and pull its events.

/**
 * A story's files, and how to compile them. All but `files` and `main` are as the flags of `raconte play`.
 * @typedef {object} Sources
 * @property {Record<string, string>} files The text of each file, by its name within the story's folder.
 * @property {string} main The file to start with.
 * @property {string[]} [roots] The other files to compile though no link leads to them. The default is every
 *   story file, unless a `raconte.toml` is among them.
 * @property {string} [format]
 * @property {string} [start]
 * @property {string} [actor]
 * @property {string} [strings]
 * @property {string[]} [set] Each is `NAME=VALUE`.
 * @property {string[]} [outcomes]
 * @property {number | string} [seed]
 * @property {{name: string, text: string}} [translation] A PO file from `raconte strings`.
 * @property {boolean} [hostRunsAllCode] Hands all of a conversation's code to {@link Game.setScripting}.
 */

/**
 * What a variable holds. A whole number that `number` would round is a `bigint`. An array becomes a table from 1.
 * @typedef {null | boolean | number | bigint | string | List | Target | Table | unknown[]} Value
 */

/** @typedef {{[key: string]: Value}} Table */

/**
 * A part of a line's words, without markup. A colour is a name or `#rrggbb`.
 * @typedef {{text: string, colour: string | null, italic: boolean, bold: boolean, underlined: boolean, struck: boolean}} Run
 */

/**
 * A stretch of a line that Yarn's markup names. `text.slice(start, end)` gives its words.
 * @typedef {{name: string, start: number, end: number, properties: Record<string, string | number | boolean>}} Markup
 */

/**
 * Narration, speech, a title or an option.
 * @typedef {object} Line
 * @property {string} text
 * @property {string | null} speaker As it is written.
 * @property {string | null} name The speaker's name for the player, in the translation's language.
 * @property {Run[]} runs
 * @property {Markup[]} markup
 * @property {boolean} question Whether it is the question before the options.
 * @property {boolean} cut Whether to wait for a key or a click after it.
 * @property {string[]} tags Its tags, hashtags or animations.
 * @property {string} id It keys the line's translation and voice file.
 * @property {string | null} format The format of the file that it stands in.
 * @property {string | null} place `file:line:column`.
 */

/** @typedef {Line & {position: number}} Unavailable An option that cannot be picked, and its place among all of them. */

/**
 * One thing to show, do or ask. `plain` is what `raconte play --plain` prints for it. Ignore a type that you don't know.
 * @typedef {{plain: string} & (
 *   | {type: "line"} & Line
 *   | {type: "heading", seconds: number, picture: string | null} & Line
 *   | {type: "background", picture: string | null}
 *   | {type: "thumbnail", side: "left" | "right", picture: string | null}
 *   | {type: "music", sound: string | null}
 *   | {type: "sound", sound: string}
 *   | {type: "pause", seconds: number}
 *   | {type: "cue", cue: "waitfor", actor: string | null}
 *   | {type: "cue", cue: "waitwhile", code: string}
 *   | {type: "cue", cue: "shutup"}
 *   | {type: "cue", cue: "allowobjects", allowed: boolean}
 *   | {type: "command", text: string}
 *   | {type: "call", code: string}
 *   | {type: "options", options: Line[], unavailable: Unavailable[]}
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
 * A language that a game plugs in. It may change `variables`. The result of a statement is ignored.
 * @typedef {(code: {source: string, isStatement: boolean}, variables: Record<string, Value>) => Value | void} Scripting
 */

export class RaconteError extends Error {
  /** @type {"damaged" | "newer" | "otherStory" | "placeGone" | undefined} Why a save was refused. */
  refusal;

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

/** A value of one of ink's lists. */
export class List {
  /** @param {string[]} items Each is `list.item`; or just `item`, where only one list has it. */
  constructor(items = []) {
    this.items = items;
  }

  /** As the story prints it. */
  toString() {
    return this.items.map((item) => item.slice(item.indexOf(".") + 1)).join(", ");
  }
}

/** One of ink's divert targets. */
export class Target {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
  }

  toString() {
    return `-> ${this.name}`;
  }
}

/**
 * Unpacks and compiles the engine, which then serves any number of games.
 * @param {BufferSource} [packed] The content of raconte.wasm. Without it, the file beside this one is read.
 * @returns {Promise<WebAssembly.Module>}
 */
export async function loadEngine(packed) {
  const { instance } = await WebAssembly.instantiate(packed ?? (await readEngine()));
  const wasm = /** @type {{memory: WebAssembly.Memory, engine(): number, engine_length(): number}} */ (
    instance.exports
  );
  const [at, length] = [wasm.engine(), wasm.engine_length()];
  return WebAssembly.compile(new Uint8Array(wasm.memory.buffer, at, length));
}

/** @returns {Promise<BufferSource>} */
async function readEngine() {
  const url = new URL("./raconte.wasm", import.meta.url);
  // Node cannot fetch a file, and a bundler for browsers would stumble over an import of `node:fs`.
  if (url.protocol === "file:") return globalThis.process.getBuiltinModule("node:fs").readFileSync(url);
  return (await fetch(url)).arrayBuffer();
}

/** A story in play. Each has its own memory, which is freed with it. Every method may throw a {@link RaconteError}. */
export class Game {
  #link;
  #seed;
  /** @type {Map<string, (...values: any[]) => Value | void>} */
  #functions = new Map();
  /** @type {Scripting | undefined} */
  #scripting;

  /**
   * @param {WebAssembly.Module} engine
   * @param {Sources} sources
   */
  constructor(engine, sources) {
    this.#link = new Link(engine, (question) => this.#reply(question));
    this.#seed = () => String(sources.seed ?? crypto.getRandomValues(new BigUint64Array(1))[0]);
    /** @type {Diagnostic[]} What compiling found that does not stop play. */
    this.warnings = this.#link.call({ open: { ...sources, seed: this.#seed() } });
  }

  /** Whether a trap has stopped the engine. */
  get hasStopped() {
    return this.#link.hasStopped;
  }

  /** @returns {StoryEvent} The next event. At a prompt and at the end, it is the same again. */
  next() {
    return this.#link.call("next");
  }

  /** @param {number} index The option to pick, from 0. */
  choose(index) {
    this.#link.call({ choose: index });
  }

  /**
   * @param {string} typed An option's number from 1, its words, or a command.
   * @returns {boolean} Whether it was taken. If not, the prompt still stands.
   */
  answer(typed) {
    return this.#link.call({ answer: typed });
  }

  /**
   * @param {string} typed
   * @returns {boolean} Whether the story has a use for this text now.
   */
  understands(typed) {
    return this.#link.call({ understands: typed });
  }

  /**
   * @param {string} typed
   * @returns {number | null} The index of the option that it would pick.
   */
  optionFor(typed) {
    return this.#link.call({ optionFor: typed });
  }

  /** @returns {Suggestion[]} What the player could type now. */
  suggestions() {
    return this.#link.call("suggestions");
  }

  /**
   * Begins a conversation, or any other part of the story. Variables stay.
   * @param {string} target `NAME`, `FILE` or `FILE#NAME`.
   * @param {{init?: boolean, keepMarks?: boolean, actor?: string, arguments?: Value[]}} how Whether the file's `init`
   *   runs, whether its once-marks are kept, who picks the options, and what a knot's parameters get.
   */
  begin(target, { init, keepMarks = false, actor, arguments: values = [] } = {}) {
    this.#link.call({ begin: { target, init, marks: keepMarks, actor, arguments: values.map(toWire) } });
  }

  /**
   * Runs one of an ink story's functions. Play stays where it is.
   * @param {string} name
   * @param {Value[]} values Its arguments.
   * @returns {{value: Value, text: string}} What it returns, and what it prints.
   */
  call(name, ...values) {
    const { value, text } = this.#link.call({ call: [name, values.map(toWire)] });
    return { value: fromWire(value), text };
  }

  /**
   * @param {string} target An ink knot, stitch or label, or a Yarn node.
   * @returns {number | null} How often play has come there. Null if there is no such place.
   */
  visits(target) {
    return this.#link.call({ visits: target });
  }

  /**
   * @param {string} target An ink knot or stitch, or a Yarn node. The default is the story itself.
   * @returns {string[]} The tags at its head.
   */
  tags(target = "") {
    return this.#link.call({ tags: target });
  }

  /** @returns {boolean} Whether `override` has named a label, to which play has now skipped. */
  skip() {
    return this.#link.call("skip");
  }

  /** @returns {boolean} After a `waitwhile` cue, whether its code is still true. */
  stillWaiting() {
    return this.#link.call("stillWaiting");
  }

  /**
   * Lets the story call a function. If that throws, the story stops at the call. It may not use this game.
   * @param {string} name It may be dotted.
   * @param {(...values: any[]) => Value | void} run It gets the arguments' values.
   */
  bind(name, run) {
    if (typeof run !== "function") throw new RaconteError("misuse", `What is bound to \`${name}\` must be a function.`);
    this.#link.call({ bind: name });
    this.#functions.set(name, run);
  }

  /** @param {Scripting} scripting It gets the code that the built-in language cannot read. */
  setScripting(scripting) {
    this.#link.call("script");
    this.#scripting = scripting;
  }

  /** @param {string[]} outcomes The next draws and the answers of unbound code, as `--outcomes` has them. */
  setOutcomes(outcomes) {
    this.#link.call({ outcomes });
  }

  /** @returns {number} */
  outcomesUsed() {
    return this.#link.call("outcomesUsed");
  }

  /**
   * @param {string} name
   * @returns {Value} Null if it was never set.
   */
  variable(name) {
    return fromWire(this.#link.call({ variable: name }));
  }

  /** @returns {Record<string, Value>} The variables that are not null. */
  variables() {
    return mapValues(this.#link.call("variables"), fromWire);
  }

  /**
   * @param {string} name
   * @param {Value} value
   */
  setVariable(name, value) {
    this.#link.call({ set: [name, toWire(value)] });
  }

  /** @returns {string | null} The block, label, narrative, room, knot or node that play is in, as `FILE#NAME`. */
  block() {
    return this.#link.call("block");
  }

  /** @returns {string[]} All the story's blocks, as `FILE#NAME`. */
  blocks() {
    return this.#link.call("blocks");
  }

  /** @returns {{pictures: string[], sounds: string[]}} The files that the story shows and plays, to load ahead. */
  media() {
    return this.#link.call("media");
  }

  /** @returns {StoryEvent[]} The events that set the pictures and the music as they are now. */
  stage() {
    return this.#link.call("stage");
  }

  /** @returns {StoryEvent[]} The lines and headings since the last answer, to show after `undo` or `restore`. */
  recap() {
    return this.#link.call("recap");
  }

  /** @returns {Diagnostic[]} What the writer should hear of since the last call, such as Lua's `print`. */
  takeNotices() {
    return this.#link.call("notices");
  }

  /** @returns {boolean} */
  canUndo() {
    return this.#link.call("canUndo");
  }

  /** @returns {boolean} Whether there was an answer to take back. */
  undo() {
    return this.#link.call("undo");
  }

  /** @param {number | string} seed The default is that of the sources, or else a new one. */
  restart(seed = this.#seed()) {
    this.#link.call({ restart: String(seed) });
  }

  /** @returns {string} The same JSON that `raconte play --load` reads. */
  save() {
    return this.#link.call("save");
  }

  /**
   * @param {string} save
   * @returns {string[]} What could not be carried over, if the story was edited since.
   */
  restore(save) {
    return this.#link.call({ restore: save });
  }

  /**
   * @param {string} save
   * @returns {number} How many of the lines that it samples are this story's, from 0 to 1.
   */
  kinship(save) {
    return this.#link.call({ kinship: save });
  }

  /**
   * Answers the story's call of a bound function, or of the game's own language.
   * @param {any} question
   */
  #reply({ name, values, source, isStatement, variables }) {
    if (name !== undefined) return { value: toWire(this.#functions.get(name)?.(...values.map(fromWire))) };
    const own = mapValues(variables, fromWire);
    const written = () => mapValues(own, (value) => JSON.stringify(toWire(value)));
    const before = written();
    const value = this.#scripting?.({ source, isStatement }, own);
    const after = written();
    const changed = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
    return { value: isStatement ? null : toWire(value), set: changed.map((key) => [key, toWire(own[key])]) };
  }
}

/**
 * JSON has no arrays of its own here, so an array is the name of a kind and a value of that kind.
 * @param {Value | void} value
 * @returns {unknown}
 */
function toWire(value) {
  if (value === undefined || value === null) return null;
  if (typeof value === "bigint") return ["integer", String(value)];
  if (typeof value === "boolean" || typeof value === "string" || Number.isFinite(value)) return value;
  if (value instanceof List) return ["list", value.items];
  if (value instanceof Target) return ["target", value.name];
  if (Array.isArray(value))
    return Object.fromEntries(value.map((inner, at) => [at + 1, toWire(/** @type {Value} */ (inner))]));
  if (typeof value === "object" && [Object.prototype, null].includes(Object.getPrototypeOf(value))) {
    return mapValues(value, toWire);
  }
  throw new RaconteError("misuse", `A story cannot hold ${value instanceof Promise ? "a promise" : String(value)}.`);
}

/**
 * @param {any} wire
 * @returns {Value}
 */
function fromWire(wire) {
  if (wire === null || typeof wire !== "object") return wire;
  if (!Array.isArray(wire)) return mapValues(wire, fromWire);
  const [kind, value] = wire;
  if (kind === "list") return new List(value);
  return kind === "target" ? new Target(value) : BigInt(value);
}

/**
 * @template From, To
 * @param {Record<string, From>} object
 * @param {(value: From) => To} change
 */
function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}

/** One instance of the module, with JSON going in and out. `web/shell` is the other end. */
class Link {
  hasStopped = false;
  #wasm;
  #isBusy = false;
  /** @type {unknown} What the game's own code threw in this call. */
  #cause;

  /**
   * @param {WebAssembly.Module} engine
   * @param {(question: unknown) => object} reply Answers what the story asks of its host in the midst of a call.
   */
  constructor(engine, reply) {
    const ask = () => {
      try {
        this.#write(reply(JSON.parse(this.#read())));
      } catch (error) {
        this.#cause = error;
        this.#write({ error: error instanceof Error ? error.message : String(error) });
      }
    };
    this.#wasm = /** @type {{memory: WebAssembly.Memory} & Record<string, Function>} */ (
      new WebAssembly.Instance(engine, { host: { ask } }).exports
    );
  }

  /** @param {string | object} request */
  call(request) {
    if (this.hasStopped) throw new RaconteError("trap", "The engine has stopped.");
    if (this.#isBusy) throw new RaconteError("misuse", "A function that the story calls cannot use its game.");
    const bytes = encoded(request);
    [this.#isBusy, this.#cause] = [true, undefined];
    try {
      this.#put(bytes);
      this.#wasm.call();
    } catch (trap) {
      this.hasStopped = true;
      throw new RaconteError("trap", this.#lastWords() || String(trap));
    } finally {
      this.#isBusy = false;
    }
    const { value, error } = JSON.parse(this.#read());
    if (!error) return value;
    const failure = Object.assign(new RaconteError(error.kind, error.message, error.diagnostics), {
      refusal: error.refusal,
    });
    if (this.#cause !== undefined) failure.cause = this.#cause;
    throw failure;
  }

  /** The panic's message. With its stack used up, the module cannot even give that. */
  #lastWords() {
    try {
      return this.#read();
    } catch {
      return "";
    }
  }

  /** @param {object} message */
  #write(message) {
    this.#put(encoded(message));
  }

  /** @param {Uint8Array} bytes */
  #put(bytes) {
    this.#view(this.#wasm.request(bytes.length), bytes.length).set(bytes);
  }

  #read() {
    return new TextDecoder().decode(this.#view(this.#wasm.reply(), this.#wasm.reply_length()));
  }

  /**
   * @param {number} at Pointers come back signed.
   * @param {number} length
   */
  #view(at, length) {
    return new Uint8Array(this.#wasm.memory.buffer, at >>> 0, length);
  }
}

/** @param {string | object} message */
function encoded(message) {
  // Half of a surrogate pair is no text to Rust.
  const json = JSON.stringify(message, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
  return new TextEncoder().encode(json);
}
