// The page of `raconte serve`, in Chromium, while its files are edited.

import assert from "node:assert/strict";
import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertAccessible, eventually, folder, launch, log, message, notices, options, phone } from "./support.js";
import { pick, press, reload, scene, served, visit } from "./support.js";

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

async function preview(t, text = house, device = {}) {
  const here = folder({ "house.intfic": text });
  const server = await served(here, "house.intfic");
  t.after(server.stop);
  const saveByRename = (edited) => {
    writeFileSync(join(here, ".house.swp"), edited);
    renameSync(join(here, ".house.swp"), join(here, "house.intfic"));
  };
  return { here, server, saveByRename, page: await visit(t, browser, server.url, device) };
}

const shown = (page, text) => page.locator("#log > *", { hasText: text }).first().waitFor();

test("each save shows at once and keeps the place, the variables and undo", async (t) => {
  const { page, here, saveByRename } = await preview(t);
  await pick(page, 1);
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

test("an edit to an earlier turn reaches the variables, and one that takes its way away keeps the place", async (t) => {
  const { page, saveByRename } = await preview(t);
  await pick(page, 1, 1, 1);
  saveByRename(house.replace("visits + 1", "visits + 5"));
  await eventually(() => page.locator("#variables > *").allTextContents(), ["visits", "5"]);
  saveByRename(house.replace("-> hall", "-> street").replace("locks", "slams"));
  await shown(page, "slams");
  assert.deepEqual([(await log(page)).includes("You go home."), await options(page)], [false, ["Shout.", "Wait."]]);
});

test("errors show while the last good version plays, and go when they are mended", async (t) => {
  const { page, saveByRename } = await preview(t);
  saveByRename(`${house}\n:- hall\nAgain.`);
  await page.locator("#problems pre", { hasText: "house.intfic:16" }).waitFor();
  assert.match(await page.locator("#check-state").textContent(), /not checked/);
  await pick(page, 1);
  await shown(page, "warm");
  await assertAccessible(page);
  saveByRename(house);
  await page.locator("#problems pre").waitFor({ state: "hidden" });
  assert.deepEqual(await options(page), ["Go down.", "Go up."]);
});

test("a story that starts out broken plays once it is mended", async (t) => {
  const { page, saveByRename } = await preview(t, ":- a\nOne.\n:- a\nTwo.");
  saveByRename(house);
  await shown(page, "ajar");
});

test("when the player's place is deleted, play goes back to the last one that is left", async (t) => {
  const { page, saveByRename } = await preview(t);
  await pick(page, 1, 1);
  saveByRename(house.replace("*- Go down. -> cellar", "*- Stay. -> hall").replace(/:- cellar.*(?=:- street)/s, ""));
  await page.getByRole("button", { name: "Stay." }).waitFor();
  assert.match(await notices(page), /cellar/);
  await reload(page);
  saveByRename(house);
  await eventually(() => options(page), ["Shout.", "Wait."]);
  assert.deepEqual(await log(page), ["The door is ajar.", "Go in.", "It is warm.", "Go down.", "The door locks."]);
});

test("a mistyped link keeps the place, and shows on a narrow screen", async (t) => {
  const { page, saveByRename } = await preview(t, house, phone);
  await pick(page, 1, 1);
  saveByRename(house.replace("-> cellar", "-> cel"));
  await page.locator("#problems code", { hasText: /^cel$/ }).waitFor();
  assert.deepEqual(await options(page), ["Shout.", "Wait."]);
  await assertAccessible(page);
  saveByRename(house.replace("locks", "slams"));
  await shown(page, "slams");
  assert.equal(await notices(page), "");
});

test("a renamed main file keeps the place", async (t) => {
  const here = folder({ "house.intfic": house });
  const server = await served(here, ".");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  await pick(page, 1, 1);
  renameSync(join(here, "house.intfic"), join(here, "home.intfic"));
  await eventually(() => page.locator("#block").textContent(), "home.intfic#cellar");
  await press(page, "Undo");
  assert.deepEqual(await log(page), ["The door is ajar.", "Go in.", "It is warm."]);
});

test("saves show after the picked option is reworded, after an undo, and at an ending", async (t) => {
  const { page, saveByRename } = await preview(t);
  await pick(page, 1, 1);
  await press(page, "Undo");
  saveByRename(house.replace("Go in.", "Enter.").replace("warm", "cold"));
  await eventually(() => log(page), ["The door is ajar.", "Enter.", "It is cold."]);
  await press(page, "Undo");
  await pick(page, 2);
  saveByRename(":- shore\nWaves.\n*- Swim. -> shore\n*- Float. -> shore");
  await eventually(() => log(page), ["Waves."]);
  assert.equal(await notices(page), "");
});

test("in a scene, the place, the ring and the variables stay with the line", async (t) => {
  const story = (more) => `<Scene name="s"><Narrative name="a">${more}<Snippet>One.</Snippet>
    <Func>userdata.n = 9007199254740993</Func><Snippet>Two.</Snippet><Func>userdata.n = 2</Func><Goto next="b"/></Narrative>
    <Narrative name="b"><Snippet>Three.</Snippet></Narrative></Scene>`;
  const here = folder({ "a.xml": story("") });
  const server = await served(here, "a.xml");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  await page.keyboard.press("Space");
  writeFileSync(join(here, "a.xml"), story("<Snippet>Zero.</Snippet>"));
  await eventually(() => log(page), ["Zero.", "One.", "Two."]);
  assert.deepEqual([await message(page), await page.locator("#block").textContent()], ["Two.", "a.xml#s/a"]);
  assert.deepEqual(await page.locator("#variables > *").allTextContents(), ["n", "9007199254740993"]);
});

test("a long list of variables says what it leaves out, and can be searched", async (t) => {
  const here = folder(scene("<Func>for i = 1, 320 do userdata['v' .. i] = i end</Func><Snippet>Set.</Snippet>"));
  const server = await served(here, "a.xml");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  assert.match(await page.locator("#more-variables").textContent(), /^20 more/);
  await page.getByLabel("Search the variables").fill("v320");
  assert.deepEqual(await page.locator("#variables > *").allTextContents(), ["v320", "320"]);
});

test("the map fills the window, zooms, and plays from a block", async (t) => {
  const { page } = await preview(t);
  await page.getByRole("button", { name: "Open the whole map" }).click();
  const width = async (id) => (await page.locator(id).boundingBox()).width;
  assert.ok((await width("#map")) > 1100);
  for (let count = 0; count < 5; count++) await press(page, "Zoom in");
  const enlarged = await width("#map-sheet");
  await press(page, "Fit");
  assert.ok((await width("#map-sheet")) < Math.min(enlarged, await width("#map")));
  await press(page, "Back to my place");
  await assertAccessible(page);
  await page.getByRole("button", { name: "Play from house.intfic#cellar" }).click();
  assert.deepEqual(await log(page), ["The door locks."]);
  await press(page, "Undo");
  assert.deepEqual(await log(page), ["The door is ajar."]);
});

test("a save leaves the writer in a trap that needed luck", async (t) => {
  const story = `:start\n1 "Roll." -> roll\n2 "Go." -> exit\n:roll\n-> pit [random(1, 5000) == 77]\n-> exit
:pit\nann: "Stuck."\n1 "Shout." -> pit\n2 "Wait." -> pit\n`;
  const here = folder({ "a.yack": story });
  const server = await served(here, "a.yack");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  await page.locator("#findings button").click();
  await reload(page);
  writeFileSync(join(here, "a.yack"), story.replace("Stuck.", "Lost."));
  await shown(page, "Lost.");
  assert.deepEqual(await options(page), ["Shout.", "Wait."]);
});

test("the page follows a folder that is taken away and put back", async (t) => {
  const here = folder({ "story/house.intfic": house });
  const server = await served(here, "story");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  rmSync(join(here, "story"), { recursive: true });
  await page.locator("#problems pre").waitFor();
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
