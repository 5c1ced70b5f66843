// How the player answers: buttons, number keys, and the command line.

import { CommandLine } from "./command-line.js";
import { button, byId, make } from "./dom.js";
import { classesOf } from "./tags.js";
import { directionOf, styled, wordsOf } from "./text.js";
import { word } from "./words.js";

/** Digits that come closer together are one number, and not the answers to two prompts. In milliseconds. */
const TYPING_PACE = 300;
/** These formats have keywords, so words can pick an option. */
const TAKES_WORDS = ["intfic", "scenario"];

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
  #line;
  /** How many options there are. */
  #count = 0;
  /** Whether an option can be picked by words that begin with a digit. */
  #takesNumbers = false;
  #lastDigit = -Infinity;

  /** @param {Answers} answers */
  constructor(answers) {
    this.#answers = answers;
    this.#line = new CommandLine(answers.answer, (event) => this.#pickByKey(event));
  }

  /**
   * @param {import("./frame.js").Frame} frame
   * @param {import("../raconte.js").Suggestion[]} suggestions
   * @param {boolean} canUndo
   * @returns {HTMLElement} Where the focus belongs.
   */
  draw({ prompt, wait, log }, suggestions, canUndo) {
    this.#element.replaceChildren();
    this.#count = prompt?.type === "options" ? prompt.options.length : 0;
    if (prompt?.type === "options") {
      const takesWords = TAKES_WORDS.includes(prompt.options[0].format ?? "");
      const isKeyword = (/** @type {string} */ text) => !prompt.options.some((option) => option.text === text);
      this.#takesNumbers = takesWords && suggestions.some(({ text }) => /^\d/.test(text) && isKeyword(text));
      this.#showOptions(prompt);
      this.#line.draw(takesWords || this.#count > 9 ? "typeAnswer" : null, suggestions, []);
    } else if (prompt?.type === "input") {
      this.#line.draw(prompt.command ? "typeCommand" : "typeText", suggestions, prompt.command ? log : []);
      // On a phone, that would raise the keyboard over the text.
      if (!matchMedia("(pointer: coarse)").matches) return byId("typed");
    } else {
      // With neither a prompt nor a wait, an error has stopped the story before its first prompt.
      if (wait === null) this.#showEnd(canUndo, prompt ? word("end") : "");
      this.#line.draw(null, [], []);
    }
    return this.#element;
  }

  /**
   * Takes a key that was pressed outside the command line.
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether it is used up.
   */
  press(event) {
    const { key } = event;
    if (this.#line.isEmpty && this.#pickByKey(event)) return true;
    const options = [...this.#element.querySelectorAll("button")].filter(({ disabled }) => !disabled);
    const at = options.findIndex((option) => option === document.activeElement);
    if ((key === "ArrowDown" || key === "ArrowUp") && at >= 0) {
      options.at((at + (key === "ArrowDown" ? 1 : -1)) % options.length)?.focus();
      return true;
    }
    if (/^\S$/u.test(key)) byId("typed").focus();
    return false;
  }

  /**
   * A digit picks its option at once, unless a longer answer may begin with it. Then it is typed, as any other key.
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key is used up.
   */
  #pickByKey({ key, timeStamp, repeat }) {
    if (!/^\d$/.test(key)) return false;
    if (repeat || timeStamp - this.#lastDigit < TYPING_PACE) {
      if (!repeat) this.#lastDigit = timeStamp;
      return this.#count > 0;
    }
    const number = Number(key);
    if (number < 1 || number > this.#count || number * 10 <= this.#count || this.#takesNumbers) return false;
    this.#lastDigit = timeStamp;
    this.#answers.choose(number - 1);
    return true;
  }

  /** @param {{options: import("../raconte.js").Line[], unavailable: import("../raconte.js").Unavailable[]}} prompt */
  #showOptions({ options, unavailable = [] }) {
    const buttons = options.map((option, index) => {
      const pick = optionButton(option, String(index + 1));
      pick.onclick = () => this.#answers.choose(index);
      if (index < 9) pick.setAttribute("aria-keyshortcuts", String(index + 1));
      return pick;
    });
    for (const option of unavailable) {
      buttons.splice(option.position, 0, Object.assign(optionButton(option, ""), { disabled: true }));
    }
    this.#element.append(...buttons);
  }

  /**
   * @param {boolean} canUndo
   * @param {string} title
   */
  #showEnd(canUndo, title) {
    const actions = make(
      "div",
      { className: "row" },
      button(word("playAgain"), this.#answers.restart, "button primary"),
    );
    if (canUndo) actions.append(button(word("undo"), this.#answers.undo));
    const lang = document.documentElement.lang;
    this.#element.append(make("div", { className: "ending", lang }, title && make("h2", {}, title), actions));
  }
}

/**
 * @param {import("../raconte.js").Line} option
 * @param {string} number
 */
function optionButton(option, number) {
  const words = make("span", {}, option.name ? `${option.name}: ` : "", styled(option));
  words.classList.add(...classesOf(option));
  const key = make("kbd", { ariaHidden: "true" }, number);
  return make("button", { className: "option", dir: directionOf(wordsOf(option)) }, key, words);
}
