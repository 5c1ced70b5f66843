//! From an intfic block to instructions: its text, then its effects, then its options, then its `->`.

use foldhash::HashMap;

use super::syntax::{Block, Condition, Statement};
use crate::formats::link;
use crate::source::names::with_plain_spaces;
use crate::source::{Fault, Source};
use crate::story::{
    Access, Addr, Binary, BlockKind, Builder, Choice, Expr, ExprId, Matching, Menu, Note, Op, Style, StyleId, Unary,
    VarId,
};

pub(super) struct Lowering<'a> {
    source: &'a Source,
    pub builder: &'a mut Builder,
    /// A story reads the same few variables again and again.
    readings: HashMap<(VarId, Unary), ExprId>,
}

/// A conditional on the way to a statement, and which of its branches that lies in.
type Turn = (ExprId, bool);

/// What a block does once its text is out, each with the conditions that it stands under.
#[derive(Default)]
struct Deferred<'s, 'a> {
    effects: Vec<(Option<ExprId>, &'a str, &'s Statement<'a>)>,
    jumps: Vec<(Option<ExprId>, &'a str, &'a str)>,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a Source, builder: &'a mut Builder) -> Self {
        Self { source, builder, readings: HashMap::default() }
    }

    pub fn block(&mut self, block: &Block<'_>) {
        let span = self.source.span(block.name);
        let id = self.builder.block(block.name, span, BlockKind::Passage);
        if let Err(first) = self.builder.name_block(block.name, id) {
            let line = self.builder.line_number(self.builder.story[first].span);
            let fault =
                Fault::error(span, format!("There is already a block called `{}`, on line {line}.", block.name));
            self.builder.report(fault.hint("Give one of the two another name."));
        }

        if self.builder.takes_notes() {
            self.note_markers(block);
        }

        let mut deferred = Deferred::default();
        for (line, statement) in &block.statements {
            self.text(line, statement, &mut Vec::new(), &mut deferred);
        }
        let last_text = self.builder.at;
        let routes = self.choose_jump(&deferred);
        self.effects(&deferred);
        self.options(block);

        for (condition, line, to) in routes {
            self.builder.at = self.source.span(line);
            self.guarded(condition, |this| this.builder.emit(Op::Jump(to)));
            if condition.is_none() {
                return;
            }
        }
        self.builder.at = last_text;
        self.builder.emit(Op::End);
    }

    fn note_markers(&mut self, block: &Block<'_>) {
        let marked = block.statements.iter().filter(|(_, statement)| !matches!(statement, Statement::Text(..)));
        for line in marked.map(|&(line, _)| line).chain(block.options.iter().map(|option| option.line)) {
            self.builder.note(self.source.span(&line[..line.floor_char_boundary(2)]), Note::Keyword);
        }
    }

    /// Emits the statement's text, and notes its effects and jumps for later.
    fn text<'s, 'b>(
        &mut self,
        line: &'b str,
        statement: &'s Statement<'b>,
        path: &mut Vec<Turn>,
        deferred: &mut Deferred<'s, 'b>,
    ) {
        match statement {
            Statement::Text(text, style) => {
                self.builder.at = self.source.span(text);
                let style =
                    if *style == Style::default() { StyleId::default() } else { self.builder.style(*style, None) };
                let line = self.builder.line(text, style);
                self.builder.emit(Op::Say(line));
            }
            Statement::SetFlag(..) | Statement::Add(..) => deferred.effects.push((self.all(path), line, statement)),
            Statement::Jump(target) => deferred.jumps.push((self.all(path), line, target)),
            Statement::If(conditional) => {
                self.builder.at = self.source.span(line);
                let (condition, otherwise) = (self.condition(&conditional.condition), self.builder.label());
                self.builder.emit(Op::JumpUnless(condition, otherwise));
                let mut branch = |this: &mut Self, statement, holds| {
                    path.push((condition, holds));
                    this.text(line, statement, path, deferred);
                    path.pop();
                };
                conditional.then.iter().for_each(|then| branch(self, then, true));
                let Some(statement) = &conditional.otherwise else { return self.builder.place(otherwise) };
                let end = self.builder.label();
                self.builder.emit(Op::Jump(end));
                self.builder.place(otherwise);
                branch(self, statement, false);
                self.builder.place(end);
            }
        }
    }

    fn all(&mut self, path: &[Turn]) -> Option<ExprId> {
        let turn =
            |&(condition, holds): &Turn| if holds { condition } else { self.builder.unary(Unary::Not, condition) };
        let parts: Box<[ExprId]> = path.iter().map(turn).collect();
        if parts.len() > 1 { Some(self.builder.expr(Expr::All(parts))) } else { parts.first().copied() }
    }

    /// The block's jumps, with conditions that can be tested after its effects.
    fn choose_jump<'b>(&mut self, deferred: &Deferred<'_, 'b>) -> Vec<(Option<ExprId>, &'b str, Addr)> {
        let mut routes: Vec<_> = deferred
            .jumps
            .iter()
            .map(|&(when, line, target)| (when, line, link(self.source, self.builder, target)))
            .collect();
        if deferred.effects.is_empty() {
            return routes;
        }
        // No event comes between here and the jump unless options are shown, and then no jump is taken. Only a save whose
        // menu has since been emptied gets there without these, and it takes the first jump that has no condition.
        for (index, (condition, line, _)) in routes.iter_mut().enumerate() {
            self.builder.at = self.source.span(line);
            *condition = condition.map(|condition| self.remember(condition, deferred.effects.len() + index));
        }
        routes
    }

    /// Keeps the condition's value as it is before the block's effects.
    fn remember(&mut self, condition: ExprId, index: usize) -> ExprId {
        let kept = self.builder.temporary(index);
        self.builder.emit(Op::Set(kept, condition));
        self.builder.read(kept)
    }

    fn effects(&mut self, deferred: &Deferred<'_, '_>) {
        let mut conditions = Vec::with_capacity(deferred.effects.len());
        for (index, &(condition, line, _)) in deferred.effects.iter().enumerate() {
            self.builder.at = self.source.span(line);
            conditions
                .push(condition.map(|condition| if index == 0 { condition } else { self.remember(condition, index) }));
        }
        for (&(_, line, statement), condition) in deferred.effects.iter().zip(conditions) {
            self.builder.at = self.source.span(line);
            let (variable, value) = match *statement {
                Statement::SetFlag(name, value) => (self.variable(name, Access::Write), self.builder.constant(value)),
                Statement::Add(name, amount) => {
                    let variable = self.variable(name, Access::Write);
                    let (before, amount) = (self.reading(variable, Unary::Count), self.builder.constant(amount));
                    (variable, self.builder.binary(Binary::Add, before, amount))
                }
                Statement::Text(..) | Statement::Jump(_) | Statement::If(_) => continue,
            };
            self.guarded(condition, |this| this.builder.emit(Op::Set(variable, value)));
        }
    }

    fn options(&mut self, block: &Block<'_>) {
        let (Some(first), Some(last)) = (block.options.first(), block.options.last()) else { return };
        let (collect, first_choice) = (self.builder.here(), self.builder.story.choices.next_id());
        for option in &block.options {
            self.builder.at = self.source.span(option.line);
            let path: Vec<Turn> = option.conditions.iter().map(|condition| (self.condition(condition), true)).collect();
            let condition = self.all(&path);
            let choice = Choice {
                line: self.builder.line(option.text, StyleId::default()),
                target: link(self.source, self.builder, option.target),
                leads_to: self.builder.str(option.target),
                keywords: self.builder.str(option.keywords),
                ..Choice::default()
            };
            let choice = self.builder.story.choices.push(choice);
            self.guarded(condition, |this| this.builder.emit(Op::Offer(choice)));
        }
        let span = self.source.span(first.line).to(self.source.span(last.line));
        let choices = first_choice..self.builder.story.choices.next_id();
        let menu = self.builder.story.menus.push(Menu {
            choices,
            is_open: false,
            matching: Matching::Loose(super::words::LISTS),
            otherwise: None,
            collect,
            span,
        });
        self.builder.at = self.source.span(first.line);
        self.builder.emit(Op::Ask(menu));
    }

    fn guarded(&mut self, condition: Option<ExprId>, emit: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return emit(self) };
        let after = self.builder.label();
        self.builder.emit(Op::JumpUnless(condition, after));
        emit(self);
        self.builder.place(after);
    }

    fn condition(&mut self, condition: &Condition<'_>) -> ExprId {
        let variable = self.variable(condition.variable, Access::Read);
        let Some((comparison, amount)) = condition.comparison else { return self.reading(variable, Unary::Flag) };
        let (count, amount) = (self.reading(variable, Unary::Count), self.builder.constant(amount));
        self.builder.binary(comparison, count, amount)
    }

    fn variable(&mut self, name: &str, access: Access) -> VarId {
        self.builder.variable(&with_plain_spaces(name.into()), self.source.span(name), access)
    }

    fn reading(&mut self, variable: VarId, how: Unary) -> ExprId {
        *self.readings.entry((variable, how)).or_insert_with(|| {
            let value = self.builder.read(variable);
            self.builder.unary(how, value)
        })
    }
}
