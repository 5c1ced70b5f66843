//! Which instructions may fail. All that decides whether one does is demanded, so that no search misses a fault.

use foldhash::HashMap;

use super::demand::{Demand, Test};
use super::values::{Kinds, ValueSet};
use super::walk::Walk;
use crate::story::{Arithmetic, Binary, Draw, Expr, ExprId, ListBinary, Operand, Origin, Promise, Slot, Unary, Write};

/// Whether the walk's instruction may fail.
pub(super) fn demand_causes(walk: &mut Walk<'_, '_>) -> bool {
    let mut failures = Failures { walk, known: HashMap::default() };
    let operands = failures.walk.story.operands(failures.walk.at);
    // Each operand must make its demands, even after one that may fail.
    operands.into_iter().fold(false, |may_fail, operand| failures.in_operand(operand) | may_fail)
}

struct Failures<'w, 's, 'a> {
    walk: &'w mut Walk<'s, 'a>,
    known: HashMap<ExprId, bool>,
}

/// Each method tells whether its subject may fail, and makes the demands that decide it.
impl Failures<'_, '_, '_> {
    fn in_operand(&mut self, operand: Operand) -> bool {
        let Some(expr) = operand.expr() else { return false };
        let (story, at) = (self.walk.story, self.walk.at);
        let draws_an_item = matches!(story.effects(at).write, Write::Variable(_, Origin::Draw(Draw::Among(_))));
        let is_refused = match operand {
            Operand::Shown(_) | Operand::Spelt(_) => self.refuses(&[expr], Kinds::NO_TEXT),
            Operand::Appended(_) => self.refuses(&[expr], Kinds::TABLE),
            Operand::Bound(_) if draws_an_item => self.needs_list(expr),
            Operand::Bound(_) | Operand::Seed(_) => self.refuses(&[expr], Kinds::NO_NUMBER),
            Operand::Stored(_) if self.walk.values.may_fall_back(expr) => {
                for variable in story.slots_read(at).into_iter().filter_map(Slot::variable) {
                    self.walk.variable(variable, &Demand::exact());
                }
                true
            }
            Operand::Stored(_) | Operand::Condition(_) | Operand::Whole(_) | Operand::Told(_) | Operand::Holder(..) => {
                false
            }
        };
        self.in_expr(expr) | is_refused
    }

    fn in_expr(&mut self, expr: ExprId) -> bool {
        let (story, parts) = (self.walk.story, self.walk.story[expr].parts());
        if parts.is_empty() && !matches!(story[expr], Expr::Apply(..)) {
            return false;
        }
        if let Some(&known) = self.known.get(&expr) {
            return known;
        }
        let failing: Vec<bool> = parts.iter().map(|&part| self.in_expr(part)).collect();
        let last_to_fail = failing.iter().rposition(|&fails| fails);
        // What decides whether a part that may fail is worked out at all; or what the operator itself may fail on.
        let mut fails = last_to_fail.is_some();
        match (&story[expr], last_to_fail) {
            (Expr::All(_) | Expr::Any(_), Some(last)) => self.walk.each(&parts[..last], &Demand::truth()),
            (Expr::If(condition, ..), Some(1..)) => self.walk.expr(*condition, &Demand::truth()),
            (Expr::Case(variable, ..), Some(_)) => self.walk.variable(*variable, &Demand::exact()),
            (Expr::All(_) | Expr::Any(_) | Expr::If(..) | Expr::Case(..), _) => {}
            (Expr::Constant(_) | Expr::Variable(_) | Expr::Has(_) | Expr::OptionCount, _) => {}
            (&Expr::Unary(operator, a), _) => fails |= self.in_unary(expr, operator, a),
            (&Expr::Binary(operator, a, b), _) => fails |= self.in_binary(expr, operator, a, b),
            (Expr::Apply(function, _), _) => {
                fails |= match story.promises.get(function) {
                    Some(Promise::IgnoresNumbers | Promise::RefusesOnlyTables) => self.refuses(&parts, Kinds::NO_TEXT),
                    Some(Promise::NeverFails) => false,
                    Some(Promise::Numeric { .. }) => self.refuses(&parts, Kinds::NO_NUMBER),
                    None => !self.walk.values.always_succeeds(expr) && self.depends_on(&parts, &Demand::exact()),
                }
            }
        }
        self.known.insert(expr, fails);
        fails
    }

    fn in_unary(&mut self, whole: ExprId, operator: Unary, a: ExprId) -> bool {
        match operator {
            Unary::Not | Unary::Present | Unary::Filled => false,
            Unary::Flag => self.refuses(&[a], Kinds::TABLE),
            Unary::LenientCount => self.refuses(&[a], Kinds::NO_TEXT),
            Unary::Negate if self.values(whole).may_overflow() => self.depends_on(&[a], &Demand::exact()),
            Unary::Negate | Unary::Count => self.refuses(&[a], Kinds::NO_NUMBER),
            Unary::Number => self.depends_on(&[a], &Demand::precise_kind()),
            Unary::List(_) => self.needs_list(a),
        }
    }

    fn in_binary(&mut self, whole: ExprId, operator: Binary, a: ExprId, b: ExprId) -> bool {
        let (left, right) = (self.values(a), self.values(b));
        let are_lists = left.is_always_a_list() && right.is_always_a_list();
        // The game is taken to give a list where it meets one.
        for (operand, own, other) in [(a, &left, &right), (b, &right, &left)] {
            if own.is_open && other.is_always_a_list() && operator != Binary::List(ListBinary::Replacing) {
                self.needs_list(operand);
            }
        }
        let moves_a_list = left.is_always_a_list() && right.is_always_an_integer();
        match operator {
            Binary::Equivalent if !are_lists && (left.may_be_a_list() || right.may_be_a_list()) => {
                self.depends_on(&[a, b], &Demand::precise_kind())
            }
            Binary::Equal | Binary::NotEqual | Binary::Same | Binary::Equivalent => false,
            Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide if self.values(whole).may_overflow() => {
                self.depends_on(&[a, b], &Demand::exact())
            }
            Binary::Narrow(_) | Binary::Single(_) if self.values(whole).may_overflow_a_float() => {
                self.depends_on(&[a, b], &Demand::exact())
            }
            // A text that is joined to itself soon passes the limit of its length.
            Binary::Narrow(Arithmetic::Add) | Binary::Single(Arithmetic::Add)
                if [&left, &right].iter().all(|side| side.may_hold(Kinds::TEXT) && side.may_overflow()) =>
            {
                self.depends_on(&[a, b], &Demand::exact())
            }
            Binary::Narrow(Arithmetic::Add | Arithmetic::Subtract) if are_lists || moves_a_list => false,
            Binary::Narrow(Arithmetic::Add | Arithmetic::Subtract) if left.may_be_a_list() => {
                self.depends_on(&[a, b], &Demand::precise_kind())
            }
            Binary::Add | Binary::Narrow(Arithmetic::Add) | Binary::Single(Arithmetic::Add) | Binary::SpeltAlike => {
                self.refuses(&[a, b], Kinds::NO_TEXT)
            }
            Binary::Divide
            | Binary::Remainder
            | Binary::Narrow(Arithmetic::Divide | Arithmetic::Remainder)
            | Binary::Single(Arithmetic::Divide | Arithmetic::Remainder) => {
                let is_constant = right.listed().is_some_and(|values| matches!(values, [only] if only.is_true()));
                self.walk.expr(b, &Demand::truth());
                self.refuses(&[a, b], Kinds::NO_NUMBER) || !is_constant
            }
            Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual => {
                !are_lists && self.refuses(&[a, b], Kinds::NO_NUMBER)
            }
            Binary::Subtract
            | Binary::Multiply
            | Binary::Narrow(Arithmetic::Subtract | Arithmetic::Multiply)
            | Binary::Single(Arithmetic::Subtract | Arithmetic::Multiply) => self.refuses(&[a, b], Kinds::NO_NUMBER),
            Binary::List(ListBinary::Replacing) => false,
            Binary::List(ListBinary::Contains) if left.is_always_text() || right.is_always_text() => {
                self.refuses(&[a], Kinds::LIST)
            }
            Binary::List(ListBinary::Contains | ListBinary::Intersect) => self.needs_list(a) | self.needs_list(b),
            Binary::List(ListBinary::AtLeast | ListBinary::AtMost) if right.is_always_a_list() => self.needs_list(a),
            Binary::List(ListBinary::AtLeast | ListBinary::AtMost | ListBinary::WithNumber | ListBinary::Nth) => {
                self.needs_list(a) | self.refuses(&[b], Kinds::NO_NUMBER)
            }
        }
    }

    fn values(&mut self, expr: ExprId) -> ValueSet {
        self.walk.values.of(expr)
    }

    fn depends_on(&mut self, operands: &[ExprId], demand: &Demand) -> bool {
        self.walk.each(operands, demand);
        true
    }

    /// For an operator that fails on operands of these kinds.
    fn refuses(&mut self, operands: &[ExprId], kinds: Kinds) -> bool {
        let unfit: Vec<ExprId> = operands.iter().copied().filter(|&it| self.values(it).may_hold(kinds)).collect();
        for &operand in &unfit {
            if self.values(operand).is_open && kinds == Kinds::NO_NUMBER {
                self.walk.expr(operand, &Demand::of([Test::IsNoList]));
            }
        }
        !unfit.is_empty() && self.depends_on(&unfit, &Demand::kind())
    }

    fn needs_list(&mut self, operand: ExprId) -> bool {
        !self.values(operand).is_always_a_list() && self.depends_on(&[operand], &Demand::of([Test::IsList]))
    }
}
