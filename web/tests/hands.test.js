// Fingers and keys: slips, numbers, and small screens.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertAccessible, eventually, exported, hesitate, house, launch, log, message, options } from "./support.js";
import { phone, pick, scene, showcase, sideways, type, visit } from "./support.js";

const browser = await launch();
after(() => browser.close());

const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const points = [top + 2, top + height - 2].map((y) => document.elementFromPoint(left + width / 2, y));
    return points.every((found) => element.contains(found));
  });

/** Clicks twice on whatever is at the middle of the element, however busy the machine is. */
function doubleTap(locator) {
  return locator.evaluate((element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    const at = { clientX: left + width / 2, clientY: top + height / 2, detail: 1, bubbles: true, cancelable: true };
    const taps = [new MouseEvent("click", at), new MouseEvent("click", at)];
    for (const tap of taps) document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(tap);
  });
}

const choice = (next) => `<Choice><Option text="Left." next="${next}"/><Option text="Right." next="${next}"/></Choice>`;

test("a double tap answers one prompt", async (t) => {
  const story = scene(
    `<Snippet>One.</Snippet>${choice("m")}</Narrative><Narrative name="m"><Snippet>Two.</Snippet>${choice("n")}`,
  );
  const page = await visit(t, browser, exported(story), phone);
  await doubleTap(page.locator(".option").first());
  assert.equal(await message(page), "Two.");
  await hesitate(page);
  await page.locator(".option").first().tap();
  assert.equal(await message(page), "One.");
});

test("one Undo takes back a double tap on Restart, and a double tap on a cross undoes nothing", async (t) => {
  const page = await visit(t, browser, exported(house), sideways);
  await pick(page, 1);
  const before = await log(page);
  await doubleTap(page.locator("#restart"));
  await page.locator("#undo").dispatchEvent("click");
  assert.deepEqual(await log(page), before);

  await page.locator("#open-saves").dispatchEvent("click");
  await hesitate(page);
  await page.evaluate(() => {
    const taps = ["#saves .close", "#undo"].map((name) => [name, new MouseEvent("click", { detail: 1 })]);
    for (const [name, tap] of taps) document.querySelector(name).dispatchEvent(tap);
  });
  assert.deepEqual([await log(page), await page.locator("dialog[open]").count()], [before, 0]);
});

test("a double tap on Save, or Enter held down, makes one save", async (t) => {
  const page = await visit(t, browser, exported(house), sideways);
  await page.locator("#open-saves").dispatchEvent("click");
  await doubleTap(page.locator("#save"));
  assert.equal(await page.locator("#save-list li").count(), 1);
  await page.locator("#save-name").focus();
  for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down("Enter");
  assert.equal(await page.locator("#save-list li").count(), 2);
});

test("the options stay in sight when the phone is turned", async (t) => {
  const story = { "a.ink": `- (top) ${"Some words. ".repeat(12)}\n+ [On] -> top` };
  const page = await visit(t, browser, exported(story), sideways);
  await pick(page, ...Array(20).fill(1));
  await page.setViewportSize(phone.viewport);
  await eventually(() => isInSight(page.locator(".option")), true);
});

test("a tap that hurries a line does not pick the option that appears under it", async (t) => {
  const story = scene(`<Snippet>${"Slowly. ".repeat(900)}</Snippet>${choice("m")}</Narrative><Narrative name="m">`);
  const page = await visit(t, browser, exported(story), { ...phone, reducedMotion: "no-preference" });
  await doubleTap(page.locator(".option").first());
  assert.deepEqual([await options(page), await page.locator(".typing").count()], [["Left.", "Right."], 0]);
});

test("quick clicks go on, and select nothing", async (t) => {
  const page = await visit(
    t,
    browser,
    exported(
      scene(
        numbers(5)
          .map((n) => `<Snippet>Line ${n}</Snippet>`)
          .join(""),
      ),
    ),
  );
  await page.locator("#message").click({ clickCount: 3, position: { x: 8, y: 8 } });
  assert.deepEqual([await message(page), await page.evaluate(() => String(getSelection()))], ["Line 4", ""]);
});

test("digits that may begin a longer answer are typed, and others pick at once", async (t) => {
  const doors = `:- a\n${numbers(12)
    .map((n) => `*- Door. -> d${n}\n`)
    .join("")}${numbers(12)
    .map((n) => `:- d${n}\nNumber ${n}.\n-> a\n`)
    .join("")}`;
  const page = await visit(t, browser, exported({ "doors.intfic": doors }));
  for (const [typed, line] of [
    ["12\n", "Number 12."],
    ["1\n", "Number 1."],
    ["7", "Number 7."],
  ]) {
    await page.keyboard.type(typed);
    assert.equal((await log(page)).at(-1), line);
  }
  const safe = ":- a\n*- Give up. -> quit\n*- Dial. -> 1904 -> open\n:- quit\nYou walk away.\n:- open\nThe safe opens.";
  const other = await visit(t, browser, exported({ "safe.intfic": safe }));
  await other.keyboard.type("1904\n");
  assert.equal((await log(other)).at(-1), "The safe opens.");
});

test("number keys work after a typed answer, and two quick digits answer one prompt", async (t) => {
  const page = await visit(t, browser, exported(house));
  await type(page, "enter");
  await page.keyboard.press("2");
  assert.deepEqual(await options(page), ["Go in.", "Ring."]);
  await hesitate(page);
  await page.evaluate(() => {
    const keys = [..."12"].map((key) => new KeyboardEvent("keydown", { key, bubbles: true }));
    for (const key of keys) document.activeElement.dispatchEvent(key);
  });
  assert.deepEqual(await options(page), ["Sit down.", "Go out."]);
});

test("what lies below the fold has a sign, and a tap shows it before going on", async (t) => {
  const story = scene(`<Snippet>${"A long speech. ".repeat(60)}</Snippet><Snippet>Next.</Snippet>`);
  const page = await visit(t, browser, exported(story), phone);
  await assertAccessible(page);
  assert.ok(await page.locator("#more").isVisible());
  while (await page.locator("#more").isVisible()) {
    assert.match(await message(page), /long speech/);
    await page.touchscreen.tap(190, 200);
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  }
  assert.match(await message(page), /long speech/);
  await page.touchscreen.tap(190, 200);
  assert.equal(await message(page), "Next.");

  const long = {
    "a.intfic": `:- a\n*- On. -> b\n*- Off. -> a\n:- b\n${"A long tale.\n".repeat(30)}*- Back. -> a\n*- Stay. -> b`,
  };
  const column = await visit(t, browser, exported(long), phone);
  await pick(column, 1);
  assert.ok((await column.locator("#more").isVisible()) && !(await isInSight(column.locator(".option").last())));
  await eventually(() => column.locator("#more").evaluate((more) => more.click() ?? more.hidden), true);
  assert.ok(await isInSight(column.locator(".option").last()));
});

test("sideways, four options are in sight beside their line", async (t) => {
  const four = numbers(4).map((n) => `<Option text="Take the way that is number ${n}." next="n"/>`);
  const story = scene(`<Snippet speaker="Ida">${"Some words. ".repeat(9)}</Snippet><Choice>${four.join("")}</Choice>`);
  const page = await visit(t, browser, exported(story), sideways);
  for (const option of await page.locator(".option").all()) assert.ok(await isInSight(option));
});

test("the parser keeps its exits and its newest text in sight, sideways and with the keyboard up", async (t) => {
  const url = exported(showcase, "--start", "sallow.tagd#quay");
  const wide = await visit(t, browser, url, sideways);
  assert.ok((await wide.locator("#column").boundingBox()).height > 200);
  for (const exit of await wide.locator(".chip.exit").all()) assert.ok(await isInSight(exit));

  const page = await visit(t, browser, url, phone);
  for (const typed of ["look", "look", "inventory"]) await type(page, typed);
  for (const exit of await page.locator(".chip.exit").all()) assert.ok(await isInSight(exit));
  await page.setViewportSize({ width: 390, height: 380 });
  await eventually(() => isInSight(page.locator("#log > :last-child")), true);
});
