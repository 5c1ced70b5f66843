// The page of `raconte serve`, in Chromium, while its files are edited.

import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertAccessible, folder, launch, log, options, press, served, visit } from "./support.js";

const browser = await launch();
after(() => browser.close());

const house = `:- porch
The door is ajar.
*- Go in. -> hall
*- Leave. -> street
:- hall
It is warm.
+- visits + 1
*- Go down. -> cellar
*- Go up. -> upper/attic.intfic
:- cellar
The door locks.
*- Shout. -> cellar
*- Wait. -> cellar
:- street
You go home.`;

async function preview(t, text = house) {
  const here = folder({ "house.intfic": text });
  const server = await served(here, "house.intfic");
  t.after(server.stop);
  const saveByRename = (edited) => {
    writeFileSync(join(here, ".house.swp"), edited);
    renameSync(join(here, ".house.swp"), join(here, "house.intfic"));
  };
  return { here, server, saveByRename, page: await visit(t, browser, server.url) };
}

const shown = (page, text) => page.locator("#log > *", { hasText: text }).waitFor();

test("each save shows at once and keeps the place, the variables and undo", async (t) => {
  const { page, here, saveByRename } = await preview(t);
  await page.keyboard.press("1");
  for (const feeling of ["cold", "damp"]) {
    saveByRename(house.replace("warm", feeling));
    await shown(page, feeling);
  }
  writeFileSync(join(here, "house.intfic"), house.replace("warm", "dark").replace("Go down.", "Descend."));
  await shown(page, "dark");
  assert.deepEqual(await log(page), ["The door is ajar.", "Go in.", "It is dark."]);
  assert.deepEqual(await options(page), ["Descend.", "Go up."]);
  assert.deepEqual(await page.locator("#variables > *").allTextContents(), ["visits", "1"]);
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Go in.", "Leave."]);
});

test("errors show while the last good version plays, and go when they are mended", async (t) => {
  const { page, saveByRename } = await preview(t);
  saveByRename(`${house}\n:- hall\nAgain.`);
  await page.locator("#problems pre", { hasText: "house.intfic:16" }).waitFor();
  await page.keyboard.press("1");
  await shown(page, "warm");
  await assertAccessible(page);
  saveByRename(house);
  await page.locator("#problems").waitFor({ state: "hidden" });
  assert.deepEqual(await options(page), ["Go down.", "Go up."]);
});

test("a story that starts out broken plays once it is mended", async (t) => {
  const { page, saveByRename } = await preview(t, ":- a\nOne.\n:- a\nTwo.");
  saveByRename(house);
  await shown(page, "ajar");
});

test("when the player's place is deleted, play goes back to the last one that is left", async (t) => {
  const { page, saveByRename } = await preview(t);
  for (const key of "11") await page.keyboard.press(key);
  saveByRename(house.replace("*- Go down. -> cellar", "*- Stay. -> hall").replace(/:- cellar.*(?=:- street)/s, ""));
  await page.getByRole("button", { name: "Stay." }).waitFor();
  assert.match(await page.locator("#notices").innerText(), /cellar/);
});

test("the page follows a folder that is taken away and put back", async (t) => {
  const here = folder({ "story/house.intfic": house });
  const server = await served(here, "story");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  rmSync(join(here, "story"), { recursive: true });
  await page.locator("#problems").waitFor();
  mkdirSync(join(here, "story"));
  writeFileSync(join(here, "story/house.intfic"), house.replace("ajar", "shut"));
  await shown(page, "shut");
});

test("the page follows a server that is started again", async (t) => {
  const { page, here, server, saveByRename } = await preview(t);
  await server.stop();
  await page.locator("#offline").waitFor();
  saveByRename(house.replace("ajar", "shut"));
  t.after((await served(here, "house.intfic", new URL(server.url).port)).stop);
  await shown(page, "shut");
});

test("a walkthrough that needs luck gets it", async (t) => {
  const here = folder({
    "a.yack": ':start\n1 "Roll." -> roll\n2 "Go." -> exit\n:roll\n!n = 1 / (random(1, 500) - 77)\n-> exit\n',
  });
  const server = await served(here, "a.yack");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  await page.locator("#findings button").click();
  assert.match(await page.locator("#notices").innerText(), /a.yack:5/);
});

test("a finding plays its walkthrough, the map follows, and a new file mends a link", async (t) => {
  const { page, here } = await preview(t);
  await page.locator("#findings button", { hasText: "house.intfic:8" }).click();
  await shown(page, "The door locks.");
  assert.equal(await page.locator("#block").textContent(), "house.intfic#cellar");
  await page.getByAltText(/house.intfic#cellar/).waitFor();
  assert.ok(await page.locator("#ring").isVisible());
  await assertAccessible(page);

  const brokenLink = page.locator("#findings li", { hasText: "attic" });
  await brokenLink.waitFor();
  mkdirSync(join(here, "upper"));
  writeFileSync(join(here, "upper/attic.intfic"), ":- attic\nDust.");
  await brokenLink.waitFor({ state: "detached" });
});
