// The story so far, as a column of text. Behind the stage, it is the backlog.

import { byId, make, tinted, tintSpeaker } from "./dom.js";

/** Older paragraphs are dropped, so that a long game stays quick. */
const MOST_PARAGRAPHS = 1000;
const LONGEST_NAME_IN_MARGIN = 12;

export class Column {
  #log = byId("log");
  #length = 0;
  /** @type {HTMLElement[]} What was added since the player last acted. */
  #fresh = [];
  /** @type {HTMLElement | null} The option just picked, until a line follows it. */
  #picked = null;

  /** @param {import("../raconte.js").Line & {type: string}} line */
  add(line) {
    const paragraph = make(line.type === "heading" ? "h2" : "p", { dir: "auto" });
    paragraph.classList.toggle("question", line.question);
    if (line.speaker) {
      if (!line.text) return;
      paragraph.classList.add("speech");
      paragraph.classList.toggle("continued", this.#fresh.at(-1)?.querySelector("bdi")?.textContent === line.speaker);
      const name = make(
        "bdi",
        { className: line.speaker.length <= LONGEST_NAME_IN_MARGIN ? "short" : "" },
        line.speaker,
      );
      paragraph.append(tintSpeaker(name, line), " ");
      // In a conversation the player speaks the option, which need not stand there twice.
      if (this.#picked?.textContent === line.text) this.#picked.hidden = true;
    }
    if (!line.speaker && line.runs.every((run) => !run.colour)) {
      // A room's description is one line with breaks in it, which read better with a little space.
      for (const [part] of line.text.matchAll(/[^\n]*\n|[^\n]+/g))
        paragraph.append(make("span", { className: "part" }, part));
    } else {
      paragraph.append(make("span", {}, tinted(line)));
    }
    this.#picked = null;
    this.#append(paragraph);
  }

  /**
   * Adds what the player answered.
   * @param {string} text
   * @returns {HTMLElement} A mark for {@link Column.rewind}.
   */
  echo(text) {
    this.settle();
    this.#picked = make("p", { className: "echo", dir: "auto" }, text);
    this.#append(this.#picked);
    return this.#picked;
  }

  /**
   * Takes away the mark and all after it.
   * @param {HTMLElement | null} mark
   * @returns {boolean} Whether the text before it is still there. If not, the column is empty.
   */
  rewind(mark) {
    const found = Boolean(mark?.isConnected && mark.previousElementSibling);
    while (this.#log.lastChild && (!found || mark?.isConnected)) this.#log.lastChild.remove();
    this.#length = this.#log.childElementCount;
    this.#picked = null;
    this.#fresh = [];
    for (let last = this.#log.lastElementChild; last instanceof HTMLElement; last = last.previousElementSibling) {
      last.classList.remove("past");
      this.#fresh.unshift(last);
      if (last.classList.contains("echo")) break;
    }
    return found;
  }

  /** Sets what is there apart from what comes next. */
  settle() {
    for (const paragraph of this.#fresh.splice(0)) paragraph.classList.add("past");
  }

  /** Scrolls to the end, but never past the start of the new text. */
  reveal() {
    const column = byId("column");
    const first = this.#fresh.find((paragraph) => paragraph.isConnected && !paragraph.hidden);
    const top = first ? first.offsetTop - 20 : Infinity;
    column.scrollTo({ top: Math.min(top, column.scrollHeight - column.clientHeight) });
  }

  copy() {
    return [...this.#log.children].map((paragraph) => paragraph.cloneNode(true));
  }

  /** @param {HTMLElement} paragraph */
  #append(paragraph) {
    paragraph.style.setProperty("--order", String(this.#fresh.length));
    if (this.#fresh.length < MOST_PARAGRAPHS) this.#fresh.push(paragraph);
    this.#log.append(paragraph);
    if (this.#length < MOST_PARAGRAPHS) this.#length++;
    else this.#log.firstChild?.remove();
  }
}
