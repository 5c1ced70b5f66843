// Holds raconte to inkjs on random programs, and shrinks each one on which they differ.
//
//     cargo build --example ink_replay
//     node tests/inkjs/compare.mjs target/debug/examples/ink_replay [--programs N] [--seed N] [--seconds N] [--saves]

import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { dice, generate } from "./generate.mjs";
import { Reference } from "./reference.mjs";

/** @typedef {import("./reference.mjs").Event} Event */

const [WALKS, TURNS, MOST_DIFFERENCES] = [2, 8, 10];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    programs: { type: "string", default: "300" },
    seed: { type: "string", default: "0" },
    seconds: { type: "string", default: "Infinity" },
    saves: { type: "boolean", default: false },
  },
});
const raconte = spawn(positionals[0], values.saves ? ["--saves"] : [], { stdio: ["pipe", "pipe", "inherit"] });
const answers = createInterface({ input: raconte.stdout })[Symbol.asyncIterator]();

/**
 * Blank lines are left out. The lines just before an error depend on how far an engine looks ahead.
 * @param {Event[]} events
 */
function shown(events = []) {
  const words = (/** @type {import("./reference.mjs").Shown} */ { text, tags }) =>
    [text.trim(), ...tags.map((tag) => `#${tag.trim()}`)].join(" ").trim();
  if (events.at(-1)?.error) return "[error]";
  const lines = events.flatMap(({ line, options }) =>
    line ? words(line).split("\n") : (options?.map((option) => `* ${words(option)}`) ?? "[end]"),
  );
  return JSON.stringify(lines.filter((line) => line.trim()));
}

/**
 * How the engines differ: `undefined` if they agree, and `null` if inkjs cannot compile or play the program.
 * @param {string} source
 * @param {number} seed
 */
async function difference(source, seed) {
  let walks;
  try {
    const [reference, roll] = [new Reference(source), dice(seed)];
    walks = [reference.walk(roll, TURNS)];
    while (walks.length < WALKS && walks[0].choices.length) walks.push(reference.walk(roll, TURNS));
  } catch {
    return null;
  }
  const routes = walks.map(({ choices, outcomes }) => ({ choices, outcomes }));
  raconte.stdin.write(`${JSON.stringify({ source, walks: routes })}\n`);
  const answer = await answers.next();
  if (answer.done) throw new Error(`raconte has stopped at this program:\n${source}`);
  const ours = JSON.parse(answer.value);
  if (ours.refusal) return ours.refusal;
  for (const [index, { turns, choices, outcomes }] of walks.entries()) {
    const turn = turns.findIndex((events, at) => shown(events) !== shown(ours.walks[index][at]));
    // A save that is made in a turn that fails goes back to the last prompt.
    if (turn < 0 || (values.saves && turns[turn].at(-1)?.error)) continue;
    const told = (/** @type {Event[]} */ events) => events?.at(-1)?.error?.split("\n")[0] ?? shown(events);
    const route = `choices ${choices.slice(0, turn)}; outcomes ${outcomes}`;
    return `${route}\n  inkjs:   ${told(turns[turn])}\n  raconte: ${told(ours.walks[index][turn])}`;
  }
}

/**
 * Takes out lines, and then braces and words, for as long as the engines still differ.
 * @param {string} source
 * @param {number} seed
 */
async function shrink(source, seed) {
  const cuts = [/(.*\n){8}/g, /(.*\n){3}/g, /.*\n/g, /\{[^{}]*\}/g, /.*\n/g, /<>|#?[ \t]*w\d+[ \t]*/g, /.*\n/g];
  for (const cut of cuts) {
    for (const { index, 0: part } of [...source.matchAll(cut)].reverse()) {
      const smaller = source.slice(0, index) + source.slice(index + part.length);
      // Neither a stray brace nor a lost value is what the generator wrote.
      if (!part.includes("return") && smaller.split("{").length === smaller.split("}").length && (await difference(smaller, seed))) source = smaller;
    }
  }
  return source;
}

const count = { agree: 0, differ: 0, skipped: 0 };
const deadline = Date.now() + 1000 * Number(values.seconds);
let seed = Number(values.seed);
for (; count.agree < Number(values.programs) && count.differ < MOST_DIFFERENCES && Date.now() < deadline; seed++) {
  const source = generate(dice(seed));
  const found = await difference(source, seed);
  count[found ? "differ" : found === null ? "skipped" : "agree"]++;
  if (found) {
    const small = await shrink(source, seed);
    console.log(`--- seed ${seed}\n${small}${await difference(small, seed)}`);
  }
}
raconte.stdin.end();
console.log(`Seeds ${values.seed} to ${seed - 1}: ${count.agree} agree, ${count.differ} differ, and inkjs cannot play ${count.skipped}.`);
process.exitCode = count.differ || count.skipped > count.agree ? 1 : 0;
