//! The values that each variable is given bits for.
//!
//! It is only a guess, and nothing rests on it: a value that does not fit is an event of the graph, and if play can
//! reach that event, the search begins again with more room.

use std::collections::BTreeSet;

use super::bitvector::width;
use super::members::Member;
use super::term::{Leaf, Missing};
use crate::analysis::{Analysis, Demand, Extent, Interval};
use crate::check::limits::Budget;
use crate::check::model::{Fold, Outcomes};
use crate::story::{
    Addr, Arithmetic, Binary, Compiled, Draw, Expr, ExprId, List, ListBinary, ListUnary, Origin, Scope, Slot, Unary,
    Value, VarId, Write,
};

/// A counter climbs one step of the search at a time, so a wider range is tried only while searches are quick.
const WIDEST_RANGE: i128 = 1 << 17;
const WIDEST_QUICK_RANGE: i128 = 1 << 32;
/// Each widening multiplies a range by this, so that all the earlier searches cost less than the last.
const GROWTH: i128 = 8;
/// How far beyond its tests a counter is kept exactly at first, besides a quarter of their spread.
const LEAST_MARGIN: i128 = 8;
/// A routine may stand before those that call it, so the guess is made this often.
const PASSES: usize = 4;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Capacity {
    /// All but the integers and the lists.
    pub symbols: Vec<Leaf>,
    pub integers: Interval,
    /// What its lists may have, if it may hold one.
    pub members: Option<BTreeSet<Member>>,
    /// Whether an integer that does not fit becomes a [ray](super::rays). If so, 0 is among the integers.
    pub saturates: bool,
    /// Whether any other value that does not fit becomes untracked. If so, that is among the symbols.
    pub spills: bool,
}

impl Capacity {
    pub fn flag() -> Self {
        Self::of([false.into(), true.into()])
    }

    /// How many kinds of leaf it may hold.
    pub fn tags(&self) -> usize {
        let numbers = usize::from(!self.integers.is_empty()) + 2 * usize::from(self.saturates);
        self.symbols.len() + usize::from(self.members.is_some()) + numbers
    }

    pub fn integer_bits(&self) -> usize {
        if self.integers.is_empty() { 0 } else { width(self.integers.high - self.integers.low) }
    }

    pub fn bits(&self) -> usize {
        width(self.tags() as i128 - 1) + self.integer_bits() + self.members.as_ref().map_or(0, BTreeSet::len)
    }

    pub fn spill(&mut self) {
        self.add(Leaf::Missing(Missing::Untracked));
        self.spills = true;
    }

    fn saturate(&mut self) {
        (self.saturates, self.integers) = (true, self.integers.hull(Interval::new(0, 0)));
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
        if let Leaf::Ray(..) = leaf {
            self.saturate();
        } else if let Some(number) = leaf.integer() {
            self.integers = self.integers.hull(Interval::new(number.low, number.high));
        } else if let Some(list) = leaf.members() {
            let members = self.members.get_or_insert_default();
            for item in list.0.keys().map(Member::item) {
                if !members.contains(&Member::origin_of(item)) {
                    members.extend(item.definition.all().map(Member::Item).chain([Member::origin_of(item)]));
                }
            }
        } else if !self.symbols.contains(&leaf) {
            self.symbols.push(leaf);
        }
    }

    fn join(&mut self, other: &Self) {
        other.symbols.iter().for_each(|symbol| self.add(symbol.clone()));
        self.integers = self.integers.hull(other.integers);
        if let Some(members) = &other.members {
            self.members.get_or_insert_default().extend(members.iter().cloned());
        }
    }

    fn leave_to_the_game(&mut self, story: &Compiled, analysis: &Analysis, variable: VarId) {
        self.join(&Self::of(Outcomes::of_the_game(analysis.demand(variable), &story[variable].initial).values));
        self.add(Leaf::Missing(Missing::Undecided(variable)));
    }

    fn only_lists(self) -> Self {
        Self { members: self.members, ..Self::default() }
    }

    /// The bounds of what arithmetic reads.
    fn numbers(&self) -> Interval {
        let counted =
            self.symbols.iter().filter_map(|it| if let Leaf::Constant(it) = it { it.as_integer() } else { None });
        let numbers = counted.fold(self.integers, |all, n| all.hull(Interval::new(n, n)));
        if numbers.is_empty() { Interval::new(0, 0) } else { numbers }
    }

    /// Takes in what a counter is likely to come to, and leaves out what play cannot tell apart.
    fn fit_to(&mut self, demand: &Demand, initial: &Value) {
        self.members.iter_mut().for_each(|members| members.retain(|member| member.is_asked(demand)));
        // A counter is likely to pass all that it is compared with.
        let (own, beyond) = (self.integers, demand.period.unwrap_or(0) + 1);
        let tested = demand.thresholds().hull(Capacity::of([initial.clone()]).numbers());
        let tested = tested + Interval::new(-beyond, beyond);
        if demand.falls && !own.is_empty() {
            self.integers.low = tested.low.clamp(own.low - WIDEST_RANGE, own.low);
        }
        if demand.rises && !own.is_empty() {
            self.integers.high = tested.high.clamp(own.high, own.high + WIDEST_RANGE);
        }
        // A counter that goes both ways cannot be folded, but far from its tests one value is much like another.
        if demand.extent == Extent::Tests && demand.rises && demand.falls && demand.period.is_none() && !own.is_empty()
        {
            let margin = (tested.high - tested.low) / 4 + LEAST_MARGIN;
            let Interval { low, high } = self.integers;
            self.integers = Interval::new(low.max(tested.low - margin), high.min(tested.high + margin));
            self.saturate();
        }
        // What lies beyond is folded.
        let (fold, Interval { low, high }) = (Fold::new(demand), self.integers);
        let floor = fold.floor.map_or(low, |floor| i128::from(floor - fold.period + 1));
        let cap = fold.cap.map_or(high, |cap| i128::from(cap + fold.period - 1));
        if !own.is_empty() {
            self.integers = Interval::new(low.max(floor).min(cap), high.min(cap).max(floor));
        }
    }

    /// Moves its rays further out. It tells whether it has.
    pub fn sharpen(&mut self, is_quick: bool) -> bool {
        let more = (self.integers.high - self.integers.low + 1) * (GROWTH - 1) / 2;
        let may_grow = self.saturates && more < if is_quick { WIDEST_QUICK_RANGE } else { WIDEST_RANGE };
        if may_grow {
            self.integers = self.integers + Interval::new(-more, more);
        }
        may_grow
    }

    /// Makes room for a value that did not fit the `old` capacity; and for an integer, for more beyond it.
    pub fn widen(&mut self, leaf: &Leaf, old: &Self, is_quick: bool) {
        let Some(number) = leaf.integer().filter(|_| !old.integers.is_empty()) else { return self.add(leaf.clone()) };
        let (low, size) = (old.integers.low, 1 << old.integer_bits());
        if size < if is_quick { WIDEST_QUICK_RANGE } else { WIDEST_RANGE } {
            let far_end = if number.low < low { low - size * (GROWTH - 1) } else { low + size * GROWTH - 1 };
            self.join(&Self::between(Interval::new(number.low.min(far_end), number.high.max(far_end))));
        }
    }
}

/// Follows the code from top to bottom, which is exact for a story that never goes back.
/// `None` if the budget runs out.
pub(super) fn guess(story: &Compiled, analysis: &Analysis, budget: &Budget<'_>) -> Option<List<VarId, Capacity>> {
    let mut capacities: List<VarId, Capacity> =
        story.variables.0.iter().map(|variable| Capacity::of([variable.initial.clone()])).collect();
    for (id, _) in story.variables.iter().filter(|&(id, _)| analysis.game.sets[id]) {
        capacities[id].leave_to_the_game(story, analysis, id);
    }
    for script in story.scripts.0.iter().filter(|script| !script.is_built_in()) {
        script.variables.iter().flatten().for_each(|&id| capacities[id].leave_to_the_game(story, analysis, id));
    }
    // A temporary starts afresh with each use, so only its latest value bears on what is worked out from it.
    let mut latest = capacities.clone();
    let has_locals = story.variables.0.iter().any(|variable| variable.scope == Scope::Local);
    for pass in 0..if has_locals { PASSES } else { 1 } {
        for (at, effects) in story.all_effects().filter(|&(at, _)| analysis.is_reachable[at]) {
            let Write::Variable(variable, origin) = effects.write else { continue };
            if !analysis.demand_on_stored(at, variable).matters() {
                continue;
            }
            let mut stored = stored_by(story, analysis, (at, variable), origin, &latest);
            // A sum would grow with each pass.
            if pass > 0 && story.slots_read(at).contains(&Slot::Variable(variable)) {
                stored.integers = capacities[variable].integers;
            }
            capacities[variable].join(&stored);
            budget.spend((1 + stored.symbols.len() * capacities[variable].symbols.len() / 8) as u64).ok()?;
            if story[variable].scope == Scope::Temporary {
                latest[variable] = stored;
            } else {
                latest[variable].join(&stored);
            }
        }
    }
    for (id, _) in story.variables.iter().filter(|(_, variable)| variable.scope != Scope::Temporary) {
        capacities[id].fit_to(analysis.demand(id), &story[id].initial);
    }
    Some(capacities)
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
            let answers = Outcomes::of_the_game(analysis.demand_on_stored(at, variable), story.default_answer(at));
            Capacity::of(answers.values)
        }
        Origin::Draw(Draw::Among(list)) => item_numbers(&of_expr(story, list, known)),
        Origin::Capture => Capacity::of(["".into()]),
        Origin::Words | Origin::BuiltInScript(_) => Capacity::default(),
    }
}

fn item_numbers(list: &Capacity) -> Capacity {
    Capacity::of(list.members.iter().flatten().map(|member| member.item().number()).chain([0]).map(Value::from))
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
        Expr::Unary(Unary::List(ListUnary::Number), a) => item_numbers(&any_of(&[a])),
        Expr::Unary(Unary::List(ListUnary::Count), a) => {
            Capacity::between(Interval::new(0, any_of(&[a]).members.map_or(0, |it| it.len() as i64)))
        }
        Expr::Binary(Binary::List(ListBinary::Contains), ..) => Capacity::flag(),
        Expr::Binary(Binary::List(ListBinary::Replacing), _, new) => any_of(&[new]),
        Expr::Unary(Unary::List(_), a) | Expr::Binary(Binary::List(_), a, _) => any_of(&[a]).only_lists(),
        Expr::Binary(operator, a, b) if let Some(arithmetic) = operator.arithmetic() => {
            let [mut left, right] = [a, b].map(|part| of_expr(story, part, known));
            if left.members.is_some() {
                left.join(&right);
                return left.only_lists();
            }
            let (a, b) = (left.numbers(), right.numbers());
            let result = match arithmetic {
                Arithmetic::Add => a + b,
                Arithmetic::Subtract => a - b,
                Arithmetic::Remainder => a.remainder(b - Interval::new(1, 1)),
                // A product would soon guess far too much, so it is left to widening.
                Arithmetic::Multiply | Arithmetic::Divide => a.hull(Interval::new(0, 0)),
            };
            Capacity::between(Interval::new(result.low, result.high.min(result.low + WIDEST_RANGE)))
        }
        Expr::Has(_) | Expr::Unary(..) | Expr::Binary(..) => Capacity::flag(),
    }
}
