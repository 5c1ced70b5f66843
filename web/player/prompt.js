// How the player answers: buttons, number keys, and a command line with history and completion.

import { button, byId, inputById, make, tinted } from "./dom.js";
import { word } from "./words.js";

/** More buttons of one kind would bury the story. Typing narrows them down. */
const MOST_SUGGESTIONS = 40;

/**
 * @typedef {object} Answers
 * @property {(index: number) => void} choose
 * @property {(typed: string) => void} answer
 * @property {() => void} undo
 * @property {() => void} restart
 */

export class Prompt {
  #answers;
  #element = byId("prompt");
  #input = inputById("typed");
  /** @type {import("../raconte.js").Suggestion[]} */
  #suggestions = [];
  /** @type {string[]} */
  #history = [];
  #recalled = 0;
  #draft = "";

  /** @param {Answers} answers */
  constructor(answers) {
    this.#answers = answers;
    byId("command-line").onsubmit = (event) => {
      event.preventDefault();
      this.#submit(this.#input.value);
    };
    this.#input.oninput = () => this.#suggest();
    this.#input.onkeydown = (event) => {
      if (!event.isComposing && this.#edit(event)) event.preventDefault();
    };
  }

  clear() {
    this.#element.replaceChildren();
  }

  /** @param {import("../raconte.js").Line[]} options */
  showOptions(options) {
    this.clear();
    options.forEach((option, index) => {
      const number = make("kbd", { ariaHidden: "true" }, String(index + 1));
      const onclick = () => this.#answers.choose(index);
      const pick = make(
        "button",
        { className: "option", dir: "auto", onclick },
        number,
        make("span", {}, tinted(option)),
      );
      if (index < 9) pick.setAttribute("aria-keyshortcuts", String(index + 1));
      this.#element.append(pick);
    });
  }

  /**
   * @param {boolean} canUndo
   * @param {string} title
   */
  showEnd(canUndo, title) {
    const actions = make(
      "div",
      { className: "row" },
      button(word("playAgain"), this.#answers.restart, "button primary"),
    );
    if (canUndo) actions.append(button(word("undo"), this.#answers.undo));
    this.#element.replaceChildren(
      make("div", { className: "end", lang: document.documentElement.lang }, title && make("h2", {}, title), actions),
    );
  }

  /**
   * @param {"typeCommand" | "typeAnswer" | "typeText" | null} invitation Null takes the command line away.
   * @param {import("../raconte.js").Suggestion[]} suggestions
   */
  showCommandLine(invitation, suggestions = []) {
    byId("dock").hidden = !invitation;
    if (invitation) this.#input.placeholder = this.#input.ariaLabel = word(invitation);
    this.#suggestions = suggestions;
    this.#suggest();
  }

  /**
   * Takes a key that was pressed outside the command line.
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether it is used up.
   */
  press({ key }) {
    const options = [...this.#element.querySelectorAll("button")];
    if (/^[1-9]$/.test(key) && options[Number(key) - 1]?.matches(".option")) {
      options[Number(key) - 1].click();
      return true;
    }
    const at = options.findIndex((option) => option === document.activeElement);
    if ((key === "ArrowDown" || key === "ArrowUp") && at >= 0) {
      options.at((at + (key === "ArrowDown" ? 1 : -1)) % options.length)?.focus();
      return true;
    }
    if (/^\S$/u.test(key)) this.#input.focus();
    return false;
  }

  /** @param {string} text */
  #submit(text) {
    const typed = text.trim();
    if (!typed) return;
    if (this.#history.at(-1) !== typed) this.#history.push(typed);
    this.#recalled = this.#history.length;
    this.#fill("");
    this.#answers.answer(typed);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is used up. A Tab that completes nothing moves the focus, as always.
   */
  #edit({ key, shiftKey }) {
    const typed = this.#input.value;
    if (key === "ArrowUp" || key === "ArrowDown") {
      if (this.#recalled === this.#history.length) this.#draft = typed;
      this.#recalled = Math.max(0, Math.min(this.#history.length, this.#recalled + (key === "ArrowUp" ? -1 : 1)));
      this.#fill(this.#history[this.#recalled] ?? this.#draft);
      return true;
    }
    if (key !== "Tab" || shiftKey || !typed) return false;
    const fitting = this.#suggestions.map(({ text }) => text).filter((text) => folded(text).startsWith(folded(typed)));
    const shared = fitting.length > 0 ? fitting.reduce(sharedStart) : "";
    if (shared.length > typed.length) this.#fill(shared);
    return shared.length > typed.length;
  }

  /** @param {string} text */
  #fill(text) {
    this.#input.value = text;
    this.#suggest();
  }

  #suggest() {
    const typed = folded(this.#input.value);
    const kinds = /** @type {const} */ ([
      ["exit", "exits"],
      ["thing", "things"],
      ["verb", "verbs"],
    ]);
    const groups = kinds.flatMap(([kind, name]) => {
      const chips = this.#suggestions
        .filter((suggestion) => suggestion.kind === kind && folded(suggestion.text).includes(typed))
        .slice(0, MOST_SUGGESTIONS)
        .map(({ text }) =>
          Object.assign(
            button(text, () => this.#submit(text), `chip ${kind}`),
            { dir: "auto" },
          ),
        );
      return chips.length > 0 ? [make("div", { role: "group", ariaLabel: word(name) }, ...chips)] : [];
    });
    byId("suggestions").replaceChildren(...groups);
  }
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
