//! A statement's conditions, and the marks that its once-conditions leave.

use super::Lowering;
use super::flow::Flow;
use crate::formats::yack::syntax::{Action, Condition, Statement};
use crate::source::names::nfc;
use crate::story::{Access, Addr, Binary, Expr, ExprId, Holder, Mark, Op, Pair, Thing, ThingId, Unary};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lifetime {
    Conversation,
    /// One conversation, and only for one actor.
    Actor,
    Ever,
}

/// What saves call the marks of each lifetime.
const GROUPS: [&str; 3] = ["once", "temponce", "onceever"];

/// A line has one for each lifetime that its conditions name.
pub(super) struct Marking {
    pub pair: Pair,
    lifetime: Lifetime,
    /// Whether a choice gets it by taking its slot, and not only by being picked.
    pub by_offering: bool,
}

impl<'a> Lowering<'a> {
    /// Jumps to `failed` unless all hold. `first_inside` is the statement after an `if`.
    pub(super) fn conditions(
        &mut self,
        statement: &Statement<'a>,
        first_inside: Option<&Statement<'a>>,
        failed: Addr,
    ) -> Vec<Marking> {
        let mut marks = Vec::<Marking>::new();
        for &condition in &statement.conditions {
            self.builder.at = self.source.span(statement.whole);
            let mut unmarked = |lifetime, by_offering| {
                let index = marks.iter().position(|mark| mark.lifetime == lifetime).unwrap_or_else(|| {
                    marks.push(Marking { pair: self.mark(statement, first_inside, lifetime), lifetime, by_offering });
                    marks.len() - 1
                });
                marks[index].by_offering |= by_offering;
                let marked = self.builder.expr(Expr::Has(marks[index].pair));
                self.builder.unary(Unary::Not, marked)
            };
            let holds = match condition {
                Condition::Once => unmarked(Lifetime::Conversation, false),
                Condition::ShowOnce => unmarked(Lifetime::Conversation, true),
                Condition::TempOnce => unmarked(Lifetime::Actor, true),
                Condition::OnceEver => unmarked(Lifetime::Ever, false),
                Condition::ShowOnceEver => unmarked(Lifetime::Ever, true),
                Condition::Actor(name) => self.actor_test(name),
                Condition::Code(code) => self.condition(code),
            };
            self.builder.emit(Op::JumpUnless(holds, failed));
        }
        self.builder.at = self.source.span(statement.written);
        marks
    }

    /// An `if` line.
    pub(super) fn test(&mut self, flow: &Flow<'_, 'a>, index: usize, failed: Addr) -> Vec<Marking> {
        let Some(statement) = flow.statement(index) else { return Vec::new() };
        let marks = self.conditions(statement, flow.statement(index + 1), failed);
        marks.iter().for_each(|mark| self.builder.emit(Op::Put(mark.pair)));
        marks
    }

    fn actor_test(&mut self, name: &str) -> ExprId {
        let (actor, named) = (self.builder.read(self.actor), self.builder.constant(&*nfc(name)));
        let is_current = self.builder.binary(Binary::Equal, actor, named);
        let variable = self.variable(name, self.source.span(name), Access::Read);
        let is_true = self.builder.read(variable);
        self.builder.expr(Expr::Any([is_current, is_true].into()))
    }

    fn mark(&mut self, statement: &Statement<'a>, first_inside: Option<&Statement<'a>>, lifetime: Lifetime) -> Pair {
        // Every `if` reads the same without its conditions, so a save knows it by what it guards.
        let (name, target) = match (statement.action, first_inside) {
            (Action::Choice { text, target, .. }, _) => (text.words(), Some(target)),
            (Action::Say { actor, text, then }, _) => (format!("{actor}: {}", text.words()).into(), then),
            (action, Some(inside)) => (format!("{action} … {}", inside.action).into(), None),
            (action, None) => (action.to_string().into(), action.jump()),
        };
        let groups = &mut self.builder.story.groups;
        let group = *self.groups[lifetime as usize].get_or_insert_with(|| groups.push(GROUPS[lifetime as usize]));
        let leads_to = self.builder.str(target.map_or("", |target| target.raw));
        let mark = self.block.map(|block| Mark { block, leads_to });
        let thing = Thing { group, name: self.builder.str(&name), unit: self.source.id, mark };
        let thing: ThingId = self.builder.story.things.push(thing);
        if lifetime != Lifetime::Actor {
            return thing.into();
        }
        // Interned whether or not a `dialog` names it, so that a save's marks for the default actor outlive an edit.
        self.builder.name("player");
        Pair { holder: Holder::In(self.actor), thing }
    }
}
