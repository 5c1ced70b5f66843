// The story's map, with a ring around the block that play is in.

import { byId, make } from "./dom.js";

const ZOOM = 0.8;

export class StoryMap {
  #svg = "";
  #picture = make("img");
  #ring = make("span", { id: "ring" });
  /** @type {Map<string | undefined, DOMRect>} Where each block is in the picture. */
  #boxes = new Map();
  /** @type {string | null} */
  #block = null;

  /** @param {string} svg It is only measured, and shown as a picture, so that nothing in it can act on the page. */
  draw(svg) {
    if (svg === this.#svg) return;
    this.#svg = svg;
    const root = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("svg");
    if (!root) return;
    const view = root.viewBox.baseVal;
    this.#boxes.clear();
    for (const node of root.querySelectorAll("g")) {
      const outline = node.dataset.block && node.querySelector("rect");
      if (!outline) continue;
      const { x, y, width, height } = outline;
      let corner = new DOMPoint(x.baseVal.value - view.x, y.baseVal.value - view.y);
      for (let group = node.parentNode; group instanceof SVGGElement; group = group.parentNode) {
        corner = corner.matrixTransform(group.transform.baseVal.consolidate()?.matrix);
      }
      this.#boxes.set(node.dataset.block, new DOMRect(corner.x, corner.y, width.baseVal.value, height.baseVal.value));
    }
    const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    Object.assign(this.#picture, { src, width: view.width * ZOOM, height: view.height * ZOOM });
    byId("map").replaceChildren(this.#picture, this.#ring);
    this.mark(this.#block);
  }

  /** @param {string | null} block */
  mark(block) {
    this.#block = byId("block").textContent = block;
    this.#picture.alt = block ? `The story's map. Play is at ${block}.` : "The story's map.";
    const box = this.#boxes.get(block ?? undefined);
    this.#ring.hidden = !box;
    if (!box) return;
    const [left, top, width, height] = [box.x, box.y, box.width, box.height].map((length) => length * ZOOM);
    Object.assign(this.#ring.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    const map = byId("map");
    map.scrollTo(left - (map.clientWidth - width) / 2, top - (map.clientHeight - height) / 2);
  }
}
