// The line to type in, with its history, its completion and its buttons for exits and things.

import { button, byId, inputById, make } from "./dom.js";
import { word } from "./words.js";

/** More buttons of one kind would bury the story. Typing narrows them down. */
const MOST_SUGGESTIONS = 40;
/** Words are completed from so many of the latest paragraphs. */
const PARAGRAPHS_RECALLED = 60;

export class CommandLine {
  #answer;
  #input = inputById("typed");
  /** @type {import("../raconte.js").Suggestion[]} */
  #suggestions = [];
  /** @type {import("./frame.js").Entry[]} */
  #log = [];
  /** @type {string[]} */
  #history = [];
  #recalled = 0;
  #draft = "";
  /** @type {string[]} What Tab goes round, until another key is pressed. */
  #completions = [];

  /**
   * @param {(typed: string) => void} answer
   * @param {(event: KeyboardEvent) => boolean} onFirstKey May use up a key that is pressed while the line is empty.
   */
  constructor(answer, onFirstKey) {
    this.#answer = answer;
    byId("command-line").onsubmit = (event) => {
      event.preventDefault();
      this.#submit(this.#input.value);
    };
    this.#input.oninput = () => {
      this.#completions = [];
      this.#suggest();
    };
    this.#input.onkeydown = (event) => {
      if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
      if ((this.isEmpty && onFirstKey(event)) || this.#edit(event)) event.preventDefault();
    };
  }

  get isEmpty() {
    return this.#input.value === "";
  }

  /**
   * @param {"typeCommand" | "typeAnswer" | "typeText" | null} invitation Null takes the line away.
   * @param {import("../raconte.js").Suggestion[]} suggestions
   * @param {import("./frame.js").Entry[]} log The text whose words Tab completes.
   */
  draw(invitation, suggestions, log) {
    byId("dock").hidden = !invitation;
    if (invitation) this.#input.placeholder = this.#input.ariaLabel = word(invitation);
    else this.#input.value = "";
    [this.#suggestions, this.#log, this.#completions] = [suggestions, log, []];
    this.#suggest();
  }

  /** @param {string} text */
  #submit(text) {
    const typed = text.trim();
    if (!typed) return;
    if (this.#history.at(-1) !== typed) this.#history.push(typed);
    this.#recalled = this.#history.length;
    this.#fill("");
    this.#answer(typed);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is used up. Tab moves the focus only from an empty line, or with Shift.
   */
  #edit({ key, shiftKey }) {
    const typed = this.#input.value;
    if (key === "ArrowUp" || key === "ArrowDown") {
      if (this.#recalled === this.#history.length) this.#draft = typed;
      this.#recalled = Math.max(0, Math.min(this.#history.length, this.#recalled + (key === "ArrowUp" ? -1 : 1)));
      this.#completions = [];
      this.#fill(this.#history[this.#recalled] ?? this.#draft);
      return true;
    }
    if (key !== "Tab" || shiftKey || !typed) return false;
    if (this.#completions.length < 2) {
      const fitting = this.#fitting(typed.trimStart());
      const shared = fitting.length > 0 ? fitting.reduce(sharedStart) : "";
      if (shared.length > typed.length || fitting.length < 2) {
        this.#fill(shared || typed);
        return true;
      }
      this.#completions = fitting;
    }
    this.#fill(this.#completions[(this.#completions.indexOf(typed) + 1) % this.#completions.length]);
    return true;
  }

  /**
   * The suggestions that begin so. Or else the line with its last word completed: from the usual verbs, from the
   * suggestions, or from the story's text, where a word in capitals is one that it teaches.
   * @param {string} typed
   */
  #fitting(typed) {
    const suggested = this.#suggestions.map(({ text }) => text);
    const whole = suggested.filter((text) => folded(text).startsWith(folded(typed)));
    if (whole.length > 0 || this.#log.length === 0) return whole;
    const [, before = "", last = ""] = /^(.*?)(\S*)$/s.exec(typed) ?? [];
    const read = this.#log.slice(-PARAGRAPHS_RECALLED).flatMap((entry) => (entry.type === "line" ? entry.text : []));
    const taught = wordsIn(read).filter(
      (each) => each.length > 1 && each !== each.toLowerCase() && each === each.toUpperCase(),
    );
    const named = suggested.map((text) => text.replace(/^\S+\s*/, ""));
    const sources = before ? [named, taught, wordsIn(read)] : [wordsIn([word("usualVerbs")]), taught, wordsIn(read)];
    for (const words of sources) {
      const found = new Set(words.map(folded).filter((each) => each && each.startsWith(folded(last))));
      if (found.size > 0) return [...found].sort().map((each) => before + each + (before ? "" : " "));
    }
    return [];
  }

  /** @param {string} text */
  #fill(text) {
    this.#input.value = text;
    this.#suggest();
  }

  /** The exits have a row of their own, so that no number of things can push them out of sight. */
  #suggest() {
    // The story may know a verb by several words, so what follows one narrows the buttons down.
    const typed = folded(this.#input.value).replace(/^\S+\s+/, "");
    const rows = /** @type {const} */ ([
      ["exits", ["exit"]],
      ["things", ["thing", "verb"]],
    ]);
    const groups = rows.flatMap(([name, kinds]) => {
      const chips = kinds.flatMap((kind) =>
        this.#suggestions
          .filter((suggestion) => suggestion.kind === kind && folded(suggestion.text).includes(typed))
          .slice(0, MOST_SUGGESTIONS)
          .map(({ text }) =>
            Object.assign(
              button(text, () => this.#submit(text), `chip ${kind}`),
              { dir: "auto" },
            ),
          ),
      );
      return chips.length > 0 ? [make("div", { className: name, role: "group", ariaLabel: word(name) }, ...chips)] : [];
    });
    byId("suggestions").replaceChildren(...groups);
    byId("suggestions").scrollTo(0, 0);
  }
}

/** @param {string[]} texts */
function wordsIn(texts) {
  return texts.join(" ").match(/[\p{L}\p{M}]+/gu) ?? [];
}

/** @param {string} text */
function folded(text) {
  return text.trimStart().normalize().toLowerCase();
}

/**
 * @param {string} one
 * @param {string} other
 */
function sharedStart(one, other) {
  const [letters, others] = [[...one], [...other]];
  const length = letters.findIndex((letter, at) => letter.toLowerCase() !== others[at]?.toLowerCase());
  return length < 0 ? one : letters.slice(0, length).join("");
}
