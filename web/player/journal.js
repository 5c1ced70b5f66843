// The one model of the page: the turns that were played, and how far the reader has read in each.
// All that is on screen is worked out from it, so a reload, an undo, another language and an edit only draw it again.

/**
 * What a turn begins with. `start` and `load` open a new stretch of play; the others answer the turn before.
 * @typedef {{type: "start", seed: string}
 *   | {type: "load", save: string, decor?: Decor, begin?: Parameters<import("../raconte.js").Game["begin"]>}
 *   | {type: "pick", index: number, text: string, offered: string[]}
 *   | {type: "type", text: string, isAside: boolean}
 * } Move `offered` has the id of each option. An aside is text that the story had no use for.
 */

/** @typedef {{wallpaper?: string, loop?: string}} Decor What ink's tags have set, which no save holds. */

/** @typedef {{start?: string, set: string[], outcomes: string[]}} Rig What a walkthrough needs, and the luck it has left. */

/**
 * @typedef {object} Turn
 * @property {Move} move
 * @property {string} stamp Of the version of the story that it was played in.
 * @property {number} read How many of its lines, titles and pauses the reader has gone on from.
 * @property {boolean} isRead Whether the reader has come to its prompt.
 * @property {string} [line] The id of the line that the reader is at, which finds the place again after an edit.
 * @property {string} [reached] The save of the prompt or the ending that it led to.
 * @property {string | null} [block] Where that was.
 * @property {Rig} [rig]
 */

/** So many turns can be undone, and stand in the backlog. */
export const MOST_TURNS = 200;
/** More saves would crowd named ones out of the browser's few megabytes. Playing the turns again gives the others. */
const STORED_SAVES = 5;
const MOST_STORED_SIZE = 1 << 20;

/** @param {Turn} turn */
export function opensPlay({ move }) {
  return move.type === "start" || move.type === "load";
}

/** @param {Turn} turn */
export function isAside({ move }) {
  return move.type === "type" && move.isAside;
}

/**
 * @param {Move} move
 * @param {string} stamp
 * @param {Rig} [rig]
 * @returns {Turn}
 */
export function newTurn(move, stamp, rig) {
  return { move, stamp, read: 0, isRead: false, rig };
}

/**
 * A save from a shelf, which tells whose shelf that is.
 * @param {(key: string) => string | null} read
 */
export function anySave(read) {
  return parseGame(read("game"))?.turns.findLast((turn) => turn.reached)?.reached ?? read("auto");
}

/** @param {string | null} text */
function parseGame(text) {
  try {
    /** @type {{time: number, turns: Turn[]}} */
    const game = JSON.parse(text ?? "");
    return game.time > 0 && game.turns.every((turn) => turn.move.type) ? game : null;
  } catch {
    return null;
  }
}

/** Keeps the turns in the browser's storage, which other tabs and other uploads of the story share. */
export class Journal {
  /** @type {Turn[]} */
  turns = [];
  #shelf;
  /** When these turns were stored. */
  #time = 0;

  /** @param {import("./storage.js").Shelf} shelf */
  constructor(shelf) {
    this.#shelf = shelf;
  }

  /** @returns {boolean} Whether a newer game was stored elsewhere, whose turns these now are. */
  catchUp() {
    const known = this.#time;
    for (const { text } of this.#shelf.everywhere("game")) {
      const game = parseGame(text);
      if (game && game.time > this.#time) [this.#time, this.turns] = [game.time, game.turns];
    }
    return this.#time > known;
  }

  /**
   * Takes up the game of a page of release 0.1, which kept a save and a list of earlier ones.
   * @returns {string[]} The saves of any other such games, from other uploads.
   */
  takeUpOldGame() {
    const [latest, ...others] = this.#shelf.everywhere("auto");
    if (!latest) return [];
    const undos = this.#shelf.readJson("undo", latest.home);
    const saves = [...(Array.isArray(undos) ? undos.map(String) : []), latest.text];
    this.turns = saves.map((save) => newTurn({ type: "load", save }, ""));
    return others.map(({ text }) => text);
  }

  store() {
    const turns = [...this.turns];
    for (let [index, size] = [turns.length - 1, 0]; index >= 0; index--) {
      const turn = turns[index];
      // Where the story changed between two turns, only the save tells how the later one began.
      const isWanted = index >= turns.length - STORED_SAVES || turns[index + 1].stamp !== turn.stamp;
      if (isWanted && size < MOST_STORED_SIZE) size += turn.reached?.length ?? 0;
      else turns[index] = { ...turn, reached: undefined };
    }
    this.#time = Math.max(Date.now(), this.#time + 1);
    this.#shelf.write("game", JSON.stringify({ time: this.#time, turns }));
  }
}
