// The visual novel: a background, a picture on each side of the message box, and title cards.

import { byId, make, tinted, tintSpeaker } from "./dom.js";

export class Stage {
  /** @type {Map<string, string>} The address of each picture that the story has. */
  pictures = new Map();
  /** @type {Map<string, string | null>} What is shown at `background`, `left` and `right`. */
  #shown = new Map();
  #frame = 0;

  /**
   * @param {"background" | "left" | "right"} where
   * @param {string | null} picture
   * @returns {boolean} Whether that would change what is seen.
   */
  differs(where, picture) {
    return (this.#shown.get(where) ?? null) !== this.#address(picture);
  }

  /**
   * @param {"background" | "left" | "right"} where
   * @param {string | null} picture
   */
  place(where, picture) {
    if (!this.differs(where, picture)) return;
    const src = this.#address(picture);
    this.#shown.set(where, src);
    if (where === "background") {
      // The last one stays underneath, for the new one to fade in over.
      const last = byId("backdrop").lastChild;
      byId("backdrop").replaceChildren(...(src ? [...(last ? [last] : []), make("img", { src, alt: "" })] : []));
    } else {
      byId(where).replaceWith(make("img", { id: where, alt: "", ...(src ? { src } : { hidden: true }) }));
    }
  }

  clear() {
    for (const where of /** @type {const} */ (["background", "left", "right"])) this.place(where, null);
    this.hideCard();
    this.hideBox();
  }

  hideBox() {
    this.finishTyping();
    byId("box").hidden = true;
  }

  /**
   * @param {import("../raconte.js").Line} line
   * @param {number} letterTime In milliseconds.
   */
  say(line, letterTime) {
    this.finishTyping();
    byId("box").hidden = false;
    byId("speaker").textContent = line.speaker;
    tintSpeaker(byId("speaker"), line);
    byId("message").replaceChildren(tinted(line));
    byId("message").scrollTop = 0;
    byId("message").tabIndex = byId("message").scrollHeight > byId("message").clientHeight ? 0 : -1;
    if (letterTime > 0 && "highlights" in CSS) this.#type(letterTime);
  }

  /** @returns {boolean} Whether the message was still being typed. */
  finishTyping() {
    cancelAnimationFrame(this.#frame);
    return "highlights" in CSS && CSS.highlights.delete("untyped");
  }

  /** @param {import("../raconte.js").Line & {picture: string | null}} heading */
  showCard(heading) {
    const src = this.#address(heading.picture);
    const title = make("h2", { dir: "auto" }, heading.text);
    byId("card").replaceChildren(...(src ? [make("img", { src, alt: "" })] : []), title);
    byId("card").hidden = false;
    this.hideBox();
  }

  hideCard() {
    byId("card").hidden = true;
  }

  /**
   * The whole text is laid out at once and the rest is painted clear, so that no word jumps or changes its shape.
   * @param {number} letterTime
   */
  #type(letterTime) {
    const texts = [...byId("message").children].flatMap((run) =>
      run.firstChild instanceof Text ? [run.firstChild] : [],
    );
    const untyped = new Range();
    untyped.selectNodeContents(byId("message"));
    CSS.highlights.set("untyped", new Highlight(untyped));
    const start = performance.now();
    const step = () => {
      let typed = Math.floor((performance.now() - start) / letterTime);
      for (const text of texts) {
        if (typed < text.length) {
          untyped.setStart(text, typed);
          this.#frame = requestAnimationFrame(step);
          return;
        }
        typed -= text.length;
      }
      this.finishTyping();
    };
    step();
  }

  /** @param {string | null} picture */
  #address(picture) {
    return (picture !== null && this.pictures.get(picture)) || null;
  }
}
