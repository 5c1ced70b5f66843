// The wasm module and its wrapper, used on their own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Game, loadEngine } from "../raconte.js";
import { root } from "./support.js";

const engine = await loadEngine(readFileSync(join(root, "web/raconte.wasm")));
const open = (main, text, more) => new Game(engine, { files: { [main]: text }, main, ...more });
const lua = (code) => `<Scene name="s"><Narrative name="n"><Func><![CDATA[${code}]]></Func></Narrative></Scene>`;

test("the example plays", () => {
  const printed = execFileSync(process.execPath, [join(root, "web/examples/node.js")], { encoding: "utf8" });
  assert.equal(printed, "sandy: What will it be?\nplayer: Pie, please.\nsandy: Two coins.\n3 coins are left.\n");
});

test("the module imports nothing", () => {
  assert.deepEqual(WebAssembly.Module.imports(engine), []);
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
