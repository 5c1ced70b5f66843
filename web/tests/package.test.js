// The npm package, installed and used outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, root } from "./support.js";

const program = `import { Game, loadEngine } from "raconte";

const files = { "shop.yack": ':start\\n!cost = price("pie")\\nsandy: "$cost"\\n' };
const game = new Game(await loadEngine(), { files, main: "shop.yack" });
game.bind("price", (thing: string) => thing.length);
const event = game.next();
if (event.type === "line") console.log(event.speaker, event.text);
// @ts-expect-error An option is picked by a number.
export const wrong = () => game.choose("first");
`;

test("the package installs, has types, and plays", () => {
  const here = folder({ "package.json": '{ "type": "module" }', "shop.ts": program });
  const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });
  run(join(root, "web"), "npm", "pack", "--pack-destination", here);
  const packed = readdirSync(here).find((name) => name.endsWith(".tgz"));
  run(here, "npm", "install", "--offline", "--no-audit", `./${packed}`);
  const flags = ["--strict", "--module", "nodenext", "--target", "es2022"];
  run(here, join(root, "web/node_modules/.bin/tsc"), ...flags, "shop.ts");
  assert.equal(run(here, process.execPath, "shop.js"), "sandy 3\n");
  assert.ok(readFileSync(join(here, "node_modules/raconte/LICENSE-MIT")).length > 0);
});
