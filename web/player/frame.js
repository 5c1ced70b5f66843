// Works out all that is on screen from the turns as they were told, and from how far the reader has read.
// It touches neither the page nor the engine.

/** @typedef {import("./narrator.js").Told} Told */
/** @typedef {import("../raconte.js").Line} Line */
/** @typedef {{turn: import("./journal.js").Turn, telling: import("./narrator.js").Telling}} Passage */
/** @typedef {{type: "echo", text: string} & Partial<Line>} Echo An option that was picked, or typed text. */
/** @typedef {Echo | Extract<Told, {type: "line" | "heading" | "illustration"}>} Entry */
/** @typedef {"prose" | "conversation" | "parser" | "stage"} Look */

/**
 * @typedef {object} Frame
 * @property {Look} look
 * @property {Entry[]} log All the text so far.
 * @property {number} cleared Where in it the column begins.
 * @property {number} fresh Where the text begins that the reader has not yet gone on from.
 * @property {number} newest Where the text begins that has come since the last wait of any kind.
 * @property {Record<"background" | "left" | "right" | "music", string | null>} stage
 * @property {import("./journal.js").Decor} decor
 * @property {Line | null} box The line in the message box.
 * @property {Extract<Told, {type: "heading"}> | null} card
 * @property {string[]} sounds Those since the last wait.
 * @property {boolean} hushes Whether they cut earlier ones short, as ink's do.
 * @property {number} beats How many lines, titles and pauses of the latest turn it has come through.
 * @property {Told} [last] The latest of them.
 * @property {number | null} wait For how many seconds play waits here, unless the reader goes on.
 * @property {Extract<Told, {type: "options" | "input" | "end" | "restart"}> | null} prompt
 */

/** Then the reader is asked to go on, so that a runaway story neither freezes the page nor pushes unread text out. */
export const LINES_AT_ONCE = 800;

/** @type {Record<string, Look>} */
const LOOKS = {
  intfic: "prose",
  scenario: "prose",
  ink: "prose",
  yack: "conversation",
  yarn: "conversation",
  tagd: "parser",
  scenes: "stage",
};

/** @param {Told} event */
export function isBeat({ type }) {
  return type === "line" || type === "heading" || type === "pause";
}

/**
 * @param {Passage[]} passages
 * @param {boolean} skipsPauses
 */
export function frameOf(passages, skipsPauses = false) {
  /** @type {Frame} */
  const frame = {
    look: "prose",
    log: [],
    cleared: 0,
    fresh: 0,
    newest: 0,
    stage: { background: null, left: null, right: null, music: null },
    decor: {},
    box: null,
    card: null,
    sounds: [],
    hushes: false,
    beats: 0,
    wait: null,
    prompt: null,
  };
  for (const passage of passages) readPassage(frame, passage, passage === passages.at(-1), skipsPauses);
  return frame;
}

/**
 * Takes in a turn's events, up to the first wait that the reader has not gone on from.
 * @param {Frame} frame
 * @param {Passage} passage
 * @param {boolean} isLatest
 * @param {boolean} skipsPauses
 */
function readPassage(frame, { turn, telling }, isLatest, skipsPauses) {
  const { log } = frame;
  frame.hushes = false;
  Object.assign(frame, { fresh: log.length, newest: log.length, sounds: [], beats: 0, last: undefined, prompt: null });
  if (telling.echo) log.push(telling.echo);
  // A save made in the midst of a turn shows its last line again.
  const endsAtPrompt = telling.events.filter(isBeat).length === telling.recapped;
  const read = Math.max(turn.read, telling.recapped - (endsAtPrompt ? 0 : 1));
  const isAhead = () => isLatest && frame.beats > read;
  /** @type {Line | null} */
  let unread = null;
  for (const event of telling.events) {
    const isTooLong = isBeat(event) && frame.beats > 0 && frame.beats % LINES_AT_ONCE === 0;
    if (isTooLong || (unread && mustWait(frame, unread, event))) {
      if (isAhead() && (isTooLong || !turn.isRead)) return void (frame.wait = Infinity);
      unread = null;
      Object.assign(frame, { fresh: log.length, newest: log.length, sounds: [] });
    }
    apply(frame, event);
    if (frame.prompt) break;
    if (!isBeat(event)) continue;
    frame.beats++;
    frame.last = event;
    if (event.type !== "pause") unread = event.type === "line" ? event : null;
    if ((event.type === "heading" || (event.type === "pause" && !skipsPauses)) && event.seconds > 0) {
      if (isAhead() && !turn.isRead) {
        frame.card = event.type === "heading" ? event : null;
        return void (frame.wait = event.seconds);
      }
      Object.assign(frame, { newest: log.length, sounds: [] });
    }
  }
  // The line before an error is read, as any other.
  if (!frame.prompt && unread && frame.look === "stage" && isAhead() && !turn.isRead) frame.wait = Infinity;
}

/**
 * Whether the event would take away text that the reader may still be reading, or run ahead of it.
 * @param {Frame} frame
 * @param {Line} unread
 * @param {Told} event
 */
function mustWait(frame, unread, event) {
  const isStaged = frame.look === "stage";
  if (event.type === "background") return frame.stage.background !== event.picture;
  if (event.type === "thumbnail") return frame.stage[event.side] !== event.picture;
  if (event.type === "music") return isStaged && frame.stage.music !== event.sound;
  if (event.type === "restart") return unread.text !== "" && !isSpokenAnswer(frame);
  if (unread.cut || (lookOf(frame, event) === "stage") !== isStaged) return true;
  return isStaged && (event.type === "line" || event.type === "heading" || event.type === "sound");
}

/**
 * Whether all the new text is the player's own answer, as ink repeats it.
 * @param {Frame} frame
 */
function isSpokenAnswer({ log, fresh }) {
  const [echo, line, more] = log.slice(fresh);
  return echo?.type === "echo" && line?.type === "line" && line.text === echo.text && !more;
}

/**
 * @param {Frame} frame
 * @param {Told} event
 */
function lookOf(frame, event) {
  if (event.type === "heading") return "stage";
  if (event.type === "input" && event.command) return "parser";
  const line = event.type === "options" ? event.options[0] : event.type === "line" ? event : null;
  return LOOKS[line?.format ?? ""] ?? frame.look;
}

/**
 * @param {Frame} frame
 * @param {Told} event
 */
function apply(frame, event) {
  frame.look = lookOf(frame, event);
  if (frame.look !== "stage") frame.box = null;
  switch (event.type) {
    case "line":
      if (frame.look === "stage") frame.box = event;
      // Speech without words is only an animation.
      if (event.text || !event.speaker) frame.log.push(event);
      break;
    case "heading":
      frame.box = null;
      frame.log.push(event);
      break;
    case "illustration":
      frame.log.push(event);
      break;
    case "clear":
      frame.cleared = frame.fresh = frame.log.length;
      break;
    case "background":
      frame.stage.background = event.picture;
      break;
    case "thumbnail":
      frame.stage[event.side] = event.picture;
      break;
    case "music":
      frame.stage.music = event.sound;
      break;
    case "decor":
      frame.decor = { wallpaper: event.wallpaper ?? frame.decor.wallpaper, loop: event.loop ?? frame.decor.loop };
      break;
    case "hush":
      Object.assign(frame, { sounds: [], hushes: true });
      break;
    case "sound":
      frame.sounds.push(event.sound);
      break;
    case "options":
    case "input":
    case "end":
    case "restart":
      frame.prompt = event;
  }
}
