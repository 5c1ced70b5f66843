//! The bounds of an instruction's expressions, and what a condition tells of the variables in it.

use std::cell::Cell;

use super::bound::{Bound, Lists, Numbers};
use super::operators::{self, Outcome, compared, part_of};
use super::store::{Pick, Store};
use super::variables::Variables;
use crate::analysis::Analysis;
use crate::check::limits::Budget;
use crate::story::{
    Addr, Arithmetic, Binary, Compiled, Draw, Expr, ExprId, FunctionId, ListBinary, ListUnary, ListValue, Promise,
    Unary, Value, VarId,
};

/// How often a format's function is called to learn what it gives.
const MOST_COMBINATIONS: usize = 256;
/// In instructions of the machine.
const WORK_OF_AN_EXPRESSION: u64 = 8;

pub(super) struct Expressions<'a> {
    pub story: &'a Compiled,
    pub analysis: &'a Analysis,
    pub variables: &'a Variables,
    pub budget: &'a Budget<'a>,
    pub at: Addr,
    /// Whether any that has been worked out may fail.
    pub may_fail: Cell<bool>,
}

impl Expressions<'_> {
    pub fn bound(&self, store: &Store, expr: ExprId) -> Bound {
        if self.budget.spend(WORK_OF_AN_EXPRESSION).is_err() {
            return Bound::Any;
        }
        let (story, of) = (self.story, |part: ExprId| self.bound(store, part));
        match story[expr] {
            Expr::Constant(ref value) => Bound::of([value.clone()]),
            Expr::Variable(variable) => self.variables.get(store, variable).clone(),
            Expr::Has(_) => Bound::flags(true, true),
            Expr::OptionCount => Numbers::new(0.0, f64::INFINITY, true).into(),
            Expr::Unary(operator, a) => self.noted(operators::unary(operator, &of(a))),
            Expr::Binary(Binary::Narrow(Arithmetic::Subtract), list, item)
                if let Some(rest) = self.without_own_item(store, list, item) =>
            {
                rest
            }
            Expr::Binary(operator, a, b) => {
                let may_wrap = || self.analysis.may_wrap(story, self.at, expr);
                self.noted(operators::binary(operator, &of(a), &of(b), may_wrap))
            }
            Expr::All(ref parts) => self.first_that_is(store, false, parts),
            Expr::Any(ref parts) => self.first_that_is(store, true, parts),
            Expr::If(condition, then, otherwise) => {
                let [then, otherwise] = [(true, then), (false, otherwise)].map(|(truth, part)| {
                    let Some(store) = self.assume(store, condition, truth) else { return Bound::of([]) };
                    // The least or the greatest of two, which need not be variables.
                    let sides = self.sides(&store, condition, truth).into_iter().flatten();
                    sides
                        .into_iter()
                        .find(|side| side.0 == part)
                        .map_or_else(|| self.bound(&store, part), |side| side.1)
                });
                then.join(&otherwise)
            }
            Expr::Case(variable, ref cases, otherwise) => {
                let case = |name: &Value| cases.get(&story.name_of(name)).copied().unwrap_or(otherwise);
                let named = self.variables.get(store, variable).few().map(|names| names.iter().map(case).collect());
                let mut parts: Vec<ExprId> = named.unwrap_or_else(|| story[expr].parts());
                parts.sort_unstable();
                parts.into_iter().fold(Bound::of([]), |all, part| all.join(&of(part)))
            }
            Expr::Apply(function, ref parts) => {
                self.noted(self.applied(function, &parts.iter().copied().map(of).collect::<Vec<_>>()))
            }
        }
    }

    fn noted(&self, outcome: Outcome) -> Bound {
        self.may_fail.set(self.may_fail.get() || outcome.may_fail);
        outcome.bound
    }

    fn first_that_is(&self, store: &Store, truth: bool, parts: &[ExprId]) -> Bound {
        let Some((&last, parts)) = parts.split_last() else { return Bound::of([(!truth).into()]) };
        let mut all = Bound::of([]);
        for &part in parts {
            let bound = self.bound(store, part);
            all = all.join(&bound.having(truth));
            if !bound.may_be(!truth) {
                return all;
            }
        }
        all.join(&self.bound(store, last))
    }

    fn applied(&self, function: FunctionId, arguments: &[Bound]) -> Outcome {
        let with_each = |known: Vec<Vec<Value>>, argument: &Bound| {
            let values = argument.few().filter(|values| values.len() * known.len() <= MOST_COMBINATIONS)?;
            Some(
                values
                    .iter()
                    .flat_map(|it| known.iter().map(|known| [known, std::slice::from_ref(it)].concat()))
                    .collect(),
            )
        };
        let numbers: Option<Vec<Numbers>> = arguments.iter().map(Bound::numbers).collect();
        match (arguments.iter().try_fold(vec![Vec::new()], with_each), self.story.promises.get(&function), numbers) {
            (Some(all), ..) => Outcome::of(all.iter().map(|given| self.story[function].0(given))),
            (_, Some(Promise::Numeric { is_monotone: true }), Some(numbers)) => {
                operators::monotone(&self.story[function], &numbers)
            }
            (_, Some(Promise::Numeric { .. }), _) => Outcome { bound: Numbers::ALL.into(), may_fail: true },
            _ => Outcome::UNKNOWN,
        }
    }

    pub fn drawn(&self, store: &Store, draw: Draw) -> Bound {
        let bound = match draw {
            Draw::Odds(odds) => self.bound(store, odds).numbers().map(|_| Bound::flags(true, true)),
            Draw::Between(a, b) => {
                self.bound(store, a).numbers().zip(self.bound(store, b).numbers()).map(|(a, b)| a.hull(b).into())
            }
            Draw::Among(list) => self.bound(store, list).lists().map(|lists| {
                operators::unary(Unary::List(ListUnary::Number), &lists.into()).bound.join(&Bound::of([0.into()]))
            }),
        };
        self.noted(bound.map_or(Outcome::UNKNOWN, |bound| Outcome { bound, may_fail: false }))
    }

    /// The variable whose least or greatest item the expression is, and which of the two.
    pub fn end_of_list(&self, store: &Store, expr: ExprId) -> Option<(ListUnary, VarId)> {
        let variable = |expr: ExprId| if let Expr::Variable(id) = self.story[expr] { Some(id) } else { None };
        if let Expr::Binary(Binary::List(ListBinary::Replacing), _, new) = self.story[expr] {
            self.end_of_list(store, new)
        } else if let Expr::Unary(Unary::List(end @ (ListUnary::Least | ListUnary::Greatest)), list) = self.story[expr]
        {
            Some((end, variable(list)?))
        } else {
            store.pick.filter(|pick| Some(pick.item) == variable(expr)).map(|Pick { end, list, .. }| (end, list))
        }
    }

    /// This is what shows that a recursion over a list comes to an end.
    fn without_own_item(&self, store: &Store, list: ExprId, item: ExprId) -> Option<Bound> {
        let (end, source) = self.end_of_list(store, item)?;
        let whole = self.variables.get(store, source);
        let lists = whole.lists().filter(|_| matches!(self.story[list], Expr::Variable(own) if own == source))?;
        let rest = |list: &ListValue| Some(list.without(end.apply(list).list().ok()?).into());
        Some(match whole.few() {
            Some(values) => Bound::of(values.iter().filter_map(|value| rest(value.list().ok()?))),
            None => {
                Lists { fewest: lists.fewest.saturating_sub(1), most: lists.most.saturating_sub(1), ..part_of(&lists) }
                    .into()
            }
        })
    }

    /// What is left of the store where the condition has this truth, unless it never has.
    pub fn assume(&self, store: &Store, condition: ExprId, truth: bool) -> Option<Store> {
        self.budget.check().ok()?;
        let (node, mut store) = (&self.story[condition], store.clone());
        if let Expr::All(parts) | Expr::Any(parts) = node {
            let (goes_on, mut stopped) = (matches!(node, Expr::All(_)), None::<Store>);
            for &part in parts {
                if let Some(here) = self.assume(&store, part, !goes_on).filter(|_| truth != goes_on) {
                    stopped.get_or_insert_with(|| here.clone()).absorb(&here, None, self.budget);
                }
                let Some(rest) = self.assume(&store, part, goes_on) else { return stopped };
                store = rest;
            }
            return if truth == goes_on { Some(store) } else { stopped };
        }
        let bound = Some(self.bound(&store, condition).having(truth)).filter(|bound| !bound.is_empty())?;
        if let Expr::Unary(operator, a) = *node {
            // The empty text is true, but not filled.
            let keeps_truth = operator == Unary::Filled && (truth || !self.bound(&store, a).may_be_the_empty_text());
            if keeps_truth || matches!(operator, Unary::Not | Unary::Flag) {
                return self.assume(&store, a, truth != (operator == Unary::Not));
            }
        }
        self.narrow(&mut store, condition, bound)?;
        for (side, bound) in self.sides(&store, condition, truth).into_iter().flatten() {
            self.narrow(&mut store, side, bound)?;
        }
        Some(store)
    }

    /// The operands of a comparison, each with what is left of it where that has this truth.
    fn sides(&self, store: &Store, condition: ExprId, truth: bool) -> Option<[(ExprId, Bound); 2]> {
        let Expr::Binary(operator, a, b) = self.story[condition] else { return None };
        let (left, right) = (self.bound(store, a), self.bound(store, b));
        let side = |own: &Bound, other: &Bound, is_left: bool| {
            let may_hold = |value: &&Value| {
                let own = Bound::of([(*value).clone()]);
                let (left, right) = if is_left { (&own, other) } else { (other, &own) };
                operators::binary(operator, left, right, || true).bound.may_be(truth)
            };
            let operator = if is_left { operator } else { operator.mirrored() };
            match (own, other.numbers(), other.lists()) {
                (Bound::Few(values), ..) => Some(Bound::of(values.iter().filter(may_hold).cloned())),
                (Bound::Numbers(own), Some(other), _) => compared(*own, operator, other, truth).map(Bound::from),
                (Bound::Lists(own), _, Some(other)) if is_left => {
                    holding(own, operator, &other, truth).map(Bound::from)
                }
                _ => None,
            }
            .unwrap_or_else(|| own.clone())
        };
        Some([(a, side(&left, &right, true)), (b, side(&right, &left, false))])
    }

    /// Notes that the expression has only these values. `None` if there are none.
    fn narrow(&self, store: &mut Store, expr: ExprId, bound: Bound) -> Option<()> {
        if bound.is_empty() {
            return None;
        }
        let Expr::Unary(operator, a) = self.story[expr] else {
            if let Expr::Variable(variable) = self.story[expr] {
                self.variables.narrow(store, variable, bound);
            }
            return Some(());
        };
        let (operand, Some(numbers)) = (self.bound(store, a), bound.numbers()) else { return Some(()) };
        let is_kept =
            |value: &&Value| operator.apply(value).and_then(|it| it.number()).is_ok_and(|it| numbers.contains(it));
        match (operator, &operand) {
            (_, Bound::Few(values)) => self.narrow(store, a, Bound::of(values.iter().filter(is_kept).cloned())),
            (Unary::Count | Unary::LenientCount | Unary::Number, Bound::Numbers(own)) if own.are_whole => {
                self.narrow(store, a, bound)
            }
            (Unary::List(ListUnary::Count), Bound::Lists(lists)) => {
                let (fewest, most) = (numbers.low as usize, numbers.high as usize);
                self.narrow(store, a, Lists { fewest, most, ..Lists::clone(lists) }.into())
            }
            _ => Some(()),
        }
    }
}

/// Those of `own` for which holding, or being, one of `other` may have this truth.
fn holding(own: &Lists, operator: Binary, other: &Lists, truth: bool) -> Option<Lists> {
    let (contains, own) = (operator == Binary::List(ListBinary::Contains), own.clone());
    if truth && (contains || operator == Binary::Equivalent) {
        let possible = own.possible.filter(|item| contains || other.possible.holds(item));
        return Some(Lists { sure: own.sure.union(&other.sure), possible, ..own });
    }
    (contains && other.most == 1 && other.sure.len() == 1)
        .then(|| Lists { possible: own.possible.without(&other.sure), ..own })
}
