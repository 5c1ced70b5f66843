// Plays a conversation in Node, always picking the first option: node web/examples/node.js

import { readFile } from "node:fs/promises";
import { Game, loadEngine } from "../raconte.js";

const diner = `
:start
sandy: "What will it be?"
1 "Pie, please." -> pie
2 "Nothing." -> exit

:pie
!coins = coins - 2
sandy: "Two coins."
-> exit
`;

const engine = await loadEngine(await readFile(new URL("../raconte.wasm", import.meta.url)));
const game = new Game(engine, { files: { "diner.yack": diner }, main: "diner.yack", set: ["coins=5"] });

for (let event = game.next(); event.type !== "end"; event = game.next()) {
  if (event.type === "line") console.log(`${event.speaker}: ${event.text}`);
  if (event.type === "options") game.choose(0);
}
console.log(`${game.variables().coins} coins are left.`);
