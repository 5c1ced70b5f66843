// Plays every transcript natively and through the committed wasm, from the very sources that a page would carry.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { Game, loadEngine } from "../raconte.js";
import { folder, raconte, root } from "./support.js";

const engine = await loadEngine(readFileSync(join(root, "web/raconte.wasm")));
const lines = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

/** The events up to the next prompt as lines, and whether play can go on. */
function turn(game) {
  const said = [];
  try {
    for (;;) {
      const event = game.next();
      said.push(...lines(event.plain));
      if (event.type === "end" && game.sequels.length > 0) {
        const [, target, init, marks] = /^(.*?)(\+init)?(\+marks)?$/.exec(game.sequels.shift());
        game.begin(target, { init: init && true, keepMarks: Boolean(marks) });
      } else if (["options", "input", "end"].includes(event.type)) return { said, over: event.type === "end" };
    }
  } catch (error) {
    if (error.kind !== "story") throw error;
    return { said, over: true, error: error.diagnostics[0] };
  }
}

/** One of the player's own commands, or null. The terminal may say more about it than the engine does. */
function command(game, typed, saves) {
  const [, name, slot] = /^\/?(save|load|undo|restart|help|quit)\b\s*(\S*)$/i.exec(typed) ?? [];
  if (!name || (!typed.startsWith("/") && game.understands(typed))) return null;
  const resumed = () => {
    const recap = game.recap().flatMap((event) => lines(event.plain));
    const { said } = turn(game);
    const isStage = (line) => /^\[(background|thumbnail)/.test(line);
    return { said: [...said.filter(isStage), ...recap, ...said.filter((line) => !isStage(line))] };
  };
  const actions = {
    save: () => void saves.set(slot, game.save()),
    load: () => saves.has(slot) && game.restore(saves.get(slot)) && resumed(),
    undo: () => game.undo() && resumed(),
    restart: () => game.restart() ?? turn(game),
    quit: () => ({ said: [], over: true }),
  };
  return { ...(actions[name.toLowerCase()]?.() || { said: [] }), remarked: true };
}

function compare(path) {
  const transcript = lines(readFileSync(path, "utf8"));
  const words = execFileSync("xargs", ["printf", "%s\\n"], {
    input: transcript.find((line) => line.startsWith("$")).slice(1),
  });
  const args = lines(words.toString());
  const inputs = transcript.filter((line) => /^>( |$)/.test(line)).map((line) => line.slice(2).trim());
  const known = {
    seed: { type: "string", default: "1" },
    outcomes: { type: "string" },
    load: { type: "string" },
    then: { type: "string", multiple: true, default: [] },
  };
  const { values, tokens } = parseArgs({ args, options: known, strict: false, tokens: true });
  const taken = tokens
    .filter(({ name }) => name in known)
    .flatMap(({ index, inlineValue }) => [index, inlineValue ? index : index + 1]);
  const shared = [...args.filter((_, index) => !taken.includes(index)), `--seed=${values.seed}`];

  const scripted = ["outcomes", "load"].filter((flag) => values[flag]).map((flag) => `--${flag}=${values[flag]}`);
  scripted.push(...values.then.map((sequel) => `--then=${sequel}`));
  const native = raconte(
    dirname(path),
    ["play", "--plain", ...shared, ...scripted],
    inputs.map((line) => `${line}\n`).join(""),
  );
  const page = join(folder(), "game.html");
  const made = raconte(dirname(path), ["export", ...shared, "-o", page]);
  if (!existsSync(page)) return assert.deepEqual([native.status, native.stdout], [made.status, ""], made.stderr);

  const pack = JSON.parse(gunzipSync(Buffer.from(/id="pack">([^<]*)/.exec(readFileSync(page, "utf8"))[1], "base64")));
  const game = new Game(engine, { ...pack.sources, outcomes: values.outcomes?.split(",") });
  game.sequels = [...values.then];
  const [rest, saves] = [lines(native.stdout), new Map()];
  if (values.load) {
    const save = join(folder(), "start.json");
    raconte(dirname(path), ["play", ...shared, ...scripted, "--save", save]);
    saves.set("start", readFileSync(save, "utf8"));
  }
  let step = values.load ? command(game, "/load start", saves) : turn(game);
  for (const typed of [...inputs, null]) {
    const isLast = typed === null || step.over;
    const said = rest.splice(0, isLast ? Infinity : rest.indexOf(`> ${typed}`.trim(), step.said.length) + 1);
    if (!isLast) said.pop();
    assert.deepEqual(step.said, step.remarked ? said.slice(said.length - step.said.length) : said);
    if (isLast) break;
    step =
      command(game, typed, saves) ??
      (game.answer(typed) ? turn(game) : { said: lines(typed && "I didn't understand that.") });
  }
  assert.equal(native.status, step.error ? 1 : 0, native.stderr);
  if (step.error)
    assert.ok(native.stderr.includes(`${step.error.file}:${step.error.line}:${step.error.column}`), native.stderr);
}

for (const top of ["tests/cases", "stories"]) {
  for (const name of readdirSync(join(root, top), { recursive: true }).filter((file) => file.endsWith(".transcript"))) {
    test(`${top}/${name}`, () => compare(join(root, top, name)));
  }
}
