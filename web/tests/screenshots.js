// Draws the pictures in docs/images. Run web/test first, which builds the program.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { answer, exported, folder, launch, readOn, root, served, showcase, visit, winningAnswers } from "./support.js";

const browser = await launch();
const noTest = { after() {} };
const viewport = { width: 1100, height: 660 };

async function shoot(page, name) {
  await page.mouse.move(0, 0);
  const session = await page.context().newCDPSession(page);
  const { data } = await session.send("Page.captureScreenshot", { format: "webp", quality: 85 });
  writeFileSync(join(root, "docs/images", `${name}.webp`), data, "base64");
}

/** Plays until this look has had so many answers. */
async function playTo(page, look, turns) {
  for (const typed of winningAnswers) {
    await readOn(page);
    if ((await page.locator("#player").getAttribute("data-look")) === look && turns-- === 0) break;
    await answer(page, typed);
  }
}

mkdirSync(join(root, "docs/images"), { recursive: true });
const url = exported(showcase);
const shots = [
  ["scene", "stage", 0, "light"],
  ["conversation", "conversation", 0, "light"],
  ["parser", "parser", 3, "dark"],
];
for (const [name, look, turns, colorScheme] of shots) {
  const page = await visit(noTest, browser, url, { viewport, colorScheme });
  await playTo(page, look, turns);
  await shoot(page, name);
  await page.context().close();
}

const draft = `:- porch
The door of the lighthouse is ajar, and somebody has left a lamp on the step.
*- Take the lamp. -> take -> lamp
*- Go straight in. -> in -> hall
:- lamp
It is still warm.
=- has_lamp = true
-> hall
:- hall
+- visits + 1
Stairs go up into the light, and down into the smell of seaweed.
*- Climb. -> up -> gallery
*- Go down. -> down -> cellar
:- cellar
The hatch falls shut behind you.
*- Shout. -> shout -> cellar
*- Wait. -> wait -> cellar
:- gallery
The keeper has poured two cups.`;
const server = await served(folder({ "lighthouse.intfic": draft }), "lighthouse.intfic");
const page = await visit(noTest, browser, server.url, { viewport: { width: 1200, height: 720 } });
await answer(page, "1");
await page.locator("#ring").waitFor();
await shoot(page, "preview");
await server.stop();
await browser.close();
