// Has the engine tell each turn of the journal, in one version and one language of the story.

import { Game, RaconteError } from "../raconte.js";
import { LINES_AT_ONCE, isBeat } from "./frame.js";
import { opensPlay } from "./journal.js";
import { withTagsObeyed } from "./tags.js";

/** @typedef {import("./journal.js").Turn} Turn */

/**
 * An event of the story, or one that a tag stands for. `pulled` counts the engine's lines, titles and pauses up to it.
 * @typedef {(import("../raconte.js").StoryEvent | import("./tags.js").TagEvent) & {pulled?: number}} Told
 */

/**
 * What a turn shows.
 * @typedef {object} Telling
 * @property {import("./frame.js").Echo} [echo] The answer that it begins with.
 * @property {import("./journal.js").Move} [picked] That answer among today's options.
 * @property {Told[]} events They end in a prompt or an ending, unless there is trouble or the turn is very long.
 * @property {number} recapped How many of its lines were read before its save was made.
 * @property {string} [reached] The save at that prompt or ending.
 * @property {string | null} [block]
 * @property {import("../raconte.js").Suggestion[]} suggestions
 * @property {string[]} outcomes The scripted ones that are left.
 * @property {string[]} notes What a save could not carry over.
 * @property {import("../raconte.js").Diagnostic[]} notices
 * @property {RaconteError} [failure] What stopped the story after these events.
 * @property {RaconteError} [misfit] Why the turn cannot be played in this version at all.
 * @property {boolean} [isRecalled] Whether it is only the text that its save holds.
 * @property {() => void} [rewind] Takes the engine back to before the first event.
 */

const PROMPTS = ["options", "input"];

/** @returns {Telling} */
function emptyTelling() {
  return { events: [], recapped: 0, suggestions: [], outcomes: [], notes: [], notices: [] };
}

/** @param {Telling} telling */
function isAtPrompt({ events }) {
  return PROMPTS.includes(events.at(-1)?.type ?? "");
}

/**
 * @param {import("../raconte.js").Line[]} options
 * @param {number} index
 * @returns {import("./journal.js").Move}
 */
export function pickOf(options, index) {
  return { type: "pick", index, text: options[index].text, offered: options.map(({ id }) => id) };
}

export class Narrator {
  stamp;
  #engine;
  #sources;
  #isDraft;
  /** @type {{game: Game, rig: string} | null} */
  #compiled = null;
  /** @type {string | undefined} The save of where the engine stands, if it has not moved since. */
  #at;
  /** @type {WeakMap<Turn, Telling>} */
  #told = new WeakMap();

  /**
   * @param {WebAssembly.Module} engine
   * @param {import("../raconte.js").Sources} sources
   * @param {string} stamp It changes with the story, but not with the language.
   * @param {boolean} isDraft A writer wants the same moves as they now go. A player wants the state that they had.
   */
  constructor(engine, sources, stamp, isDraft) {
    this.#engine = engine;
    this.#sources = sources;
    this.stamp = stamp;
    this.#isDraft = isDraft;
    this.game();
  }

  /**
   * The story, compiled as this walkthrough needs it.
   * @param {import("./journal.js").Rig} [rig]
   */
  game(rig) {
    const [start, set] = [rig?.start ?? this.#sources.start, [...(this.#sources.set ?? []), ...(rig?.set ?? [])]];
    const key = JSON.stringify([start, set]);
    if (this.#compiled?.rig !== key || this.#compiled.game.hasStopped) {
      this.#compiled = { game: new Game(this.#engine, { ...this.#sources, start, set }), rig: key };
      this.#at = undefined;
    }
    return this.#compiled.game;
  }

  newSeed() {
    return String(this.#sources.seed ?? crypto.getRandomValues(new BigUint64Array(1))[0]);
  }

  /**
   * Tells the turns since play last started or was loaded.
   * @param {Turn[]} turns
   */
  tell(turns) {
    /** @type {import("./frame.js").Passage[]} */
    const passages = [];
    for (const turn of turns.slice(Math.max(0, turns.findLastIndex(opensPlay)))) {
      let telling = this.#told.get(turn);
      const isCutShort = telling && !telling.reached && !telling.failure && !telling.misfit;
      const mayStray = this.#isDraft && turn === turns.at(-1);
      if (!telling || isCutShort || (mayStray && telling.isRecalled)) {
        telling = this.#tellOrRecall(turn, passages.at(-1), mayStray);
      }
      this.#told.set(turn, telling);
      turn.move = telling.picked ?? turn.move;
      turn.reached ??= telling.reached;
      turn.block ??= telling.block;
      passages.push({ turn, telling });
    }
    return passages;
  }

  /**
   * The engine as it stood after this event, or else at the turn's prompt.
   * @param {import("./frame.js").Passage} passage
   * @param {Told} [event]
   */
  gameAt({ turn, telling }, event) {
    const game = this.game(turn.rig);
    if (event || !telling.reached) {
      telling.rewind?.();
      for (let pulled = 0; pulled < (event?.pulled ?? 0);) if (isBeat(game.next())) pulled++;
      game.takeNotices();
    } else {
      this.#goTo(game, telling.reached);
    }
    return game;
  }

  /**
   * Where an edit has taken a turn's way away, the prompt that it led to may still be there.
   * @param {Turn} turn
   * @param {import("./frame.js").Passage | undefined} before
   * @param {boolean} mayStray Whether it may now lead elsewhere.
   */
  #tellOrRecall(turn, before, mayStray) {
    const told = this.#tell(turn, before);
    const hasStrayed = !mayStray && turn.block && turn.block !== told.block;
    if (!turn.isRead || !turn.reached || !(told.misfit || told.failure || hasStrayed)) return told;
    const recalled = this.#tell({ ...turn, move: { type: "load", save: turn.reached } });
    if (isAtPrompt(recalled)) return { ...recalled, echo: told.echo, failure: told.failure, isRecalled: true };
    return told.misfit && recalled.misfit ? recalled : told;
  }

  /**
   * @param {Turn} turn
   * @param {import("./frame.js").Passage} [before]
   */
  #tell(turn, before) {
    const telling = emptyTelling();
    try {
      const game = this.game(turn.rig);
      const isGuess = this.#move(game, turn, before, telling);
      telling.rewind = () => this.#move(this.game(turn.rig), turn, before, emptyTelling());
      this.#listen(game, turn, telling);
      if (isGuess && telling.block !== turn.block) throw gone();
    } catch (error) {
      if (!(error instanceof RaconteError)) throw error;
      if (error.kind !== "story" && error.kind !== "trap") return { ...emptyTelling(), misfit: error };
      telling.failure = error;
    }
    return telling;
  }

  /**
   * Makes the turn's move.
   * @param {Game} game
   * @param {Turn} turn
   * @param {import("./frame.js").Passage | undefined} before
   * @param {Telling} telling
   * @returns {boolean} Whether an option was taken for the picked one only because it stands in its place.
   */
  #move(game, turn, before, telling) {
    const { move } = turn;
    const asked = opensPlay(turn) ? null : this.#goToPrompt(game, before, telling);
    let isGuess = false;
    this.#at = undefined;
    if (move.type === "start") {
      game.restart(move.seed);
    } else if (move.type === "load") {
      telling.notes = game.restore(move.save);
      if (move.begin) game.begin(...move.begin);
    } else if (move.type === "pick" && asked?.type === "options") {
      let index = findOption(asked.options, move);
      isGuess = index < 0 && this.#isDraft && !move.offered.includes(asked.options[move.index]?.id);
      if (isGuess) index = move.index;
      if (!asked.options[index]) throw gone();
      game.choose(index);
      telling.echo = { ...asked.options[index], type: "echo" };
      telling.picked = pickOf(asked.options, index);
    } else if (
      move.type === "type" &&
      asked &&
      (asked.type === "options" || move.isAside || game.understands(move.text))
    ) {
      if (game.optionFor(move.text) !== null || !game.answer(move.text)) throw gone();
      telling.echo = { type: "echo", text: move.text };
    } else {
      throw gone();
    }
    game.setOutcomes(turn.rig?.outcomes ?? []);
    return isGuess;
  }

  /**
   * Takes the engine to the prompt of the turn before. That is where telling it has just led, in today's words and
   * language. But in a new release, the turn's save comes first, so that players keep what they had.
   * @param {Game} game
   * @param {import("./frame.js").Passage | undefined} before
   * @param {Telling} telling
   */
  #goToPrompt(game, before, telling) {
    const saves = [before?.turn.reached, before?.telling.reached];
    if (this.#isDraft || before?.turn.stamp === this.stamp) saves.reverse();
    let refusal = gone();
    for (const save of saves.filter((each) => each !== undefined)) {
      try {
        telling.notes = this.#goTo(game, save);
        const asked = game.next();
        if (PROMPTS.includes(asked.type)) return asked;
      } catch (error) {
        if (!(error instanceof RaconteError) || error.kind === "trap") throw error;
        if (error.kind === "save") refusal = error;
      }
      this.#at = undefined;
    }
    throw refusal;
  }

  /**
   * @param {Game} game
   * @param {string} save Of a prompt or an ending.
   * @returns {string[]} What it could not carry over.
   */
  #goTo(game, save) {
    if (this.#at === save) return [];
    this.#at = undefined;
    const notes = game.restore(save);
    const stage = new Set(game.stage().map(({ type }) => type));
    while (stage.has(game.next().type));
    this.#at = save;
    return notes;
  }

  /**
   * Notes the events up to the next prompt, or as many as the reader may see for now.
   * @param {Game} game
   * @param {Turn} turn
   * @param {Telling} telling
   */
  #listen(game, turn, telling) {
    const { move } = turn;
    const { events } = telling;
    events.push(...game.stage());
    if (move.type === "load") {
      events.push({ type: "decor", ...move.decor });
      // A line without an id is one that the story no longer has.
      events.push(...game.recap().flatMap((line) => ("id" in line && line.id ? withTagsObeyed(line, true) : [])));
      telling.recapped = events.filter(isBeat).length;
    }
    const most = (Math.floor(turn.read / LINES_AT_ONCE) + 1) * LINES_AT_ONCE;
    for (let [pulled, beats] = [0, telling.recapped]; beats <= most;) {
      const event = game.next();
      if (isBeat(event)) pulled++;
      for (const told of withTagsObeyed(event)) {
        events.push({ ...told, pulled });
        if (isBeat(told)) beats++;
      }
      if (event.type === "end" || PROMPTS.includes(event.type)) {
        telling.suggestions = game.suggestions();
        telling.block = game.block();
        telling.outcomes = turn.rig?.outcomes.slice(game.outcomesUsed()) ?? [];
        telling.reached = this.#at = game.save();
        break;
      }
    }
    telling.notices = game.takeNotices();
  }
}

function gone() {
  return new RaconteError("misuse", "The story no longer takes that answer.");
}

/**
 * @param {import("../raconte.js").Line[]} options
 * @param {{index: number, text: string, offered: string[]}} picked
 * @returns {number} Where the picked option is now, or -1 if nothing shows that.
 */
function findOption(options, { index, text, offered }) {
  if (options.length === offered.length && options.every(({ id }, at) => id === offered[at])) return index;
  const byId = options.filter(({ id }) => id === offered[index]);
  const found = byId.length === 1 ? byId : options.filter((option) => option.text === text);
  return found.length === 1 ? options.indexOf(found[0]) : -1;
}
