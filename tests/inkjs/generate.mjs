// Writes random ink programs that mix every feature, with white space and glue above all.
//
// It keeps clear of where inkjs is not ink: inkjs counts in 64 bits, rounds a negative quotient down, lets a division
// by zero pass, and forgets that a whole fraction is a fraction.

/** @typedef {(below: number) => number} Dice */

/**
 * @param {number} seed
 * @returns {Dice}
 */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (below) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % below;
  };
}

/**
 * @typedef {object} Flow
 * @property {"top" | "knot" | "tunnel" | "thread" | "function"} kind
 * @property {string} path
 * @property {string[]} parameters Each as it is declared.
 * @property {string[]} labels
 * @property {boolean} returns
 */

const DECLARATIONS = [
  "VAR n = 0",
  "VAR m = 2",
  "VAR flag = false",
  'VAR s = "tea"',
  "VAR fuel = 3",
  "CONST K = 3",
  "LIST L = a, (b), c, d = 6",
  "LIST M = (x), y = 3, (z)",
  "VAR bag = ()",
];

/**
 * @param {Dice} roll
 * @returns {string}
 */
export function generate(roll) {
  return new Writer(roll).program();
}

class Writer {
  /** @type {Flow[]} */
  flows = [];
  /** The index of the flow that is being written. It calls only later ones, or spends fuel. */
  at = 0;
  /** @type {string[]} */
  locals = [];
  /** @type {string[]} */
  unplaced = [];
  /** @type {string[]} The knots that a variable may hold. */
  targets = [];
  count = 0;

  /** @param {Dice} roll */
  constructor(roll) {
    this.roll = roll;
    // Each program has a style, so that a rare feature is sometimes common.
    this.glue = this.pick([0, 5, 15, 40]);
    this.isSmall = this.chance(92);
    this.tags = this.pick([0, 0, 10, 30]);
  }

  /** @param {number} percent */
  chance(percent) {
    return this.roll(100) < percent;
  }

  /** @type {<T>(among: T[]) => T} */
  pick(among) {
    return among[this.roll(among.length)];
  }

  /**
   * One of the ways that gives something, by weight.
   * @param {...[number, () => string | false | undefined]} ways
   * @returns {string}
   */
  either(...ways) {
    const total = ways.reduce((sum, [weight]) => sum + weight, 0);
    for (;;) {
      let left = this.roll(total);
      const made = ways.find(([weight]) => (left -= weight) < 0)?.[1]();
      if (typeof made === "string") return made;
    }
  }

  /** @type {(least: number, most: number, make: () => string) => string[]} */
  some(least, most, make) {
    return Array.from({ length: least + this.roll(most - least + 1) }, make);
  }

  get flow() {
    return this.flows[this.at];
  }

  program() {
    this.plan("top", "");
    for (const [kind, most] of /** @type {const} */ ([["knot", 2], ["thread", 1], ["tunnel", 2], ["function", 3]])) {
      for (let left = this.isSmall ? Number(this.chance(kind === "function" ? 40 : 20)) : this.roll(most + 1); left > 0; left--) {
        const name = `${kind.slice(0, 2)}${++this.count}`;
        this.plan(kind, name);
        if (kind === "knot" && this.chance(40)) this.plan(kind, `${name}.st${++this.count}`);
      }
    }
    const knots = this.flows.filter(({ kind, parameters }) => kind === "knot" && !parameters.length);
    this.targets = knots.map(({ path }) => path);
    const next = knots.length ? [`VAR next = -> ${this.pick(knots).path}`] : [];
    const bodies = this.flows.map((_, at) => this.body(at)).join("\n");
    const isUsed = (/** @type {string} */ line) => line.match(/\b([a-z]+|[A-Z])\b/g)?.some((name) => words.has(name));
    const words = new Set(bodies.match(/\w+/g));
    return [...DECLARATIONS.filter(isUsed), ...next, bodies, ""].join("\n");
  }

  /** @type {(kind: Flow["kind"], path: string) => void} */
  plan(kind, path) {
    const hasParameters = kind !== "top" && this.chance(kind === "function" ? 70 : 30);
    const parameters = hasParameters ? this.some(1, 2, () => `${this.chance(30) ? "ref " : ""}p${++this.count}`) : [];
    const labels = kind === "function" ? [] : this.some(0, 2, () => `l${++this.count}`);
    this.flows.push({ kind, path, parameters, labels, returns: this.chance(60) });
  }

  /** @param {number} at */
  body(at) {
    this.at = at;
    const { kind, path, parameters, labels, returns } = this.flow;
    [this.locals, this.unplaced] = [parameters.map((each) => each.replace("ref ", "")), [...labels]];
    const name = `${path.split(".").at(-1)}${parameters.length ? `(${parameters.join(", ")})` : ""}`;
    const heading = path.includes(".") ? `= ${name}` : `== ${kind === "function" ? "function " : ""}${name}`;
    const lines = kind === "top" ? [] : [heading];
    if (this.chance(30)) {
      lines.push(`~ temp t${at} = ${this.number(1)}`);
      this.locals.push(`t${at}`);
    }
    if (kind === "function") {
      lines.push(...this.some(returns ? 0 : 1, 2, () => this.statement(2)));
      return [...lines, ...(returns ? [`~ return ${this.number(2)}`] : [])].join("\n");
    }
    lines.push(this.weave(1), ...this.unplaced.map((label) => `- (${label}) ${this.chance(50) ? this.line(1) : ""}`));
    return [...lines, this.chance(97) ? this.exit() : ""].join("\n");
  }

  /** @param {number} level */
  weave(level) {
    const sections = this.some(1, level === 1 && !this.isSmall ? 2 : 1, () => {
      const choices = this.chance(level === 1 ? 55 : 100) ? this.some(1, this.isSmall ? 2 : 3, () => this.choice(level)) : [];
      const gather = () => `${"- ".repeat(level)}${this.label()}${this.chance(50) ? this.line(1) : ""}`;
      const lines = this.some(level === 1 ? 1 : 0, 2, () => this.statement(2));
      return [...lines, ...choices, ...(this.chance(choices.length ? 80 : 30) ? [gather()] : [])].join("\n");
    });
    return sections.join("\n");
  }

  label() {
    return this.unplaced.length && this.chance(50) ? `(${this.unplaced.pop()}) ` : "";
  }

  /** @type {(level: number, mustLeave?: boolean) => string} */
  choice(level, mustLeave = false) {
    const marks = this.pick(["* ", "*", "+ "]).repeat(level);
    const conditions = this.chance(30) ? this.some(1, 2, () => `{${this.condition(1)}}${this.space()}`).join("") : "";
    // What a condition prints goes into the option here, if the option's words have effects too.
    // And inkjs may take a tag that a function prints into an option for a value.
    const mayCall = (/** @type {string} */ words) => (this.tags && words.includes("fu") ? this.word() : words);
    const text = () => (conditions.includes("fu") ? this.word() : mayCall(this.text(1, true)) + this.tag(true));
    const words = this.either(
      [4, () => `${this.word()}${text()}`],
      [3, () => `[${text()}]${this.chance(40) ? text() : this.space()}`],
      [3, () => `${this.word()}${text()}[${this.chance(70) ? text() : ""}]${this.chance(70) ? text() : ""}`],
      [1, () => ""],
    );
    const divert = this.chance(15) ? (this.chance(50) && this.detour()) || this.exit() : words ? "" : "->";
    const lines = this.some(0, 1, () => this.statement(1));
    if (mustLeave) lines.push(this.exit());
    else if (level < 3 && this.chance(15)) lines.push(this.weave(level + 1));
    return [`${marks}${this.label()}${conditions}${words}${divert}`, ...lines].join("\n");
  }

  /** @type {(depth: number) => string} */
  statement(depth) {
    const isFunction = this.flow.kind === "function";
    const block = () => this.some(1, 2, () => this.statement(depth - 1)).join("\n");
    const start = () => this.pick([" ", "\n"]);
    const otherwise = () => (this.chance(50) ? `- else:${start()}${block()}\n` : "");
    const branches = (/** @type {() => string} */ head) => this.some(1, 3, () => `- ${head()}${start()}${block()}\n`).join("");
    const kinds = ["stopping", "cycle", "once", "shuffle", "shuffle once", "shuffle stopping"];
    const after = () => (this.chance(20) ? this.text(0) : "");
    const statement = this.either(
      [30, () => this.line(depth)],
      [10, () => `~ ${this.logic()}`],
      [2, () => this.tags > 0 && `#${this.space()}${this.word()}`],
      [4, () => depth > 0 && `{${this.condition(1)}:\n${block()}\n${otherwise()}}${after()}`],
      [2, () => depth > 0 && `{\n${branches(() => `${this.condition(1)}:`)}${otherwise()}}`],
      [2, () => depth > 0 && `{${this.number(1)}:\n${branches(() => `${this.number(0)}:`)}${otherwise()}}`],
      [2, () => depth > 0 && `{${this.pick(kinds)}:\n${branches(() => "")}}${after()}`],
      [1, () => depth > 0 && !isFunction && `{${this.condition(1)}:\n${this.choice(1, true)}\n}`],
      [7, () => !isFunction && this.detour()],
      [2, () => !isFunction && `{${this.condition(1)}:${this.space()}${this.exit()}}`],
      [3, () => `{fuel > 0:\n~ fuel--\n${this.again()}\n}`],
      [2, () => isFunction && `{${this.condition(1)}:\n~ return ${this.flow.returns ? this.number(1) : ""}\n}`],
    );
    return this.pick(["", "", "  ", "\t"]) + statement + (this.chance(4) ? this.pick([" // note", "\n", " /* a\nb */"]) : "");
  }

  /** @param {number} depth */
  line(depth) {
    const detour = this.flow.kind !== "function" && this.chance(8) && this.detour();
    return this.text(depth) + (detour || this.tag(false));
  }

  /** @type {(depth: number, inChoice?: boolean) => string} */
  text(depth, inChoice = false) {
    // ink ends a branch's tag even if the branch is not taken, which upsets options, glue and the end of a function.
    const tag = () => (this.chance(30) && !inChoice && !this.glue && this.flow.kind !== "function" ? this.tag(false) : "");
    const branch = () => this.space() + this.text(depth - 1, inChoice) + tag();
    const alternatives = () => this.some(2, 3, () => (this.chance(20) ? "" : branch())).join("|");
    const piece = () =>
      this.either(
        [40, () => this.word()],
        [this.glue, () => "<>"],
        [10, () => `{${this.space()}${this.printed(depth)}${this.space()}}`],
        [8, () => depth > 0 && `{${this.condition(1)}:${branch()}${this.chance(50) ? `|${branch()}` : ""}}`],
        [6, () => depth > 0 && `{${this.pick(["$", "&", "!", "~", "~!", "~$", "$", "&"])}${alternatives()}}`],
        [2, () => depth > 0 && `{${this.word()} ${this.word()}|${alternatives()}}`],
      );
    return this.some(1, 3, () => piece() + this.space()).join("");
  }

  /** @param {boolean} inChoice */
  tag(inChoice) {
    const computed = () => (this.chance(25) ? this.pick([`{${this.variable()}}`, "{flag:on|off}", "{&p|q}"]) : "");
    const tag = () => `#${this.space()}${this.word()}${inChoice ? "" : this.space()}${computed()}`;
    return this.chance(this.tags) ? this.some(1, 2, tag).join("") : "";
  }

  word() {
    const word = `w${++this.count}`;
    return this.chance(10) ? word + this.pick([",", ".", "\\|", "\\ ", "\\#", "é", " - o", " <i>", "/*c*/o", "  o"]) : word;
  }

  space() {
    return this.pick(["", "", " ", " ", " ", "  ", "\t"]);
  }

  /** @type {(kind: Flow["kind"], fits?: (flow: Flow) => boolean) => Flow | undefined} */
  later(kind, fits = () => true) {
    return this.pick(this.flows.slice(this.at + 1).filter((flow) => flow.kind === kind && fits(flow)));
  }

  /** @type {(flow: Flow, depth?: number) => string} */
  called({ kind, path, parameters }, depth = 1) {
    const given = parameters.map((each) => (each.startsWith("ref") ? this.variable(true) : this.number(depth)));
    // Each `ref` has a variable of its own, and none that the knot is about to begin anew.
    const isRenewed = (/** @type {string} */ name) => kind === "knot" && path === this.flow.path && this.locals.includes(name);
    const lent = given.map((each, at) => (parameters[at].startsWith("ref") && isRenewed(each) ? "n" : each));
    const distinct = lent.map((each, at) => (parameters[at].startsWith("ref") && lent.indexOf(each) < at ? "m" : each));
    return given.length || kind === "function" ? `${path}(${distinct.join(", ")})` : path;
  }

  /** @returns {string} */
  exit() {
    const knot = this.later("knot");
    const { kind } = this.flow;
    return this.either(
      [kind === "tunnel" ? 30 : 0, () => "->->"],
      [kind === "thread" ? 15 : 1, () => "-> DONE"],
      [1, () => "-> END"],
      [15, () => knot && `-> ${this.called(knot)}`],
    );
  }

  detour() {
    const [tunnel, second, thread] = [this.later("tunnel"), this.later("tunnel"), this.later("thread")];
    if (thread && this.chance(40)) return `<- ${this.called(thread)}`;
    return tunnel && `-> ${this.called(tunnel)} ->${second && this.chance(15) ? ` ${this.called(second)} ->` : ""}`;
  }

  /** Something that may come round again, and so costs fuel. */
  again() {
    const { kind, labels } = this.flow;
    if (kind === "function") return this.pick([`~ ${this.called(this.flow)}`, `{${this.called(this.flow)}}${this.text(0)}`]);
    const knot = this.pick(this.flows.filter((flow) => flow.kind === "knot"));
    return this.either(
      [4, () => labels.length > 0 && `-> ${this.pick(labels)}`],
      [3, () => kind === "tunnel" && `-> ${this.called(this.flow)} ->`],
      [3, () => kind !== "tunnel" && knot && `-> ${this.called(knot)}`],
      [4, () => kind !== "tunnel" && this.targets.length > 0 && "-> next"],
      [2, () => kind === "tunnel" && this.targets.length > 0 && `->-> ${this.pick([...this.targets, "next"])}`],
      [1, () => this.word()],
    );
  }

  logic() {
    const called = this.later("function");
    return this.either(
      [4, () => `${this.variable()} = ${this.number(2)} % 50`],
      [3, () => `${this.variable()}${this.pick(["++", "--", ` += ${this.number(0)}`, ` -= ${this.number(0)}`])}`],
      [2, () => `flag = ${this.condition(2)}`],
      [2, () => `s = ${this.string(1)}`],
      [4, () => `${this.pick(["bag", "L", "M"])} ${this.pick(["=", "+=", "-="])} ${this.list(2)}`],
      [1, () => `L${this.pick(["++", "--"])}`],
      [1, () => this.targets.length > 0 && `next = -> ${this.pick(this.targets)}`],
      [5, () => called && this.called(called)],
    );
  }

  /** @param {boolean} isReferred */
  variable(isReferred = false) {
    return this.pick(["n", ...(isReferred ? [] : ["m"]), ...this.locals]);
  }

  /** @param {number} depth */
  printed(depth) {
    const called = this.later("function");
    return this.either(
      [4, () => this.number(depth)],
      [2, () => this.string(depth)],
      [2, () => this.list(depth)],
      [1, () => `(${this.condition(depth).replaceAll("||", "or")} == true)`],
      [1, () => `${this.number(0)} ${this.pick(["+ 0.5", "* 0.25", "/ 8.0"])}`],
      [1, () => `${this.pick(["INT", "FLOOR", "CEILING"])}(${this.roll(9)} / 4.0)`],
      [6, () => called && this.called(called, 0)],
    );
  }

  place() {
    const { path, labels } = this.pick(this.flows.filter(({ kind }) => kind !== "function"));
    return [path, ...(this.chance(50) || !path ? labels.slice(-1) : [])].filter(Boolean).join(".");
  }

  /** @type {(depth: number) => string} */
  number(depth) {
    const inner = () => this.number(depth - 1);
    const [called, place] = [depth > 0 && this.later("function", ({ returns }) => returns), this.place()];
    const takesNothing = this.flows.every(({ path, parameters }) => path !== place || !parameters.length);
    const target = this.targets.length && this.chance(30) ? "next" : takesNothing && place && `-> ${place}`;
    return this.either(
      [5, () => this.pick(["0", "1", "2", "3", "K", "-1"])],
      [7, () => this.variable()],
      [2, () => place || undefined],
      [1, () => !!target && `${this.pick(["TURNS_SINCE", "READ_COUNT"])}(${target})`],
      [1, () => this.pick(["TURNS()", "CHOICE_COUNT()", "RANDOM(1, 3)"])],
      [4, () => depth > 0 && `${inner()} ${this.pick(["+", "-", "*"])} ${inner()}`],
      [1, () => depth > 0 && `(MAX(0, ${inner()}) ${this.pick(["/", "%", "mod"])} ${this.pick(["2", "K"])})`],
      [1, () => depth > 0 && `MIN(${inner()}, ${inner()})`],
      [1, () => depth > 0 && `${this.pick(["LIST_COUNT", "LIST_VALUE"])}(${this.list(depth - 1)})`],
      [4, () => called && this.called(called, depth - 1)],
    );
  }

  /** @type {(depth: number) => string} */
  condition(depth) {
    const inner = () => `(${this.condition(depth - 1)} != 0)`;
    const comparison = () => this.pick(["==", "!=", "<", "<=", ">", ">="]);
    return this.either(
      [4, () => this.pick(["true", "true", "false", "flag", "not flag"])],
      [5, () => `${this.number(depth)} ${comparison()} ${this.number(0)}`],
      [2, () => this.number(depth)],
      [2, () => `${this.list(depth)} ${this.pick(["?", "!?", "has", "hasnt", comparison()])} ${this.list(0)}`],
      [1, () => `${this.string(0)} ${this.pick(["==", "!=", "?"])} ${this.string(0)}`],
      [2, () => depth > 0 && `${inner()} ${this.pick(["&&", "and", "||", "or"])} ${this.pick(["", "not ", "!"])}${inner()}`],
    );
  }

  /** @type {(depth: number) => string} */
  string(depth) {
    // A tag that a function prints into a string makes inkjs lose line breaks.
    const called = depth > 0 && !this.tags && this.later("function");
    return this.either(
      [3, () => "s"],
      [3, () => this.pick(['""', '" "', '"tea"', '" a  b "', '"e"'])],
      [2, () => depth > 0 && `"${this.space()}{${this.number(0)}}${this.space()}{flag:${this.word()}}"`],
      [2, () => called && `"${this.pick(["", " ", "q"])}{${this.called(called, 0)}}${this.pick(["", " ", "r"])}"`],
      [1, () => depth > 0 && `${this.string(0)} + ${this.pick([this.string(0), `(${this.number(0)} + 0)`])}`],
    );
  }

  /** @type {(depth: number) => string} */
  list(depth) {
    const inner = () => this.list(depth - 1);
    const unary = ["LIST_ALL", "LIST_INVERT", "LIST_MIN", "LIST_MAX", "LIST_RANDOM"];
    return this.either(
      [5, () => this.pick(["bag", "L", "M"])],
      [4, () => this.pick(["a", "c", "L.d", "y", "z", "()", "(a, c)", "(x, b, d)", "L()"])],
      [1, () => `${this.pick(["L", "M"])}(${this.number(0)})`],
      [3, () => depth > 0 && `(${inner()} ${this.pick(["+", "-", "^"])} ${inner()})`],
      [1, () => depth > 0 && `(${inner()} ${this.pick(["+", "-"])} ${this.roll(3)})`],
      [3, () => depth > 0 && `${this.pick(unary)}(${inner()})`],
      [1, () => depth > 0 && `LIST_RANGE(${inner()}, ${this.pick(["2", "a", "c"])}, ${this.pick(["3", "z", "K"])})`],
    );
  }
}
