//! Carries demands down the expressions of one instruction, to the cells that it reads.

use foldhash::HashMap;

use super::cells::Cell;
use super::demand::{Demand, Test};
use super::ranges::Evaluator;
use super::worklist::Worklist;
use super::{Facts, operators};
use crate::story::{Addr, Compiled, Expr, ExprId, Holder, List, Promise, Slot, ThingId, VarId};

/// A read that something depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Read {
    pub at: Addr,
    pub slot: Slot,
    /// The variable is read only to work out its own next value, so the read counts only if that value is read.
    pub is_carried: bool,
}

/// All that has been demanded so far.
pub(super) struct Demands {
    pub of_cells: Vec<Demand>,
    /// Whether any pair of each thing is asked about.
    pub on_things: List<ThingId, bool>,
    pub reads: Vec<Read>,
    /// The cells whose writers have yet to hear of their demands.
    pub grown: Worklist,
}

pub(super) struct Walk<'s, 'a> {
    pub story: &'a Compiled,
    facts: &'a Facts,
    found: &'s mut Demands,
    pub at: Addr,
    pub values: Evaluator<'a>,
    /// The cell for whose sake the instruction is looked at.
    storing: Option<Cell>,
    /// What each expression has been asked so far. They share their parts, so the work could else be exponential.
    asked: HashMap<ExprId, Demand>,
}

impl<'s, 'a> Walk<'s, 'a> {
    pub fn new(story: &'a Compiled, facts: &'a Facts, found: &'s mut Demands, at: Addr, storing: Option<Cell>) -> Self {
        Self { story, facts, found, at, values: facts.evaluator(story, at), storing, asked: HashMap::default() }
    }

    pub fn variable(&mut self, variable: VarId, demand: &Demand) {
        let (cell, slot) = (self.facts.cells.read(self.at, variable), Slot::Variable(variable));
        self.found.reads.push(Read { at: self.at, slot, is_carried: self.storing == Some(cell) });
        if self.found.of_cells[cell].join(demand) {
            self.found.grown.push(cell);
        }
    }

    pub fn each(&mut self, exprs: &[ExprId], demand: &Demand) {
        exprs.iter().for_each(|&expr| self.expr(expr, demand));
    }

    pub fn expr(&mut self, expr: ExprId, demand: &Demand) {
        let node = &self.story[expr];
        let Some(demand) = &self.if_new(expr, demand) else { return };
        match node {
            Expr::Constant(_) | Expr::OptionCount => {}
            Expr::Variable(variable) => self.variable(*variable, demand),
            Expr::Has(_) if demand.is_only_kind() => {}
            Expr::Has(pair) => {
                self.found.on_things[pair.thing] = true;
                self.found.reads.push(Read { at: self.at, slot: Slot::Thing(pair.thing), is_carried: false });
                if let Holder::In(variable) = pair.holder {
                    self.variable(variable, &Demand::exact());
                }
            }
            &Expr::Unary(operator, a) => {
                let of_operand = operators::unary(operator, &self.values.of(a), demand);
                self.expr(a, &of_operand);
            }
            &Expr::Binary(operator, a, b) => {
                let (left, right) = (self.values.of(a), self.values.of(b));
                let (of_left, of_right) = operators::binary(operator, &left, &right, demand, self.may_come_back());
                self.expr(a, &of_left);
                self.expr(b, &of_right);
            }
            Expr::All(parts) | Expr::Any(parts) => {
                self.each(&parts[..parts.len().saturating_sub(1)], &Demand::truth());
                self.each(parts, demand);
            }
            Expr::If(condition, then, otherwise) => {
                self.expr(*condition, &Demand::truth());
                self.each(&[*then, *otherwise], demand);
            }
            Expr::Case(variable, ..) => {
                self.variable(*variable, &Demand::exact());
                self.each(&node.parts(), demand);
            }
            Expr::Apply(function, arguments) => match self.story.promises.get(function) {
                Some(Promise::IgnoresNumbers) => self.each(arguments, &Demand::of([Test::Items])),
                Some(Promise::Numeric { .. }) if demand.is_only_kind() => self.each(arguments, demand),
                Some(Promise::NeverFails | Promise::Numeric { .. } | Promise::RefusesOnlyTables) | None => {
                    self.each(arguments, &Demand::exact())
                }
            },
        }
    }

    /// All that the expression has been asked, if this adds to that.
    fn if_new(&mut self, expr: ExprId, demand: &Demand) -> Option<Demand> {
        if !demand.matters() {
            return None;
        }
        if matches!(self.story[expr], Expr::Constant(_) | Expr::Variable(_)) {
            return Some(demand.clone());
        }
        let asked = self.asked.entry(expr).or_default();
        asked.join(demand).then(|| asked.clone())
    }

    /// Whether what is stored may be an operand of this same instruction later.
    fn may_come_back(&self) -> bool {
        let is_lasting = |cell: Cell| cell < self.story.variables.len() || self.facts.cells.writers[cell].len() > 1;
        self.storing.is_some_and(is_lasting)
    }
}
