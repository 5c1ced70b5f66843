// Shows events in the look that suits their format, and waits for the reader where one must.

import { Column } from "./column.js";
import { byId, dialogById } from "./dom.js";
import { announce, clearAnnouncements } from "./notices.js";
import { Prompt } from "./prompt.js";
import { Stage } from "./stage.js";
import { word } from "./words.js";

/** @typedef {import("../raconte.js").StoryEvent} StoryEvent */
/** @typedef {"prose" | "conversation" | "parser" | "stage"} Look */

/** @type {Record<string, Look>} */
const LOOKS = { intfic: "prose", scenario: "prose", yack: "conversation", tagd: "parser", scenes: "stage" };
/** A longer delay overflows setTimeout, which then fires at once. */
const LONGEST_WAIT = 2 ** 31 - 1;
/** Then the player is asked to go on, so that a runaway story neither freezes the page nor pushes unread text out. */
const MOST_LINES_AT_ONCE = 800;

export class StoryScreen {
  column = new Column();
  stage = new Stage();
  /** Milliseconds for each letter. At 0, pauses are skipped too. */
  letterTime = 0;
  #prompt;
  #home = byId("prompt");
  /** @type {Look} */
  #look = "prose";
  /** Whether there is text that the player has not yet gone on from, and whether it asks for a key. */
  #unread = false;
  #cut = false;
  #linesSinceWait = 0;
  /** @type {((goesOn: boolean) => void) | null} Ends the wait that is on. */
  #wake = null;

  /** @param {import("./prompt.js").Answers} answers */
  constructor(answers) {
    this.#prompt = new Prompt(answers);
    for (const surface of [byId("stage"), byId("column")]) {
      surface.onclick = ({ target }) => {
        const isAnswer = target instanceof Element && (!target.isConnected || target.closest("#prompt button"));
        if (!isAnswer && getSelection()?.isCollapsed) this.#goOn();
      };
    }
    document.onkeydown = (event) => {
      if (this.#press(event)) event.preventDefault();
    };
    for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => this.#refocus();
    byId("open-backlog").onclick = () => {
      byId("backlog-text").replaceChildren(...this.column.copy());
      dialogById("backlog").showModal();
      byId("backlog-text").scrollTop = byId("backlog-text").scrollHeight;
    };
  }

  get isStaged() {
    return this.#look === "stage";
  }

  /** Drops the prompt, and any wait, because the player has acted. */
  interrupt() {
    this.#wake?.(false);
    this.#unread = this.#cut = false;
    this.#linesSinceWait = 0;
    this.#prompt.clear();
    this.stage.hideCard();
    clearAnnouncements();
  }

  /**
   * @param {StoryEvent} event
   * @returns {boolean} Whether showing it would take away text that the player may still be reading.
   */
  mustWaitBefore(event) {
    if (this.#linesSinceWait >= MOST_LINES_AT_ONCE && event.type === "line") return true;
    if (!this.#unread) return false;
    const look = this.#lookOf(event);
    if (this.#cut || (look === "stage") !== this.isStaged) return true;
    if (!this.isStaged) return false;
    if (event.type === "background") return this.stage.differs("background", event.picture);
    if (event.type === "thumbnail") return this.stage.differs(event.side, event.picture);
    return event.type === "line" || event.type === "heading";
  }

  /**
   * Waits for a key or a click, or at most so long.
   * @returns {Promise<boolean>} False if it was interrupted.
   */
  wait(seconds = Infinity) {
    this.#linesSinceWait = 0;
    const control = byId(this.isStaged ? "advance" : "continue");
    control.hidden = seconds !== Infinity;
    if (!control.hidden) this.#prompt.showCommandLine(null);
    this.#present(control.hidden || this.isStaged ? byId("prompt") : control);
    return new Promise((resolve) => {
      const timer = control.hidden ? setTimeout(() => this.#wake?.(true), Math.min(seconds * 1000, LONGEST_WAIT)) : 0;
      this.#wake = (goesOn) => {
        clearTimeout(timer);
        this.#wake = null;
        if (!control.hidden || this.isStaged) {
          this.#unread = this.#cut = false;
          this.column.settle();
          clearAnnouncements();
        }
        control.hidden = true;
        this.stage.hideCard();
        resolve(goesOn);
      };
    });
  }

  /**
   * Shows anything but a prompt.
   * @param {StoryEvent} event
   * @param {{again?: boolean, logged?: boolean}} how Whether it was read before, and whether the column still has it.
   * @returns {number} The seconds to wait before the next event.
   */
  show(event, { again = false, logged = false } = {}) {
    if (event.type === "background") this.stage.place("background", event.picture);
    if (event.type === "thumbnail") this.stage.place(event.side, event.picture);
    if (event.type === "pause" && !again && this.letterTime > 0) return event.seconds;
    if (event.type !== "line" && event.type !== "heading") return 0;
    this.#setLook(this.#lookOf(event));
    this.#linesSinceWait++;
    if (!logged) this.column.add(event);
    announce(event.type === "line" ? event.plain : event.text);
    this.#unread = event.type === "line";
    this.#cut = event.cut && !again;
    if (event.type === "line") {
      if (this.isStaged) this.stage.say(event, again ? 0 : this.letterTime);
      return 0;
    }
    if (again || event.seconds === 0) {
      this.stage.hideBox();
      return 0;
    }
    this.stage.showCard(event);
    return event.seconds;
  }

  /**
   * @param {StoryEvent} event A prompt, or the end.
   * @param {import("../raconte.js").Suggestion[]} suggestions
   * @param {boolean} canUndo
   */
  ask(event, suggestions, canUndo) {
    this.#setLook(this.#lookOf(event));
    let focus = byId("prompt");
    if (event.type === "options") {
      this.#prompt.showOptions(event.options);
      this.#prompt.showCommandLine(this.#look === "prose" ? "typeAnswer" : null, suggestions);
      announce(event.plain);
    } else if (event.type === "input") {
      this.#prompt.showCommandLine(event.command ? "typeCommand" : "typeText", suggestions);
      // On a phone, that would raise the keyboard over the text.
      if (!matchMedia("(pointer: coarse)").matches) focus = byId("typed");
    } else {
      this.#prompt.showEnd(canUndo, word("end"));
      this.#prompt.showCommandLine(null);
      announce(word("end"));
    }
    this.#present(focus);
  }

  /**
   * After an error with no prompt to go back to.
   * @param {boolean} canUndo
   */
  halt(canUndo) {
    this.#prompt.showEnd(canUndo, "");
    this.#prompt.showCommandLine(null);
    this.#present(byId("prompt"));
  }

  /** @param {StoryEvent} event */
  #lookOf(event) {
    if (event.type === "heading") return "stage";
    if (event.type === "input" && event.command) return "parser";
    const line = event.type === "options" ? event.options[0] : event.type === "line" ? event : null;
    return LOOKS[line?.format ?? ""] ?? this.#look;
  }

  /** @param {Look} look */
  #setLook(look) {
    if (look === this.#look) return;
    this.#look = byId("player").dataset.look = look;
    byId("column").hidden = look === "stage";
    this.stage.hideBox();
    if (look === "stage") {
      this.#prompt.showCommandLine(null);
      byId("stage-prompt").append(byId("prompt"));
    } else {
      byId("log").after(byId("prompt"));
    }
  }

  /** @param {HTMLElement} home Where the focus belongs now. */
  #present(home) {
    this.#home = home;
    this.column.reveal();
    this.#refocus();
  }

  /** The focus stays only where the keyboard has put it. After a click on Undo, space must go on, not undo again. */
  #refocus() {
    const focused = document.activeElement;
    const stays = focused?.matches(":focus-visible:not(:disabled, #prompt)") && focused.checkVisibility();
    if (!stays) this.#home.focus({ preventScroll: true });
  }

  #goOn() {
    if (!this.stage.finishTyping()) this.#wake?.(true);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is used up.
   */
  #press(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return false;
    if (target.closest("input, dialog, aside")) return false;
    if ((key === " " || key === "Enter") && !target.closest("button") && (this.#wake || this.isStaged)) {
      this.#goOn();
      return true;
    }
    // A key that is held down must not run through several prompts.
    return !event.repeat && this.#prompt.press(event);
  }
}
