//! How much of a value the course of a story depends on.
//!
//! A [`Demand`] says when two values are *alike*: swap one for the other, and play takes the same branches and meets the
//! same faults. It is predicate abstraction, with the story's own comparisons as the predicates.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::Interval;
use super::values::{Kinds, ValueSet};
use crate::source::names::fold_case;
use crate::story::{Binary, ListItem, Value};

/// Below this, a float holds every whole number, and those beside it.
const LARGEST_THRESHOLD: f64 = 1e15;
pub(super) const LONGEST_PERIOD: i64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Demand {
    pub extent: Extent,
    /// What the story asks of the value. Shared, since each `n += 1` hands a counter's tests back to the counter.
    pub tests: Rc<BTreeSet<Test>>,
    /// It is compared with numbers that vary within this, so no two numbers here are alike.
    pub exact_within: Interval,
    /// It may be added to before it is tested.
    pub rises: bool,
    /// It may be taken from before it is tested.
    pub falls: bool,
    /// Its remainder by this is used.
    pub period: Option<i64>,
}

/// From the least to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// All values are alike.
    #[default]
    Nothing,
    /// Its kind (number, text, list and so on) counts, and whatever the other fields say.
    Tests,
    /// So does whether it equals each of its *peers*: the other values that come from the game and have this extent.
    Equalities,
    /// So does which of them it is below.
    Order,
    /// No two values are alike. The tests then only suggest values that are worth a try.
    Exact,
}

impl Extent {
    pub fn has_peers(self) -> bool {
        matches!(self, Extent::Equalities | Extent::Order)
    }
}

/// A question that the story asks of a value. The tests of text sort last.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Test {
    IsTrue,
    IsNull,
    IsFlag,
    /// These two come of operators that fail on a value which does not pass.
    IsList,
    IsNoList,
    /// Whether a list holds the item that has this index in the list of this name.
    Holds(Box<str>, u32),
    /// Which items a list holds, in whatever order they came.
    Items,
    /// The same, and which lists an empty one is a part of.
    Origins,
    /// Whether it prints as the number that it counts as, which `007` does not.
    IsPlainNumber,
    Below(Threshold),
    AtMost(Threshold),
    Equals(Threshold),
    IsText(Arc<str>),
    /// As [`Test::IsText`], in any letter case.
    IsSpelt(Arc<str>),
}

/// A number that can be sorted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Threshold(f64);

impl Threshold {
    fn new(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self(number + 0.0)
    }
}

impl Eq for Threshold {}

impl Ord for Threshold {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Threshold {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Test {
    pub fn holds(item: &ListItem) -> Self {
        Test::Holds(item.list().into(), item.index)
    }

    /// For a value that is no list. A text counts as the whole number that it spells, or else as 0.
    pub fn passes(&self, value: &Value) -> bool {
        let spelt = || value.as_str().and_then(|text| text.parse::<i64>().ok());
        let number = || value.number().unwrap_or_else(|_| spelt().unwrap_or(0) as f64);
        match self {
            Test::IsTrue => value.is_true(),
            Test::IsNull => *value == Value::Null,
            Test::IsFlag => matches!(value, Value::Bool(_)),
            Test::IsNoList => true,
            Test::IsList | Test::Holds(..) | Test::Items | Test::Origins => false,
            Test::IsPlainNumber => value.as_str().is_none_or(|text| spelt().is_some_and(|n| n.to_string() == text)),
            Test::Below(threshold) => number() < threshold.0,
            Test::AtMost(threshold) => number() <= threshold.0,
            Test::Equals(threshold) => number() == threshold.0,
            Test::IsText(text) => value.as_str() == Some(text),
            Test::IsSpelt(text) => value.as_str().is_some_and(|own| fold_case(own) == fold_case(text)),
        }
    }

    pub fn threshold(&self) -> Option<f64> {
        if let Test::Below(it) | Test::AtMost(it) | Test::Equals(it) = self { Some(it.0) } else { None }
    }

    /// The same test of a number, at a threshold that is so much greater.
    fn moved(&self, by: f64) -> Option<Test> {
        let mut test = self.clone();
        let (Test::Below(threshold) | Test::AtMost(threshold) | Test::Equals(threshold)) = &mut test else {
            return None;
        };
        *threshold = Threshold::new(threshold.0 + by);
        Some(test)
    }

    pub fn text(&self) -> Option<&Arc<str>> {
        if let Test::IsText(text) | Test::IsSpelt(text) = self { Some(text) } else { None }
    }
}

impl Demand {
    pub fn exact() -> Self {
        Self { extent: Extent::Exact, ..Self::default() }
    }

    pub(super) fn of(tests: impl IntoIterator<Item = Test>) -> Self {
        let mut tests: BTreeSet<Test> = tests.into_iter().collect();
        let count = tests.len();
        tests.retain(|test| test.threshold().is_none_or(|number| number.abs() < LARGEST_THRESHOLD));
        let extent = if tests.len() < count { Extent::Exact } else { Extent::Tests };
        Self { extent, tests: Rc::new(tests), ..Self::default() }
    }

    pub(super) fn kind() -> Self {
        Self::of([])
    }

    pub(super) fn is_only_kind(&self) -> bool {
        self.extent == Extent::Tests && self.tests.is_empty() && self.is_decided_by_tests()
    }

    pub(super) fn truth() -> Self {
        Self::of([Test::IsTrue])
    }

    /// Whether it is null, a flag or a number.
    pub(super) fn precise_kind() -> Self {
        Self::of([Test::IsNull, Test::IsFlag, Test::IsTrue])
    }

    pub fn matters(&self) -> bool {
        self.extent != Extent::Nothing
    }

    /// Whether values of one kind that pass the same tests are alike.
    pub fn is_decided_by_tests(&self) -> bool {
        self.extent <= Extent::Tests
            && self.exact_within.is_empty()
            && !self.rises
            && !self.falls
            && self.period.is_none()
    }

    /// All the numbers that it is compared with lie in this.
    pub fn thresholds(&self) -> Interval {
        let thresholds = self.tests.iter().filter_map(Test::threshold);
        thresholds.fold(self.exact_within, |all, threshold| all.hull(Interval::around(threshold)))
    }

    /// Demands all that the other does, too. It tells whether that is more than before.
    pub(super) fn join(&mut self, other: &Demand) -> bool {
        let has_tests = Rc::ptr_eq(&self.tests, &other.tests) || other.tests.is_subset(&self.tests);
        if self.tests.is_empty() {
            self.tests = other.tests.clone();
        } else if !has_tests {
            Rc::make_mut(&mut self.tests).extend(other.tests.iter().cloned());
        }
        let before = (self.extent, self.exact_within, self.rises, self.falls, self.period);
        self.extent = self.extent.max(other.extent);
        self.exact_within = self.exact_within.hull(other.exact_within);
        self.rises |= other.rises;
        self.falls |= other.falls;
        if let Some(period) = other.period {
            match least_common_multiple(self.period.unwrap_or(1), period) {
                both @ ..=LONGEST_PERIOD => self.period = Some(both),
                _ => self.extent = Extent::Exact,
            }
        }
        !has_tests || before != (self.extent, self.exact_within, self.rises, self.falls, self.period)
    }

    /// What `x OPERATOR other` demands of `x`, if `other` is known exactly.
    pub(super) fn of_comparing(x: &ValueSet, operator: Binary, other: &ValueSet) -> Self {
        if (is_ordering(operator) && other.may_hold(Kinds::TEXT)) || (x.may_be_a_list() && !other.is_numeric()) {
            return Self::exact();
        }
        // Text is compared with what the other side prints as.
        let may_print = operator == Binary::Equivalent && x.may_hold(Kinds::TEXT) && !x.is_open;
        let Some(values) = other.listed() else {
            if may_print || !other.is_numeric() || other.numbers.magnitude() as f64 >= LARGEST_THRESHOLD {
                return Self::exact();
            }
            // One more on each side, for a number that is cut first.
            return Self { exact_within: other.numbers + Interval::new(-1, 1), ..Self::precise_kind() };
        };
        let mut demand = Self::kind();
        for value in values {
            demand.join(&Self::of_comparing_with(operator, value));
            if may_print {
                demand.join(&Self::of([Test::IsText(value.narrow_text().into())]));
            }
        }
        if !x.may_hold(Kinds::TEXT) {
            Rc::make_mut(&mut demand.tests).retain(|test| test.text().is_none());
        }
        demand
    }

    /// What comparing them demands of both, if each is a constant or comes from the game unchanged.
    pub(super) fn of_comparing_peers(left: &ValueSet, operator: Binary, right: &ValueSet) -> Option<Self> {
        if !left.is_open || !right.is_open || matches!(operator, Binary::SpeltAlike | Binary::Same) {
            return None;
        }
        let extent = if is_ordering(operator) { Extent::Order } else { Extent::Equalities };
        let mut demand = Self { extent, ..Self::kind() };
        for constant in left.own.as_ref()?.iter().chain(right.own.as_ref()?) {
            demand.join(&Self::of_comparing_with(Binary::Equal, constant));
        }
        Some(demand)
    }

    /// This demand, once the peers are known to hold these values.
    ///
    /// Why it loses nothing: a new value is equal to a peer's, or lies between two of them, or beyond all. Numbers are
    /// dense, so whichever is picked there leaves room for any later value on either side.
    pub fn among_peers<'v>(&self, held: impl Iterator<Item = &'v Value>) -> Self {
        let mut demand = Self { extent: Extent::Tests, ..self.clone() };
        for value in held.chain([&Value::Null, &Value::Integer(0)]) {
            demand.join(&Self::of_comparing_with(Binary::Equal, value));
        }
        if self.extent == Extent::Order {
            let thresholds: Vec<_> = demand.tests.iter().filter_map(Test::threshold).map(Threshold::new).collect();
            demand.join(&Self::of(thresholds.into_iter().flat_map(|it| [Test::Below(it), Test::AtMost(it)])));
        }
        demand
    }

    fn of_comparing_with(operator: Binary, value: &Value) -> Self {
        let counts_as = |n: f64| Self::of([Test::Equals(Threshold::new(n)), Test::IsPlainNumber]).before_cutting();
        match (operator, value.as_str(), value.number().map(Threshold::new)) {
            (Binary::SpeltAlike, Some(text), _) => {
                let mut demand = text.parse().map_or(Self::default(), |n: i64| counts_as(n as f64));
                demand.join(&Self::of([Test::IsSpelt(text.into())]));
                demand
            }
            (Binary::Equivalent, Some(text), _) if let Ok(number) = text.parse::<f32>() => {
                let number = Threshold::new(number.into());
                Self::of([Test::IsText(text.into()), Test::Equals(number), Test::IsFlag, Test::IsNull])
            }
            (Binary::Equivalent, Some(text @ ("" | "true" | "false")), _) => {
                Self::of([Test::IsText(text.into()), Test::IsTrue, Test::IsFlag, Test::IsNull])
            }
            (_, Some(text), _) => Self::of([Test::IsText(text.into())]),
            (_, None, Err(_)) => Self::exact(),
            (Binary::SpeltAlike, _, Ok(number)) => counts_as(number.0.trunc()),
            (Binary::Less | Binary::GreaterOrEqual, _, Ok(number)) => Self::of([Test::Below(number)]),
            (Binary::LessOrEqual | Binary::Greater, _, Ok(number)) => Self::of([Test::AtMost(number)]),
            _ if *value == Value::Null => Self::of([Test::IsNull]),
            (_, _, Ok(number)) => {
                let tells_null = (number.0 == 0.0).then_some(Test::IsNull);
                let tells_flags = (operator == Binary::Same).then_some(Test::IsFlag);
                Self::of([Test::Equals(number)].into_iter().chain(tells_null).chain(tells_flags))
            }
        }
    }

    /// What `x % period` demands of `x`.
    pub(super) fn of_remainder(period: i64) -> Self {
        let zero = Threshold(0.0);
        Self { period: Some(period), ..Self::of([Test::Below(zero), Test::AtMost(zero)]) }
    }

    pub(super) fn tests_text(&self) -> bool {
        self.tests.last().is_some_and(|test| test.text().is_some())
    }

    /// This demand on `x + n`, as one on `x`.
    pub(super) fn before_adding(&self, n: i64) -> Self {
        let mut demand = self.with_numeric_tests(|test| test.moved(-(n as f64)).into_iter().collect());
        let shift = Interval::new(n, n);
        demand.exact_within = self.exact_within - shift;
        // A fraction is rounded when it is moved, so the test would be off by a hair.
        for fraction in self.tests.iter().filter_map(Test::threshold).filter(|it| it.fract() != 0.0) {
            demand.exact_within = demand.exact_within.hull(Interval::around(fraction) - shift);
        }
        demand
    }

    /// This demand on `x + y`, as one on `x`, where all that is known of `y` is its interval.
    pub(super) fn before_adding_any(&self, y: Interval) -> Self {
        Self { rises: self.rises || y.high > 0, falls: self.falls || y.low < 0, ..self.clone() }
    }

    /// This demand on a union or a difference of lists, or on a part of one, as one on each of those lists.
    pub(super) fn before_combining(&self) -> Self {
        let mut demand = self.clone();
        if self.tests.contains(&Test::IsTrue) {
            demand.join(&Self::of([Test::Items]));
        }
        demand
    }

    /// This demand on `x` cut to a whole number, as one on `x`.
    pub(super) fn before_cutting(&self) -> Self {
        // Cutting goes towards 0: it leaves a number below 3 if it was, and below -3 if it was at most -4.
        let below = |n: f64| if n > 0.0 { Test::Below(Threshold(n)) } else { Test::AtMost(Threshold(n - 1.0)) };
        let mut demand = self.with_numeric_tests(|test| match *test {
            Test::Below(Threshold(n)) => vec![below(n.ceil())],
            Test::AtMost(Threshold(n)) => vec![below(n.floor() + 1.0)],
            Test::Equals(Threshold(n)) => vec![below(n.ceil()), below(n.floor() + 1.0)],
            Test::IsPlainNumber => vec![Test::IsPlainNumber],
            Test::IsTrue
            | Test::IsNull
            | Test::IsFlag
            | Test::IsList
            | Test::IsNoList
            | Test::Holds(..)
            | Test::Items
            | Test::Origins
            | Test::IsText(_)
            | Test::IsSpelt(_) => Vec::new(),
        });
        demand.exact_within = self.exact_within + Interval::new(-1, 1);
        demand
    }

    /// Rewrites each test of a value that is sure to be a number, and so is true unless it is 0.
    fn with_numeric_tests(&self, rewrite: impl Fn(&Test) -> Vec<Test>) -> Self {
        let zero = Test::Equals(Threshold(0.0));
        let tests = self.tests.iter().flat_map(|test| rewrite(if *test == Test::IsTrue { &zero } else { test }));
        let Self { extent, tests, .. } = Self::of(tests);
        Self { extent: if self.extent > Extent::Tests { Extent::Exact } else { extent }, tests, ..*self }
    }
}

fn is_ordering(operator: Binary) -> bool {
    matches!(operator, Binary::Less | Binary::LessOrEqual | Binary::Greater | Binary::GreaterOrEqual)
}

fn least_common_multiple(a: i64, b: i64) -> i64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    a / divisor * b
}
