// Draws a frame, and takes the keys and clicks with which the reader goes on. It keeps nothing of the story.

import { Column } from "./column.js";
import { byId, dialogById } from "./dom.js";
import { Fold } from "./fold.js";
import { announce } from "./notices.js";
import { Prompt } from "./prompt.js";
import { Stage } from "./stage.js";
import { Taps } from "./taps.js";
import { wordsOf } from "./text.js";
import { word } from "./words.js";

/** A longer delay overflows setTimeout, which then fires at once. */
const LONGEST_WAIT = 2 ** 31 - 1;

export class StoryScreen {
  #actions;
  #media;
  #column;
  #stage;
  #prompt;
  #fold = new Fold();
  #taps = new Taps();
  /** @type {import("./frame.js").Frame | undefined} */
  #frame;
  /** Where the focus belongs. */
  #home = byId("prompt");
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {import("./prompt.js").Answers & {goOn: () => void}} actions
   * @param {import("./media.js").Media} media
   */
  constructor(actions, media) {
    this.#actions = actions;
    this.#media = media;
    this.#column = new Column(media);
    this.#stage = new Stage(media);
    this.#prompt = new Prompt(actions);
    this.#stage.onTyped = () => this.#taps.noteAppearance();
    for (const surface of [byId("stage"), byId("column")]) {
      surface.onclick = ({ target }) => {
        const isAnswer = target instanceof Element && (!target.isConnected || target.closest("#prompt button"));
        const isSelecting = surface.id === "column" && !getSelection()?.isCollapsed && target !== byId("continue");
        if (!isAnswer && !isSelecting) this.#goOn(false);
      };
      // Quick clicks would select a word.
      surface.onmousedown = (event) => {
        if (event.detail > 1 && (surface.id === "stage" || this.#frame?.wait !== null)) event.preventDefault();
      };
    }
    document.onkeydown = (event) => {
      if (this.#press(event)) event.preventDefault();
    };
    for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => this.#refocus();
    byId("open-backlog").onclick = () => {
      byId("backlog-text").replaceChildren(...this.#column.backlog(this.#frame?.log ?? []));
      dialogById("backlog").showModal();
      byId("backlog-text").scrollTop = byId("backlog-text").scrollHeight;
    };
  }

  get hasDrawn() {
    return this.#frame !== undefined;
  }

  /**
   * @param {import("./frame.js").Frame} frame
   * @param {{suggestions: import("../raconte.js").Suggestion[], canUndo: boolean, isNews: boolean}} how
   *   Only news is typed out and heard. Anything else is simply there.
   */
  draw(frame, { suggestions, canUndo, isNews }) {
    this.#frame = frame;
    this.#setLook(frame);
    const letterTime = parseFloat(document.documentElement.style.getPropertyValue("--letter-time"));
    this.#column.draw(frame, isNews);
    this.#stage.draw(frame, isNews ? letterTime : 0);
    this.#media.playMusic(frame.stage.music ?? frame.decor.loop);
    if (!isNews || frame.hushes) this.#media.stopSounds();
    if (isNews) this.#media.playSounds(frame.sounds);

    this.#home = this.#prompt.draw(frame, suggestions, canUndo);
    byId("advance").hidden = frame.wait !== Infinity || frame.look !== "stage";
    byId("continue").hidden = frame.wait !== Infinity || frame.look === "stage";
    if (!byId("continue").hidden) this.#home = byId("continue");
    clearTimeout(this.#timer);
    if (frame.wait !== null && frame.wait !== Infinity) {
      this.#timer = setTimeout(() => this.#timeOut(), Math.min(frame.wait * 1000, LONGEST_WAIT));
    }

    byId("stage-prompt").scrollTop = 0;
    this.#column.reveal(isNews ? "auto" : "instant");
    this.#fold.mark();
    this.#refocus();
    announce(spoken(frame));
  }

  /** @param {import("./frame.js").Frame} frame */
  #setLook({ look, cleared }) {
    byId("open-backlog").hidden = look !== "stage" && cleared === 0;
    if (look === byId("player").dataset.look) return;
    byId("player").dataset.look = look;
    byId("column").hidden = look === "stage";
    if (look === "stage") byId("stage-prompt").append(byId("prompt"));
    else byId("log").after(byId("prompt"));
  }

  /** A title card or a pause does not run out while nobody can see it. */
  #timeOut() {
    if (document.hidden || document.querySelector("dialog[open]")) {
      this.#timer = setTimeout(() => this.#timeOut(), 1000);
    } else {
      this.#taps.noteAppearance();
      this.#actions.goOn();
    }
  }

  /** The focus stays only where the keyboard has put it. After a click on Undo, space must go on, not undo again. */
  #refocus() {
    const focused = document.activeElement;
    const stays = focused?.matches(":focus-visible:not(:disabled, #prompt)") && focused.checkVisibility();
    if (!stays) this.#home.focus({ preventScroll: true });
  }

  /**
   * Shows the rest of what is there, and only then goes on.
   * @param {boolean} isKey A click in the column at a prompt may mean anything, so it does not scroll.
   */
  #goOn(isKey) {
    const waits = this.#frame?.wait !== null;
    if (this.#stage.finishTyping()) return;
    if ((waits || isKey || this.#frame?.look === "stage") && this.#fold.scrollOn()) return;
    if (waits) this.#actions.goOn();
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is used up.
   */
  #press(event) {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return false;
    if (target.closest("input, dialog, aside")) return false;
    if ((key === " " || key === "Enter") && !target.closest("button:not(#continue)")) {
      this.#goOn(true);
      return true;
    }
    // A key that is held down must not run through several prompts, nor one pick an option that is not yet shown.
    if (event.repeat || (/^\d$/.test(key) && this.#stage.finishTyping())) return event.key === "Enter";
    return this.#prompt.press(event);
  }
}

/**
 * What a screen reader is to say.
 * @param {import("./frame.js").Frame} frame
 */
function spoken({ log, newest, prompt }) {
  const lines = log.slice(newest).flatMap((entry) => {
    if (entry.type === "echo" || entry.type === "illustration") return [];
    return entry.name ? `${entry.name}: ${wordsOf(entry)}` : wordsOf(entry);
  });
  if (prompt?.type === "options")
    lines.push(prompt.options.map((option, at) => `${at + 1}) ${wordsOf(option)}`).join("\n"));
  if (prompt?.type === "end") lines.push(word("end"));
  return lines;
}
