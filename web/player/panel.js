// The writer's side panel: what the checker found, the map, and the variables.

import { byId, make } from "./dom.js";
import { StoryMap } from "./map.js";
import { drawDiagnostic } from "./notices.js";

/** A list or a value that is longer helps nobody. */
const MOST_ROWS = 300;
const LONGEST_VALUE = 200;

/**
 * @typedef {import("../raconte.js").Diagnostic & {walkthrough?: string[], args?: string[]}} Finding
 * @typedef {{findings: Finding[], complete: boolean}} Review
 */

export class Panel {
  map = new StoryMap();
  #walk;
  /** @type {Map<string, string> | null} */
  #values = null;

  /** @param {(answers: string[], args: string[]) => void} walk */
  constructor(walk) {
    this.#walk = walk;
    const toggle = byId("toggle-panel");
    toggle.ariaExpanded = String(matchMedia("(min-width: 50.01rem)").matches);
    toggle.onclick = () => (toggle.ariaExpanded = String(toggle.ariaExpanded !== "true"));
  }

  /** @param {Review | null} review Null while the checker is at work. */
  showReview(review) {
    const findings = review?.findings ?? [];
    const count = findings.length === 0 ? "none" : String(findings.length);
    byId("check-state").textContent = !review ? "checking…" : review.complete ? count : `${count} so far`;
    byId("findings").replaceChildren(...findings.slice(0, MOST_ROWS).map((finding) => this.#row(finding)));
  }

  /** @param {import("../raconte.js").Game} game */
  showGame(game) {
    this.map.mark(game.block());
    const variables = Object.entries(game.variables());
    const values = new Map(variables.map(([name, value]) => [name, JSON.stringify(value)]));
    const rows = [...values].slice(0, MOST_ROWS).flatMap(([name, value]) => {
      const className = this.#values && this.#values.get(name) !== value ? "changed" : "";
      const shown = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
      return [make("dt", {}, name), make("dd", { className }, shown)];
    });
    byId("variables").replaceChildren(...rows);
    this.#values = values;
    const messages = byId("message-list");
    messages.prepend(
      ...game
        .takeNotices()
        .reverse()
        .map((notice) => this.#row(notice)),
    );
    for (const old of [...messages.children].slice(MOST_ROWS)) old.remove();
    byId("messages").hidden = messages.childElementCount === 0;
  }

  /** @param {Finding} finding */
  #row(finding) {
    const { walkthrough, args = [], severity } = finding;
    const content = walkthrough
      ? make(
          "button",
          { onclick: () => this.#walk(walkthrough, args) },
          drawDiagnostic(finding),
          make("b", {}, "Play to here"),
        )
      : make("div", {}, drawDiagnostic(finding));
    return make("li", { className: severity }, content);
  }
}
