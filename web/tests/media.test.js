// Music, sounds, emphasis, and the tags of Inky's web template.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertAccessible, button, dot, eventually, exported, folder, launch, log, message } from "./support.js";
import { options, pick, press, reload, scene, served, translation, type, visit } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** A WAV file of so many silent samples. Its size tells it from the others. */
function silence(samples) {
  const file = Buffer.alloc(44 + samples, 128);
  file.write("RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data", "latin1");
  file.writeUInt32LE(36 + samples, 4);
  file.writeUInt32LE(samples, 40);
  return file;
}
const sounds = { "wind.wav": silence(8000), "rain.wav": silence(16000), "bell.wav": silence(800) };

/** For the page: refuses to play before a real gesture, as browsers do for their users, and counts the effects. */
function strictly() {
  const { play } = HTMLMediaElement.prototype;
  let hasGesture = false;
  window.effects = 0;
  for (const gesture of ["click", "keydown"])
    addEventListener(gesture, (event) => (hasGesture ||= event.isTrusted), true);
  HTMLMediaElement.prototype.play = function () {
    if (!hasGesture) return Promise.reject(new DOMException("No gesture yet.", "NotAllowedError"));
    if (!this.loop) window.effects++;
    return play.call(this);
  };
}

/** For how many seconds the music that is playing lasts, or 0. */
const music = (page) => page.locator("#music").evaluate((audio) => (audio.paused ? 0 : audio.duration));
const effects = (page) => page.evaluate(() => window.effects);
const markup = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((each) => each.getHTML()));

const storm = {
  ...scene(`<Music path="wind.wav"/><Snippet>One.</Snippet><Sound path="bell.wav"/><Snippet>Two.</Snippet>
    <Choice><Option text="Stay." next="m"/><Option text="Go." next="m"/></Choice></Narrative>
    <Narrative name="m"><Music path="rain.wav"/><Snippet>Three.</Snippet><Music operation="stop"/><Snippet>Four.</Snippet>`),
  ...sounds,
};

test("music waits for a gesture, is saved and undone, and a sound plays once, with its line", async (t) => {
  const page = await visit(t, browser, exported(storm), { before: strictly });
  assert.deepEqual([await music(page), await effects(page)], [0, 0]);
  await page.keyboard.press("Space");
  await eventually(() => music(page), 1);
  assert.equal(await effects(page), 1);
  await pick(page, 1);
  await eventually(() => music(page), 2);
  await reload(page);
  await page.keyboard.press("Shift");
  await eventually(() => music(page), 2);
  await page.keyboard.press("Space");
  await eventually(() => music(page), 0);
  await press(page, "Undo");
  await eventually(() => music(page), 1);
  assert.equal(await effects(page), 0);
});

test("volume and mute are kept, and are offered only where there is sound", async (t) => {
  const server = await served(folder(storm), "a.xml");
  t.after(server.stop);
  const page = await visit(t, browser, server.url);
  await button(page, "Mute").click();
  await eventually(() => music(page), 1);
  await press(page, "Settings");
  await page.getByLabel("Volume").fill("0.25");
  await assertAccessible(page);
  await reload(page);
  assert.deepEqual(await page.locator("#music").evaluate(({ volume, muted }) => [volume, muted]), [0.25, true]);
  const silent = await visit(t, browser, exported(scene("<Snippet>Hush.</Snippet>")));
  assert.equal(await silent.locator("#mute").isVisible(), false);
});

test("a scene asks for a name, and shows it as text within its emphasis", async (t) => {
  const items =
    '<Input variable="name">Who goes <i>there</i>?</Input><Snippet>Hello, <b>${userdata.name}</b>.</Snippet>';
  const page = await visit(t, browser, exported(scene(items)));
  assert.deepEqual(await markup(page, "#message"), ["Who goes <em>there</em>?"]);
  await assertAccessible(page);
  await type(page, "<i>Ida");
  assert.deepEqual(
    [await markup(page, "#message"), await message(page)],
    [["Hello, <strong>&lt;i&gt;Ida</strong>."], "Hello, <i>Ida."],
  );
});

test("ink and Yarn have emphasis, and all other markup stays text", async (t) => {
  const ink = "It is <i>late, <B>very</B></i><br><u>late</u>. <img src=x> <s>No</s>\n* <em>Sleep</em>";
  const page = await visit(t, browser, exported({ "a.ink": ink }));
  assert.deepEqual(await markup(page, "#log > p, .option > span"), [
    "It is <em>late, </em><strong><em>very</em></strong>\n<u>late</u>. &lt;img src=x&gt; <s>No</s>",
    "<em>Sleep</em>",
  ]);
  const yarn = "title: Start\n---\nIda: It is [b]late[/b] <b>now</b>.\n-> Fly <<if false>>\n-> [i]Sleep[/i]\n===\n";
  const other = await visit(t, browser, exported({ "a.yarn": yarn }));
  assert.deepEqual(await markup(other, "#log > p > span, .option:disabled > span, .option:enabled > span"), [
    "It is <strong>late</strong> &lt;b&gt;now&lt;/b&gt;.",
    "Fly",
    "<em>Sleep</em>",
  ]);
  await assertAccessible(other);
  await other.keyboard.press("1");
  assert.equal((await log(other)).at(-1), "Sleep");
});

test("the tags of Inky's template work, in any letter case", async (t) => {
  const ink = `# Title: The Well
# author: Ida <Lane>
# theme: Dark
VAR face = "sad"
# IMAGE: img/well.svg
A well. # class: wet deep # AudioLoop: wind.wav
# background: img/sky.svg
* [Look in]
  # CLEAR
  Your face. # image: img/{face}.svg # AUDIO: bell.wav
  ** Again # restart
  ** [Leave]
- Fin. # CLASS: end
-> END`;
  const files = { "a.ink": ink, "img/well.svg": dot, "img/sky.svg": dot, "img/sad.svg": dot, ...sounds };
  const page = await visit(t, browser, exported(files), { before: strictly });
  const shown = () =>
    page
      .locator("#log > :visible, #wallpaper:visible")
      .evaluateAll((all) => all.map((each) => each.textContent || each.tagName));
  assert.deepEqual([await page.title(), await page.locator("#author").textContent()], ["The Well", "by Ida <Lane>"]);
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");
  await eventually(shown, ["IMG", "IMG", "A well."]);
  assert.equal(await page.locator("#log > .wet.deep").count(), 1);
  await assertAccessible(page);
  await page.keyboard.press("1");
  await eventually(() => music(page), 1);
  assert.equal(await effects(page), 1);
  for (const name of ["Saves", "Save", "Load"]) await button(page, name).click();
  await reload(page);
  await eventually(shown, ["IMG", "IMG", "Your face."]);
  await pick(page, 1);
  assert.deepEqual([await log(page), await options(page)], [["", "A well."], ["Look in"]]);
  await press(page, "Undo");
  assert.deepEqual(await options(page), ["Again", "Leave"]);
});

test("a page carries no comment, of any file that goes into it", () => {
  const files = {
    "a.yack": ':start ; SECRET\n1 "Ink." -> "b.ink"\n2 "Yarn." -> "c.yarn#Start"\n',
    "b.ink": "INCLUDE d.txt\n// SECRET\nTODO: SECRET\nOne /* SECRET */ line.\n-> END",
    "d.txt": "// SECRET # IMAGE: SECRET.svg",
    "c.yarn": "title: Start\n---\n// SECRET\nA line. // SECRET\n===\n",
    "raconte.toml": '# SECRET\nfiles = ["a.yack"]',
    "a.css": "/* SECRET */ p { color: red }",
    "SECRET.svg": dot,
  };
  const here = folder(files);
  const url = exported(
    join(here, "a.yack"),
    "--css",
    join(here, "a.css"),
    ...translation(here, "a.yack", "fr", () => ""),
  );
  const page = readFileSync(new URL(url), "utf8");
  const pack = gunzipSync(Buffer.from(/id="pack">([^<]*)/.exec(page)[1], "base64")).toString();
  assert.match(pack, /A line\./);
  assert.deepEqual((pack + page).match(/.{0,40}SECRET/g), null);
});
