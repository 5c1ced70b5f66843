// The tags of Inky's web template, as events of the page's own.

/**
 * @typedef {{type: "illustration", picture: string}
 *   | {type: "decor"} & import("./journal.js").Decor
 *   | {type: "hush"}
 *   | {type: "clear"}
 *   | {type: "restart"}
 * } TagEvent
 */

/**
 * A line of nothing but tags is written nowhere, so it has no format. Only ink makes those.
 * @param {import("../raconte.js").Line} line
 */
function isInk({ format, tags }) {
  return format === "ink" || (format === null && tags.length > 0);
}

/**
 * An ink line's tags, each as its name in capitals and what follows its colon.
 * @param {import("../raconte.js").Line} line
 */
function inkTags(line) {
  return (isInk(line) ? line.tags : []).map((tag) => {
    const [name, ...rest] = tag.split(":");
    return { name: name.trim().toUpperCase(), value: rest.join(":").trim() };
  });
}

/**
 * The classes that a line's `CLASS` tags give it.
 * @param {import("../raconte.js").Line} line
 */
export function classesOf(line) {
  return inkTags(line).flatMap(({ name, value }) => (name === "CLASS" ? (value.match(/\S+/g) ?? []) : []));
}

/**
 * What an event's tags do, and then the event, unless it is a line of nothing but tags.
 * @param {import("../raconte.js").StoryEvent} event
 * @param {boolean} isRecap A line that was read before neither sounds nor starts the story again.
 * @returns {import("./narrator.js").Told[]}
 */
export function withTagsObeyed(event, isRecap = false) {
  if (event.type !== "line" || !isInk(event)) return [event];
  /** @type {import("./narrator.js").Told[]} */
  const events = [];
  for (const { name, value } of inkTags(event)) {
    if (name === "IMAGE") events.push({ type: "illustration", picture: value });
    if (name === "BACKGROUND") events.push({ type: "decor", wallpaper: value });
    if (name === "AUDIOLOOP") events.push({ type: "decor", loop: value });
    if (name === "AUDIO" && !isRecap) events.push({ type: "hush" }, { type: "sound", sound: value, plain: "" });
    if (name === "CLEAR") events.push({ type: "clear" });
    if (name === "RESTART" && !isRecap) return [...events, { type: "restart" }];
  }
  return event.text ? [...events, event] : events;
}
