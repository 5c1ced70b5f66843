//! From the text of one file to its part of a [`Script`]. It never fails: a fault is reported, and its line is skipped.
//!
//! Only braces and branches need a second look, since `{a || b}` or `- Bob: hi` cannot be told apart by their start.

mod braces;
mod content;
mod cursor;
mod declarations;
mod expression;
mod weave;

use foldhash::HashMap;

pub(super) use cursor::{comments, lines_starting};

use super::syntax::{Flow, Local, Place, PlaceId, PlaceKind, Script, Statement, TOP, Weave};
use crate::source::{Fault, Severity, Source, Span};
use crate::story::{Builder, Note};

struct Parser<'a> {
    source: &'a Source,
    /// The text, with [`cursor::COMMENT`] for each byte of a comment.
    bytes: &'a [u8],
    at: usize,
    script: &'a mut Script,
    faults: Vec<Fault>,
    /// Those of the weaves that are open. Gathered here, each weave takes its memory in one piece.
    statements: Vec<Statement>,
    /// `None` unless an editor has asked for them.
    notes: Option<Vec<(Span, Note)>>,
    /// An error that starts before this only echoes the latest one.
    quiet_until: usize,
    flow: PlaceId,
    depth: usize,
    /// How many the outermost expression has so far.
    operators: usize,
    /// Whether the file has passed a limit, so that the rest is not read.
    gave_up: bool,
    in_choice: bool,
    in_string: bool,
    /// What braces turned out to be, by where they open and whether in a string. It keeps second looks from multiplying.
    readings: HashMap<(usize, bool), braces::Reading>,
}

/// Adds the file's knots and declarations to the script, and gives the lines before its first knot.
pub(super) fn parse(source: &Source, script: &mut Script, builder: &mut Builder) -> Weave {
    parse_with(source, script, builder, |parser| {
        let top = parser.flow_body();
        parser.flows();
        top
    })
}

/// Adds a source that is one expression to the script's rules.
pub(super) fn rule(source: &Source, script: &mut Script, builder: &mut Builder) {
    const HINT: &str = "A rule is one condition, such as `gold < 0`. To compare, write `==`.";
    let rule = parse_with(source, script, builder, |parser| {
        let rule = parser.spaces().required_expression(HINT);
        parser.end_line(HINT);
        rule
    });
    script.rules.push((source.id, rule));
}

fn parse_with<T>(source: &Source, script: &mut Script, builder: &mut Builder, read: fn(&mut Parser<'_>) -> T) -> T {
    let bytes = cursor::without_comments(source, builder);
    let mut parser = Parser {
        source,
        bytes: &bytes,
        at: 0,
        script,
        faults: Vec::new(),
        statements: Vec::with_capacity(64),
        notes: builder.takes_notes().then(Vec::new),
        quiet_until: 0,
        flow: TOP,
        depth: 0,
        operators: 0,
        gave_up: false,
        in_choice: false,
        in_string: false,
        readings: HashMap::default(),
    };
    let parsed = read(&mut parser);
    parser.script.is_garbled |= parser.faults.iter().any(|fault| fault.severity == Severity::Error);
    parser.faults.into_iter().for_each(|fault| builder.report(fault));
    parser.notes.into_iter().flatten().for_each(|(span, note)| builder.note(span, note));
    parsed
}

impl Parser<'_> {
    fn flows(&mut self) {
        let mut knot = TOP;
        while self.at < self.bytes.len() {
            let is_knot = self.looks_at("==");
            self.flow = self.heading(if is_knot { None } else { Some(knot) });
            if is_knot {
                knot = self.flow;
            }
            let body = self.flow_body();
            let has_stitches = is_knot && self.looks_at("=") && !self.looks_at("==");
            let name = self.script.places[self.flow].name;
            if body.is_empty() && !has_stitches && name.start < name.end && !self.gave_up {
                let fault = Fault::error(name, format!("There is nothing in `{}`.", self.text(name)));
                self.faults.push(fault.hint("Write at least one line under it, such as `-> DONE`."));
            }
            self.script.flows.push(Flow { place: self.flow, body });
        }
    }

    /// Whether a knot or a stitch starts here. A line such as `= = =` is text.
    #[inline]
    fn is_at_heading(&mut self) -> bool {
        if self.peek() != b'=' {
            return false;
        }
        let start = self.at;
        self.at += 1;
        let is_heading = self.peek() == b'=' || self.spaces().name().is_some();
        self.at = start;
        is_heading
    }

    /// A stitch's heading if the knot that it is in is given, and otherwise a knot's.
    fn heading(&mut self, knot: Option<PlaceId>) -> PlaceId {
        while self.eat("=") {}
        let is_function = self.spaces().keyword("function");
        let start = self.spaces().at;
        let name = self.name().unwrap_or_else(|| {
            self.expected("a name", "A name is one word of letters, digits and `_`, as in `=== the_harbour ===`.");
            self.since(start)
        });
        let kind = match knot {
            None if is_function => PlaceKind::Function,
            None => PlaceKind::Knot,
            Some(knot) => {
                self.check_stitch(name, knot, is_function);
                PlaceKind::Stitch
            }
        };
        let (place, first) = (self.script.places.len(), self.script.locals.len());
        let parameters = self.spaces().parameters(place);
        self.script.locals.extend(parameters);
        let parameters = first..self.script.locals.len();
        self.script.places.push(Place { name, kind, parent: knot.unwrap_or(TOP), parameters });
        self.spaces();
        while self.eat("=") {}
        self.end_line("A name is one word: join its parts with `_`. What follows it goes on the next line.");
        place
    }

    fn check_stitch(&mut self, name: Span, knot: PlaceId, is_function: bool) {
        if is_function {
            let hint = format!("Give it two signs, as a knot has: `== function {} ==`.", self.text(name));
            self.error(name, "A stitch can't be a function.", hint);
        } else if self.script.places[knot].kind == PlaceKind::Function {
            self.error(name, "A function can't have stitches.", "Make this a function of its own, or a knot.");
        }
    }

    /// `(a, ref b, -> c)`, or nothing.
    fn parameters(&mut self, flow: PlaceId) -> Vec<Local> {
        const HINT: &str = "Parameters are names with commas between, as in `(who, ref gold, -> next)`.";
        let mut parameters = Vec::new();
        if !self.eat("(") {
            return parameters;
        }
        while !self.spaces().eat(")") {
            let by_reference = self.keyword("ref");
            let is_target = self.spaces().eat("->");
            let Some(name) = self.spaces().name() else {
                self.expected("a parameter's name", HINT);
                break;
            };
            parameters.push(Local { name, flow, is_parameter: true, by_reference, is_target });
            if !self.spaces().eat(",") && self.peek() != b')' {
                self.expected("`,` or `)`", HINT);
                break;
            }
        }
        parameters
    }
}
