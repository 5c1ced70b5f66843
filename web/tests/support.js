// What the tests share: the program, folders of stories, and one Chromium.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const showcase = join(root, "stories/low-water");
export const winningAnswers = readFileSync(join(showcase, "transcripts/high-water.transcript"), "utf8")
  .split("\n")
  .flatMap((line) => /^> (.*)/.exec(line)?.[1] ?? []);
export const phone = { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true };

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

export async function served(cwd, story, port = "0") {
  const server = spawn(program, ["serve", story, "--port", port], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(server, "exit");
  const [line] = await Promise.race([once(server.stdout, "data"), exited]);
  const stop = () => server.kill() && exited;
  return { url: /http:\S+/.exec(line)[0], stop };
}

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((path) => names.map((name) => join(path, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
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
    (request) => request.url().startsWith(url) || /^(data|blob):/.test(request.url()) || faults.push(request.url()),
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
export const options = (page) => page.locator(".option > span").allTextContents();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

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
  else await page.locator(".option").nth(index).click();
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    [],
  );
}
