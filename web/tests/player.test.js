// The exported page, opened from disk in Chromium.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { answer, assertAccessible, exported, folder, launch, log, options, phone, press } from "./support.js";
import { raconte, readOn, reload, showcase, type, visit, winningAnswers } from "./support.js";

const browser = await launch();
after(() => browser.close());

const house = {
  "house.intfic": `:- porch
The door is ajar.
*- Go in. -> enter -> hall
*- Ring. -> ring -> nowhere
:- hall
It is warm.
+- visits + 1
*- Sit down. -> sit -> chair
*- Go out. -> out -> porch
:- chair
You fall asleep.`,
};
const dot = '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><circle cx="4" cy="4" r="4"/></svg>';
const scene = (items) => ({
  "a.xml": `<Scene name="s"><Narrative name="n">${items}</Narrative></Scene>`,
  "a.svg": dot,
});
const notices = (page) => page.locator("#notices").innerText();
const announced = (page) => page.locator("#announcer > *").allTextContents();
const message = (page) => page.locator("#message").textContent();

for (const [name, device] of [
  ["a desktop", {}],
  ["a phone", { ...phone, colorScheme: "dark" }],
]) {
  test(`the showcase plays to an ending on ${name}, and each look is accessible and fits`, async (t) => {
    const page = await visit(t, browser, exported(showcase), device);
    const seen = new Set();
    for (const typed of winningAnswers) {
      await readOn(page);
      const look = await page.locator("#player").getAttribute("data-look");
      if (!seen.has(look)) {
        await assertAccessible(page);
        assert.ok(
          await page.evaluate(() =>
            [document.body, document.querySelector("#column")].every((e) => e.scrollWidth <= e.clientWidth),
          ),
        );
      }
      seen.add(look);
      await answer(page, typed);
    }
    await readOn(page);
    await page.getByRole("heading", { name: "The End" }).waitFor();
    assert.ok(["stage", "parser", "conversation"].every((look) => seen.has(look)));
    await assertAccessible(page);
  });
}

test("number keys, typed words and the keyboard alone answer, and only new text is announced", async (t) => {
  const page = await visit(t, browser, exported(house));
  await page.keyboard.press("1");
  assert.deepEqual(await announced(page), ["It is warm.", "1) Sit down.\n2) Go out."]);
  for (const key of ["Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual(await options(page), ["Go in.", "Ring."]);
  await page.keyboard.type("dance\n");
  assert.match(await notices(page), /didn't understand/);
  await page.keyboard.type("enter\n");
  assert.equal((await log(page)).at(-1), "It is warm.");
  assert.equal(await notices(page), "");
});

test("undo takes back a move, an ending and a restart, even after a reload", async (t) => {
  const page = await visit(t, browser, exported(house));
  assert.ok(await page.locator("#undo").isDisabled());
  for (const key of "11") await page.keyboard.press(key);
  await press(page, "Undo");
  assert.deepEqual(await log(page), ["The door is ajar.", "Go in.", "It is warm."]);
  await press(page, "Restart");
  assert.deepEqual(await log(page), ["The door is ajar."]);
  await press(page, "Undo");
  await page.keyboard.press("1");
  await reload(page);
  assert.deepEqual(await log(page), ["You fall asleep."]);
  await page.locator(".end").getByRole("button", { name: "Undo" }).click();
  assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
});

test("a named save outlasts a reload, and another page does not see it", async (t) => {
  const page = await visit(t, browser, exported(house));
  await page.keyboard.press("1");
  await press(page, "Saves");
  await page.keyboard.type("by the fire\n");
  await assertAccessible(page);
  await page.keyboard.press("Escape");
  await press(page, "Restart");
  await reload(page);
  await press(page, "Saves");
  await press(page, "Load");
  assert.deepEqual(await log(page), ["It is warm."]);

  const other = await page.context().newPage();
  await other.goto(exported(house));
  await other.getByText("The door is ajar.").first().waitFor();
  await press(other, "Saves");
  assert.equal(await other.locator("#save-list li").count(), 0);
});

test("a save goes to the terminal and back, and a wrong file changes nothing", async (t) => {
  const [page, here] = [await visit(t, browser, exported(house)), folder(house)];
  await page.keyboard.press("1");
  await press(page, "Saves");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download this game")]);
  await download.saveAs(join(here, "web.json"));
  const { stdout } = raconte(here, ["play", "house.intfic", "--load", "web.json", "--save", "terminal.json"], "2\n");
  assert.match(stdout, /^It is warm/);

  await page.locator("#save-file").setInputFiles(join(here, "house.intfic"));
  await page.getByText("damaged, or is no save").waitFor();
  assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
  await page.locator("#save-file").setInputFiles(join(here, "terminal.json"));
  await page.getByRole("button", { name: "Ring." }).waitFor();
});

test("a save that a new story at the same address refuses is kept", async (t) => {
  const url = exported(house);
  const page = await visit(t, browser, url);
  writeFileSync(
    new URL(url),
    readFileSync(new URL(exported({ "house.intfic": ":- sea\nWaves.\n*- Swim. -> sea\n*- Float. -> sea" }))),
  );
  await reload(page);
  assert.match(await notices(page), /another story.*Save 1/);
  assert.deepEqual(await log(page), ["Waves."]);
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

test("an error in play is shown with its place, and the last prompt stands", async (t) => {
  const page = await visit(t, browser, exported(house));
  await page.keyboard.press("2");
  assert.match(await notices(page), /house.intfic:4:\d+\s.*nowhere/);
  assert.deepEqual([await log(page), await options(page)], [["The door is ajar."], ["Go in.", "Ring."]]);
  await assertAccessible(page);
});

test("a story that talks without end waits for the player, who can undo", async (t) => {
  const story = { "a.yack": ':start\n1 "Go." -> on\n2 "No." -> exit\n:on\n!n = n + 1\nann: "And so on."\n-> on\n' };
  const page = await visit(t, browser, exported(story, "--set", "n=0"));
  await page.keyboard.press("1");
  await press(page, "Continue");
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Go.", "No."]);
});

test("a trap is survived the same way, and so is undo", async (t) => {
  const before = () => {
    const { Instance } = WebAssembly;
    WebAssembly.Instance = function (module) {
      const { exports } = new Instance(module);
      const call = () => {
        if (window.callsToTrap-- === 0) throw new WebAssembly.RuntimeError("unreachable");
        exports.call();
      };
      return { exports: { ...exports, call } };
    };
  };
  const page = await visit(t, browser, exported(house), { before });
  await page.keyboard.press("1");
  for (const calls of [0, 1, 2, 3]) {
    await page.evaluate((count) => (window.callsToTrap = count), calls);
    await page.keyboard.press("2");
    assert.match(await notices(page), /engine stopped.*house.intfic:\d/s);
    assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
  }
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Go in.", "Ring."]);
});

test("a scene waits at each box, times its title, and resumes where it was", async (t) => {
  const items = `<Heading text="One" timeout_ms="60000"/><Image path="a.svg"/><Snippet speaker="Ida">First.</Snippet>
    <Thumbnail image="a.svg" location="right"/><Snippet>Second.</Snippet><Heading text="Two" timeout_ms="50"/><Snippet>Third.</Snippet>`;
  const page = await visit(t, browser, exported(scene(items)));
  assert.equal(await page.locator("#card").innerText(), "One");
  await assertAccessible(page);
  await page.locator("#card").click();
  assert.deepEqual([await message(page), await page.locator("#right").isVisible()], ["First.", false]);
  await page.keyboard.press("Space");
  await reload(page);
  assert.deepEqual([await message(page), await page.locator("#stage img:visible").count()], ["Second.", 2]);
  await press(page, "Settings");
  await press(page, "Close");
  await page.locator("#prompt:focus").waitFor({ state: "attached" });
  await page.keyboard.press("Space");
  await page.locator("#message", { hasText: "Third." }).waitFor();
  await press(page, "Backlog");
  assert.deepEqual(await page.locator("#backlog-text > *").allTextContents(), [
    "One",
    "Ida First.",
    "Second.",
    "Two",
    "Third.",
  ]);
  await assertAccessible(page);
});

test("settings are kept, and a key first finishes the message that is being typed", async (t) => {
  const items = `<Snippet>${"Slowly. ".repeat(90)}</Snippet><Snippet>Next.</Snippet>`;
  const page = await visit(t, browser, exported(scene(items)), { reducedMotion: "no-preference" });
  await page.keyboard.press("Space");
  assert.match(await message(page), /Slowly/);
  await page.keyboard.press("Space");
  assert.equal(await message(page), "Next.");
  const size = () => page.locator("#message").evaluate((text) => parseFloat(getComputedStyle(text).fontSize));
  const usual = await size();
  await press(page, "Settings");
  await page.getByLabel("Text size").fill("1.5");
  await assertAccessible(page);
  await reload(page);
  assert.equal(await size(), usual * 1.5);
});

test("a parser game has completion, history and buttons", async (t) => {
  const page = await visit(t, browser, exported(showcase, "--start", "sallow.tagd#shelter"));
  await page.keyboard.type("inve");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("#typed").inputValue(), "inventory");
  await page.keyboard.type("\nxyzzy plugh\n");
  for (const key of ["ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  assert.equal(await page.locator("#typed").inputValue(), "inventory");
  await page.locator("#typed").fill("");
  const exit = await page.locator(".chip.exit").first().textContent();
  await press(page, exit);
  assert.deepEqual(await page.locator(".echo").allTextContents(), ["inventory", "xyzzy plugh", exit]);
});

test("any colour is readable in both themes, and text runs its own way", async (t) => {
  const colours = ["white", "black", "yellow", "blue", "lime", "red", "#777"];
  const story = scene(colours.map((colour) => `<Snippet color="${colour}">Tinted.</Snippet>`).join(""));
  const prose = { "a.intfic": `:- a\n${[..."bcgpry"].map((colour) => `-${colour} Tinted.\n`).join("")}مرحبا بك.` };
  for (const colorScheme of ["light", "dark"]) {
    const staged = await visit(t, browser, exported(story), { colorScheme });
    await readOn(staged);
    await press(staged, "Backlog");
    await assertAccessible(staged);
    const page = await visit(t, browser, exported(prose, "--written-in", "ar"), { colorScheme });
    await assertAccessible(page);
    assert.equal(await page.locator("#log > :dir(rtl):lang(ar)").textContent(), "مرحبا بك.");
  }
});

test("several translations give a menu, which starts at the browser's language and keeps the place", async (t) => {
  const here = folder(house);
  const translate = (tag, texts) => {
    const path = join(here, `${tag}.po`);
    raconte(here, ["strings", "house.intfic", "-o", path]);
    const filled = (entry, original) => (texts[original] ? `msgid "${original}"\nmsgstr "${texts[original]}"` : entry);
    const catalogue = readFileSync(path, "utf8").replace(/"Language: .*"/, `"Language: ${tag}\\n"`);
    writeFileSync(path, catalogue.replace(/msgid "(.*)"\nmsgstr ""/g, filled));
    return ["--lang", path];
  };
  const french = translate("fr", { "It is warm.": "Il fait chaud.", "Sit down.": "S'asseoir.", Settings: "Réglages" });
  const german = translate("de", { "It is warm.": "Es ist warm.", "Sit down.": "Hinsetzen." });
  const page = await visit(t, browser, exported(house, ...german, ...french), { locale: "fr-CA" });
  await page.keyboard.press("1");
  assert.equal((await log(page)).at(-1), "Il fait chaud.");
  await reload(page);
  await press(page, "Réglages");
  assert.deepEqual(await page.locator("#language > *").allTextContents(), ["English", "Deutsch", "français"]);
  await page.getByLabel("Language").selectOption("Deutsch");
  assert.deepEqual([await log(page), await options(page)], [["Es ist warm."], ["Hinsetzen.", "Go out."]]);
  await reload(page);
  assert.equal(await page.locator("#log > :lang(de)").textContent(), "Es ist warm.");
});

test("markup stays text wherever it is written or typed, and the policy forbids the network", async (t) => {
  const markup = "</script></style></title><!--<img src=x onerror=alert(1)>{{script}}";
  const escaped = markup.replaceAll("<", "&lt;");
  const story = {
    ...scene(`<Image path="&lt;!--&lt;script>.svg"/><Snippet speaker="${escaped}" color="${escaped}">${escaped} \${userdata.v}</Snippet>
      <Choice><Option text="${escaped}" next="b.intfic"/></Choice>`),
    "<!--<script>.svg": dot,
    "b.intfic": ":- b\n*- One. -> b\n*- Two. -> b",
  };
  const css = join(folder({ "a.css": `/* ${markup} */ :root { --paper: rgb(1, 2, 3) }` }), "a.css");
  const page = await visit(t, browser, exported(story, "--title", markup, "--set", `v=${markup}`, "--css", css));
  assert.deepEqual([await page.title(), await page.locator("#speaker").textContent()], [markup, markup]);
  assert.deepEqual([await message(page), await options(page)], [`${markup} ${markup}`, [markup]]);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(1, 2, 3)");
  await page.keyboard.press("1");
  await type(page, `/save ${markup}`);
  assert.ok((await notices(page)).includes(markup));
  assert.equal(await page.locator("img[src]").count(), 1);
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  assert.match(policy, /^default-src 'none'/);
  assert.doesNotMatch(policy, /'self'|http|\*|unsafe-inline/);
});
