//! How a format writes its part of a story.
//!
//! A format opens a block, adds lines, and emits instructions whose addresses are labels. Tables that need no care
//! are pushed to directly, as `builder.story.choices.push(…)`. [`Builder::finish`] turns labels into addresses.

mod finish;
mod rules;

use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::*;
use crate::source::names::nfc;
use crate::source::{Faults, Source, resolve};

/// Deeper expressions would overflow a small stack, in play or in the checker.
const DEEPEST_EXPRESSION: u32 = 250;
/// Expressions share their parts, so a short source could otherwise take for ever to evaluate.
const LARGEST_EXPRESSION: u32 = 1_000_000;
/// Making an undo point looks at all variables.
const MOST_VARIABLES: usize = 100_000;

const MOST_BYTES_RESERVED_FOR: usize = 16 << 20;

const UNPLACED: Addr = Addr(u32::MAX);

/// The expressions that are worth sharing.
#[derive(PartialEq, Eq, Hash)]
enum Simple {
    Integer(i64),
    Bool(bool),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
}

pub(crate) struct Builder {
    pub story: Compiled,
    pub faults: Faults,
    /// The source that new instructions and expressions come from.
    pub at: Span,
    /// Warnings to give if, in the end, no link in any file leads to their block.
    pub unless_linked: Vec<(BlockId, Fault)>,
    labels: Vec<Addr>,
    /// The depth and the size of each expression.
    measures: List<ExprId, (u32, u32)>,
    /// A story asks the same few things again and again, and one copy of each stays in the processor's cache.
    shared: HashMap<Simple, ExprId>,
    /// The same for each variable's value.
    readings: Vec<Option<ExprId>>,
    styles: HashMap<(Style, Option<Heading>), StyleId>,
    /// The instructions that note a skip, with the links that name its block.
    skips: Vec<(Addr, LinkId)>,
    /// See [`Builder::undeclared`]. Each has the unit that raised it.
    undeclared: Vec<(VarId, Value, Fault, usize)>,
    /// For each unit, the index of its first mention of a variable.
    first_mentions: Vec<usize>,
    rules: Option<Box<rules::Rules>>,
}

impl Builder {
    pub fn new() -> Self {
        let mut builder = Self {
            story: Compiled::default(),
            faults: Faults::default(),
            at: Span::default(),
            unless_linked: Vec::new(),
            labels: Vec::new(),
            measures: List::default(),
            shared: HashMap::default(),
            readings: Vec::new(),
            styles: HashMap::default(),
            skips: Vec::new(),
            undeclared: Vec::new(),
            first_mentions: Vec::new(),
            rules: None,
        };
        builder.name("");
        builder.style(Style::default(), None);
        for name in ["first actor", "run setup", "keep marks"] {
            builder.hidden(name);
        }
        builder.story.variables[VarId::FIRST_ACTOR].initial = "player".into();
        builder
    }

    pub fn report(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// Keeps a string. One that is a slice of the file that [`Builder::at`] lies in is not copied.
    #[inline]
    pub fn str(&mut self, text: &str) -> Str {
        self.story.sources[self.at.file].find(text).map_or_else(|| self.story.keep(text), Str::from)
    }

    pub fn name(&mut self, name: &str) -> NameId {
        if let Some(&id) = self.story.name_ids.get(name) {
            return id;
        }
        let id = self.story.names.push(name.into());
        self.story.name_ids.insert(self.story[id].clone(), id);
        id
    }

    pub fn style(&mut self, style: Style, heading: Option<Heading>) -> StyleId {
        *self.styles.entry((style, heading)).or_insert_with_key(|look| self.story.styles.push(look.clone()))
    }

    /// Notes a picture that the story may show.
    pub fn picture(&mut self, path: &str) -> Arc<str> {
        let name = self.name(path);
        let path = self.story[name].clone();
        self.story.pictures.push(path.clone());
        path
    }

    /// Notes a sound or a piece of music that the story may play.
    pub fn sound(&mut self, path: &str) -> Arc<str> {
        let name = self.name(path);
        let path = self.story[name].clone();
        self.story.sounds.push(path.clone());
        path
    }

    /// A line of constant narration, which stands at [`Builder::at`].
    pub fn line(&mut self, text: &str, style: StyleId) -> LineId {
        let text = Text::Constant(self.str(text));
        self.story.lines.push(Line { text, style, span: self.at, ..Line::default() })
    }

    /// The writer's variable of this name, which stands at this span.
    pub fn variable(&mut self, name: &str, span: Span, access: Access) -> VarId {
        let variable = self.intern_variable(&nfc(name), Scope::Story);
        self.story.mentions.push(Mention { variable, span, access });
        variable
    }

    /// Gives the variable this starting value and reports the warning, unless another unit turns out to set it.
    pub fn undeclared(&mut self, variable: VarId, initial: Value, warning: Fault) {
        self.undeclared.push((variable, initial, warning, self.story.units.len()));
    }

    /// See [`Scope::Hidden`]. A name that belongs to one file starts with `FILE#`, so that saves survive renaming it.
    pub fn hidden(&mut self, name: &str) -> VarId {
        self.intern_variable(&format!("#{name}"), Scope::Hidden)
    }

    /// A new [`Counter`] for the statement at this span, in the open block. It may hold any value.
    pub fn counter(&mut self, group: &'static str, span: Span) -> VarId {
        let variable = self.hidden(&format!("#counter {}", self.story.counters.len()));
        let block = BlockId::new(self.story.blocks.len().saturating_sub(1));
        self.story.counters.push(Counter { variable, group, block, span });
        variable
    }

    /// See [`Scope::Temporary`]. All formats share them, so count from 0 again in each statement.
    pub fn temporary(&mut self, index: usize) -> VarId {
        // A rule is tested between a line's code and the line.
        let owner = if self.is_in_a_rule() { "rules: " } else { "" };
        self.intern_variable(&format!("##{owner}{index}"), Scope::Temporary)
    }

    pub fn intern_variable(&mut self, name: &str, scope: Scope) -> VarId {
        if let Some(&id) = self.story.variable_ids.get(name) {
            return id;
        }
        if self.story.variables.len() == MOST_VARIABLES {
            let message = format!("This story has over {MOST_VARIABLES} variables.");
            self.report(Fault::error(self.at, message).hint("Use some of them for more than one thing."));
        }
        let name = Arc::<str>::from(name);
        let variable =
            Variable { name: name.clone(), scope, initial: Value::Null, may_be_the_games: false, is_typed: false };
        let id = self.story.variables.push(variable);
        self.story.variable_ids.insert(name, id);
        id
    }

    /// Adds an expression. One that is too deep or too large is reported, and becomes null.
    #[inline]
    pub fn expr(&mut self, expr: Expr) -> ExprId {
        match expr {
            Expr::Constant(value) => self.constant(value),
            Expr::Variable(variable) => self.read(variable),
            Expr::Unary(operator, a) => self.unary(operator, a),
            Expr::Binary(operator, a, b) => self.binary(operator, a, b),
            Expr::Has(_)
            | Expr::OptionCount
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::If(..)
            | Expr::Case(..)
            | Expr::Apply(..) => self.new_expr(expr),
        }
    }

    #[inline]
    fn shared(&mut self, key: Simple, expr: impl FnOnce() -> Expr) -> ExprId {
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let id = self.new_expr(expr());
        self.shared.insert(key, id);
        id
    }

    fn new_expr(&mut self, mut expr: Expr) -> ExprId {
        let measure = |parts: &mut dyn Iterator<Item = &ExprId>, all_are_evaluated: bool| {
            parts.map(|&part| self.measures[part]).fold((0, 0), |(depth, size): (u32, u32), part| {
                (depth.max(part.0), if all_are_evaluated { size.saturating_add(part.1) } else { size.max(part.1) })
            })
        };
        let (mut depth, mut size) = match &expr {
            Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) | Expr::OptionCount => (0, 0),
            Expr::Unary(_, a) => self.measures[*a],
            Expr::Binary(_, a, b) => measure(&mut [a, b].into_iter(), true),
            Expr::If(a, b, c) => measure(&mut [a, b, c].into_iter(), true),
            Expr::All(parts) | Expr::Any(parts) | Expr::Apply(_, parts) => measure(&mut parts.iter(), true),
            Expr::Case(_, cases, otherwise) => measure(&mut cases.values().chain([otherwise]), false),
        };
        if depth >= DEEPEST_EXPRESSION || size >= LARGEST_EXPRESSION {
            let fault = Fault::error(self.at, "This expression is too long, or too deeply nested.");
            self.report(fault.hint("Work it out in several steps, keeping the parts in variables."));
            (expr, depth, size) = (Expr::Constant(Value::Null), 0, 0);
        }
        self.measures.push((depth + 1, size + 1));
        self.story.exprs.push(expr)
    }

    /// Makes room for so many more expressions.
    pub fn expect_exprs(&mut self, count: usize) {
        self.story.exprs.0.reserve(count);
        self.measures.0.reserve(count);
        self.shared.reserve(count);
    }

    /// How many operators and operands it may take to work the expression out.
    pub fn size_of(&self, expr: ExprId) -> u32 {
        self.measures[expr].1
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> ExprId {
        let value = value.into();
        if let Value::Integer(n) = value {
            self.shared(Simple::Integer(n), || Expr::Constant(n.into()))
        } else if let Value::Bool(flag) = value {
            self.shared(Simple::Bool(flag), || Expr::Constant(flag.into()))
        } else {
            self.new_expr(Expr::Constant(value))
        }
    }

    pub fn read(&mut self, variable: VarId) -> ExprId {
        if self.readings.len() <= variable.index() {
            self.readings.resize(self.story.variables.len(), None);
        }
        self.readings[variable.index()].unwrap_or_else(|| {
            let reading = self.new_expr(Expr::Variable(variable));
            *self.readings[variable.index()].insert(reading)
        })
    }

    pub fn unary(&mut self, operator: Unary, operand: ExprId) -> ExprId {
        self.shared(Simple::Unary(operator, operand), || Expr::Unary(operator, operand))
    }

    pub fn binary(&mut self, operator: Binary, left: ExprId, right: ExprId) -> ExprId {
        self.shared(Simple::Binary(operator, left, right), || Expr::Binary(operator, left, right))
    }

    #[inline]
    pub fn emit(&mut self, op: Op) {
        if let Op::CallHost(call) = op {
            self.test_assertion(call);
        }
        if self.rules.is_some() { self.emit_watched(op) } else { self.push(op) }
    }

    #[inline]
    fn push(&mut self, op: Op) {
        self.story.ops.push(op);
        self.story.spans.push(self.at);
    }

    /// An address that is yet to be placed.
    #[inline]
    pub fn label(&mut self) -> Addr {
        self.labels.push(UNPLACED);
        Addr::new(self.labels.len() - 1)
    }

    /// Makes the label mean the next instruction.
    #[inline]
    pub fn place(&mut self, label: Addr) {
        self.labels[label.index()] = self.story.ops.next_id();
        self.rules_may_have_changed();
    }

    /// A label for the next instruction.
    pub fn here(&mut self) -> Addr {
        let label = self.label();
        self.place(label);
        label
    }

    /// Starts the code of a file. What it imports belongs to the same unit.
    pub fn begin_unit(&mut self, source: &Source, naming: Naming) {
        self.at = source.range(0, 0);
        self.first_mentions.push(self.story.mentions.len());
        // About as much room as prose needs, since growing the tables step by step is a good part of compiling.
        let lines = source.text.len().min(MOST_BYTES_RESERVED_FOR) / 48;
        self.story.lines.0.reserve(lines);
        self.story.ops.0.reserve(3 * lines);
        self.story.spans.0.reserve(3 * lines);
        self.labels.reserve(lines);
        let names = HashMap::default();
        self.story.units.push(Unit {
            file: source.id,
            naming,
            names,
            start: None,
            entrances: Vec::new(),
            is_held_again: false,
            members: Vec::new(),
            counts_every_block: false,
        });
    }

    pub fn cue(&mut self, cue: super::Cue) {
        let cue = self.story.cues.push(cue);
        self.emit(Op::Cue(cue));
    }

    /// The unit being compiled.
    pub fn unit(&mut self) -> &mut Unit {
        self.story.units.last_mut().expect("the compiler begins a unit before it calls a format")
    }

    /// Opens a block at the next instruction. The first one is where its file starts, unless the format says otherwise.
    pub fn block(&mut self, name: &str, span: Span, kind: BlockKind) -> BlockId {
        self.at = span;
        let (start, name, unit) = (self.here(), self.str(name), self.unit().file);
        let first_line = self.story.lines.next_id();
        let block = Block { unit, name, kind, span, start, entry: start, first_line, original: None };
        let block = self.story.blocks.push(block);
        self.unit().start.get_or_insert(block);
        block
    }

    /// Lets links reach the block by this name. If the name is taken, nothing changes and its block is the error.
    pub fn name_block(&mut self, name: &str, block: BlockId) -> Result<(), BlockId> {
        let unit = self.unit();
        match unit.names.entry((unit.naming.canonical)(nfc(name)).into()) {
            Entry::Occupied(taken) => return Err(*taken.get()),
            Entry::Vacant(free) => free.insert(block),
        };
        Ok(())
    }

    /// The line, from 1, on which a span starts: for messages that point to a second place.
    pub fn line_number(&self, span: Span) -> u32 {
        self.story.sources[span.file].line_at(span.start).0
    }

    /// A label for the block of this name in the same unit, which may be defined later or never.
    pub fn link(&mut self, name: &str, span: Span) -> Addr {
        self.add_link(None, name, span)
    }

    /// A label for `FILE` or `FILE#NAME`, relative to the span's file. The compiler follows it.
    pub fn link_to_file(&mut self, target: &str, span: Span) -> Addr {
        let (path, name) = target.split_once('#').unwrap_or((target, ""));
        match resolve(&self.story.sources[span.file].name, path.trim()) {
            Some(file) => self.add_link(Some(file.into()), name.trim(), span),
            None => {
                let fault = Fault::error(span, format!("`{path}` lies outside the story's folder."));
                self.report(fault.hint("Move that file into the folder of the story's main file."));
                self.here()
            }
        }
    }

    /// Emits [`Op::SkipsTo`] for the block that the latest link names.
    pub fn skip_to_latest_link(&mut self) {
        if let Some((link, _)) = self.story.links.iter().next_back() {
            self.skips.push((self.story.ops.next_id(), link));
        }
        self.emit(Op::SkipsTo(None));
    }

    fn add_link(&mut self, file: Option<Box<str>>, name: &str, span: Span) -> Addr {
        let (label, name, from) = (self.label(), self.str(name), self.unit().file);
        self.story.links.push(Link {
            span,
            from,
            file,
            name,
            label,
            block: None,
            near_file: None,
            is_in_a_flood: false,
        });
        label
    }
}
