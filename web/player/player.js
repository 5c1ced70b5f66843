// Takes what the player does. Each action changes the journal, and then the screen is drawn from that.

import { RaconteError } from "../raconte.js";
import { byId } from "./dom.js";
import { frameOf, isBeat } from "./frame.js";
import { MOST_TURNS, isAside, newTurn, opensPlay } from "./journal.js";
import { pickOf } from "./narrator.js";
import { clearNotices, notify, notifyFailure } from "./notices.js";
import { StoryScreen } from "./screen.js";
import { word } from "./words.js";

/** Of one turn. A walkthrough may lead into a loop that prints without end. */
const MOST_WALKED_LINES = 4000;

/**
 * What is shown: the latest turn that this version of the story can play. Any later ones stay in the journal until
 * the player moves, since the next version may fit them again.
 * @typedef {object} View
 * @property {number} count How many turns lead to it.
 * @property {import("./frame.js").Passage[]} passages
 * @property {import("./frame.js").Passage} passage The last of those.
 * @property {import("./frame.js").Frame} frame
 * @property {RaconteError} [failure]
 * @property {RaconteError} [misfit] Why the journal's last turn is not the one shown.
 */

/** @typedef {{save: string, decor?: import("./journal.js").Decor}} Place */

export class Player {
  screen;
  /** @type {(view: View, game: () => import("../raconte.js").Game) => void} Called after each drawing. */
  onDraw = () => {};
  /**
   * Called when the player's place is not in this version of the story.
   * @type {(misfit: RaconteError, save: string | undefined, isAtStart: boolean) => void}
   */
  onMisfit = () => {};
  /** @type {(typed: string) => boolean} Takes the player's own commands. */
  onCommand = () => false;

  #narrator;
  #journal;
  /** @type {View} */
  #view;

  /**
   * @param {import("./narrator.js").Narrator} narrator
   * @param {import("./journal.js").Journal} journal
   * @param {import("./media.js").Media} media
   */
  constructor(narrator, journal, media) {
    this.#narrator = narrator;
    this.#journal = journal;
    const isNew = journal.turns.length === 0;
    this.#view = this.#findView();
    // The seed is kept from the first moment, so that a reload does not roll the opening again.
    if (isNew) journal.store();
    const actions = {
      choose: (/** @type {number} */ index) => this.#act(() => this.#choose(index)),
      answer: (/** @type {string} */ typed) => this.#answer(typed),
      goOn: () => this.#act(() => this.#goOn()),
      undo: () => this.undo(),
      restart: () => this.restart(),
    };
    this.screen = new StoryScreen(actions, media);
    byId("undo").onclick = actions.undo;
    byId("restart").onclick = actions.restart;
    addEventListener("storage", () => this.#catchUp());
    addEventListener("pageshow", () => this.#catchUp());
  }

  /** Draws the game for the first time. */
  start() {
    const { turn } = this.#view.passage;
    this.#draw(turn.move.type === "start" && turn.read === 0);
  }

  /**
   * Goes on in another version or language of the story.
   * @param {import("./narrator.js").Narrator} narrator
   */
  retell(narrator) {
    this.#narrator = narrator;
    clearNotices();
    this.#draw(false);
  }

  /** The save of what the player sees. */
  get place() {
    return { save: this.#game().save(), decor: this.#view.frame.decor };
  }

  undo() {
    this.#act(() => {
      const count = this.#undoneCount();
      if (count === 0) return notify("note", word("nothingToUndo"));
      this.#journal.turns.length = count;
    }, false);
  }

  restart() {
    this.#act(() => {
      this.#open({ type: "start", seed: this.#narrator.newSeed() });
      notify("note", word("restarted"));
    });
  }

  /**
   * @param {Place} place
   * @param {string} [block] Where to play from, with that place's variables.
   * @returns {RaconteError | undefined} Why it was refused. The game is then as it was.
   */
  load({ save, decor }, block) {
    const turn = newTurn({ type: "load", save, decor, begin: block ? [block] : undefined }, this.#narrator.stamp);
    const { misfit } = this.#narrator.tell([turn])[0].telling;
    if (misfit) return misfit;
    this.#catchUp();
    this.#act(() => this.#append(turn), block !== undefined);
  }

  /**
   * Plays from the start with these answers, and hands over after the last. Undo steps back through them.
   * @param {import("./journal.js").Rig} rig
   * @param {string[]} answers
   * @param {Parameters<import("../raconte.js").Game["begin"]>[]} sequels What the game begins after each ending.
   */
  walk(rig, answers, sequels) {
    this.#act(() => {
      this.#open({ type: "start", seed: this.#narrator.newSeed() }, rig);
      for (let [answered, begun] = [0, 0]; ;) {
        const { turns } = this.#journal;
        Object.assign(turns[turns.length - 1], { read: MOST_WALKED_LINES, isRead: true });
        this.#view = this.#findView();
        const { prompt } = this.#view.frame;
        if (!prompt || this.#view.failure) return;
        if (prompt.type === "end" && begun < sequels.length) {
          this.#open({ type: "load", ...this.place, begin: sequels[begun++] }, this.#rigLeft());
        } else if (answered === answers.length || !this.#type(answers[answered++])) {
          return;
        }
      }
    }, false);
  }

  /** @param {number} index */
  #choose(index) {
    const { prompt } = this.#view.frame;
    if (prompt?.type === "options") this.#reply(pickOf(prompt.options, index));
  }

  /** @param {string} typed */
  #answer(typed) {
    this.#guard(() => {
      if ((typed.startsWith("/") || !this.#game().understands(typed)) && this.onCommand(typed)) return;
      this.#act(() => this.#type(typed) || notify("note", word("notUnderstood")));
    });
  }

  /**
   * @param {string} text
   * @returns {boolean} Whether the story takes it.
   */
  #type(text) {
    const [game, { prompt }] = [this.#game(), this.#view.frame];
    if (prompt?.type !== "options" && prompt?.type !== "input") return false;
    const index = game.optionFor(text);
    if (index !== null) {
      this.#choose(index);
      return true;
    }
    const { turns } = this.#journal;
    const before = [...turns];
    this.#reply({ type: "type", text, isAside: prompt.type === "input" && !game.understands(text) });
    if (!this.#narrator.tell(turns).at(-1)?.telling.misfit) return true;
    this.#journal.turns = before;
    return false;
  }

  #goOn() {
    Object.assign(this.#view.passage.turn, { read: this.#view.frame.beats, line: undefined });
  }

  /** @param {import("./journal.js").Move} move */
  #reply(move) {
    const { turn, telling } = this.#view.passage;
    Object.assign(turn, { reached: telling.reached, block: telling.block });
    this.#append(newTurn(move, this.#narrator.stamp, this.#rigLeft()));
  }

  /**
   * @param {import("./journal.js").Move} move
   * @param {import("./journal.js").Rig} [rig]
   */
  #open(move, rig) {
    this.#append(newTurn(move, this.#narrator.stamp, rig));
  }

  #rigLeft() {
    const { turn, telling } = this.#view.passage;
    return turn.rig && { ...turn.rig, outcomes: telling.outcomes };
  }

  /** @param {import("./journal.js").Turn} turn */
  #append(turn) {
    const { turns } = this.#journal;
    turns.splice(this.#view.count, Infinity, turn);
    while (turns.length > MOST_TURNS || !opensPlay(turns[0])) {
      // The oldest turn goes, and the next then begins from a save.
      const { decor } = frameOf(opensPlay(turns[1]) ? [] : this.#narrator.tell(turns.slice(0, 2)));
      turns.shift();
      const save = turns[0].reached;
      if (!opensPlay(turns[0]) && save) turns[0] = { ...turns[0], move: { type: "load", save, decor } };
    }
  }

  /** How many turns an undo leaves. Text that the story had no use for is no step of its own. */
  #undoneCount() {
    return this.#journal.turns.slice(0, this.#view.count).findLastIndex((turn) => !isAside(turn));
  }

  /** The engine, at the line or the prompt that the player sees. */
  #game() {
    const { passage, frame } = this.#view;
    return this.#narrator.gameAt(passage, frame.prompt ? undefined : frame.last);
  }

  /** @returns {boolean} Whether the game had gone on in another tab, as this one now shows. */
  #catchUp() {
    if (!this.#journal.catchUp()) return false;
    clearNotices();
    this.#draw(false);
    notify("note", word("otherTab"));
    return true;
  }

  /**
   * @param {() => void} change Of the journal.
   * @param {boolean} isNews Whether it leads to what the player has not read, which is then typed out and heard.
   */
  #act(change, isNews = true) {
    if (this.#catchUp()) return;
    clearNotices();
    this.#guard(change);
    this.#draw(isNews);
    this.#journal.store();
  }

  /** @param {() => void} use Of the engine, which may stop at a trap. The narrator then starts another. */
  #guard(use) {
    try {
      use();
    } catch (error) {
      if (!(error instanceof RaconteError)) throw error;
      notifyFailure(error, this.#view.passage.telling.block);
    }
  }

  /** @param {boolean} isNews */
  #draw(isNews) {
    const before = this.#view.passage.telling;
    let view = (this.#view = this.#findView());
    if (view.frame.prompt?.type === "restart" && !opensPlay(view.passage.turn)) {
      // Undo then leads back to the prompt before, and not into the same restart.
      view.count--;
      this.#open({ type: "start", seed: this.#narrator.newSeed() });
      view = this.#view = this.#findView();
    }
    const { frame, passage, failure, misfit } = view;
    const { turn, telling } = passage;
    turn.isRead ||= frame.prompt !== null;
    turn.line = frame.last && "id" in frame.last ? frame.last.id : undefined;
    if (failure) notifyFailure(failure, telling.block);
    if (misfit) this.onMisfit(misfit, savedAt(this.#journal.turns.at(-1)), turn.move.type === "start");
    if (telling.notes.length > 0 && (telling !== before || !this.screen.hasDrawn))
      notify("note", telling.notes.join(" "));
    const canUndo = this.#undoneCount() > 0;
    byId("undo").toggleAttribute("disabled", !canUndo);
    this.screen.draw(frame, { suggestions: telling.suggestions, canUndo, isNews: isNews && !failure });
    this.#guard(() => this.onDraw(view, () => this.#game()));
  }

  /** @returns {View} */
  #findView() {
    const { turns } = this.#journal;
    /** @type {RaconteError | undefined} */
    let failure;
    /** @type {RaconteError | undefined} */
    let misfit;
    for (let count = turns.length; count > 0; count--) {
      const passages = this.#narrator.tell(turns.slice(0, count));
      const passage = passages[passages.length - 1];
      const { turn, telling } = passage;
      misfit ??= telling.misfit;
      if (telling.misfit) continue;
      const frame = this.#frameAtLine(passages);
      if (frame.wait === null) failure ??= telling.failure;
      // After an error the last prompt stands again, if there was one.
      if (frame.prompt || frame.wait !== null || opensPlay(turn))
        return { count, passages, passage, frame, failure, misfit };
    }
    turns.unshift(newTurn({ type: "start", seed: this.#narrator.newSeed() }, this.#narrator.stamp));
    return this.#findView();
  }

  /**
   * An edit may have added or removed lines above the one that the reader is at.
   * @param {import("./frame.js").Passage[]} passages
   */
  #frameAtLine(passages) {
    const { turn, telling } = passages[passages.length - 1];
    const skipsPauses = document.documentElement.dataset.speed === "instant";
    const frame = frameOf(passages, skipsPauses);
    const isTheLine = (/** @type {object | undefined} */ event) => event && "id" in event && event.id === turn.line;
    const moved = turn.isRead || isTheLine(frame.last) ? -1 : telling.events.filter(isBeat).findIndex(isTheLine);
    if (moved < 0) return frame;
    turn.read = moved;
    return frameOf(passages, skipsPauses);
  }
}

/** @param {import("./journal.js").Turn} [turn] */
function savedAt(turn) {
  return turn?.reached ?? (turn?.move.type === "load" ? turn.move.save : undefined);
}
