//! All that a variable or an expression may be, at one instruction.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use crate::analysis::{Kinds, ValueSet};
use crate::story::{ListValue, Value};

/// How many values are kept one by one. Integers are fewer, since a range loses little and arithmetic pairs them all.
const MOST_FEW: usize = 16;
const MOST_INTEGERS: usize = 6;
/// Up to here, a float holds every whole number.
const EXACT: f64 = (1_u64 << 52) as f64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bound {
    /// With none, working it out always fails.
    Few(Rc<[Value]>),
    Numbers(Numbers),
    Lists(Rc<Lists>),
    Text,
    Any,
}

/// What arithmetic reads as a number from `low` to `high`. Either may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Numbers {
    pub low: f64,
    pub high: f64,
    /// Whether all are integers. If not, they may be floats, flags or null too.
    pub are_whole: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Lists {
    /// The items that each holds, and those that any does.
    pub sure: ListValue,
    pub possible: ListValue,
    /// All items of the lists that any is a part of.
    pub universe: ListValue,
    /// How many items each holds.
    pub fewest: usize,
    pub most: usize,
}

impl Numbers {
    pub const ALL: Numbers = Numbers { low: f64::NEG_INFINITY, high: f64::INFINITY, are_whole: false };

    /// A bound so far out that it may have been rounded moves outwards.
    pub fn new(low: f64, high: f64, are_whole: bool) -> Self {
        let (low, high) = if are_whole { (low.ceil(), high.floor()) } else { (low, high) };
        let outwards = |high: f64| if high > EXACT { f64::INFINITY } else { high.max(-EXACT) };
        Self { low: 0.0 - outwards(-low), high: 0.0 + outwards(high), are_whole }
    }

    fn of(value: &Value) -> Option<Self> {
        value.number().ok().map(|number| Self::new(number, number, matches!(value, Value::Integer(_))))
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high), self.are_whole && other.are_whole)
    }

    pub fn within(self, low: f64, high: f64) -> Self {
        Self::new(self.low.max(low), self.high.min(high), self.are_whole)
    }

    /// Only an end can be taken away.
    pub fn without(self, number: f64) -> Self {
        let step = |end: f64| if self.are_whole && end == number { 1.0 } else { 0.0 };
        self.within(self.low + step(self.low), self.high - step(self.high))
    }

    pub fn contains(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

impl Eq for Numbers {}

impl Hash for Numbers {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.low.to_bits(), self.high.to_bits()).hash(state);
    }
}

/// Unlike ink's `?`, it holds for an empty part.
pub(super) fn includes(all: &ListValue, part: &ListValue) -> bool {
    part.members().iter().all(|item| all.holds(item))
}

impl Lists {
    fn of(list: &ListValue) -> Self {
        Self { sure: list.clone(), possible: list.clone(), universe: list.all(), fewest: list.len(), most: list.len() }
    }

    pub fn among(universe: ListValue) -> Self {
        Self { sure: ListValue::default(), possible: universe.clone(), fewest: 0, most: universe.len(), universe }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            sure: self.sure.filter(|item| other.sure.holds(item)),
            possible: self.possible.union(&other.possible),
            universe: self.universe.union(&other.universe),
            fewest: self.fewest.min(other.fewest),
            most: self.most.max(other.most),
        }
    }

    pub fn counts(&self) -> Numbers {
        Numbers::new(self.fewest as f64, self.most as f64, true)
    }
}

impl From<Numbers> for Bound {
    fn from(numbers: Numbers) -> Self {
        if numbers.low > numbers.high || (numbers.are_whole && numbers.high - numbers.low < MOST_INTEGERS as f64) {
            Bound::of((numbers.low as i64..=numbers.high as i64).filter(|_| numbers.are_whole).map(Value::from))
        } else {
            Bound::Numbers(numbers)
        }
    }
}

impl From<Lists> for Bound {
    fn from(lists: Lists) -> Self {
        let (fewest, most) = (lists.fewest.max(lists.sure.len()), lists.most.min(lists.possible.len()));
        if fewest > most || !includes(&lists.possible, &lists.sure) {
            return Bound::of([]);
        }
        let possible = lists.possible.filter(|item| most > lists.sure.len() || lists.sure.holds(item));
        Bound::Lists(Rc::new(Lists { sure: lists.sure.filter(|_| true), possible, fewest, most, ..lists }))
    }
}

impl Bound {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let (mut distinct, mut integers, mut is_few) = (Vec::new(), 0, true);
        for value in values {
            // Once they are too many to keep, one that comes twice does no harm.
            if !is_few || !distinct.contains(&value) {
                integers += usize::from(matches!(value, Value::Integer(_)));
                distinct.push(value);
                is_few = distinct.len() <= MOST_FEW && integers <= MOST_INTEGERS;
            }
        }
        let all = Bound::Few(distinct.into());
        if is_few { all } else { all.hull(&all) }
    }

    pub fn flags(may_be_true: bool, may_be_false: bool) -> Self {
        Bound::of([(may_be_true, true), (may_be_false, false)].into_iter().filter(|it| it.0).map(|it| it.1.into()))
    }

    /// What the analysis that ignores the order of instructions knows. The `universe` is all of the story's items.
    pub fn of_set(set: &ValueSet, universe: &ListValue) -> Self {
        match set.listed() {
            Some(values) => Bound::of(values.iter().cloned()),
            None if set.is_always_a_list() => Lists::among(universe.clone()).into(),
            None if set.is_always_text() => Bound::Text,
            None if set.is_numeric() => {
                Numbers::new(set.numbers.low as f64, set.numbers.high as f64, set.kinds == Kinds::NONE).into()
            }
            None => Bound::Any,
        }
    }

    /// About how much work it is to join it with another.
    pub fn weight(&self) -> usize {
        match self {
            Bound::Few(values) => values.len() * values.len() / 4 + 1,
            Bound::Lists(lists) => lists.universe.len(),
            Bound::Numbers(_) | Bound::Text | Bound::Any => 1,
        }
    }

    pub fn few(&self) -> Option<&[Value]> {
        if let Bound::Few(values) = self { Some(values) } else { None }
    }

    pub fn is_empty(&self) -> bool {
        self.few().is_some_and(<[Value]>::is_empty)
    }

    /// `None` unless all are numbers.
    pub fn numbers(&self) -> Option<Numbers> {
        match self {
            Bound::Few(values) => values.iter().map(Numbers::of).reduce(|a, b| Some(a?.hull(b?)))?,
            Bound::Numbers(numbers) => Some(*numbers),
            Bound::Lists(_) | Bound::Text | Bound::Any => None,
        }
    }

    /// `None` unless all are lists.
    pub fn lists(&self) -> Option<Lists> {
        match self {
            Bound::Few(values) => {
                values.iter().map(|it| it.list().ok().map(Lists::of)).reduce(|a, b| Some(a?.hull(b?)))?
            }
            Bound::Lists(lists) => Some(Lists::clone(lists)),
            Bound::Numbers(_) | Bound::Text | Bound::Any => None,
        }
    }

    pub fn is_text(&self) -> bool {
        *self == Bound::Text || self.few().is_some_and(|values| values.iter().all(|value| value.as_str().is_some()))
    }

    pub fn may_be_the_empty_text(&self) -> bool {
        matches!(self, Bound::Text | Bound::Any) || self.few().is_some_and(|values| values.contains(&"".into()))
    }

    /// It is equal to this one if the other adds nothing.
    pub fn join(&self, other: &Self) -> Self {
        match (self.few(), other.few()) {
            _ if self == other || other.is_empty() => self.clone(),
            (Some([]), _) => other.clone(),
            (Some(own), Some(others)) if others.iter().all(|value| own.contains(value)) => self.clone(),
            (Some(own), Some(others)) => Bound::of(own.iter().chain(others).cloned()),
            _ => self.hull(other),
        }
    }

    fn hull(&self, other: &Self) -> Self {
        if let Some((own, others)) = self.numbers().zip(other.numbers()) {
            Bound::Numbers(own.hull(others))
        } else if let Some((own, others)) = self.lists().zip(other.lists()) {
            own.hull(others).into()
        } else if self.is_text() && other.is_text() {
            Bound::Text
        } else {
            Bound::Any
        }
    }

    /// Moves each end that has moved since `before` on to the next of the sorted `stops`, so that a loop soon settles.
    /// With no stops, it is quicker to give up single values too.
    pub fn widened_from(self, before: &Self, stops: &[f64]) -> Self {
        let is_too_many = |values: &[Value]| stops.is_empty() && values.len() > MOST_INTEGERS / 2;
        let Some((own, before)) = self.numbers().zip(before.numbers()).filter(|_| before.few().is_none_or(is_too_many))
        else {
            return self;
        };
        let below = stops[..stops.partition_point(|&stop| stop <= own.low)].last().unwrap_or(&f64::NEG_INFINITY);
        let above = stops.get(stops.partition_point(|&stop| stop < own.high)).unwrap_or(&f64::INFINITY);
        let (low, high) = (
            if own.low < before.low { *below } else { own.low },
            if own.high > before.high { *above } else { own.high },
        );
        Bound::Numbers(Numbers::new(low, high, own.are_whole))
    }

    /// Those of its values that may have this truth.
    pub fn having(&self, truth: bool) -> Self {
        match self {
            Bound::Few(values) => Bound::of(values.iter().filter(|value| value.is_true() == truth).cloned()),
            Bound::Numbers(numbers) if truth && numbers.magnitude() == 0.0 => Bound::of([]),
            Bound::Numbers(numbers) if truth => numbers.without(0.0).into(),
            Bound::Numbers(numbers) => numbers.within(0.0, 0.0).into(),
            Bound::Lists(lists) if truth => Lists { fewest: lists.fewest.max(1), ..Lists::clone(lists) }.into(),
            Bound::Lists(lists) => Lists { most: 0, ..Lists::clone(lists) }.into(),
            Bound::Text if !truth => Bound::of([]),
            Bound::Text | Bound::Any => self.clone(),
        }
    }

    pub fn may_be(&self, truth: bool) -> bool {
        !self.having(truth).is_empty()
    }
}
