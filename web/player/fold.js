// What lies below the fold: a sign that there is more, and scrolling on to it. It also makes room for a phone's keyboard.

import { byId } from "./dom.js";

/** In the order of reading. */
const SCROLLERS = ["column", "message", "stage-prompt"];
/** In pixels. Less than this hides no text. */
const SLACK = 10;
const MARGIN = 6;

export class Fold {
  #height = 0;

  constructor() {
    byId("more").onclick = () => this.scrollOn();
    const resizes = new ResizeObserver(() => this.#keepEndInSight());
    for (const id of SCROLLERS) byId(id).onscroll = () => this.mark();
    for (const id of [...SCROLLERS, "log"]) resizes.observe(byId(id));
    // Safari lays its keyboard over the page, where other browsers make the page shorter.
    visualViewport?.addEventListener("resize", () => {
      const isCovered = visualViewport?.scale === 1 && visualViewport.height < innerHeight - 1;
      document.body.style.height = isCovered ? `${visualViewport?.height}px` : "";
      if (isCovered) scrollTo(0, 0);
    });
  }

  /** Puts the sign at the foot of whatever has more. */
  mark() {
    const [more, scroller] = [byId("more"), this.#unfinished()];
    this.#height = byId("column").clientHeight;
    more.hidden = !scroller;
    if (!scroller) return;
    const { right, bottom } = scroller.getBoundingClientRect();
    // Where there is a margin, it stands there and hides no words.
    const edge = Math.min(right - MARGIN, byId("prompt").getBoundingClientRect().right + more.offsetWidth + MARGIN);
    Object.assign(more.style, { left: `${edge}px`, top: `${bottom}px` });
  }

  /** @returns {boolean} Whether there was more to show. */
  scrollOn() {
    const scroller = this.#unfinished();
    scroller?.scrollBy({ top: scroller.clientHeight * 0.8 });
    return scroller !== undefined;
  }

  #unfinished() {
    return SCROLLERS.map(byId).find((scroller) => {
      const below = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
      return scroller.clientHeight > 0 && below - parseFloat(getComputedStyle(scroller).paddingBottom) > SLACK;
    });
  }

  /** When the keyboard takes the foot of the column, what stood there moves up. */
  #keepEndInSight() {
    const column = byId("column");
    const lost = this.#height - column.clientHeight;
    if (lost > 0 && document.activeElement === byId("typed")) column.scrollBy({ top: lost, behavior: "instant" });
    this.mark();
  }
}
