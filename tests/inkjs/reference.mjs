// Plays an ink program on inkjs, and records its draws in the form of `--outcomes`.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { Compiler } = require("inkjs/compiler/Compiler");
const { InkParser } = require("inkjs/compiler/Parser/InkParser");
const { ControlCommand } = require("inkjs/engine/ControlCommand");
const { InkList } = require("inkjs/engine/InkList");
const { IntValue, ListValue } = require("inkjs/engine/Value");
const { VariableAssignment } = require("inkjs/engine/VariableAssignment");

/**
 * @typedef {{ text: string, tags: string[] }} Shown
 * @typedef {{ line?: Shown, options?: Shown[], end?: true, error?: string }} Event
 * @typedef {{ turns: Event[][], choices: number[], outcomes: number[] }} Walk
 */

const MOST_STEPS = 20_000;

// inkjs lists every letter that a name may have anew for each program, which takes longer than all the rest.
Object.defineProperty(InkParser.prototype, "identifierCharSet", { value: new InkParser("").identifierCharSet });

export class Reference {
  /** @type {number[]} */
  #drawn = [];
  #steps = 0;
  #story;

  /**
   * Throws if inkjs does not compile the program.
   * @param {string} source
   */
  constructor(source) {
    const errorHandler = (/** @type {string} */ message) => {
      if (message.startsWith("ERROR")) throw new Error(message);
    };
    this.#story = new Compiler(source, { errorHandler }).Compile();
    this.#watch();
  }

  /**
   * Throws if inkjs itself fails, or the program does not stop.
   * @param {(below: number) => number} roll
   * @param {number} mostTurns
   * @returns {Walk}
   */
  walk(roll, mostTurns) {
    const story = this.#story;
    story.ResetState();
    story.state.storySeed = roll(1000);
    [this.#drawn, this.#steps] = [[], 0];
    /** @type {string | undefined} */
    let error;
    story.onError = (/** @type {string} */ message) => message.startsWith("RUNTIME ERROR") && (error ??= message);
    /** @type {Walk} */
    const walk = { turns: [], choices: [], outcomes: this.#drawn };
    for (;;) {
      /** @type {Event[]} */
      const events = [];
      walk.turns.push(events);
      while (story.canContinue && !error) events.push({ line: { text: story.Continue(), tags: story.currentTags } });
      if (error?.includes("while extracting tag")) throw new Error("inkjs fails at a tag in one branch of an option.");
      const options = story.currentChoices.map((/** @type {Shown} */ { text, tags }) => ({ text, tags: tags ?? [] }));
      events.push(error ? { error } : options.length ? { options } : { end: true });
      if (error || !options.length || walk.choices.length === mostTurns) return walk;
      const choice = roll(options.length);
      walk.choices.push(choice + 1);
      story.ChooseChoiceIndex(choice);
    }
  }

  #watch() {
    const story = this.#story;
    const around = (/** @type {string} */ name, /** @type {Function} */ wrapper) => {
      const inner = story[name].bind(story);
      story[name] = (/** @type {unknown[]} */ ...given) => wrapper(inner, ...given);
    };
    // inkjs runs on past a line's end and then rewinds, and so draws some things twice.
    let kept = 0;
    around("StateSnapshot", (/** @type {Function} */ inner) => ((kept = this.#drawn.length), inner()));
    around("RestoreStateSnapshot", (/** @type {Function} */ inner) => ((this.#drawn.length = kept), inner()));
    // Or a `-> DONE` that leads to a fallback would excuse running out of content, up to the next line.
    around("ChoosePath", (/** @type {Function} */ inner, /** @type {unknown[]} */ ...way) => {
      story.state.didSafeExit = false;
      inner(...way);
    });
    // Or `a = b` would give an empty `b` the origins of `a`, since both then hold one object.
    around("PerformLogicAndFlowControl", (/** @type {Function} */ inner, /** @type {any} */ object) => {
      const stack = story.state.evaluationStack;
      if (object instanceof VariableAssignment && stack.at(-1) instanceof ListValue) {
        stack.push(new ListValue(new InkList(stack.pop().value)));
      }
      return inner(object);
    });
    around("NextSequenceShuffleIndex", (/** @type {Function} */ inner) => {
      const index = inner();
      this.#drawn.push(index + 1);
      return index;
    });
    around("PerformLogicAndFlowControl", (/** @type {Function} */ inner, /** @type {any} */ object) => {
      if (++this.#steps > MOST_STEPS) throw new Error("The program does not stop.");
      const command = object instanceof ControlCommand ? object.commandType : undefined;
      const list = command === ControlCommand.CommandType.ListRandom && story.state.PeekEvaluationStack().value;
      const isHandled = inner(object);
      const result = story.state.evaluationStack.at(-1);
      if (command === ControlCommand.CommandType.Random && result instanceof IntValue) {
        this.#drawn.push(result.value);
      } else if (list?.Count) {
        const [drawn] = result.value.keys();
        this.#drawn.push(list.orderedItems.findIndex((/** @type {any} */ item) => item.Key.serialized() === drawn) + 1);
      }
      return isHandled;
    });
  }
}
