// Starts the page of `raconte serve`, and follows the story as it is written.

import { loadEngine } from "../raconte.js";
import { byId, embeddedEngine, make } from "./dom.js";
import { Edition } from "./edition.js";
import { drawDiagnostic, notify } from "./notices.js";
import { Panel } from "./panel.js";

/**
 * @typedef {object} Draft
 * @property {number} number
 * @property {string[]} problems
 * @property {import("../raconte.js").Diagnostic[]} brokenLinks
 * @property {string | null} stamp
 * @property {import("./panel.js").Review | null} review
 * @property {string | null} map
 */

/** @typedef {{pack: import("./edition.js").Pack, media: Record<string, string>, home: string}} Version */

const RETRY_MILLISECONDS = 1000;

const engine = await loadEngine(embeddedEngine());
const problems = make("div", { id: "problems", role: "alert", tabIndex: 0, hidden: true });
byId("notices").before(problems);

/** @type {{edition: Edition, home: string, stamp: string} | null} */
let playing = null;

const panel = new Panel(walk, jump);

/** @param {string} block */
function jump(block) {
  const player = playing?.edition.player;
  const refusal = player?.load(player.place, block);
  if (refusal) notify("note", `Play cannot begin there. ${refusal.diagnostics[0]?.message ?? refusal.message}`);
}

/**
 * @param {string[]} answers
 * @param {string[]} args The flags that `raconte play` would need for them.
 */
function walk(answers, args) {
  const words = args.flatMap((arg) => /^(--\w+)=(.*)$/s.exec(arg)?.slice(1) ?? [arg]);
  const given = (/** @type {string} */ flag) => words.filter((_, at) => at % 2 === 1 && words[at - 1] === flag);
  const outcomes = given("--outcomes").flatMap((list) => list.match(/"(\\.|[^"])*"|[^,]+/g) ?? []);
  /** @type {Parameters<import("../raconte.js").Game["begin"]>[]} */
  const sequels = given("--then").map((sequel) => {
    const [, target = "", init, marks] = /^(.*?)(\+init)?(\+marks)?$/s.exec(sequel) ?? [];
    return [target, { init: init ? true : undefined, keepMarks: Boolean(marks) }];
  });
  playing?.edition.player.walk({ start: given("--start")[0], set: given("--set"), outcomes }, answers, sequels);
}

/**
 * Keeps asking while the server is away.
 * @param {string} path
 */
async function ask(path) {
  for (;;) {
    const answer = await fetch(path)
      .then((response) => response.json())
      .catch(() => undefined);
    byId("offline").hidden = answer !== undefined;
    if (answer !== undefined) return answer;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

/** @param {string} stamp */
async function takeVersion(stamp) {
  /** @type {Version | null} */
  const version = await ask("/story");
  if (!version) return;
  const { pack, media, home } = version;
  // Another story is now served at this port.
  if (playing && playing.home !== home) return location.reload();
  if (playing) playing.edition.revise(pack, media);
  playing = { edition: playing?.edition ?? begin(version), home, stamp };
}

/** @param {Version} version */
function begin({ pack, media, home }) {
  const edition = new Edition(engine, pack, media, { home, isDraft: true });
  edition.player.onDraw = (view, game) => panel.showPlay(view, game());
  edition.player.onMisfit = ({ refusal, message }) => {
    // A story that was replaced altogether simply begins.
    if (refusal === "otherStory") return;
    notify(
      "note",
      `${message} Play has gone back. Unless you move on, it returns to your place with a save that fits.`,
    );
  };
  edition.player.start();
  return edition;
}

/**
 * @param {string[]} errors
 * @param {import("../raconte.js").Diagnostic[]} brokenLinks
 */
function showProblems(errors, brokenLinks) {
  const lead = playing ? "The story has errors, so you are playing its last good version." : "The story has errors.";
  const shown =
    errors.length > 0
      ? [make("p", {}, lead), ...errors.map((text) => make("pre", {}, text))]
      : brokenLinks.map(drawDiagnostic);
  problems.replaceChildren(...shown);
  problems.hidden = shown.length === 0;
  problems.classList.toggle("links", errors.length === 0);
  byId("player").classList.toggle("empty", !playing);
}

/** @param {Draft} draft */
async function takeDraft(draft) {
  try {
    if (draft.stamp && draft.stamp !== playing?.stamp) await takeVersion(draft.stamp);
    showProblems(draft.problems, draft.brokenLinks);
  } catch (error) {
    showProblems([String(error)], []);
  }
  panel.showReview(draft.review, draft.problems.length);
  if (draft.map) panel.map.draw(draft.map);
}

for (let seen = 0; ;) {
  /** @type {Draft} */
  const draft = await ask(`/draft/${seen}`);
  if (draft.number !== seen) await takeDraft(draft);
  seen = draft.number;
}
