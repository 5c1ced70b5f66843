// What the tests share: the program, folders of stories, and one Chromium.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const showcase = join(root, "stories/low-water");
export const winningAnswers = readFileSync(join(showcase, "transcripts/high-water.transcript"), "utf8")
  .split("\n")
  .flatMap((line) => /^> (.*)/.exec(line)?.[1] ?? []);
export const phone = { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true };
export const sideways = { ...phone, viewport: { width: 750, height: 342 } };

const program = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug/raconte");
const scratch = mkdtempSync(join(tmpdir(), "raconte-web-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function folder(files = {}) {
  const path = mkdtempSync(join(scratch, "story-"));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  }
  return path;
}

export function raconte(cwd, args, input = "") {
  return spawnSync(program, args, { cwd, input, encoding: "utf8", env: { ...process.env, XDG_DATA_HOME: folder() } });
}

/** Exports the first of the files, or the story at a path, and gives the page's address. */
export function exported(story, ...flags) {
  const [cwd, main] = typeof story === "string" ? [root, story] : [folder(story), Object.keys(story)[0]];
  const page = join(folder(), "game.html");
  const { status, stderr } = raconte(cwd, ["export", main, "-o", page, ...flags]);
  assert.equal(status, 0, stderr);
  return pathToFileURL(page).href;
}

/** Writes a translation of the story, in which `translate` gives each text or leaves it out, and gives its flag. */
export function translation(cwd, story, tag, translate) {
  const path = join(folder(), `${tag}.po`);
  assert.equal(raconte(cwd, ["strings", story, "-o", path]).status, 0);
  const [header, ...entries] = readFileSync(path, "utf8").split("\n\n");
  const filled = entries.map((entry) => {
    const original = (/^msgid ([^]*?)\nmsgstr ""/m.exec(entry)?.[1] ?? "").split("\n").map((part) => part.slice(1, -1));
    const text = translate(original.join(""), /^msgctxt "(page|player):/m.test(entry));
    return text ? entry.replace(/^msgstr ""/m, () => `msgstr "${text}"`) : entry;
  });
  writeFileSync(path, [header.replace(/"Language: .*"/, `"Language: ${tag}\\n"`), ...filled].join("\n\n"));
  return ["--lang", path];
}

export async function served(cwd, story, port = "0", ...flags) {
  const server = spawn(program, ["serve", story, "--port", port, ...flags], {
    cwd,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exited = once(server, "exit");
  const [line] = await Promise.race([once(server.stdout, "data"), exited]);
  const stop = () => server.kill() && exited;
  return { url: /http:\S+/.exec(line)[0], stop };
}

export function onPath(...names) {
  return process.env.PATH.split(delimiter)
    .flatMap((path) => names.map((name) => join(path, name)))
    .find(existsSync);
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");
  assert.ok(executablePath, "Install Chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A page in a fresh profile, which fails the test if it throws, breaks its policy or asks another site for anything. */
export async function visit(t, browser, url, { before, ...options } = {}) {
  const context = await browser.newContext({
    reducedMotion: "reduce",
    viewport: { width: 1200, height: 760 },
    ...options,
  });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      request.url().startsWith(url) || /^(data|blob|file):/.test(request.url()) || faults.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  if (before) await page.addInitScript(before);
  await page.goto(url);
  await started(page);
  return page;
}

export function started(page) {
  return page
    .locator("#log > *, #prompt > *, #dock:not([hidden]), #problems pre")
    .first()
    .waitFor({ state: "attached" });
}

export async function reload(page) {
  await page.reload();
  await started(page);
}

export const log = (page) => page.locator("#log > :not([hidden])").allTextContents();
export const options = (page) => page.locator(".option:enabled > span").allTextContents();
export const notices = (page) => page.locator("#notices").innerText();
export const message = (page) => page.locator("#message").textContent();
export const button = (page, name) => page.getByRole("button", { name, exact: true }).first();
/** As a screen reader does. Clicks that come as quickly as a test's would be taken for slips of the finger. */
export const press = (page, name) => button(page, name).dispatchEvent("click");
/** Picks options by their numbers, one prompt after another. */
export async function pick(page, ...numbers) {
  for (const number of numbers)
    await page
      .locator(".option:enabled")
      .nth(number - 1)
      .dispatchEvent("click");
}
/** Long enough for the page to take the next tap or digit as meant. */
export const hesitate = (page) => page.waitForTimeout(450);

/** Asks again until the answer is the expected one, for what the page does in its own time. */
export async function eventually(ask, expected, what) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await delay(30)) {
    if (isDeepStrictEqual(await ask(), expected)) return;
  }
  assert.deepEqual(await ask(), expected, what);
}

export const dot = '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><circle cx="4" cy="4" r="4"/></svg>';
export const scene = (items) => ({
  "a.xml": `<Scene name="s"><Narrative name="n">${items}</Narrative></Scene>`,
  "a.svg": dot,
});
export const house = {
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

export async function type(page, text) {
  await page.locator("#typed").fill(text);
  await page.keyboard.press("Enter");
}

/** Goes on through message boxes and title cards, up to the next prompt or the end. */
export async function readOn(page) {
  const waiting = page.locator("#advance:visible, #continue:visible, #card:visible");
  while (await waiting.count()) await page.keyboard.press("Space");
}

/** Gives an answer as a transcript has it. */
export async function answer(page, typed) {
  await readOn(page);
  const shown = await options(page);
  const index = /^\d+$/.test(typed) ? typed - 1 : shown.findIndex((text) => text.toLowerCase() === typed.toLowerCase());
  if (shown[index] === undefined) await type(page, typed);
  else await pick(page, index + 1);
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    [],
  );
}
