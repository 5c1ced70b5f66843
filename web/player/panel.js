// The writer's side panel: what the checker found, the map, and the variables.

import { byId, inputById, make } from "./dom.js";
import { StoryMap } from "./map.js";
import { drawDiagnostic } from "./notices.js";

/** A longer list would make each turn slow. It ends in a count of the rest. */
const MOST_ROWS = 300;
const LONGEST_VALUE = 200;
/** With more variables than this, there is a line to search them. */
const FEW_VARIABLES = 20;

/**
 * @typedef {import("../raconte.js").Diagnostic & {walkthrough?: string[], args?: string[]}} Finding
 * @typedef {{findings: Finding[], complete: boolean}} Review
 */

export class Panel {
  map;
  #walk;
  /** @type {Map<string, string>} */
  #values = new Map();
  /** @type {Set<string>} The variables that the last step changed. */
  #changed = new Set();

  /**
   * @param {(answers: string[], args: string[]) => void} walk
   * @param {(block: string) => void} jump
   */
  constructor(walk, jump) {
    this.#walk = walk;
    this.map = new StoryMap(jump);
    const toggle = byId("toggle-panel");
    toggle.ariaExpanded = String(matchMedia("(min-width: 50.01rem)").matches);
    toggle.onclick = () => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true"));
    byId("find-variable").oninput = () => this.#listVariables();
  }

  /**
   * @param {Review | null} review Null while the checker is at work.
   * @param {number} errors While there are any, the review is of a version that is no more.
   */
  showReview(review, errors) {
    const findings = errors > 0 ? [] : (review?.findings ?? []);
    let state = findings.length === 0 ? "none" : String(findings.length);
    if (errors > 0) state = "not checked until the errors are mended";
    else if (!review) state = "checking…";
    else if (!review.complete) state += " so far";
    byId("check-state").textContent = state;
    byId("finding-count").textContent = findings.length > 0 ? String(findings.length) : "";
    this.#list("findings", findings, "`raconte check` lists them all.");
  }

  /**
   * @param {import("./player.js").View} view
   * @param {import("../raconte.js").Game} game At the line that is shown.
   */
  showPlay({ passages }, game) {
    this.map.mark(game.block());
    const before = this.#values;
    const variables = Object.entries(game.variables()).sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    this.#values = new Map(variables.map(([name, value]) => [name, written(value)]));
    const names = before.size === 0 ? [] : [...this.#values.keys()];
    this.#changed = new Set(names.filter((name) => before.get(name) !== this.#values.get(name)));
    this.#listVariables();
    const notices = passages.flatMap(({ telling }) => telling.notices).reverse();
    this.#list("message-list", notices, "They are older.");
    byId("messages").hidden = notices.length === 0;
  }

  #listVariables() {
    const sought = inputById("find-variable").value.trim().toLowerCase();
    const found = [...this.#values].filter(([name]) => name.toLowerCase().includes(sought));
    // What has just changed must not be among those left out.
    if (found.length > MOST_ROWS) found.sort(([a], [b]) => Number(this.#changed.has(b)) - Number(this.#changed.has(a)));
    const rows = found.slice(0, MOST_ROWS).flatMap(([name, value]) => {
      const shown = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
      return [make("dt", {}, name), make("dd", { className: this.#changed.has(name) ? "changed" : "" }, shown)];
    });
    byId("variables").replaceChildren(...rows);
    byId("find-variable").hidden = this.#values.size <= FEW_VARIABLES && !sought;
    const rest = found.length - MOST_ROWS;
    byId("more-variables").textContent = rest > 0 ? `${rest} more are not shown. Search for them by name.` : "";
  }

  /**
   * @param {string} id
   * @param {Finding[]} findings
   * @param {string} hint For those that are left out.
   */
  #list(id, findings, hint) {
    const rest = findings.length - MOST_ROWS;
    /** @type {Finding[]} */
    const more = rest > 0 ? [{ severity: "warning", code: "more", message: `${rest} more are not shown.`, hint }] : [];
    byId(id).replaceChildren(...[...findings.slice(0, MOST_ROWS), ...more].map((finding) => this.#row(finding)));
  }

  /** @param {Finding} finding */
  #row(finding) {
    const { walkthrough, args = [], severity } = finding;
    // The page is no game, so it cannot skip or set a variable in the midst of play.
    const needsGame = args.some((arg) => /^--game(=|$)/.test(arg));
    const aside = needsGame ? [make("small", {}, "Only a game can lead here. Run raconte check for the way.")] : [];
    const content =
      walkthrough && !needsGame
        ? make(
            "button",
            { onclick: () => this.#walk(walkthrough, args) },
            drawDiagnostic(finding),
            make("b", {}, "Play to here"),
          )
        : make("div", {}, drawDiagnostic(finding), ...aside);
    return make("li", { className: severity }, content);
  }
}

/**
 * @param {import("../raconte.js").Value} value
 * @returns {string}
 */
function written(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (value === null || Object.getPrototypeOf(value) !== Object.prototype) return String(value);
  return `{${Object.entries(value)
    .map(([key, inner]) => `${key}: ${written(inner)}`)
    .join(", ")}}`;
}
