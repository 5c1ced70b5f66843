// Plays a story on the screen. Every way back is a save: undo, a reload, an error, and an edit of the story.
// So none of them depends on the engine's memory, which a trap or a new version of the story throws away.

import { Game, RaconteError } from "../raconte.js";
import { byId } from "./dom.js";
import { clearNotices, drawDiagnostic, notify } from "./notices.js";
import { StoryScreen } from "./screen.js";
import { word } from "./words.js";

/** As in the terminal. */
const MOST_UNDOS = 128;
/** These outlast a reload. More would crowd named saves out of the browser's few megabytes. */
const STORED_UNDOS = 5;
/** Of one turn. A walkthrough may lead into a loop that prints without end. */
const MOST_REPLAYED_LINES = 5000;

/** @typedef {{save: string, mark: HTMLElement | null}} UndoPoint */

export class Player {
  screen;
  /** @type {(game: Game) => void} Called whenever play comes to rest. */
  onRest = () => {};
  /** @type {(name: string, argument: string) => boolean} Takes `/save` and `/load`. */
  onCommand = () => false;
  /** The save of what the player sees. */
  place = "";

  #engine;
  #sources;
  #shelf;
  #game;
  /** @type {UndoPoint[]} */
  #history = [];
  /** @type {import("../raconte.js").StoryEvent | null} */
  #asked = null;
  /** @type {{save: string | null, mark: HTMLElement | null, lines: number} | null} How to play this turn again. */
  #turn = null;
  /** @type {string | null} The save of the prompt that an error goes back to. */
  #lastPrompt = null;
  /** Where the last line or prompt stands, for a trap, which has no place of its own. */
  #lastSeen = "";

  /**
   * @param {WebAssembly.Module} engine
   * @param {import("../raconte.js").Sources} sources
   * @param {import("./storage.js").Shelf} shelf
   */
  constructor(engine, sources, shelf) {
    this.#engine = engine;
    this.#sources = sources;
    this.#shelf = shelf;
    this.#game = new Game(engine, sources);
    const [undo, restart] = [() => this.undo(), () => this.restart()];
    this.screen = new StoryScreen({
      choose: (index) => this.#guard(() => this.#choose(index)),
      answer: (typed) => this.#guard(() => this.#answer(typed)),
      undo,
      restart,
    });
    byId("undo").onclick = undo;
    byId("restart").onclick = restart;
  }

  /**
   * Goes on from the automatic save, or else from the start.
   * @param {(save: string) => string} setAside Keeps a save that the story refuses, and gives its name.
   */
  start(setAside) {
    const save = this.#shelf.read("auto");
    if (save !== null) {
      const undos = this.#shelf.readJson("undo");
      const refusal = this.#restore({ save, mark: null }, () => {
        if (Array.isArray(undos)) this.#history = undos.map((undo) => ({ save: String(undo), mark: null }));
      });
      if (refusal === null) return;
      notify("lasting", `${refusal} ${word("setAside", { name: setAside(save) })}`);
    }
    this.#begin();
  }

  undo() {
    const point = this.#history.pop();
    if (!point) return notify("note", word("nothingToUndo"));
    clearNotices();
    const refusal = this.#restore(point);
    if (refusal !== null) notify("error", refusal);
    this.#remember(this.place);
  }

  restart() {
    clearNotices();
    this.#push(null);
    this.#guard(() => {
      // A walkthrough may have left its own settings in the old game.
      this.#game = new Game(this.#engine, this.#sources);
      this.#begin();
    });
    if (this.#history.length > 0) notify("note", word("restarted"));
  }

  /**
   * @param {string} save
   * @returns {string | null} Why it was refused. The game is then as it was.
   */
  load(save) {
    return this.#restore({ save, mark: null }, () => {
      clearNotices();
      this.#push(null);
    });
  }

  /**
   * Changes the story under the player. The latest turn is played again, so that its new words show.
   * @param {import("../raconte.js").Sources} sources
   */
  replace(sources) {
    this.#game = new Game(this.#engine, sources);
    this.#sources = sources;
    this.#lastPrompt = null;
    clearNotices();
    this.#guard(() => {
      const turn = this.#turn;
      if (turn && (turn.save === null || this.#fitsExactly(turn.save))) {
        this.screen.interrupt();
        this.screen.stage.clear();
        const answer = turn.mark?.textContent;
        this.screen.column.rewind(turn.mark);
        const mark = answer ? this.screen.column.echo(answer) : null;
        for (const point of this.#history) if (mark && point.mark === turn.mark) point.mark = mark;
        this.#turn = { ...turn, mark, lines: 0 };
        return void this.#play({ skip: this.#asked ? Infinity : turn.lines });
      }
      const refusal = this.#restore({ save: this.place, mark: null });
      if (refusal === null) return;
      this.#retreat();
      notify("note", refusal);
    });
  }

  /**
   * Plays from the start with these answers, and hands over after the last. Undo steps back through them.
   * @param {import("../raconte.js").Sources} sources
   * @param {string[]} answers
   * @param {Parameters<Game["begin"]>[]} sequels What the game begins after each ending.
   */
  walk(sources, answers, sequels) {
    clearNotices();
    this.#push(null);
    this.#guard(() => {
      this.#game = new Game(this.#engine, sources);
      this.#begin(Infinity);
      for (let [answered, begun] = [0, 0]; this.#asked;) {
        if (this.#asked.type === "end" && begun < sequels.length) {
          this.#game.begin(...sequels[begun++]);
          this.#move(sequels[begun - 1][0], true, Infinity);
        } else if (answered < answers.length) {
          this.#answer(answers[answered++], Infinity);
        } else {
          break;
        }
      }
    });
  }

  #begin(skip = 0) {
    this.screen.interrupt();
    this.screen.stage.clear();
    this.screen.column.rewind(null);
    this.#turn = { save: null, mark: null, lines: 0 };
    this.#lastPrompt = null;
    this.#play({ skip });
  }

  /** @param {number} index */
  #choose(index) {
    if (this.#asked?.type !== "options") return;
    this.#game.choose(index);
    this.#move(this.#asked.options[index].text, true);
  }

  /** @param {string} typed */
  #answer(typed, skip = 0) {
    const asked = this.#asked;
    const understood = this.#game.understands(typed);
    if ((typed.startsWith("/") || !understood) && this.#command(typed)) return;
    if (!asked) return;
    if (!this.#game.answer(typed)) return notify("note", word("notUnderstood"));
    const picked = asked.type === "options" && /^\d+$/.test(typed) ? asked.options[Number(typed) - 1] : null;
    this.#move(picked?.text ?? typed, understood || asked.type === "options", skip);
  }

  /**
   * @param {string} typed
   * @returns {boolean} Whether it was one of the player's own commands.
   */
  #command(typed) {
    const [, first = "", argument = ""] = /^\/?(\S*)\s*(.*)$/s.exec(typed) ?? [];
    const name = first.toLowerCase();
    // "Save the princess" is meant for the story.
    if (!typed.startsWith("/") && /\s/.test(argument)) return false;
    if (this.onCommand(name, argument)) return true;
    if (argument) return false;
    if (name === "undo") this.undo();
    else if (name === "restart") this.restart();
    else if (name === "help") notify("note", word("help"));
    else return false;
    return true;
  }

  /**
   * @param {string} answer
   * @param {boolean} isMove A command that the story has no use for changes nothing, so it is no undo point.
   * @param {number} skip
   */
  #move(answer, isMove, skip = 0) {
    clearNotices();
    this.screen.interrupt();
    const mark = this.screen.column.echo(answer);
    if (isMove) this.#push(mark);
    this.#turn = { save: this.#game.save(), mark, lines: 0 };
    this.#play({ skip });
  }

  /** @param {HTMLElement | null} mark */
  #push(mark) {
    if (!this.place || (!mark && this.#history.at(-1)?.save === this.place)) return;
    this.#history.push({ save: this.place, mark });
    if (this.#history.length > MOST_UNDOS) this.#history.shift();
  }

  /**
   * @param {UndoPoint} point
   * @param {() => void} onAccepted
   * @returns {string | null} Why it was refused.
   */
  #restore({ save, mark }, onAccepted = () => {}) {
    let notes;
    try {
      notes = this.#game.restore(save);
    } catch (error) {
      if (!(error instanceof RaconteError)) throw error;
      if (error.kind === "trap") this.#fail(error);
      return error.message;
    }
    onAccepted();
    if (notes.length > 0) notify("note", notes.join(" "));
    this.screen.interrupt();
    this.screen.stage.clear();
    this.#turn = this.#lastPrompt = null;
    this.#remember(save);
    this.#play({ recap: { logged: this.screen.column.rewind(mark) } });
    return null;
  }

  /** @param {string} save */
  #fitsExactly(save) {
    try {
      return this.#game.restore(save).length === 0;
    } catch (error) {
      if (error instanceof RaconteError && error.kind === "save") return false;
      throw error;
    }
  }

  /** Goes back to the latest prompt that the story still has, or else to its start. */
  #retreat() {
    for (let point; (point = this.#history.pop());) if (this.#restore(point) === null) return;
    this.#game.restart();
    this.#begin();
  }

  /**
   * Shows events up to the next prompt. With nothing to wait for, it is done before it returns.
   * @param {{skip?: number, recap?: {logged: boolean}}} how So many lines were read before; or a save was just restored.
   */
  async #play({ skip = 0, recap }) {
    const [game, screen] = [this.#game, this.screen];
    this.#asked = null;
    try {
      let recapped = recap ? game.recap() : [];
      for (let lines = 0; ;) {
        const isReplay = lines < Math.min(skip, MOST_REPLAYED_LINES);
        // The engine runs one event ahead of the screen, so the place is noted first.
        const place = screen.isStaged && !isReplay && lines > 0 ? game.save() : null;
        const event = game.next();
        // A restored stage is set before its last message is shown again.
        if (event.type !== "background" && event.type !== "thumbnail") {
          for (const line of recapped) screen.show(line, { again: true, ...recap });
          recapped = [];
        }
        if (!isReplay && screen.mustWaitBefore(event)) {
          this.#rest(place ?? this.#turn?.save ?? this.place);
          if (!(await screen.wait())) return;
        }
        if (event.type === "options" || event.type === "input" || event.type === "end") {
          this.#asked = event;
          this.#lastSeen = (event.type === "options" ? event.options[0].place : game.block()) ?? this.#lastSeen;
          screen.ask(event, game.suggestions(), this.#history.length > 0);
          this.#lastPrompt = game.save();
          return this.#rest(this.#lastPrompt);
        }
        if (event.type === "line" || event.type === "heading") {
          this.#lastSeen = event.place ?? this.#lastSeen;
          lines++;
          if (this.#turn) this.#turn.lines = lines;
        }
        const seconds = screen.show(event, { again: isReplay });
        if (seconds > 0) {
          this.#rest(game.save());
          if (!(await screen.wait(seconds))) return;
        }
      }
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {string} place */
  #rest(place) {
    this.#remember(place);
    this.onRest(this.#game);
  }

  /** @param {string} place */
  #remember(place) {
    this.place = place;
    byId("undo").toggleAttribute("disabled", this.#history.length === 0);
    if (!place) return;
    this.#shelf.write("auto", place);
    this.#shelf.write("undo", JSON.stringify(this.#history.slice(-STORED_UNDOS).map(({ save }) => save)));
  }

  /** @param {() => void} act */
  #guard(act) {
    try {
      act();
    } catch (error) {
      this.#fail(error);
    }
  }

  /**
   * Shows the error, and goes back to the last prompt if there was one.
   * @param {unknown} error
   */
  #fail(error) {
    if (!(error instanceof RaconteError)) throw error;
    if (error.kind === "story") {
      notify("error", word("storyError"), ...error.diagnostics.map(drawDiagnostic));
    } else {
      const details = drawDiagnostic({ severity: "error", code: "trap", message: this.#lastSeen, hint: error.message });
      notify("error", word("engineError"), details);
      this.#game = new Game(this.#engine, this.#sources);
    }
    const save = this.#lastPrompt;
    const isInHistory = save === null ? this.#turn?.save !== null : this.#history.at(-1)?.save === save;
    const point = isInHistory ? this.#history.pop() : save !== null && { save, mark: null };
    this.#asked = this.#lastPrompt = null;
    if (point && this.#restore(point) === null) return;
    this.screen.interrupt();
    this.screen.halt(this.#history.length > 0);
    this.#remember(this.place);
  }
}
