//! The values that each variable is given bits for.
//!
//! It is only a guess, and nothing rests on it: a value that does not fit is an event of the graph, and if play can
//! reach that event, the search begins again with more room.

use super::bitvector::width;
use super::operators::arithmetic;
use super::term::{Leaf, Missing};
use crate::analysis::{Analysis, Interval};
use crate::check::model::Outcomes;
use crate::story::{
    Addr, Arithmetic, Compiled, Draw, Expr, ExprId, Language, List, Origin, Scope, Unary, Value, VarId, Write,
};

/// A counter climbs one step of the search at a time, so a wider range is tried only while searches are quick.
const WIDEST_RANGE: i128 = 1 << 17;
const WIDEST_QUICK_RANGE: i128 = 1 << 32;
/// Each widening multiplies a range by this, so that all the earlier searches cost less than the last.
const GROWTH: i128 = 8;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Capacity {
    /// All but the integers.
    pub symbols: Vec<Leaf>,
    pub integers: Interval,
}

impl Capacity {
    pub fn flag() -> Self {
        Self::of([false.into(), true.into()])
    }

    fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let mut capacity = Self::default();
        values.into_iter().for_each(|value| capacity.add(Leaf::Constant(value)));
        capacity
    }

    fn between(integers: Interval) -> Self {
        let integers = Interval::new(integers.low.max(i64::MIN.into()), integers.high.min(i64::MAX.into()));
        Self { integers, ..Self::default() }
    }

    fn add(&mut self, leaf: Leaf) {
        if let Some(number) = leaf.integer() {
            self.integers = self.integers.hull(Interval::new(number.low, number.high));
        } else if !self.symbols.contains(&leaf) {
            self.symbols.push(leaf);
        }
    }

    fn join(&mut self, other: &Self) {
        other.symbols.iter().for_each(|symbol| self.add(symbol.clone()));
        self.integers = self.integers.hull(other.integers);
    }

    /// The bounds of what arithmetic reads.
    fn numbers(&self) -> Interval {
        let counted =
            self.symbols.iter().filter_map(|it| if let Leaf::Constant(it) = it { it.as_integer() } else { None });
        let numbers = counted.fold(self.integers, |all, n| all.hull(Interval::new(n, n)));
        if numbers.is_empty() { Interval::new(0, 0) } else { numbers }
    }

    /// Makes room for a value that did not fit the `old` capacity; and for an integer, for more beyond it.
    pub fn widen(&mut self, leaf: &Leaf, old: &Self, is_quick: bool) {
        let Some(number) = leaf.integer().filter(|_| !old.integers.is_empty()) else { return self.add(leaf.clone()) };
        let (low, size) = (old.integers.low, 1 << width(old.integers.high - old.integers.low));
        if size < if is_quick { WIDEST_QUICK_RANGE } else { WIDEST_RANGE } {
            let far_end = if number.low < low { low - size * (GROWTH - 1) } else { low + size * GROWTH - 1 };
            self.join(&Self::between(Interval::new(number.low.min(far_end), number.high.max(far_end))));
        }
    }
}

/// Follows the code once from top to bottom, which is exact for a story that never goes back.
pub(super) fn guess(story: &Compiled, analysis: &Analysis) -> List<VarId, Capacity> {
    let mut capacities: List<VarId, Capacity> =
        story.variables.0.iter().map(|variable| Capacity::of([variable.initial.clone()])).collect();
    // A temporary starts afresh with each use, so only its latest value bears on what is worked out from it.
    let mut latest = capacities.clone();
    let mut may_be_undecided = analysis.game.owns.clone();
    for (at, effects) in story.all_effects() {
        let script = effects.script().map(|script| &story[script]).filter(|it| it.language == Language::Host);
        for &variable in script.iter().flat_map(|script| script.variables.iter().flatten()) {
            may_be_undecided[variable] = true;
        }
        if let Write::Variable(variable, origin) = effects.write
            && analysis.demand_on_stored(at, variable).matters()
        {
            let stored = stored_by(story, analysis, (at, variable), origin, &latest);
            capacities[variable].join(&stored);
            if story[variable].scope == Scope::Temporary {
                latest[variable] = stored;
            } else {
                latest[variable].join(&stored);
            }
        }
    }
    for (id, _) in story.variables.iter().filter(|(_, variable)| variable.scope != Scope::Temporary) {
        let (demand, capacity) = (analysis.demand(id), &mut capacities[id]);
        if may_be_undecided[id] {
            capacity.join(&Capacity::of(Outcomes::of_the_game(demand, &crate::Value::Null).values));
            capacity.add(Leaf::Missing(Missing::Undecided(id)));
        }
        // A counter is likely to pass all that it is compared with.
        let (own, beyond) = (capacity.integers, demand.period.unwrap_or(0) + 1);
        let tested = demand.thresholds().hull(Capacity::of([story[id].initial.clone()]).numbers());
        let tested = tested + Interval::new(-beyond, beyond);
        if demand.falls && !own.is_empty() {
            capacity.integers.low = tested.low.clamp(own.low - WIDEST_RANGE, own.low);
        }
        if demand.rises && !own.is_empty() {
            capacity.integers.high = tested.high.clamp(own.high, own.high + WIDEST_RANGE);
        }
    }
    capacities
}

fn stored_by(
    story: &Compiled,
    analysis: &Analysis,
    (at, variable): (Addr, VarId),
    origin: Origin,
    known: &List<VarId, Capacity>,
) -> Capacity {
    let numbers = |expr| of_expr(story, expr, known).numbers();
    match origin {
        Origin::Expr(value) => of_expr(story, value, known),
        Origin::Draw(Draw::Odds(_)) => Capacity::flag(),
        Origin::Draw(Draw::Between(a, b)) => Capacity::between(numbers(a).hull(numbers(b))),
        Origin::Typing => Capacity::of(Outcomes::of_typing(analysis.demand_on_stored(at, variable)).values),
        Origin::Game => {
            Capacity::of(Outcomes::of_the_game(analysis.demand_on_stored(at, variable), &crate::Value::Null).values)
        }
        Origin::Draw(Draw::Among(_)) | Origin::Words | Origin::Capture | Origin::Lua(_) => Capacity::default(),
    }
}

fn of_expr(story: &Compiled, expr: ExprId, known: &List<VarId, Capacity>) -> Capacity {
    let numbers = |part: ExprId| of_expr(story, part, known).numbers();
    let any_of = |parts: &[ExprId]| {
        let mut capacity = Capacity::default();
        parts.iter().for_each(|&part| capacity.join(&of_expr(story, part, known)));
        capacity
    };
    match story[expr] {
        Expr::Constant(ref value) => Capacity::of([value.clone()]),
        Expr::Variable(variable) => known[variable].clone(),
        Expr::If(_, then, otherwise) => any_of(&[then, otherwise]),
        Expr::All(_) | Expr::Any(_) | Expr::Case(..) => any_of(&story[expr].parts()),
        Expr::Apply(..) | Expr::OptionCount => Capacity::default(),
        Expr::Unary(Unary::Count | Unary::LenientCount | Unary::Number, a) => Capacity::between(numbers(a)),
        Expr::Unary(Unary::Negate, a) => Capacity::between(-numbers(a)),
        Expr::Binary(operator, a, b) if let Some((arithmetic, _)) = arithmetic(operator) => {
            let result = match arithmetic {
                Arithmetic::Add => numbers(a) + numbers(b),
                Arithmetic::Subtract => numbers(a) - numbers(b),
                Arithmetic::Remainder => numbers(a).remainder(numbers(b) - Interval::new(1, 1)),
                // A product would soon guess far too much, so it is left to widening.
                Arithmetic::Multiply | Arithmetic::Divide => numbers(a).hull(Interval::new(0, 0)),
            };
            Capacity::between(Interval::new(result.low, result.high.min(result.low + WIDEST_RANGE)))
        }
        Expr::Has(_) | Expr::Unary(..) | Expr::Binary(..) => Capacity::flag(),
    }
}
