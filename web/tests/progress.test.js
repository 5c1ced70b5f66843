// That the page loses no game: saves, other uploads, other tabs, and what release 0.1 stored.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertAccessible, button, eventually, exported, folder, hesitate, house, launch, log } from "./support.js";
import { message, notices, options, pick, press, raconte, reload, scene, started, type, visit } from "./support.js";

const browser = await launch();
after(() => browser.close());

const inHall = ["The door is ajar.", "Go in.", "It is warm."];
const edited = (from, to) => ({ "house.intfic": house["house.intfic"].replace(from, to) });
const saveNames = async (page) => {
  await press(page, "Saves");
  const names = await page.locator("#save-list bdi").allTextContents();
  await page.keyboard.press("Escape");
  return names;
};

/** Chromium gives all files one origin, as itch.io does all uploads. */
async function go(page, url) {
  await page.goto(url);
  await started(page);
}

test("a named save outlasts a reload, and its name has no letter case", async (t) => {
  const page = await visit(t, browser, exported(house));
  await pick(page, 1);
  await press(page, "Saves");
  await page.keyboard.type("by the fire\n");
  await assertAccessible(page);
  await page.keyboard.press("Escape");
  for (const typed of ["/save By the Fire", "/save", "/restart"]) await type(page, typed);
  await reload(page);
  assert.deepEqual(await saveNames(page), ["quick", "By the Fire"]);
  await type(page, "/load BY THE FIRE");
  assert.deepEqual(await log(page), ["It is warm."]);
});

test("a save in the midst of a scene comes back at its line, under its picture", async (t) => {
  const items = '<Snippet>One.</Snippet><Snippet>Two.</Snippet><Image path="a.svg"/><Snippet>Three.</Snippet>';
  const page = await visit(t, browser, exported(scene(items)));
  await page.keyboard.press("Space");
  for (const name of ["Saves", "Save", "Close"]) await button(page, name).click();
  await press(page, "Restart");
  for (const name of ["Saves", "Load"]) await press(page, name);
  assert.deepEqual([await message(page), await page.locator("#backdrop img").count()], ["Two.", 0]);
  await press(page, "Continue");
  assert.deepEqual([await message(page), await page.locator("#backdrop img").count()], ["Three.", 1]);
});

test("a double click does not delete a save", async (t) => {
  const page = await visit(t, browser, exported(house));
  await type(page, "/save fire");
  await press(page, "Saves");
  await button(page, "Delete").dblclick();
  assert.equal(await page.locator("#save-list li").count(), 1);
  await hesitate(page);
  await button(page, "Really delete?").click();
  assert.equal(await page.locator("#save-list li").count(), 0);
});

test("a save goes to the terminal and back, and a wrong file changes nothing", async (t) => {
  const [page, here] = [await visit(t, browser, exported(house)), folder(house)];
  await pick(page, 1);
  await press(page, "Saves");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download this game")]);
  await download.saveAs(join(here, "web.json"));
  const { stdout } = raconte(here, ["play", "house.intfic", "--load", "web.json", "--save", "terminal.json"], "2\n");
  assert.match(stdout, /^It is warm/);

  await page.locator("#save-file").setInputFiles(join(here, "house.intfic"));
  await eventually(() => page.locator("#save-status").textContent(), "That file is damaged, or is no save.");
  assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
  await page.locator("#save-file").setInputFiles(join(here, "terminal.json"));
  await button(page, "Ring.").waitFor();
});

test("a new upload at another address finds the game and its saves", async (t) => {
  const first = exported(house);
  const page = await visit(t, browser, first);
  for (const typed of ["enter", "/save fire"]) await type(page, typed);
  await go(page, exported(edited("warm", "cold")));
  assert.deepEqual([(await log(page)).at(-1), await saveNames(page)], ["It is cold.", ["fire"]]);
  await pick(page, 1);
  await go(page, first);
  assert.equal((await log(page)).at(-1), "You fall asleep.");
});

test("another story's game is left alone, though it has the same name or most of the same lines", async (t) => {
  const page = await visit(t, browser, exported(house));
  for (const typed of ["enter", "/save fire"]) await type(page, typed);
  const namesake = { "house.intfic": ":- hall\nThe door is ajar.\n*- Knock. -> hall\n*- Whistle. -> hall" };
  for (const url of [exported(namesake), exported(edited("asleep", "down"), "--title", "Another")]) {
    await go(page, url);
    assert.deepEqual([await log(page), await notices(page), await saveNames(page)], [["The door is ajar."], "", []]);
  }
});

test("a new version never takes an option that the player did not pick", async (t) => {
  const url = exported(house);
  const page = await visit(t, browser, url);
  await pick(page, 1);
  writeFileSync(new URL(url), readFileSync(new URL(exported(edited("Go in. -> enter -> hall", "Nap. -> chair")))));
  await reload(page);
  assert.deepEqual([(await log(page)).at(-1), await options(page)], ["It is warm.", ["Sit down.", "Go out."]]);
});

test("a game that a new story at the same address refuses is kept, once", async (t) => {
  const url = exported(house);
  const page = await visit(t, browser, url);
  await pick(page, 1);
  const other = exported({ "house.intfic": ":- sea\nWaves.\n*- Swim. -> sea\n*- Float. -> sea" });
  writeFileSync(new URL(url), readFileSync(new URL(other)));
  for (let count = 0; count < 2; count++) await reload(page);
  assert.match(await notices(page), /another story.*Save 1/);
  assert.deepEqual([await log(page), await saveNames(page)], [["Waves."], ["Save 1"]]);
});

test("all that release 0.1 stored opens, at any address", async (t) => {
  const stored = JSON.parse(readFileSync(new URL("storage-0.1.json", import.meta.url), "utf8"));
  const page = await visit(t, browser, exported({ "blank.intfic": ":- a\nNothing." }));
  await page.evaluate((entries) => Object.assign(localStorage, entries), stored);
  await go(page, exported(house));
  assert.deepEqual([await log(page), await saveNames(page)], [["You fall asleep."], ["Fire"]]);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Go in.", "Ring."]);
  await type(page, "/load fire");
  assert.deepEqual(await log(page), ["It is warm."]);
});

test("an older tab follows the newer one, and even one that missed the news overwrites nothing", async (t) => {
  const url = exported(house);
  const newer = await visit(t, browser, url);
  const [older, deaf] = [await newer.context().newPage(), await newer.context().newPage()];
  await deaf.addInitScript(() => addEventListener("storage", (event) => event.stopImmediatePropagation()));
  for (const page of [older, deaf]) await go(page, url);
  await pick(newer, 1);
  await eventually(() => log(older), inHall);
  await eventually(() => deaf.evaluate(() => Object.values(localStorage).join().includes('"pick"')), true);
  await pick(deaf, 1);
  assert.match(await notices(deaf), /another tab/);
  await reload(newer);
  assert.deepEqual([await log(deaf), await log(newer)], [inHall, inHall]);
});

const brokenStorage = {
  blocked: () => Object.defineProperty(window, "localStorage", { get: () => JSON.parse("denied") }),
  full: () => {
    Storage.prototype.setItem = () => {
      throw new DOMException("The quota has been exceeded.", "QuotaExceededError");
    };
  },
};
for (const [name, before] of Object.entries(brokenStorage)) {
  test(`${name} storage is reported, and saves last for the visit`, async (t) => {
    const page = await visit(t, browser, exported(house), { before });
    assert.match(await notices(page), /full or blocked/);
    for (const typed of ["1", "/save fire", "2", "/load fire"]) await type(page, typed);
    assert.deepEqual(await log(page), ["It is warm."]);
    await press(page, "Saves");
    assert.match(await page.locator("#save-list").innerText(), /Only until this page is closed/);
  });
}
