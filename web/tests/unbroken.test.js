// At every line and prompt of a story in each format, a reload, an undo and a change of language leave the screen
// just as it is in unbroken play.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { exported, launch, press, raconte, reload, root, translation, visit } from "./support.js";
import { anyMove, chance, make, scale, seed, stories, tall, view, withoutTimers } from "./walking.js";

const browser = await launch();
after(() => browser.close());

const MOVES = 10 * scale;

/** The page's first draw is the seed. Later ones are not, so that an opening which is rolled again shows. */
const before = `(${withoutTimers})();
  crypto.getRandomValues = (numbers) => numbers.fill(BigInt(sessionStorage.rolled ? Date.now() : ${seed}));
  addEventListener("pagehide", () => (sessionStorage.rolled = true));`;

const speak = (page, index) =>
  page.locator("#language").evaluate((menu, selectedIndex) => {
    Object.assign(menu, { selectedIndex }).dispatchEvent(new Event("change"));
  }, index);

/** The page's own text is that of the terminal. */
function assertAsInTheTerminal(path, moves, log) {
  const answers = moves.flatMap(({ number, typed }) => number ?? typed ?? []).map((line) => `${line}\n`);
  const { stdout } = raconte(root, ["play", path, "--json", "--seed", String(seed)], answers.join(""));
  const events = stdout.trim().split("\n").map(JSON.parse);
  const lines = events.filter((event) => event.runs?.length).map(({ runs }) => runs.map(({ text }) => text).join(""));
  const shown = log.join("\n");
  let [found, from] = [0, 0];
  for (; found < lines.length && shown.includes(lines[found], from); found++) from = shown.indexOf(lines[found], from);
  assert.ok(found > 0 && log.findLast(Boolean).endsWith(lines[found - 1]), lines[found]);
}

for (const { format, path } of stories) {
  test(format, async (t) => {
    const french = translation(root, path, "fr", (text, isOwn) => !isOwn && text.replace(/(\\n)*$/, " ¤$&"));
    const url = exported(path, ...french);
    const [moves, oneOf, unbroken] = [[], chance(seed), [[], []]];
    for (const [language, views] of unbroken.entries()) {
      const page = await visit(t, browser, url, { ...tall, before });
      if (language === 0) await speak(page, 0);
      for (let count = 0; ; count++) {
        views.push(await view(page));
        if (language === 0 && count < MOVES) moves.push(...[anyMove(views[count], oneOf)].filter(Boolean));
        if (!moves[count]) break;
        await make(page, moves[count]);
      }
      await page.locator("#open-backlog").dispatchEvent("click");
      if (language === 0) assertAsInTheTerminal(path, moves, await page.locator("#backlog-text > *").allTextContents());
      await page.close();
    }
    assert.ok(moves.length > 1 && unbroken[1].at(-1).log.join().includes("¤"));

    const page = await visit(t, browser, url, { ...tall, before });
    for (let [count, language] = [0, 1]; count <= moves.length; count++) {
      const expect = async (what) =>
        assert.deepEqual({ what, count, ...(await view(page)) }, { what, count, ...unbroken[language][count] });
      await expect("a move");
      await speak(page, (language = 1 - language));
      await expect("a change of language");
      await reload(page);
      await expect("a reload");
      const move = moves[count];
      // Where there is no answer to take back, there is a restart.
      if (move && !move.goesOn) await make(page, move);
      else await press(page, "Restart");
      await speak(page, (language = oneOf([0, 1])));
      await press(page, "Undo");
      await expect("an undo");
      if (move) await make(page, move);
    }
  });
}
