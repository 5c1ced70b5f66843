// The wasm module and its wrapper, used on their own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Game, List, Target, loadEngine } from "../raconte.js";
import { root } from "./support.js";

const engine = await loadEngine();
const open = (main, text, more) => new Game(engine, { files: { [main]: text }, main, ...more });
const lua = (code) => `<Scene name="s"><Narrative name="n"><Func><![CDATA[${code}]]></Func></Narrative></Scene>`;

test("the example plays", () => {
  const printed = execFileSync(process.execPath, [join(root, "web/examples/node.js")], { encoding: "utf8" });
  assert.equal(printed, "sandy: What will it be?\nplayer: Pie, please.\nsandy: Two coins.\n3 coins are left.\n");
});

test("the module imports only the way to ask its host", () => {
  assert.deepEqual(WebAssembly.Module.imports(engine), [{ module: "host", name: "ask", kind: "function" }]);
});

test("a story with a fault throws its diagnostics", () => {
  assert.throws(
    () => open("a.intfic", ":- a\nOne.\n:- a\nTwo."),
    ({ kind, diagnostics: [first] }) => kind === "compile" && first.file === "a.intfic" && first.line === 3,
  );
});

test("a wrong call leaves the game as it was", () => {
  const game = open("a.intfic", ":- a\n*- On. -> b\n*- Stay. -> a\n:- b\nThere.");
  game.next();
  for (const index of [2, -1, 0.5, "0"]) assert.throws(() => game.choose(index), { kind: "misuse" });
  assert.throws(() => game.begin("nowhere"), { kind: "misuse" });
  assert.throws(() => game.restore("{"), { kind: "save" });
  assert.equal(game.answer("half a pair \ud800"), false);
  game.choose(0);
  assert.equal(game.next().text, "There.");
  assert.equal(game.undo(), true);
  assert.equal(game.next().type, "options");
});

test("variables go both ways, and a conversation begins anywhere", () => {
  const game = open("a.yack", ':start\n-> exit\n:greet\nann: "$name"\n');
  game.setVariable("name", 'yes = "no"');
  game.begin("greet");
  assert.equal(game.next().text, 'yes = "no"');
  assert.deepEqual([game.variables(), game.block()], [{ name: 'yes = "no"' }, "a.yack#greet"]);
});

test("draws differ from game to game and after a restart, unless there is a seed", () => {
  const draws = (more) => {
    const games = [1, 2].map(() => open("a.xml", lua("userdata.n = math.random(1 << 50)"), more));
    const draw = (game) => game.next() && game.variables().n;
    const first = games.map(draw);
    games[0].restart();
    return new Set([...first, draw(games[0])]).size;
  };
  assert.deepEqual([draws({}), draws({ seed: "18446744073709551615" })], [3, 1]);
});

test("Lua that nests without end is an error of the story, not a trap", () => {
  const endless = [
    "local function f() return 1 + f() end f()",
    "local function f() string.gsub('a', 'a', f) end f()",
    "local t = setmetatable({}, {__index = function(t, k) return t[k] end}) return t.x",
    "local function f() table.sort({1, 2}, f) end f()",
  ];
  for (const code of endless) assert.throws(() => open("a.xml", lua(code)).next(), { kind: "story" }, code);
});

test("a bound function gets its arguments worked out, and what it throws stops the story at the call", () => {
  const game = open("a.yack", ':start\n!n = price("nail" + "s", 1 + 1)\nann: "$n"\n!n = price("gold", 1)\n');
  const refusal = new Error("That is not for sale.");
  game.bind("price", (thing, count) => {
    assert.throws(() => game.variables(), { kind: "misuse" });
    if (thing !== "nails") throw refusal;
    return count * 1.25;
  });
  assert.equal(game.next().text, "2.5");
  assert.throws(
    () => game.next(),
    ({ kind, cause, diagnostics: [first] }) => kind === "story" && cause === refusal && first.line === 4,
  );
});

test("values keep their size and their shape, and one that no story can hold is refused", () => {
  const game = open("a.xml", lua("userdata.sum = userdata.big + userdata.bag.coins[2]"));
  game.setVariable("big", 2n ** 60n);
  game.setVariable("bag", { coins: [1, 2] });
  game.next();
  assert.deepEqual([game.variable("sum"), game.variable("bag")], [2n ** 60n + 2n, { coins: { 1: 1, 2: 2 } }]);
  for (const value of [NaN, 2n ** 64n, Promise.resolve(), new Map(), () => {}]) {
    assert.throws(() => game.setVariable("big", value), { kind: "misuse" });
  }
});

test("a game begins files that no link leads to, takes cues with their fields, polls a wait, and skips", () => {
  const cut = ':start\noverride done\nwaitfor ann\nwaitwhile walking()\nann: "Long."\n:done\n1 "Bye." -> exit\n';
  const game = new Game(engine, { files: { "a.yack": ":start\n-> exit", "cut.yack": cut }, main: "a.yack" });
  let steps = 2;
  game.bind("walking", () => steps-- > 0);
  game.begin("cut.yack#start", { actor: "ray" });
  assert.deepEqual(game.next(), { type: "cue", cue: "waitfor", actor: "ann", plain: "[waitfor ann]" });
  assert.equal(game.next().cue, "waitwhile");
  assert.deepEqual([game.stillWaiting(), game.stillWaiting(), game.stillWaiting()], [true, true, false]);
  assert.equal(game.skip(), true);
  assert.equal(game.next().type, "options");
  game.choose(0);
  assert.equal(game.next().speaker, "ray");
});

test("a game's own language gets the code and the variables", () => {
  const game = open("a.yack", ':start\n!double n\nann: "Even." [n is even]\n', { hostRunsAllCode: true, set: ["n=3"] });
  game.setScripting(({ source, isStatement }, variables) => {
    if (isStatement && source === "double n") variables.n *= 2;
    return variables.n % 2 === 0;
  });
  assert.deepEqual([game.next().text, game.variables()], ["Even.", { n: 6 }]);
});

test("an ink game has lists, targets, arguments, functions, visit counts and tags", () => {
  const game = open(
    "a.ink",
    `# author: Ida
LIST Mood = calm, (tired), cross
VAR way = -> well
-> END
=== well(depth) ===
# wet
{depth} feet down, and {Mood}.
-> END
=== function twice(n) ===
Doubled.
~ return n * 2`,
  );
  assert.deepEqual([game.variable("Mood"), game.variable("way")], [new List(["Mood.tired"]), new Target("well")]);
  game.setVariable("Mood", new List(["calm", "Mood.cross"]));
  assert.throws(() => game.setVariable("Mood", new List(["glad"])), { kind: "misuse", message: /glad/ });
  game.begin("well", { arguments: [30] });
  assert.equal(game.next().text, "30 feet down, and calm, cross.");
  assert.deepEqual(game.call("twice", 21), { value: 42, text: "Doubled." });
  assert.deepEqual([game.visits("well"), game.tags(), game.tags("well")], [1, ["author: Ida"], ["wet"]]);
});

test("a Yarn game has commands, markup and unavailable options", () => {
  const node =
    "title: Start\n---\n<<wave {1 + 1}>>\nIda: 🙂 [slow by=2]So[/slow].\n-> Fly <<if false>>\n-> Walk\n===\n";
  const game = open("a.yarn", node);
  assert.equal(game.next().text, "wave 2");
  const { text, markup } = game.next();
  const { start, end, properties } = markup.find(({ name }) => name === "slow");
  assert.deepEqual([text.slice(start, end), properties], ["So", { by: 2 }]);
  const { options, unavailable } = game.next();
  assert.deepEqual([options[0].text, unavailable[0].text, unavailable[0].position], ["Walk", "Fly", 0]);
});

test("the manual's examples play", () => {
  const printed = ["docs/javascript.md", "web/README.md"].map((name) => {
    const [, example] = /```js\n([^]*?)```/.exec(readFileSync(join(root, name), "utf8"));
    const input = example.replace('"raconte"', JSON.stringify(new URL("../raconte.js", import.meta.url)));
    return execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" });
  });
  assert.deepEqual(printed, ["Pie is 3 coins.\nBuy it.\n", "The door is ajar.\nGo in.\nIt is warm.\n"]);
});
