// The story so far, as a column of text. Behind the stage, it is the backlog.

import { byId, make } from "./dom.js";
import { classesOf } from "./tags.js";
import { directionOf, styled, tintSpeaker, wordsOf } from "./text.js";

/** @typedef {import("./frame.js").Entry} Entry */

/** Older paragraphs are dropped, so that a long game stays quick. */
const MOST_PARAGRAPHS = 1000;
const LONGEST_NAME_IN_MARGIN = 12;

export class Column {
  #media;
  /** @type {Map<Entry, HTMLElement>} */
  #drawn = new Map();
  /** @type {HTMLElement | undefined} Where the new text begins. */
  #firstFresh;

  /** @param {import("./media.js").Media} media */
  constructor(media) {
    this.#media = media;
    // When a phone is turned, the lines break anew, and the same distance from the top is another place in the story.
    let width = innerWidth;
    addEventListener("resize", () => {
      if (innerWidth !== width) this.reveal("instant");
      width = innerWidth;
    });
  }

  /**
   * Paragraphs that are there already stay, so that they do not fade in again.
   * @param {import("./frame.js").Frame} frame
   * @param {boolean} isNews
   */
  draw({ log, cleared, fresh, newest, decor }, isNews) {
    const from = Math.max(cleared, log.length - MOST_PARAGRAPHS);
    const [before, kept] = [this.#drawn, new Set(log.slice(from))];
    for (const [entry, element] of before) if (!kept.has(entry)) element.remove();
    this.#drawn = new Map();
    this.#firstFresh = undefined;
    let next = byId("log").firstChild;
    for (let at = from; at < log.length; at++) {
      const element = before.get(log[at]) ?? this.#paragraph(log, at);
      if (element === next) {
        next = element.nextSibling;
      } else {
        element.toggleAttribute("data-arriving", isNews && at >= newest);
        element.style.setProperty("--order", String(at - newest));
        byId("log").insertBefore(element, next);
      }
      element.toggleAttribute("data-past", at < fresh);
      if (log[at].type === "echo") element.hidden = isRepeated(log, at);
      if (at >= fresh && !element.hidden) this.#firstFresh ??= element;
      this.#drawn.set(log[at], element);
    }
    const wallpaper = this.#media.address(decor.wallpaper);
    const image = /** @type {HTMLImageElement} */ (byId("wallpaper"));
    image.hidden = !wallpaper;
    if (wallpaper && image.getAttribute("src") !== wallpaper) image.src = wallpaper;
  }

  /**
   * Scrolls to the end, but never past the start of the new text.
   * @param {ScrollBehavior} behavior
   */
  reveal(behavior) {
    const column = byId("column");
    const top = this.#firstFresh ? this.#firstFresh.offsetTop - 20 : Infinity;
    column.scrollTo({ top: Math.min(top, column.scrollHeight - column.clientHeight), behavior });
  }

  /** @param {Entry[]} log */
  backlog(log) {
    const places = [...log.keys()].slice(-MOST_PARAGRAPHS).filter((at) => !isRepeated(log, at));
    return places.map((at) => this.#paragraph(log, at));
  }

  /**
   * @param {Entry[]} log
   * @param {number} at
   * @returns {HTMLElement}
   */
  #paragraph(log, at) {
    const [entry, earlier] = [log[at], log[at - 1]];
    if (entry.type === "illustration") {
      const src = this.#media.address(entry.picture);
      // Its height is not known until it has loaded.
      const onload = () => picture.hasAttribute("data-past") || this.reveal("instant");
      const picture = make("img", { alt: "", ...(src ? { src, onload } : { hidden: true }) });
      return picture;
    }
    const dir = directionOf(wordsOf(entry));
    // An ink story says the picked option itself, where its writer wants that.
    if (entry.type === "echo")
      return entry.format === "ink" ? make("hr") : make("p", { className: "echo", dir }, styled(entry));
    const paragraph = make(entry.type === "heading" ? "h2" : "p", { dir });
    paragraph.classList.add(...classesOf(entry));
    if (entry.question) paragraph.classList.add("question");
    if (entry.speaker) {
      paragraph.classList.add("speech");
      paragraph.classList.toggle("continued", earlier?.type === "line" && earlier.speaker === entry.speaker);
      const name = entry.name ?? entry.speaker;
      const label = make("bdi", { className: name.length <= LONGEST_NAME_IN_MARGIN ? "short" : "" }, name);
      paragraph.append(tintSpeaker(label, entry), " ", make("span", {}, styled(entry)));
    } else if (entry.format === "tagd") {
      // A room's description is one line with breaks in it, which read better with a little space.
      const parts = entry.text.match(/[^\n]*\n|[^\n]+/g) ?? [];
      paragraph.append(...parts.map((part) => make("span", { className: "part", dir: directionOf(part) }, part)));
    } else {
      paragraph.append(styled(entry));
    }
    return paragraph;
  }
}

/**
 * In a conversation the player speaks the option, which need not stand there twice.
 * @param {Entry[]} log
 * @param {number} at
 */
function isRepeated(log, at) {
  const [entry, next] = [log[at], log[at + 1]];
  return entry.type === "echo" && next?.type === "line" && next.speaker !== null && next.text === entry.text;
}
