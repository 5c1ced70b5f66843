//! Works out each cell's [`Demand`], backwards from what decides the course of a story: conditions, and whatever can fail.
//!
//! Why it loses nothing: each step turns a demand on an expression into demands on its operands, such that operands
//! that are alike give results that are alike. Where no such rule is known, the operands are demanded exactly. At the
//! fixed point, two states whose cells are alike take the same branch, and are alike again after any instruction.

use foldhash::HashMap;

use super::cells::{Cell, Cells};
use super::demand::{Demand, Extent, LONGEST_PERIOD, Test};
use super::ranges::Evaluator;
use super::values::{Kinds, ValueSet};
use super::worklist::Worklist;
use crate::story::{Addr, Binary, Compiled, Expr, ExprId, Holder, List, Operand, Slot, ThingId, Unary, VarId};

/// A cell whose demand grows this often is in a circle of copies, and is demanded exactly.
const MOST_CHANGES: u32 = 32;

/// A read that something depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Read {
    pub at: Addr,
    pub slot: Slot,
    /// The variable is read only to work out its own next value, so the read counts only if that value is read.
    pub is_carried: bool,
}

pub(super) struct Dependence {
    pub of_cells: Vec<Demand>,
    /// Whether any pair of each thing is asked about.
    pub on_things: List<ThingId, bool>,
    /// Sorted.
    pub reads: Vec<Read>,
}

impl Dependence {
    pub fn new(story: &Compiled, cells: &Cells, values: &[ValueSet]) -> Self {
        let found = Dependence {
            of_cells: vec![Demand::default(); cells.len()],
            on_things: story.things.0.iter().map(|_| false).collect(),
            reads: Vec::new(),
        };
        let mut solver = Solver { story, cells, values, found, grown: Worklist::new(cells.len()), holders: Vec::new() };
        for (at, _) in story.ops.iter() {
            let mut walk = solver.walk(at, None);
            story.operands(at).into_iter().for_each(|operand| walk.root(operand));
        }
        solver.settle();
        let mut found = solver.found;
        found.reads.sort_unstable();
        found.reads.dedup_by_key(|read| (read.at, read.slot));
        found
    }
}

struct Solver<'a> {
    story: &'a Compiled,
    cells: &'a Cells,
    values: &'a [ValueSet],
    found: Dependence,
    /// The cells whose writers have yet to hear of their demands.
    grown: Worklist,
    /// The variables that say who holds a thing, where nothing has yet asked about that thing.
    holders: Vec<(Addr, ThingId, VarId)>,
}

impl<'a> Solver<'a> {
    fn walk(&mut self, at: Addr, storing: Option<Cell>) -> Walk<'_, 'a> {
        let values = Evaluator::new(self.story, self.cells, self.values, at);
        Walk {
            story: self.story,
            solver: self,
            at,
            storing,
            values,
            asked: HashMap::default(),
            fails: HashMap::default(),
        }
    }

    fn settle(&mut self) {
        let mut changes = vec![0; self.cells.len()];
        loop {
            while let Some(cell) = self.grown.pop() {
                changes[cell] += 1;
                if changes[cell] > MOST_CHANGES {
                    self.found.of_cells[cell].extent = Extent::Exact;
                }
                self.tell_writers(cell);
            }
            let due: Vec<_> = self.holders.extract_if(.., |(_, thing, _)| self.found.on_things[*thing]).collect();
            if due.is_empty() {
                return;
            }
            for (at, _, variable) in due {
                self.walk(at, None).variable(variable, &Demand::exact());
            }
        }
    }

    fn tell_writers(&mut self, cell: Cell) {
        let (story, cells, demand) = (self.story, self.cells, &self.found.of_cells[cell]);
        // An exact cell hands on no tests, which ends any circle that shifts them.
        let demand = if demand.extent == Extent::Exact { Demand::exact() } else { demand.clone() };
        // A text is a text, and true, whatever its parts.
        let needs_words = demand.extent != Extent::Tests || demand.tests.iter().any(|test| *test != Test::IsTrue);
        for &at in &cells.writers[cell] {
            let mut walk = self.walk(at, Some(cell));
            for operand in story.operands(at) {
                match operand {
                    Operand::Stored(expr) => walk.expr(expr, &demand),
                    Operand::Spelt(expr) if needs_words => walk.expr(expr, &Demand::exact()),
                    Operand::Bound(expr) => walk.expr(expr, &Demand::exact()),
                    Operand::Spelt(_)
                    | Operand::Appended(_)
                    | Operand::Seed(_)
                    | Operand::Told(_)
                    | Operand::Condition(_)
                    | Operand::Shown(_)
                    | Operand::Whole(_)
                    | Operand::Holder(..) => {}
                }
            }
        }
    }
}

/// Carries demands down the expressions of one instruction.
struct Walk<'s, 'a> {
    story: &'a Compiled,
    solver: &'s mut Solver<'a>,
    at: Addr,
    /// The cell for whose sake the instruction is looked at.
    storing: Option<Cell>,
    values: Evaluator<'a>,
    /// What is known of each expression so far. They share their parts, so the work could else be exponential.
    asked: HashMap<ExprId, Demand>,
    fails: HashMap<ExprId, bool>,
}

impl Walk<'_, '_> {
    /// What the instruction demands even if nothing reads what it stores.
    fn root(&mut self, operand: Operand) {
        if let Some(expr) = operand.expr() {
            self.may_fail(expr);
        }
        match operand {
            Operand::Condition(expr) => self.expr(expr, &Demand::truth()),
            Operand::Appended(expr) | Operand::Seed(expr) => self.expr(expr, &Demand::exact()),
            Operand::Told(_) => {}
            Operand::Shown(expr) | Operand::Spelt(expr) if self.values.of(expr).may_hold(Kinds::TABLE) => {
                self.expr(expr, &Demand::of([]))
            }
            Operand::Bound(expr) if !self.values.of(expr).is_numeric() => self.expr(expr, &Demand::of([])),
            Operand::Stored(expr) if self.values.may_fall_back(expr) => {
                for variable in self.story.slots_read(self.at).into_iter().filter_map(Slot::variable) {
                    self.variable(variable, &Demand::exact());
                }
            }
            Operand::Whole(variable) => self.variable(variable, &Demand::exact()),
            Operand::Holder(thing, variable) => self.solver.holders.push((self.at, thing, variable)),
            Operand::Shown(_) | Operand::Spelt(_) | Operand::Bound(_) | Operand::Stored(_) => {}
        }
    }

    fn variable(&mut self, variable: VarId, demand: &Demand) {
        let (cell, found) = (self.solver.cells.read(self.at, variable), &mut self.solver.found);
        found.reads.push(Read { at: self.at, slot: Slot::Variable(variable), is_carried: self.storing == Some(cell) });
        if found.of_cells[cell].join(demand) {
            self.solver.grown.push(cell);
        }
    }

    fn expr(&mut self, expr: ExprId, demand: &Demand) {
        let node = &self.story[expr];
        let is_leaf = matches!(node, Expr::Constant(_) | Expr::Variable(_));
        match self.asked.get_mut(&expr) {
            _ if is_leaf => {}
            None => _ = self.asked.insert(expr, demand.clone()),
            Some(asked) => {
                if !asked.join(demand) {
                    return;
                }
            }
        }
        let demand = &self.asked.get(&expr).unwrap_or(demand).clone();
        match node {
            Expr::Constant(_) | Expr::OptionCount => {}
            Expr::Variable(variable) => self.variable(*variable, demand),
            Expr::Has(pair) => {
                self.solver.found.on_things[pair.thing] = true;
                self.solver.found.reads.push(Read { at: self.at, slot: Slot::Thing(pair.thing), is_carried: false });
                if let Holder::In(variable) = pair.holder {
                    self.variable(variable, &Demand::exact());
                }
            }
            Expr::Unary(operator, a) => self.unary(*operator, *a, demand),
            Expr::Binary(operator, a, b) => self.binary(*operator, *a, *b, demand),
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
            Expr::Apply(function, arguments) if self.story.blind_to_numbers.contains(function) => {
                self.each(arguments, &Demand::of([]))
            }
            Expr::Apply(_, arguments) => self.each(arguments, &Demand::exact()),
        }
    }

    fn each(&mut self, exprs: &[ExprId], demand: &Demand) {
        exprs.iter().for_each(|&expr| self.expr(expr, demand));
    }

    fn unary(&mut self, operator: Unary, a: ExprId, demand: &Demand) {
        match operator {
            Unary::Not | Unary::Flag => self.expr(a, &Demand::truth()),
            Unary::Present => self.expr(a, &Demand::precise_kind()),
            Unary::Number => self.expr(a, demand),
            Unary::Count | Unary::LenientCount if self.values.of(a).kinds == Kinds::NONE => self.expr(a, demand),
            Unary::Count | Unary::LenientCount => self.expr(a, &demand.before_cutting()),
            Unary::Negate | Unary::Filled | Unary::List(_) => self.expr(a, &Demand::exact()),
        }
    }

    fn binary(&mut self, operator: Binary, a: ExprId, b: ExprId, demand: &Demand) {
        let (left, right) = (self.values.of(a), self.values.of(b));
        let (of_left, of_right) = match operator {
            Binary::Add => (self.of_term(&left, &right, demand), self.of_term(&right, &left, demand)),
            Binary::Subtract if right.is_numeric() => {
                (self.of_term(&left, &right.unary(Unary::Negate), demand), Demand::exact())
            }
            Binary::Remainder if let Some(period @ 1..=LONGEST_PERIOD) = right.only_integer() => {
                (Demand::of_remainder(period), Demand::exact())
            }
            Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::Remainder
            | Binary::Equivalent
            | Binary::Narrow(_)
            | Binary::Single(_)
            | Binary::List(_) => (Demand::exact(), Demand::exact()),
            Binary::Less => of_comparison(&left, operator, Binary::Greater, &right),
            Binary::Greater => of_comparison(&left, operator, Binary::Less, &right),
            Binary::LessOrEqual => of_comparison(&left, operator, Binary::GreaterOrEqual, &right),
            Binary::GreaterOrEqual => of_comparison(&left, operator, Binary::LessOrEqual, &right),
            Binary::Equal | Binary::NotEqual | Binary::SpeltAlike | Binary::Same => {
                of_comparison(&left, operator, operator, &right)
            }
        };
        self.expr(a, &of_left);
        self.expr(b, &of_right);
    }

    /// A demand on `term + other`, as one on the term.
    fn of_term(&self, term: &ValueSet, other: &ValueSet, demand: &Demand) -> Demand {
        let may_join = !other.is_numeric() || (term.may_hold(Kinds::TEXT) && demand.tests_text());
        // Where the sum may come back as the term, shifting its tests would go round for ever.
        let is_lasting = |cell: Cell| cell < self.story.variables.len() || self.solver.cells.writers[cell].len() > 1;
        match other.only_integer() {
            _ if may_join => Demand::exact(),
            Some(n) if !self.storing.is_some_and(is_lasting) => demand.before_adding(n),
            _ => demand.before_adding_any(other.numbers),
        }
    }

    /// Whether the expression may fail. If so, all that decides whether it does is demanded.
    fn may_fail(&mut self, expr: ExprId) -> bool {
        let (node, parts) = (&self.story[expr], self.story[expr].parts());
        if parts.is_empty() {
            return false;
        }
        if let Some(&known) = self.fails.get(&expr) {
            return known;
        }
        let failing: Vec<bool> = parts.iter().map(|&part| self.may_fail(part)).collect();
        let last_to_fail = failing.iter().rposition(|&fails| fails);
        let mut causes = Vec::new();
        // What decides whether a part that may fail is worked out at all; or what the operator itself may fail on.
        match (node, last_to_fail) {
            (Expr::All(_) | Expr::Any(_), Some(last)) => self.each(&parts[..last], &Demand::truth()),
            (Expr::If(condition, ..), Some(1..)) => self.expr(*condition, &Demand::truth()),
            (Expr::Case(variable, ..), Some(_)) => self.variable(*variable, &Demand::exact()),
            (Expr::All(_) | Expr::Any(_) | Expr::If(..) | Expr::Case(..), _) => {}
            (Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) | Expr::OptionCount, _) => {}
            (&Expr::Unary(operator, a), _) => causes = self.causes_in_unary(expr, operator, a),
            (&Expr::Binary(operator, a, b), _) => causes = self.causes_in_binary(expr, operator, a, b),
            (Expr::Apply(..), _) => causes = self.unfit(&parts, Kinds::TABLE),
        }
        causes.iter().for_each(|(part, demand)| self.expr(*part, demand));
        let fails = last_to_fail.is_some() || !causes.is_empty();
        self.fails.insert(expr, fails);
        fails
    }

    fn causes_in_unary(&mut self, whole: ExprId, operator: Unary, a: ExprId) -> Vec<(ExprId, Demand)> {
        match operator {
            Unary::Not | Unary::Present | Unary::Filled => Vec::new(),
            Unary::List(_) => vec![(a, Demand::exact())],
            Unary::Flag | Unary::LenientCount => self.unfit(&[a], Kinds::TABLE),
            Unary::Negate if self.values.of(whole).may_overflow() => vec![(a, Demand::exact())],
            Unary::Negate | Unary::Count => self.unfit(&[a], Kinds::NO_NUMBER),
            Unary::Number => vec![(a, Demand::precise_kind())],
        }
    }

    fn causes_in_binary(&mut self, whole: ExprId, operator: Binary, a: ExprId, b: ExprId) -> Vec<(ExprId, Demand)> {
        match operator {
            Binary::Equal | Binary::NotEqual | Binary::Same | Binary::Equivalent => Vec::new(),
            Binary::Narrow(_) | Binary::Single(_) | Binary::List(_) => vec![(a, Demand::exact()), (b, Demand::exact())],
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide
                if self.values.of(whole).may_overflow() =>
            {
                vec![(a, Demand::exact()), (b, Demand::exact())]
            }
            Binary::Add | Binary::SpeltAlike => self.unfit(&[a, b], Kinds::TABLE),
            Binary::Divide | Binary::Remainder if !matches!(&self.story[b], Expr::Constant(it) if it.is_true()) => {
                [self.unfit(&[a], Kinds::NO_NUMBER), vec![(b, Demand::truth())]].concat()
            }
            Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::Remainder
            | Binary::Less
            | Binary::LessOrEqual
            | Binary::Greater
            | Binary::GreaterOrEqual => self.unfit(&[a, b], Kinds::NO_NUMBER),
        }
    }

    /// The operands that may be of a kind that their operator refuses.
    fn unfit(&mut self, operands: &[ExprId], refused: Kinds) -> Vec<(ExprId, Demand)> {
        let unfit = operands.iter().filter(|&&operand| self.values.of(operand).may_hold(refused));
        unfit.map(|&operand| (operand, Demand::of([]))).collect()
    }
}

/// `mirrored` is the operator with its sides swapped. A side is known by its place among the other's values, which is
/// enough only while the other is exact; so one of the two must be.
fn of_comparison(left: &ValueSet, operator: Binary, mirrored: Binary, right: &ValueSet) -> (Demand, Demand) {
    let mut of_left = Demand::of_comparing(left, operator, right);
    let mut of_right = Demand::of_comparing(right, mirrored, left);
    if right.listed.is_some() || of_right.extent == Extent::Exact {
        of_right.extent = Extent::Exact;
    } else {
        of_left.extent = Extent::Exact;
    }
    (of_left, of_right)
}
