// One game in Firefox. Playwright drives only its own build of that, so Puppeteer drives the installed one.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { exported, onPath, showcase, winningAnswers } from "./support.js";

/** For the page: reads on to the next prompt, and gives this answer there. */
function readOnAndAnswer(typed) {
  const find = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  while (find("#advance, #continue, #card, .typing").length > 0) document.querySelector("#stage").click();
  const options = find(".option");
  const option =
    options[typed - 1] ?? options.find((each) => each.lastChild.textContent.toLowerCase() === typed?.toLowerCase());
  if (option) return option.click();
  document.querySelector("#typed").value = typed ?? "";
  document.querySelector("#command-line").requestSubmit();
}

test("the showcase plays to its ending in Firefox, over a reload", async (t) => {
  const executablePath = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");
  assert.ok(executablePath, "Install Firefox, or set FIREFOX to its path.");
  const extraPrefsFirefox = { "ui.prefersReducedMotion": 1 };
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 120_000 });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  const text = () => page.waitForSelector("#log > *").then(() => page.$eval("#log", (log) => log.textContent));

  await page.goto(exported(showcase));
  await text();
  for (const typed of [winningAnswers[0], null]) await page.evaluate(readOnAndAnswer, typed);
  await page.type("#typed", "inventory\n");
  const read = await text();
  assert.match(read, /inventory/);
  await page.reload();
  assert.equal(await text(), read);
  for (const typed of [...winningAnswers.slice(1), null]) await page.evaluate(readOnAndAnswer, typed);
  assert.equal(await page.$eval(".ending h2", (title) => title.textContent), "The End");
  assert.ok(await page.$eval("#backdrop img:last-child", (picture) => picture.decode().then(() => picture.width > 0)));
  assert.deepEqual(faults, []);
});
