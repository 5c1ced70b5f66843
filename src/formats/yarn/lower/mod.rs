//! From nodes to instructions. Each title is one block.

mod expressions;
mod flow;
mod lines;
mod saliency;
mod visits;

use foldhash::HashMap;

use self::expressions::Expansions;
use self::flow::Detours;
use self::saliency::Candidate;
use self::visits::Visits;
use super::markup::{Marked, Part};
use super::syntax::{Action, Branch, Condition, Expression, Item, Node, Speech, Statement, Target};
use super::titles::Titles;
use super::types::{Declarations, Typed};
use crate::source::Span;
use crate::source::names::nfc;
use crate::story::{
    Addr, BlockId, BlockKind, Builder, Choice, ChoiceId, Cue, Expr, ExprId, FunctionId, GroupId, Id, Mark, Matching,
    Menu, Note, Op, Pair, Setting, Signature, Thing, Unary, VarId, WordingId,
};

/// What the passes before this one have found.
#[derive(Clone, Copy)]
pub(super) struct Known<'l, 'a> {
    pub titles: &'l Titles<'l, 'a>,
    pub declarations: &'l Declarations<'l, 'a>,
    pub typed: &'l Typed,
    pub language: &'l str,
    pub settings: &'l [Setting],
}

struct Lowering<'l, 'a> {
    known: Known<'l, 'a>,
    builder: &'l mut Builder,
    /// That of the first title. The others follow it in order.
    first_block: BlockId,
    /// Where each title starts.
    starts: Vec<Addr>,
    /// The index of the title that is being lowered, and its node.
    title: usize,
    node: &'l Node<'a>,
    visits: Visits,
    detours: Detours,
    expansions: Expansions,
    /// By the span of their `once`.
    marks: HashMap<Span, Pair>,
    spent: GroupId,
    /// By [`Part`].
    wordings: [WordingId; 3],
    /// Reads each line's markup in advance, to warn of its faults.
    proofreader: Marked,
    functions: HashMap<&'a str, FunctionId>,
    /// How many are in use.
    temporaries: usize,
}

pub(super) fn lower<'a>(known: Known<'_, 'a>, rules: &[Expression<'a>], builder: &mut Builder) {
    let Some(first) = known.titles.groups.first() else { return };
    let wording = |part| builder.story.wordings.push(Box::new(Marked::new(part, known.language)));
    let mut lowering = Lowering {
        wordings: [Part::Whole, Part::Speaker, Part::Speech].map(wording),
        proofreader: Marked::new(Part::Whole, known.language),
        first_block: builder.story.blocks.next_id(),
        starts: known.titles.groups.iter().map(|_| builder.label()).collect(),
        title: 0,
        node: first[0],
        visits: Visits::new(known, builder),
        detours: Detours::new(known),
        expansions: Expansions::default(),
        marks: HashMap::default(),
        spent: builder.story.groups.push("spent"),
        functions: HashMap::default(),
        temporaries: 0,
        known,
        builder,
    };
    lowering.check_strategy();
    lowering.story();
    for rule in rules {
        // A rule is tested between a line's values and the line, so it must leave their temporaries alone.
        lowering.temporaries = usize::MAX / 2;
        lowering.builder.begin_rule();
        let is_broken = lowering.expression(rule);
        lowering.builder.end_rule(is_broken);
    }
}

impl<'l, 'a> Lowering<'l, 'a> {
    fn story(&mut self) {
        let groups = &self.known.titles.groups;
        // `has_any_content` may ask for a node's mark before its block is open.
        for (title, group) in groups.iter().enumerate() {
            for node in group {
                (self.title, self.node) = (title, node);
                node.when.iter().for_each(|condition| self.add_mark(condition, &node.body));
            }
        }
        groups.iter().enumerate().for_each(|(title, group)| self.titled(title, group));
        self.count_abandoned_detours();

        let start = self.known.titles.find("Start").unwrap_or(0);
        let entrances = self.known.titles.entrances(start).into_iter().map(|title| self.block(title)).collect();
        let start = self.block(start);
        let unit = self.builder.unit();
        (unit.start, unit.entrances, unit.is_held_again) = (Some(start), entrances, true);
    }

    fn block(&self, title: usize) -> BlockId {
        BlockId::new(self.first_block.index() + title)
    }

    fn titled(&mut self, title: usize, group: &'l [&'l Node<'a>]) {
        let first = group[0];
        (self.title, self.node) = (title, first);
        let block = self.builder.block(first.title, first.source.span(first.title), BlockKind::Passage);
        self.builder.place(self.starts[title]);
        _ = self.builder.name_block(first.title, block);
        let signature = Signature {
            visits: self.visits.counter(first.title),
            tags: group.iter().flat_map(|node| &node.tags).map(|&tag| tag.to_owned()).collect(),
            ..Signature::default()
        };
        if signature.visits.is_some() || !signature.tags.is_empty() {
            self.builder.story.signatures.insert(block, signature);
        }
        if let ([_], []) = (group, &first.when[..]) {
            self.body(&first.body);
            self.builder.at = first.end;
            return self.leave();
        }
        let candidate = |node: &&'l Node<'a>| Candidate {
            span: node.body.first().map_or(node.end, |statement| statement.span),
            conditions: &node.when,
        };
        self.pick(&group.iter().map(candidate).collect::<Vec<_>>(), |this, index| {
            this.node = group[index];
            this.builder.note(this.node.source.span(this.node.title), Note::Alias(block));
            this.body(&this.node.body);
            this.builder.at = this.node.end;
            this.count_own_visit();
        });
        self.builder.at = self.node.end;
        self.count_titles_visit();
        self.go_back();
    }

    fn body(&mut self, body: &'l [Statement<'a>]) {
        for (index, statement) in body.iter().enumerate() {
            let is_before_options = matches!(body.get(index + 1), Some(Statement { action: Action::Options(_), .. }));
            (self.builder.at, self.temporaries) = (statement.span, 0);
            self.statement(statement, is_before_options);
        }
    }

    fn statement(&mut self, statement: &'l Statement<'a>, is_before_options: bool) {
        match &statement.action {
            Action::Say(speech) => match &speech.condition {
                None => self.say(speech, is_before_options),
                Some(condition) => {
                    self.add_mark(condition, std::slice::from_ref(statement));
                    let (holds, after) = (self.holds(condition), self.builder.label());
                    self.builder.emit(Op::JumpUnless(holds, after));
                    self.spend(condition);
                    self.builder.at = statement.span;
                    self.say(speech, is_before_options);
                    self.builder.place(after);
                }
            },
            Action::Options(items) => self.options(items),
            Action::LineGroup(items) => self.line_group(items),
            Action::Branches(branches) => self.branches(branches),
            Action::Set(variable, value) => {
                let (variable, value) = (self.variable(variable.name), self.expression(value));
                self.builder.emit(Op::Set(variable, value));
            }
            Action::Declare(..) | Action::Enum(..) => {}
            Action::Call(call) => self.call_for_effect(call),
            Action::Jump(target) => self.jump(target),
            Action::Detour(target) => self.detour(target),
            Action::Return => self.leave(),
            Action::Stop => {
                self.abandon();
                self.builder.emit(Op::End);
            }
            Action::Wait(seconds) => {
                let cue = match seconds.literal().and_then(|seconds| seconds.number().ok()) {
                    Some(seconds) => Cue::Pause { seconds },
                    None => {
                        let seconds = self.expression(seconds);
                        Cue::PauseIn(self.stored(seconds))
                    }
                };
                self.builder.cue(cue);
            }
            Action::Command(text) => self.command(text),
        }
    }

    fn branches(&mut self, branches: &'l [Branch<'a>]) {
        let after = self.builder.label();
        for (index, Branch { condition, body }) in branches.iter().enumerate() {
            let next = self.builder.label();
            if condition.is_once || condition.test.is_some() {
                self.add_mark(condition, body);
                let holds = self.holds(condition);
                self.builder.emit(Op::JumpUnless(holds, next));
                self.spend(condition);
            }
            self.body(body);
            if index + 1 < branches.len() {
                self.builder.emit(Op::Jump(after));
            }
            self.builder.place(next);
        }
        self.builder.place(after);
    }

    fn options(&mut self, items: &'l [Item<'a>]) {
        let (collect, after, first) = (self.builder.here(), self.builder.label(), self.builder.story.choices.next_id());
        for item in items {
            (self.builder.at, self.temporaries) = (item.span, 0);
            let (line, leads_to) = (self.option(&item.speech), self.builder.str(destination(&item.body)));
            let target = self.builder.label();
            let choice = self.builder.story.choices.push(Choice { line, target, leads_to, ..Choice::default() });
            let Some(condition) = &item.speech.condition else {
                self.builder.emit(Op::Offer(choice));
                continue;
            };
            self.add_items_mark(item);
            let (holds, fails, next) = (self.holds(condition), self.builder.label(), self.builder.label());
            self.builder.emit(Op::JumpUnless(holds, fails));
            self.builder.at = item.span;
            self.builder.emit(Op::Offer(choice));
            self.builder.emit(Op::Jump(next));
            self.builder.place(fails);
            self.builder.emit(Op::Withhold(choice));
            self.builder.place(next);
        }
        let (choices, span) =
            (first..self.builder.story.choices.next_id(), items[0].span.to(items[items.len() - 1].span));
        let menu = Menu { choices, matching: Matching::WholeText, otherwise: None, collect, span, is_open: false };
        let menu = self.builder.story.menus.push(menu);
        self.builder.at = items[0].span;
        self.builder.emit(Op::Ask(menu));
        for (index, item) in items.iter().enumerate() {
            // With nothing to pick, or at the end of the option before.
            self.builder.emit(Op::Jump(after));
            self.builder.place(self.builder.story[ChoiceId::new(first.index() + index)].target);
            self.builder.at = item.span;
            item.speech.condition.iter().for_each(|condition| self.spend(condition));
            self.body(&item.body);
        }
        self.builder.place(after);
    }

    fn line_group(&mut self, items: &'l [Item<'a>]) {
        items.iter().for_each(|item| self.add_items_mark(item));
        let candidate = |item: &'l Item<'a>| Candidate {
            span: item.span,
            conditions: item.speech.condition.as_deref().map_or(&[], std::slice::from_ref),
        };
        self.pick(&items.iter().map(candidate).collect::<Vec<_>>(), |this, index| {
            this.say(&items[index].speech, false);
            this.body(&items[index].body);
        });
    }

    /// Gives a `once` the mark that spends it. A save knows that by the first line that it guards.
    fn add_mark(&mut self, condition: &Condition<'a>, guarded: &[Statement<'a>]) {
        if condition.is_once {
            let speech = guarded.iter().find_map(|statement| statement.speeches().next());
            let otherwise = guarded.first().map_or(condition.span, |statement| statement.span);
            self.mark(condition, speech, otherwise, destination(guarded));
        }
    }

    fn add_items_mark(&mut self, item: &Item<'a>) {
        if let Some(condition) = item.speech.condition.as_ref().filter(|condition| condition.is_once) {
            self.mark(condition, Some(&item.speech), item.span, destination(&item.body));
        }
    }

    fn mark(&mut self, condition: &Condition<'a>, speech: Option<&Speech<'a>>, otherwise: Span, leads_to: &str) {
        let unspoken = || &self.node.source.text[otherwise.start as usize..otherwise.end as usize];
        let name = self.builder.str(speech.map_or_else(unspoken, |speech| speech.text.written));
        let mark = Some(Mark { block: self.block(self.title), leads_to: self.builder.str(leads_to) });
        let thing = Thing { group: self.spent, name, unit: self.builder.unit().file, mark };
        let thing = self.builder.story.things.push(thing);
        self.marks.insert(condition.span, thing.into());
        if let Some(id) = speech.and_then(|speech| speech.tag("line:")) {
            let id = self.builder.str(id);
            self.builder.story.mark_ids.insert(thing, id);
        }
    }

    /// It leaves [`Builder::at`] at the condition.
    fn holds(&mut self, condition: &Condition<'a>) -> ExprId {
        self.builder.at = condition.span;
        let mut parts = Vec::new();
        if condition.is_once {
            let is_spent = self.builder.expr(Expr::Has(self.marks[&condition.span]));
            parts.push(self.builder.unary(Unary::Not, is_spent));
        }
        parts.extend(condition.test.as_ref().map(|test| self.expression(test)));
        self.all(parts)
    }

    fn all(&mut self, parts: Vec<ExprId>) -> ExprId {
        match parts[..] {
            [] => self.builder.constant(true),
            [only] => only,
            _ => self.builder.expr(Expr::All(parts.into())),
        }
    }

    fn spend(&mut self, condition: &Condition<'a>) {
        if condition.is_once {
            self.builder.emit(Op::Put(self.marks[&condition.span]));
        }
    }

    fn variable(&mut self, name: &str) -> VarId {
        self.builder.intern_variable(&nfc(name), crate::story::Scope::Story)
    }

    fn temporary(&mut self) -> VarId {
        self.temporaries += 1;
        self.builder.temporary(self.temporaries - 1)
    }

    /// A new temporary that holds the value.
    fn stored(&mut self, value: ExprId) -> VarId {
        let variable = self.temporary();
        self.builder.emit(Op::Set(variable, value));
        variable
    }
}

/// The node that these statements end by jumping to, or nothing.
fn destination<'a>(body: &[Statement<'a>]) -> &'a str {
    if let Some(Statement { action: Action::Jump(Target::Named(title)), .. }) = body.last() { title } else { "" }
}
