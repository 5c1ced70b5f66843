//! From a file's lines to instructions.

mod code;
mod conditions;
mod entry;
mod flow;
mod lines;
mod menu;
mod sentences;

use std::sync::Arc;

use foldhash::HashMap;

use self::flow::{Flow, Step};
use super::outline::Outline;
use super::syntax::{Action, Item, Statement, Target};
use crate::formats::Options;
use crate::formats::TextTable;
use crate::source::names::nfc;
use crate::source::{Fault, Source};
use crate::story::{
    Access, Addr, BlockId, BlockKind, Builder, Cue, ExprId, FunctionId, GroupId, Op, Text, Value, VarId,
};

pub(super) struct Lowering<'a> {
    source: &'a Source,
    builder: &'a mut Builder,
    options: &'a Options,
    outline: Outline,
    table: Option<Arc<TextTable>>,
    /// By the call, without white space.
    pins: HashMap<String, &'a Value>,

    /// Hidden variables. All yack files share them, since one conversation is held at a time.
    actor: VarId,
    parrot_off: Option<VarId>,
    limit: Option<VarId>,
    init: Option<entry::Init>,
    /// The variables that the run of `init` may set.
    set_by_init: Vec<VarId>,
    /// By [`conditions::Lifetime`].
    groups: [Option<GroupId>; 3],
    format: Option<FunctionId>,

    /// The open block, once there is one.
    block: Option<BlockId>,
    /// The blocks that a conversation may begin at.
    entrances: Vec<BlockId>,
    /// Each `override` that names no label of this file.
    far_skips: Vec<(Addr, Target<'a>)>,
    /// How many temporaries are in use.
    temporaries: usize,
    /// The limit, where play cannot have come without passing the line that sets it.
    sure_limit: Option<u64>,
    /// Counts the filled slots, within a menu that needs to.
    filled: Option<VarId>,
    /// Who says the line that is being lowered.
    speaker: Text,
}

impl<'a> Lowering<'a> {
    pub fn new(
        source: &'a Source,
        builder: &'a mut Builder,
        options: &'a Options,
        outline: Outline,
        table: Option<Arc<TextTable>>,
    ) -> Self {
        let actor = if outline.sets_actor { builder.hidden("actor") } else { VarId::FIRST_ACTOR };
        // For a save from before the file had any `dialog`.
        builder.story.variables[actor].initial = builder.story[VarId::FIRST_ACTOR].initial.clone();
        let pins = options.settings.iter().filter(|setting| code::is_call(&setting.name));
        Self {
            pins: pins.map(|pin| (code::pin_key(&pin.name), &pin.value)).collect(),
            actor,
            parrot_off: outline.sets_parrot.then(|| builder.hidden("parrot off")),
            limit: outline.lowest_limit.map(|_| builder.hidden("limit")),
            init: (!outline.reached_by_init.is_empty()).then(|| entry::Init::new(builder)),
            set_by_init: Vec::new(),
            groups: [None; 3],
            format: None,
            block: None,
            entrances: Vec::new(),
            far_skips: Vec::new(),
            temporaries: 0,
            sure_limit: None,
            filled: None,
            speaker: Text::default(),
            source,
            builder,
            options,
            outline,
            table,
        }
    }

    pub fn file(mut self, items: impl Iterator<Item = Item<'a>>) {
        // Choices and `if` blocks wait here until the line that ends them is known.
        let mut stretch: Vec<Step<'a>> = Vec::new();
        let (mut depth, mut section, mut follows_label, mut in_init) = (0_usize, 0, false, false);
        for item in items {
            let is_alone = depth == 0;
            let (step, is_alone) = match item {
                Item::Blank => continue,
                Item::Label { name, .. } => {
                    let is_first = !std::mem::replace(&mut follows_label, true);
                    let step = Step::Label { name, stops_init: is_first && in_init };
                    section += usize::from(is_first);
                    in_init = self.outline.reached_by_init.get(section) == Some(&true);
                    (step, is_alone)
                }
                Item::Statement(statement) => {
                    follows_label = false;
                    if section == 0 && self.block.is_none() {
                        self.open_block("(top)", None);
                    }
                    match statement.action {
                        Action::If => depth += 1,
                        Action::EndIf => depth -= 1,
                        _ => {}
                    }
                    let is_alone = is_alone && !matches!(statement.action, Action::If | Action::Choice { .. });
                    (Step::Statement { statement, in_init }, is_alone)
                }
            };
            if is_alone {
                self.stretch(&mut stretch);
            }
            self.follow_limit(&step, is_alone);
            if is_alone {
                self.step(&step);
            } else {
                stretch.push(step);
            }
        }
        self.stretch(&mut stretch);
        if self.block.is_some() {
            self.end(in_init);
        }
        self.entries();
        self.warn_of_tags_that_name_variables();
    }

    fn follow_limit(&mut self, step: &Step<'a>, is_alone: bool) {
        match step {
            Step::Label { .. } => self.sure_limit = None,
            Step::Statement { statement, .. } => {
                if let Action::Limit(most) = statement.action {
                    self.sure_limit = (is_alone && statement.conditions.is_empty()).then_some(most);
                }
            }
        }
    }

    /// Lowers and empties a run of choices and whole `if` blocks.
    fn stretch(&mut self, steps: &mut Vec<Step<'a>>) {
        if steps.is_empty() {
            return;
        }
        if self.is_plain_menu(steps) {
            self.plain_menu(steps);
            return steps.clear();
        }
        let mut flow = Flow::new(steps, self.builder);
        let mut order = flow.heads().into_iter().peekable();
        while let Some(index) = order.next() {
            self.builder.place(flow.arrival(index));
            if flow.is_in_menu(index) {
                self.menu(&mut flow, index);
                continue;
            }
            match flow.otherwise(index) {
                Some(otherwise) => _ = self.test(&flow, index, flow.arrival(otherwise)),
                None => self.step(&steps[index]),
            }
            if flow.next(index) != order.peek().copied().unwrap_or(steps.len()) {
                self.builder.emit(Op::Jump(flow.arrival(flow.next(index))));
            }
        }
        self.builder.place(flow.arrival(steps.len()));
        steps.clear();
    }

    fn step(&mut self, step: &Step<'a>) {
        match *step {
            Step::Label { name, stops_init } => {
                self.stop_init(stops_init);
                self.label(name);
            }
            Step::Statement { ref statement, in_init } if statement.conditions.is_empty() => {
                self.act(statement, in_init)
            }
            Step::Statement { ref statement, in_init } => {
                let skipped = self.builder.label();
                let marks = self.conditions(statement, None, skipped);
                marks.iter().for_each(|mark| self.builder.emit(Op::Put(mark.pair)));
                self.act(statement, in_init);
                self.builder.place(skipped);
            }
        }
    }

    /// Opens a block that a conversation may begin at. Only one with a label is the writer's.
    fn open_block(&mut self, name: &str, label: Option<&str>) -> BlockId {
        let block = match label {
            Some(label) => self.builder.block(name, self.source.span(label), BlockKind::Passage),
            None => self.builder.block(name, self.source.range(0, 0), BlockKind::Hidden),
        };
        self.entrances.push(block);
        *self.block.insert(block)
    }

    fn label(&mut self, name: &str) {
        let block = self.open_block(name, Some(name));
        if let Some(earlier) = self.builder.unit().names.insert(nfc(name).into(), block) {
            let line = self.builder.line_number(self.builder.story[earlier].span);
            let message = format!("There is already a label called `{name}`, on line {line}. Jumps go to the last.");
            let reason = format!(
                "line {} has a label of the same name, and jumps go there",
                self.builder.line_number(self.builder.at)
            );
            let fault = Fault::warning(self.builder.at, message).hides(self.builder.story[earlier].span, reason);
            self.builder.report(fault.hint("Give one of the two another name."));
        }
    }

    /// What the statement does once its conditions hold.
    fn act(&mut self, statement: &Statement<'a>, in_init: bool) {
        self.builder.at = self.source.span(statement.written);
        let first_mention = self.builder.story.mentions.len();
        match statement.action {
            Action::Say { actor, text, then } => {
                self.say(actor, text);
                then.into_iter().for_each(|target| self.jump(target, in_init));
            }
            Action::Jump(target) => self.jump(target, in_init),
            Action::Code(code) => self.run(code),
            Action::Block(code) => self.run_block(code),
            Action::Parrot(on) => self.set(self.parrot_off, if on { Value::Null } else { true.into() }),
            Action::Limit(most) => self.set(self.limit, i64::try_from(most).unwrap_or(i64::MAX)),
            Action::Dialog(actor) => {
                // Only an interned name can hold a mark.
                self.builder.name(&nfc(actor));
                self.set(Some(self.actor), &*nfc(actor));
            }
            Action::Override(target) if target.is_link || target.is_exit() => {
                self.far_skips.push((self.builder.story.ops.next_id(), target));
                self.builder.emit(Op::SkipsTo(None));
            }
            Action::Override(target) => {
                self.builder.link(target.raw, self.source.span(target.raw));
                self.builder.skip_to_latest_link();
            }
            Action::AllowObjects(allowed) => self.builder.cue(Cue::AllowObjects(allowed)),
            Action::ShutUp => self.builder.cue(Cue::ShutUp),
            Action::Pause(seconds) => self.builder.cue(Cue::Pause { seconds }),
            Action::WaitFor(actor) => {
                let actor = self.builder.str(&nfc(actor.unwrap_or_default()));
                self.builder.cue(Cue::WaitFor(actor));
            }
            Action::WaitWhile(code) => self.wait_while(code),
            // These are lowered with their stretch.
            Action::Choice { .. } | Action::If | Action::Else | Action::EndIf => {}
        }
        if in_init {
            let writes = self.builder.story.mentions[first_mention..].iter().filter(|it| it.access == Access::Write);
            self.set_by_init.extend(writes.map(|mention| mention.variable));
        }
    }

    fn jump(&mut self, target: Target<'_>, in_init: bool) {
        if target.is_exit() {
            return self.end(in_init);
        }
        let span = self.source.span(target.raw);
        let to = if target.is_link {
            self.abandon_init(in_init);
            self.builder.link_to_file(&target.name(), span)
        } else {
            self.builder.link(target.raw, span)
        };
        self.builder.emit(Op::Jump(to));
    }

    fn end(&mut self, in_init: bool) {
        self.stop_init(in_init);
        self.builder.emit(Op::End);
    }

    /// Sets the variable, if the file has a use for it.
    fn set(&mut self, variable: Option<VarId>, value: impl Into<Value>) {
        if let Some(variable) = variable {
            let value = self.builder.constant(value);
            self.builder.emit(Op::Set(variable, value));
        }
    }

    fn only_if(&mut self, condition: ExprId, emit: impl FnOnce(&mut Self)) {
        let after = self.builder.label();
        self.builder.emit(Op::JumpUnless(condition, after));
        emit(self);
        self.builder.place(after);
    }

    fn is_unset(&mut self, variable: VarId) -> ExprId {
        let value = self.builder.read(variable);
        self.builder.unary(crate::story::Unary::Not, value)
    }

    fn temporary(&mut self) -> VarId {
        self.temporaries += 1;
        self.builder.temporary(self.temporaries - 1)
    }

    /// Frees the temporaries that `emit` takes.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.temporaries;
        let result = emit(self);
        self.temporaries = before;
        result
    }
}
