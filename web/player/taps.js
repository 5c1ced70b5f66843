// Keeps a second tap from landing on whatever the first one brought up.

/** Nobody reads something new and answers it more quickly. In milliseconds. */
const QUICK = 400;
/** In pixels. */
const NEAR = 48;
/** What cannot be taken for a mere wish to go on. */
const ANSWERS = "#prompt button, .chip, #saves button, #restart, .close";
/** What may be tapped again and again, but not straight after an answer: Undo can lie under a dialog's cross. */
const STEPS = "#stage, #column, #more, #undo";

export class Taps {
  #last = { time: -Infinity, x: 0, y: 0, wasAnswer: false };
  #appeared = -Infinity;

  constructor() {
    document.addEventListener("click", (event) => this.#judge(event), true);
  }

  /** Says that options have come up by themselves, perhaps under a finger that was already on its way. */
  noteAppearance() {
    this.#appeared = performance.now();
  }

  /** @param {MouseEvent} event */
  #judge(event) {
    const { target, timeStamp: time, clientX: x, clientY: y } = event;
    // A click that comes from the keyboard has no count.
    if (event.detail === 0 || !(target instanceof Element)) return;
    const isAnswer = target.closest(ANSWERS) !== null;
    if (!isAnswer && !target.closest(STEPS)) return;
    const last = this.#last;
    const isRepeat = time - last.time < QUICK && Math.hypot(x - last.x, y - last.y) < NEAR;
    const isSudden = time - this.#appeared < QUICK && target.closest("main") !== null;
    const isSlip = isAnswer ? isRepeat || isSudden : isRepeat && last.wasAnswer;
    this.#last = { time, x, y, wasAnswer: isAnswer && !isSlip };
    if (!isSlip) return;
    event.stopPropagation();
    // Or else a form's button would still submit it.
    event.preventDefault();
  }
}
