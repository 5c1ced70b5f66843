// The exported page, opened from disk in Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { answer, assertAccessible, dot, exported, folder, house, launch, log, message, notices } from "./support.js";
import { options, phone, pick, press, readOn, reload, scene, showcase, sideways, translation } from "./support.js";
import { type, visit, winningAnswers } from "./support.js";

const browser = await launch();
after(() => browser.close());

const announced = (page) => page.locator("#announcer > *").allTextContents();

for (const [name, device] of [
  ["a desktop", {}],
  ["a phone", { ...phone, colorScheme: "dark" }],
  ["a phone that is held sideways", sideways],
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
  await pick(page, 1, 1);
  await press(page, "Undo");
  assert.deepEqual(await log(page), ["The door is ajar.", "Go in.", "It is warm."]);
  await press(page, "Restart");
  assert.deepEqual(await log(page), ["The door is ajar."]);
  await press(page, "Undo");
  await pick(page, 1);
  await reload(page);
  assert.deepEqual(await log(page), ["The door is ajar.", "Go in.", "It is warm.", "Sit down.", "You fall asleep."]);
  await page.locator(".ending").getByRole("button", { name: "Undo" }).click();
  assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
});

test("an error in play is shown with its place, and the last prompt stands", async (t) => {
  const page = await visit(t, browser, exported(house));
  await pick(page, 2);
  assert.match(await notices(page), /house.intfic:4:\d+\s.*nowhere/);
  assert.deepEqual([await log(page), await options(page)], [["The door is ajar."], ["Go in.", "Ring."]]);
  await assertAccessible(page);
});

test("a story that talks without end waits for the player, who can undo", async (t) => {
  const story = { "a.yack": ':start\n1 "Go." -> on\n2 "No." -> exit\n:on\n!n = n + 1\nann: "And so on."\n-> on\n' };
  const page = await visit(t, browser, exported(story, "--set", "n=0"));
  await pick(page, 1);
  await press(page, "Continue");
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Go.", "No."]);
});

test("a trap is survived the same way, and so is undo", async (t) => {
  const before = () => {
    const { Instance } = WebAssembly;
    WebAssembly.Instance = function (...given) {
      const { exports } = new Instance(...given);
      const call = () => {
        if (window.callsToTrap-- === 0) throw new WebAssembly.RuntimeError("unreachable");
        exports.call();
      };
      return { exports: { ...exports, call } };
    };
  };
  const page = await visit(t, browser, exported(house), { before });
  await pick(page, 1);
  for (const calls of [0, 1, 2, 3]) {
    await page.evaluate((count) => (window.callsToTrap = count), calls);
    await pick(page, 2);
    assert.match(await notices(page), /engine stopped.*house.intfic#hall/s);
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
  await reload(page);
  await page.locator("#card").click();
  assert.deepEqual([await message(page), await page.locator("#right").isVisible()], ["First.", false]);
  await page.keyboard.press("Space");
  await reload(page);
  assert.deepEqual([await message(page), await page.locator("#stage img:visible").count()], ["Second.", 2]);
  await page.locator("#open-settings").click();
  await page.locator("#settings .close").click();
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
  for (const [typed, tabs, completed] of [
    ["ta", 1, "take "],
    ["take no", 1, "take notice"],
    ["exa", 1, "examine "],
    ["wai", 1, "wait"],
    ["examine sou", 1, "examine south"],
    ["get ", 2, "get sandwich"],
    ["xyz", 1, "xyz"],
  ]) {
    await page.locator("#typed").fill(typed);
    for (let count = 0; count < tabs; count++) await page.keyboard.press("Tab");
    assert.equal(await page.locator("#typed:focus").inputValue(), completed);
  }
  await type(page, "inventory");
  await type(page, "xyzzy plugh");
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
  const translate = (tag, texts) => translation(folder(house), "house.intfic", tag, (text) => texts[text]);
  const french = translate("fr", { "It is warm.": "Il fait chaud.", "Sit down.": "S'asseoir.", Settings: "Réglages" });
  const german = translate("de", { "It is warm.": "Es ist warm.", "Sit down.": "Hinsetzen." });
  const page = await visit(t, browser, exported(house, ...german, ...french), { locale: "fr-CA" });
  await pick(page, 1);
  assert.equal((await log(page)).at(-1), "Il fait chaud.");
  await reload(page);
  await press(page, "Réglages");
  assert.deepEqual(await page.locator("#language > *").allTextContents(), ["English", "Deutsch", "français"]);
  await page.getByLabel("Language").selectOption("Deutsch");
  assert.deepEqual([(await log(page)).at(-1), await options(page)], ["Es ist warm.", ["Hinsetzen.", "Go out."]]);
  await reload(page);
  assert.equal(await page.locator("#log > :lang(de)").last().textContent(), "Es ist warm.");
});

test("one translation is shown first, with the original in the menu, and its commands are understood", async (t) => {
  const texts = { "The door is ajar.": "La porte est entrouverte.", undo: "annuler" };
  const page = await visit(
    t,
    browser,
    exported(house, ...translation(folder(house), "house.intfic", "fr", (text) => texts[text])),
  );
  assert.deepEqual(await page.locator("#language > *").allTextContents(), ["English", "français"]);
  for (const typed of ["enter", "/Annuler"]) await type(page, typed);
  assert.deepEqual(await log(page), ["La porte est entrouverte."]);
  await type(page, "/quit");
  assert.match(await notices(page), /close this page/);
  await type(page, "/dance");
  assert.match(await notices(page), /\/save, \/load, \/annuler, /);
});

test("Chinese goes by its script", async (t) => {
  const inScript = (tag) =>
    translation(folder(house), "house.intfic", tag, (text) => text === "The door is ajar." && tag);
  const url = exported(house, ...inScript("zh-Hans"), ...inScript("zh-Hant"));
  for (const [locale, expected] of Object.entries({ "zh-TW": "zh-Hant", "zh-HK": "zh-Hant", zh: "zh-Hans" })) {
    assert.deepEqual(await log(await visit(t, browser, url, { locale })), [expected]);
  }
});

test("a line runs the way of most of its words, and not of the name that it begins with", async (t) => {
  const story = { "a.yack": ':start\n!who = "Sam"\nليلى: $who + " وصل إلى البيت!"\nann: "ليلى has come home."\n' };
  const page = await visit(t, browser, exported(story));
  assert.deepEqual(await page.locator("#log > p").evaluateAll((all) => all.map(({ dir }) => dir)), ["rtl", "ltr"]);
});

test("a picture waits for the text before it, in any look", async (t) => {
  const story = {
    "a.yack": ':start\nsea: "I see."\n-> "a.xml"\n',
    ...scene('<Image path="a.svg"/><Snippet>A gale.</Snippet>'),
  };
  const page = await visit(t, browser, exported(story));
  assert.deepEqual([await log(page), await page.locator("#backdrop img").count()], [["sea I see."], 0]);
  await press(page, "Continue");
  assert.deepEqual([await message(page), await page.locator("#backdrop img").count()], ["A gale.", 1]);
});

test("a long game keeps its latest turns, and the same ones after a reload", async (t) => {
  const story = { "a.yack": ':start\n!n = n + 1\nann: $"Turn " + n\n1 "On." -> start\n2 "Off." -> exit\n' };
  const page = await visit(t, browser, exported(story, "--set", "n=0"));
  await page.evaluate(() => Array.from({ length: 230 }, () => document.querySelector(".option").click()));
  const shown = await log(page);
  assert.deepEqual([shown.length, shown.at(-1)], [2 * 200, "ann Turn 231"]);
  await reload(page);
  assert.deepEqual(await log(page), shown);
  await page.evaluate(() => Array.from({ length: 199 }, () => document.querySelector("#undo").click()));
  assert.equal((await log(page)).at(-1), "ann Turn 32");
  assert.ok(await page.locator("#undo").isDisabled());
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
  await pick(page, 1);
  await type(page, `/save ${markup}`);
  assert.ok((await notices(page)).includes(markup));
  assert.equal(await page.locator("img[src]").count(), 1);
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  assert.match(policy, /^default-src 'none'/);
  assert.doesNotMatch(policy, /'self'|http|\*|unsafe-inline/);
});
