// The commands that a player can type at any prompt. They are the terminal's, in the same words.

import { notify } from "./notices.js";
import { word } from "./words.js";

/** What `/save` and `/load` use when they are given no name. */
const UNNAMED = "quick";

/**
 * @param {import("./player.js").Player} player
 * @param {import("./saves.js").Saves} saves
 * @param {() => Record<string, string>} spellings Each command's word in the page's language, by its English one.
 * @returns {(typed: string) => boolean} Obeys the text, if it is a command.
 */
export function commandsFor(player, saves, spellings) {
  /** @type {Record<string, (name: string) => void>} */
  const commands = {
    save: (name) => saves.save(name || UNNAMED),
    load: (name) => (name || saves.has(UNNAMED) ? saves.load(name || UNNAMED) : saves.open()),
    undo: () => player.undo(),
    restart: () => player.restart(),
    help: () => notify("note", word("help")),
    quit: () => notify("note", word("quit")),
  };
  const spelt = (/** @type {string} */ english) => spellings()[english] ?? english;
  const listed = () =>
    word("commandsAre", {
      commands: Object.keys(commands)
        .map((each) => `/${spelt(each)}`)
        .join(", "),
    });

  return (typed) => {
    const [, slash, first, name] = /^(\/?)(\S*)\s*(.*)$/s.exec(typed) ?? [];
    const said = first.toLowerCase().normalize();
    const english = Object.keys(commands).find((each) => spelt(each) === said) ?? said;
    // "Save the princess" and "help me" are meant for the story.
    const fits = !name || (["save", "load"].includes(english) && !/\s/.test(name));
    if (Object.hasOwn(commands, english) && (slash || fits)) commands[english](name);
    else if (slash) notify("note", listed());
    else return false;
    return true;
  };
}
