// The story's map, with a ring around the block that play is in. On request it fills the window.

import { byId, dialogById, make } from "./dom.js";

const USUAL_ZOOM = 0.8;
const ZOOM_STEP = 1.3;
const LARGEST_ZOOM = 3;
/** In pixels. A pointer that moves further is dragging the map, and clicks on nothing. */
const DRAG = 5;

export class StoryMap {
  #jump;
  #svg = "";
  #window = byId("map");
  #picture = make("img", { draggable: false });
  #ring = make("span", { id: "ring" });
  /** All on it is placed in percent, so its width alone sets the zoom. */
  #sheet = make("div", { id: "map-sheet" });
  #size = new DOMRect();
  #zoom = USUAL_ZOOM;
  /** @type {Map<string, HTMLElement>} The button that lies over each block. */
  #blocks = new Map();
  /** @type {string | null} */
  #block = null;
  #dragged = 0;

  /** @param {(block: string) => void} jump */
  constructor(jump) {
    this.#jump = jump;
    const dialog = dialogById("atlas");
    byId("enlarge-map").onclick = () => {
      dialog.append(this.#window);
      dialog.showModal();
      this.#zoomTo(Math.max(this.#fitting(), USUAL_ZOOM));
      this.#showPlace();
    };
    dialog.addEventListener("close", () => {
      byId("enlarge-map").before(this.#window);
      this.#zoomTo(USUAL_ZOOM);
      this.#showPlace();
    });
    byId("zoom-in").onclick = () => this.#zoomTo(this.#zoom * ZOOM_STEP);
    byId("zoom-out").onclick = () => this.#zoomTo(this.#zoom / ZOOM_STEP);
    byId("zoom-fit").onclick = () => this.#zoomTo(this.#fitting());
    byId("my-place").onclick = () => {
      this.#zoomTo(Math.max(this.#zoom, USUAL_ZOOM));
      this.#showPlace();
    };
    // A pinch on a touchpad arrives as the wheel with Ctrl.
    this.#window.onwheel = (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.#zoomTo(this.#zoom * ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 50)));
    };
    this.#window.onpointerdown = () => (this.#dragged = 0);
    this.#sheet.onpointermove = ({ buttons, pointerType, movementX, movementY }) => {
      if (buttons !== 1 || pointerType !== "mouse") return;
      this.#dragged += Math.hypot(movementX, movementY);
      this.#window.scrollBy(-movementX, -movementY);
    };
  }

  /** @param {string} svg It is only measured, and shown as a picture, so that nothing in it can act on the page. */
  draw(svg) {
    if (svg === this.#svg) return;
    this.#svg = svg;
    const root = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("svg");
    if (!root) return;
    this.#size = root.viewBox.baseVal;
    this.#blocks.clear();
    for (const node of root.querySelectorAll("g")) {
      const [{ block }, outline] = [node.dataset, node.querySelector("rect")];
      if (block && outline) this.#blocks.set(block, this.#buttonOver(outline, block));
    }
    this.#picture.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    this.#sheet.style.aspectRatio = `${this.#size.width} / ${this.#size.height}`;
    this.#sheet.replaceChildren(this.#picture, ...this.#blocks.values(), this.#ring);
    this.#window.replaceChildren(this.#sheet);
    byId("enlarge-map").hidden = false;
    this.#zoomTo(this.#zoom);
    this.mark(this.#block);
  }

  /** @param {string | null} block */
  mark(block) {
    this.#block = byId("block").textContent = block;
    this.#picture.alt = block ? `The story's map. Play is at ${block}.` : "The story's map.";
    const place = this.#blocks.get(block ?? "");
    this.#ring.hidden = !place;
    this.#ring.style.cssText = place?.style.cssText ?? "";
    if (!dialogById("atlas").open) this.#showPlace();
  }

  /**
   * @param {SVGRectElement} outline
   * @param {string} block
   */
  #buttonOver(outline, block) {
    const [size, { x, y, width, height }] = [this.#size, outline];
    let corner = new DOMPoint(x.baseVal.value - size.x, y.baseVal.value - size.y);
    for (let group = outline.parentNode; group instanceof SVGGElement; group = group.parentNode) {
      corner = corner.matrixTransform(group.transform.baseVal.consolidate()?.matrix);
    }
    const title = `Play from ${block}`;
    const over = make("button", { title, ariaLabel: title });
    over.onclick = ({ detail }) => {
      if (detail > 0 && this.#dragged > DRAG) return;
      dialogById("atlas").close();
      this.#jump(block);
    };
    Object.assign(over.style, {
      left: `${(100 * corner.x) / size.width}%`,
      top: `${(100 * corner.y) / size.height}%`,
      width: `${(100 * width.baseVal.value) / size.width}%`,
      height: `${(100 * height.baseVal.value) / size.height}%`,
    });
    return over;
  }

  /** The zoom at which the whole map is in sight. */
  #fitting() {
    const { offsetWidth, offsetHeight } = this.#window;
    return Math.min((offsetWidth - 4) / this.#size.width, (offsetHeight - 4) / this.#size.height, 1.25);
  }

  /** @param {number} zoom What is in the middle stays there. */
  #zoomTo(zoom) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.#window;
    const bounded = Math.max(Math.min(zoom, LARGEST_ZOOM), Math.min(this.#fitting(), USUAL_ZOOM / 2));
    const factor = bounded / this.#zoom;
    this.#zoom = bounded;
    this.#sheet.style.width = `${this.#size.width * bounded}px`;
    const [left, top] = [(scrollLeft + clientWidth / 2) * factor, (scrollTop + clientHeight / 2) * factor];
    this.#window.scrollTo(left - clientWidth / 2, top - clientHeight / 2);
  }

  #showPlace() {
    if (this.#ring.hidden) return;
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = this.#ring;
    const { clientWidth, clientHeight } = this.#window;
    this.#window.scrollTo(offsetLeft - (clientWidth - offsetWidth) / 2, offsetTop - (clientHeight - offsetHeight) / 2);
  }
}
