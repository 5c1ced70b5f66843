// What the two seeded tests share: a story of each format, a player who moves at random, and a view of the screen.

import { join } from "node:path";
import { dot, folder, pick, root, type } from "./support.js";

export const stories = Object.entries({
  intfic: "one-knock",
  yack: "one-horse",
  TAGD: "twelve",
  scenes: "marrow",
  scenario: "wardrobe",
  Yarn: "lost-property",
  "linked formats": "low-water",
}).map(([format, name]) => ({ format, path: join(root, "stories", name) }));

const ferry = `VAR coins = 3
LIST Sky = (fog), rain, sun
The ferry is {~late again|very nearly here|a rumour in the fog}, and you have {coins} coins. # BACKGROUND: quay.svg
-> quay
=== quay ===
~ temp roll = RANDOM(1, 6)
A gull looks at you for <i>{roll}</i> seconds, <>
{&and then at the sea|as it would at a chip}.
<- kiosk
* [Ask about the ferry] -> gossip ->
  Nobody is any the wiser for that.
+ Wait {roll} minutes more[.], with your hands in your pockets.
  ~ Sky = LIST_RANDOM(LIST_ALL(Sky))
  What there is of the sky is {Sky}. # IMAGE: quay.svg
- -> quay
=== kiosk ===
+ {coins > 0} [Buy tea with one of your {coins} coins]
  ~ coins--
  It tastes of the urn. # CLEAR
  -> quay
=== gossip ===
The man in the hut has two theories about it.
+ [Hear the first of them] It has to do with the moon.
+ [Hear the other one] It has to do with the council.
- ->->`;
stories.push({ format: "ink", path: folder({ "ferry.ink": ferry, "quay.svg": dot }) });

/** `RACONTE_CASES=5` plays five times as long, and `RACONTE_SEED` in another way. */
export const scale = Number(process.env.RACONTE_CASES ?? 1);
export const seed = Number(process.env.RACONTE_SEED ?? 1);

/** Gives a function that picks one of a list's items. */
export function chance(state) {
  return (items) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return items[Math.floor((state / 2 ** 32) * items.length)];
  };
}

/** For the page: no title card runs out, so that a slow machine sees what a quick one does. */
export function withoutTimers() {
  window.setTimeout = () => 0;
}

/** All that a player can tell from the screen. */
export function view(page) {
  return page.evaluate(() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const shown = (selector) => all(selector).filter((element) => element.checkVisibility());
    const texts = (elements) => elements.map((element) => element.textContent);
    // The length and the end tell pictures apart, and keep a report of a difference short.
    const addressOf = (element) => `${element.parentNode.id} ${element.src.length} ${element.src.slice(-24)}`;
    return {
      look: document.querySelector("#player").dataset.look,
      log: texts(all("#log > :not([hidden])")),
      faded: all("#log > [data-past]").length,
      box: texts(shown("#speaker, #message, #card")),
      pictures: shown("#backdrop img:last-child, #cast img, #card img, #log img, #wallpaper").map(addressOf),
      music: all("#music[src]").map(addressOf),
      options: texts(shown(".option:enabled > span")),
      chips: texts(shown(".chip")),
      asksForText: shown("#typed").length > 0,
      waits: shown("#advance, #continue, #card").length > 0,
      hasEnded: shown(".ending").length > 0,
    };
  });
}

/** Something to do at this view, or nothing at an ending. */
export function anyMove({ waits, options, chips, asksForText }, oneOf) {
  if (waits) return { goesOn: true };
  if (options.length > 0) return { number: oneOf([...options.keys()]) + 1 };
  return asksForText ? { typed: oneOf(chips.length > 0 ? chips : ["Ida"]) } : undefined;
}

export async function make(page, { goesOn, number, typed }) {
  // A window this tall has nothing below the fold, which a click would show first.
  if (goesOn) await page.locator("#stage").dispatchEvent("click");
  else if (number) await pick(page, number);
  else await type(page, typed);
}

export const tall = { viewport: { width: 1200, height: 2400 } };
