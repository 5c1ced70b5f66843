// The visual novel: a background, a picture on each side of the message box, and title cards.

import { byId, make } from "./dom.js";
import { directionOf, styled, tintSpeaker, wordsOf } from "./text.js";

export class Stage {
  /** Called when a message has been typed out by itself. */
  onTyped = () => {};
  #media;
  /** @type {Map<string, string | null>} The address of what is shown at `background`, `left` and `right`. */
  #shown = new Map();
  /** @type {import("../raconte.js").Line | null} */
  #said = null;
  #request = 0;

  /** @param {import("./media.js").Media} media */
  constructor(media) {
    this.#media = media;
  }

  /**
   * @param {import("./frame.js").Frame} frame
   * @param {number} letterTime In milliseconds. At 0, the message is there at once.
   */
  draw({ stage, box, card }, letterTime) {
    for (const where of /** @type {const} */ (["background", "left", "right"])) this.#place(where, stage[where]);
    byId("box").hidden = !box;
    if (box !== this.#said || letterTime === 0) this.finishTyping();
    if (box && box !== this.#said) this.#say(box, letterTime);
    this.#said = box;
    byId("card").hidden = !card;
    if (card) {
      const src = this.#media.address(card.picture);
      const title = make("h2", { dir: directionOf(card.text) }, styled(card));
      byId("card").replaceChildren(...(src ? [make("img", { src, alt: "" })] : []), title);
    }
  }

  /** @returns {boolean} Whether the message was still being typed. */
  finishTyping() {
    cancelAnimationFrame(this.#request);
    byId("stage").classList.remove("typing");
    return "highlights" in CSS && CSS.highlights.delete("untyped");
  }

  /**
   * @param {"background" | "left" | "right"} where
   * @param {string | null} picture
   */
  #place(where, picture) {
    const src = this.#media.address(picture);
    if ((this.#shown.get(where) ?? null) === src) return;
    this.#shown.set(where, src);
    if (where === "background") {
      // The last one stays underneath, for the new one to fade in over.
      const last = byId("backdrop").lastChild;
      byId("backdrop").replaceChildren(...(src ? [...(last ? [last] : []), make("img", { src, alt: "" })] : []));
    } else {
      byId(where).replaceWith(make("img", { id: where, alt: "", ...(src ? { src } : { hidden: true }) }));
    }
  }

  /**
   * @param {import("../raconte.js").Line} line
   * @param {number} letterTime
   */
  #say(line, letterTime) {
    const message = byId("message");
    byId("box").dir = directionOf(wordsOf(line));
    tintSpeaker(byId("speaker"), line).textContent = line.name;
    message.replaceChildren(styled(line));
    message.scrollTop = 0;
    message.tabIndex = message.scrollHeight > message.clientHeight ? 0 : -1;
    if (letterTime > 0 && "highlights" in CSS) this.#type(letterTime);
  }

  /**
   * The whole text is laid out at once and the rest is painted clear, so that no word jumps or changes its shape.
   * @param {number} letterTime
   */
  #type(letterTime) {
    /** @type {Text[]} */
    const texts = [];
    const walker = document.createTreeWalker(byId("message"), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
    const untyped = new Range();
    untyped.selectNodeContents(byId("message"));
    CSS.highlights.set("untyped", new Highlight(untyped));
    byId("stage").classList.add("typing");
    const start = performance.now();
    const step = () => {
      let typed = Math.floor((performance.now() - start) / letterTime);
      for (const text of texts) {
        if (typed < text.length) {
          untyped.setStart(text, typed);
          this.#request = requestAnimationFrame(step);
          return;
        }
        typed -= text.length;
      }
      this.finishTyping();
      this.onTyped();
    };
    step();
  }
}
