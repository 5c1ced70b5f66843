// Under `raconte serve`, a story in each format is played and edited at random. After each save, the screen is just
// as it is in unbroken play of the story as it then stands.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { eventually, folder, launch, reload, served, visit } from "./support.js";
import { anyMove, chance, make, scale, seed, stories, tall, view, withoutTimers } from "./walking.js";

const browser = await launch();
after(() => browser.close());

const EDITS = 3 * scale;

for (const { format, path } of stories) {
  test(format, async (t) => {
    const [here, oneOf, moves] = [folder(), chance(seed), []];
    cpSync(path, here, { recursive: true });
    const server = await served(here, ".", "0", "--seed", String(seed));
    t.after(server.stop);
    const open = () => visit(t, browser, server.url, { ...tall, before: withoutTimers });
    const ask = async (address) => (await fetch(server.url + address)).json();
    const read = (name) => readFileSync(join(here, name), "utf8");
    const page = await open();

    /** Saves the file, and waits until the server has taken it or refused it. */
    async function save(name, text) {
      const state = () => ask("draft/0").then(({ stamp, problems }) => String([stamp, problems]));
      const earlier = await state();
      writeFileSync(join(here, name), text);
      await eventually(async () => (await state()) !== earlier, true);
    }

    for (let edit = 0; edit < EDITS; edit++) {
      for (let count = oneOf([1, 2, 3]); count > 0; count--) {
        const move = anyMove(await view(page), oneOf);
        if (!move) break;
        moves.push(move);
        await make(page, move);
      }
      // Three words of the screen that stand once in the story: in an early line, a late one, an answer or an option.
      const { log, options } = await view(page);
      const { files } = (await ask("story")).pack.sources;
      const phrases = [...log, ...options].flatMap((text) => text.match(/\b[a-z]+ [a-z]+ [a-z]+\b/g) ?? []);
      const phrase = oneOf(phrases.filter((each) => Object.values(files).join().split(each).length === 2));
      const name = Object.keys(files).find((each) => files[each].includes(phrase));
      const text = read(name);
      const reworded = text.replace(phrase, `${phrase} Edit${edit}`);

      // An editor may first save a file that is half written, or that has lost a name.
      const names = text.match(/(?<=-> |next="|<<jump |new_location: )\w{4,}/g) ?? [];
      const slips = [
        text.slice(0, text.length / 2),
        ...(names.length > 0 ? [text.replaceAll(oneOf(names), "mistyped")] : []),
      ];
      await save(name, oneOf(slips));
      if (oneOf([true, false])) await reload(page);
      await save(name, reworded);
      await eventually(async () => JSON.stringify(await ask("story")).includes(`Edit${edit}`), true);

      const unbroken = await open();
      for (const move of moves) await make(unbroken, move);
      const expected = await view(unbroken);
      await unbroken.close();
      assert.match(JSON.stringify(expected), new RegExp(`Edit${edit}`));
      await eventually(() => view(page), expected);
    }
  });
}
