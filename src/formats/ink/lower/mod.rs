//! From a script to instructions.
//!
//! Each knot, stitch and function is a block. Its own variables are called `#FILE#PATH#WHAT`, so that a save finds
//! them again after an edit.

mod branches;
mod builtins;
mod calls;
mod choices;
mod counts;
mod declarations;
mod diverts;
mod expression;
mod flows;
mod notes;
mod rules;
mod text;
mod weave;

use std::sync::Arc;

use foldhash::HashMap;

use super::builtin::Builtin;
use super::names::Meaning;
use super::survey::Survey;
use super::syntax::{PlaceId, Script, TOP};
use crate::source::{Fault, Source, Span};
use crate::story::{
    Addr, BlockId, Builder, ExprId, Failing, FailureId, FunctionId, GroupId, Id, KeptId, LineId, ListDefinition, Op,
    Scope, StyleId, SwitchId, ThingId, Value, VarId, WordingId,
};

struct Lowering<'a> {
    script: &'a Script,
    survey: &'a Survey<'a>,
    builder: &'a mut Builder,
    main: &'a Source,
    style: StyleId,
    wording: WordingId,
    marks: GroupId,

    // These follow the script's tables of the same names.
    places: Vec<Place>,
    locals: Vec<Local>,
    globals: Vec<Option<Global>>,
    lists: Vec<(Arc<ListDefinition>, VarId)>,

    flow: Flow,
    /// Whether play can come to the next instruction from the one before.
    is_live: bool,
    /// By label: whether anything jumps there.
    is_jumped_to: Vec<bool>,
    output: text::Known,
    within: text::Within,

    copies: flows::Copies,
    made: Made<'a>,
    /// The routine that counts a turn, if anything reads turns.
    next_turn: Option<Addr>,
    /// Room for spelling out a name.
    scratch: String,
}

#[derive(Clone, Copy)]
struct Place {
    /// Where play arrives with none, one or two of the flows around it still to be counted. A label has only the first.
    doors: Doors,
    visits: Option<VarId>,
    /// Turns since the last visit, or -1.
    age: Option<VarId>,
    /// Where a function leaves its value.
    result: Option<VarId>,
}

type Doors = [Addr; 3];

#[derive(Clone, Copy)]
struct Local {
    /// Its own slot.
    slot: VarId,
    /// Its own slot, or the variable that a `ref` stands for in this copy of its flow.
    variable: VarId,
    /// What a formula's parameter stands for, while the formula is worked out.
    argument: Option<ExprId>,
}

#[derive(Clone, Copy)]
enum Global {
    Variable(VarId),
    Constant(ExprId),
}

/// The knot, stitch or function that is being lowered.
#[derive(Default)]
struct Flow {
    place: PlaceId,
    block: BlockId,
    /// What its options and threads keep.
    locals: KeptId,
    /// What its calls keep, once one needs to.
    kept_by_calls: Option<KeptId>,
    /// The slots for values that must outlast a call, and how many of them the statement has used.
    spills: Vec<VarId>,
    spills_used: usize,
    /// How many diverts it has had so far, which tells a loose end.
    diverts: usize,
    /// The latest statement, which is where play falls off.
    last: Span,
    /// How many of the coming gathers have their labels placed.
    gathers_placed: usize,
    /// How many it has had so far.
    shuffles: usize,
    takes_references: bool,
    /// Whether its lines may be lowered again, and must then be the same lines.
    shares_lines: bool,
    /// How many braces are open. A choice in braces cannot go on at a gather outside them.
    block_depth: usize,
}

/// What is made once, on first use.
#[derive(Default)]
struct Made<'a> {
    lines: HashMap<Span, LineId>,
    blanks: HashMap<&'a str, LineId>,
    printers: HashMap<ExprId, LineId>,
    marks: HashMap<Span, ThingId>,
    sequences: HashMap<Span, VarId>,
    items: HashMap<(usize, usize), ExprId>,
    whole_lists: HashMap<usize, ExprId>,
    functions: HashMap<Builtin, FunctionId>,
    failures: HashMap<&'static str, FailureId>,
    /// By how many arguments are given, and whether it is a call.
    switches: HashMap<(usize, bool), SwitchId>,
    /// For the visits and for the age: that of each place that a variable may hold, by its name.
    counts: [Option<counts::Table>; 2],
}

pub(super) fn lower<'a>(survey: &'a Survey<'a>, main: &'a Source, builder: &'a mut Builder) {
    reserve(survey.script, builder);
    let (style, wording) = text::looks(builder);
    let mut lowering = Lowering {
        script: survey.script,
        survey,
        style,
        wording,
        marks: builder.story.groups.push("chosen"),
        builder,
        main,
        places: Vec::with_capacity(survey.places.len()),
        locals: Vec::new(),
        globals: Vec::new(),
        lists: Vec::new(),
        flow: Flow::default(),
        is_live: true,
        is_jumped_to: Vec::new(),
        output: text::Known::Nothing,
        within: text::Within::Line,
        copies: flows::Copies::default(),
        made: Made::default(),
        next_turn: None,
        scratch: String::new(),
    };
    lowering.declare();
    lowering.flows();
    lowering.rules();
}

/// Makes about as much room as a game needs, since growing the tables step by step is a good part of compiling.
fn reserve(script: &Script, builder: &mut Builder) {
    let story = &mut builder.story;
    let variables = script.places.len() + script.globals.len() + script.locals.len();
    story.variables.0.reserve(variables);
    story.variable_ids.reserve(variables);
    story.blocks.0.reserve(script.flows.len() + 2);
    story.mentions.reserve(script.references.len());
    story.signatures.reserve(script.flows.len());
    builder.expect_exprs(2 * variables);
    builder.unit().names.reserve(script.flows.len());
}

impl<'a> Lowering<'a> {
    fn text(&self, span: Span) -> &'a str {
        self.survey.names.text(span)
    }

    fn meaning(&self, reference: usize) -> Meaning {
        self.survey.meanings[reference]
    }

    fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.builder.report(Fault::error(span, message).hint(hint));
    }

    fn note_jump(&mut self, to: Addr) {
        if to.index() >= self.is_jumped_to.len() {
            self.is_jumped_to.resize(2 * to.index() + 1, false);
        }
        self.is_jumped_to[to.index()] = true;
    }

    #[inline]
    fn emit(&mut self, op: Op) {
        if let Op::Jump(to) | Op::JumpUnless(_, to) = op {
            self.note_jump(to);
        }
        self.is_live = !matches!(op, Op::Jump(_) | Op::End | Op::Fail(_));
        self.builder.emit(op);
    }

    /// Jumps, unless play cannot get here.
    fn go_on_at(&mut self, label: Addr) {
        if self.is_live {
            self.emit(Op::Jump(label));
        }
    }

    /// Places a label to which only the instructions so far can jump.
    fn rejoin(&mut self, label: Addr) {
        self.builder.place(label);
        self.is_live |= self.is_jumped_to.get(label.index()) == Some(&true);
    }

    /// Places a label to which play may come from anywhere.
    fn open(&mut self, label: Addr) {
        self.builder.place(label);
        (self.is_live, self.output) = (true, text::Known::Nothing);
    }

    fn when(&mut self, condition: ExprId, then: impl FnOnce(&mut Self)) {
        let after = self.builder.label();
        self.emit(Op::JumpUnless(condition, after));
        then(self);
        self.rejoin(after);
    }

    fn set(&mut self, variable: VarId, value: impl Into<Value>) {
        let value = self.builder.constant(value);
        self.emit(Op::Set(variable, value));
    }

    fn copy(&mut self, to: VarId, from: VarId) {
        let value = self.builder.read(from);
        self.emit(Op::Set(to, value));
    }

    fn fail(&mut self, message: &'static str, hint: &'static str) {
        let story = &mut self.builder.story;
        let failure = *self.made.failures.entry(message).or_insert_with(|| {
            let failing = Failing { message: story.keep(message), hint: story.keep(hint) };
            story.failures.push(failing)
        });
        self.emit(Op::Fail(failure));
    }

    /// The variable called `#FILE#PATH#WHAT`.
    fn own_variable(&mut self, place: PlaceId, what: &[&str], scope: Scope, initial: impl Into<Value>) -> VarId {
        let mut name = std::mem::take(&mut self.scratch);
        name.clear();
        name.extend(["#", &self.main.name, "#"]);
        self.survey.names.write_path(place, &mut name);
        name.push('#');
        name.extend(what.iter().copied());
        let variable = self.builder.intern_variable(&name, scope);
        self.builder.story.variables[variable].initial = initial.into();
        self.scratch = name;
        variable
    }

    /// A local that the whole story shares.
    fn shared_local(&mut self, what: &str) -> VarId {
        self.own_variable(TOP, &[what], Scope::Local, Value::Null)
    }
}
