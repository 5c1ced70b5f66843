//! An abstract value: what is known of all the values that a cell or an expression may have, and what the operators
//! make of that. Each result holds every value that the machine's own operator could give.

use super::Interval;
use crate::story::{Binary, Unary, Value};

/// How many values are kept one by one.
const MOST_LISTED: usize = 16;
/// To be added to more often than this is endless counting, whose overflow is not sought.
const MOST_ADDITIONS: f64 = 1e6;
/// How large a number from the game is taken to be.
const GAMES_SIZE: f64 = 1e9;
/// From this size on, arithmetic may overflow.
const RISKY_SIZE: f64 = 4e18;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ValueSet {
    /// All that it can be, if they are few.
    pub listed: Option<Vec<Value>>,
    pub kinds: Kinds,
    /// What arithmetic may read in it, null and flags included.
    pub numbers: Interval,
    /// How large a number or how long a text it can be, short of endless counting.
    size: f64,
}

/// Which kinds a value may be of, besides null, flags and whole numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const FRACTION: Kinds = Kinds(1);
    pub const TEXT: Kinds = Kinds(2);
    pub const TABLE: Kinds = Kinds(4);
    pub const NO_NUMBER: Kinds = Kinds(!Self::FRACTION.0);

    const fn and(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    fn among(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl ValueSet {
    pub(super) const EMPTY: Self =
        Self { listed: Some(Vec::new()), kinds: Kinds::NONE, numbers: Interval::EMPTY, size: 0.0 };
    pub(super) const TEXT: Self = Self { listed: None, kinds: Kinds::TEXT, numbers: Interval::EMPTY, size: 1e6 };
    pub(super) const FROM_THE_GAME: Self =
        Self { listed: None, kinds: Kinds::TEXT.and(Kinds::FRACTION), numbers: Interval::ALL, size: GAMES_SIZE };
    pub(super) const ANY: Self = Self { listed: None, kinds: Kinds(!0), numbers: Interval::ALL, size: f64::INFINITY };

    pub(super) fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let only = |value: Value| {
            let set = match &value {
                Value::Null => Self::between(Interval::new(0, 0), Kinds::NONE),
                &Value::Bool(flag) => Self::between(Interval::new(flag, flag), Kinds::NONE),
                &Value::Integer(n) => Self::between(Interval::new(n, n), Kinds::NONE),
                &Value::Float(x) if x.fract() == 0.0 => Self::between(Interval::around(x), Kinds::NONE),
                &Value::Float(x) => Self::between(Interval::around(x), Kinds::FRACTION),
                Value::String(text) => Self { size: text.len() as f64, ..Self::TEXT },
                Value::Table(_) | Value::List(_) | Value::Target(_) => Self { kinds: Kinds::TABLE, ..Self::EMPTY },
            };
            Self { listed: Some(vec![value]), ..set }
        };
        values.into_iter().fold(Self::EMPTY, |all, value| all.join(&only(value)))
    }

    fn between(numbers: Interval, kinds: Kinds) -> Self {
        Self { listed: None, kinds, numbers, size: numbers.magnitude() as f64 }
    }

    pub(super) fn flag() -> Self {
        Self::of([false.into(), true.into()])
    }

    /// The least set that holds both.
    pub(super) fn join(self, other: &Self) -> Self {
        let mut listed = self.listed.filter(|_| other.listed.is_some());
        if let Some(values) = &mut listed {
            for value in other.listed.iter().flatten() {
                if !values.contains(value) {
                    values.push(value.clone());
                }
            }
        }
        Self {
            listed: listed.filter(|values| values.len() <= MOST_LISTED),
            kinds: self.kinds.and(other.kinds),
            numbers: self.numbers.hull(other.numbers),
            size: self.size.max(other.size),
        }
    }

    /// Gives up the list, and the bounds that have moved since `before`.
    pub(super) fn widened_from(self, before: &Self) -> Self {
        Self { listed: None, numbers: self.numbers.widened_from(before.numbers), ..self }
    }

    /// Gives up the size, if that has grown since `before`.
    pub(super) fn unsized_from(self, before: &Self) -> Self {
        if self.size > before.size { Self { size: f64::INFINITY, ..self } } else { self }
    }

    pub fn may_hold(&self, kinds: Kinds) -> bool {
        self.kinds.among(kinds) != Kinds::NONE
    }

    /// Whether arithmetic takes each of its values.
    pub fn is_numeric(&self) -> bool {
        !self.may_hold(Kinds::NO_NUMBER)
    }

    pub(super) fn may_be(&self, truth: bool) -> bool {
        self.listed.as_ref().is_none_or(|values| values.iter().any(|value| value.is_true() == truth))
    }

    /// Its one value, if that is a whole number.
    pub(super) fn only_integer(&self) -> Option<i64> {
        let Interval { low, high } = self.numbers;
        i64::try_from(low).ok().filter(|_| low == high && self.kinds == Kinds::NONE)
    }

    /// Whether the arithmetic that gives it may overflow.
    pub(super) fn may_overflow(&self) -> bool {
        self.size >= RISKY_SIZE
    }

    /// What a draw between these two may give. Between floats, it gives a fraction.
    pub(super) fn drawn(low: &Self, high: &Self) -> Self {
        let bounds = low.clone().join(high);
        let is_whole = |value: &Value| !matches!(value, Value::Float(_));
        let are_whole = bounds.listed.as_ref().is_some_and(|values| values.iter().all(is_whole));
        Self { listed: None, kinds: if are_whole { Kinds::NONE } else { Kinds::FRACTION }, ..bounds }
    }

    /// What a format's own function may give for these arguments.
    pub(super) fn applied(arguments: &Self) -> Self {
        let kinds = Self::FROM_THE_GAME.kinds.and(arguments.kinds);
        Self { kinds, size: arguments.size.max(GAMES_SIZE), ..Self::FROM_THE_GAME }
    }

    pub(super) fn unary(&self, operator: Unary) -> Self {
        if let Some(values) = &self.listed {
            return Self::of(values.iter().filter_map(|value| operator.apply(value).ok()));
        }
        let as_number = Self { kinds: self.kinds.among(Kinds::FRACTION), ..self.clone() };
        match operator {
            Unary::Not | Unary::Flag | Unary::Present | Unary::Filled => Self::flag(),
            Unary::List(_) => Self::ANY,
            Unary::Number => as_number,
            Unary::Negate => Self { numbers: -self.numbers, ..as_number },
            Unary::LenientCount if self.may_hold(Kinds::TEXT) => {
                Self { size: self.size.max(GAMES_SIZE), ..Self::between(Interval::ALL, Kinds::NONE) }
            }
            Unary::Count | Unary::LenientCount => Self { kinds: Kinds::NONE, ..as_number },
        }
    }

    /// `counts_on` says that the result is stored where the left side came from.
    pub(super) fn binary(&self, operator: Binary, right: &Self, counts_on: bool) -> Self {
        let rough = self.binary_on_bounds(operator, right, counts_on);
        let (Some(lefts), Some(rights)) = (&self.listed, &right.listed) else { return rough };
        let results: Vec<_> = lefts.iter().flat_map(|a| rights.iter().map(|b| operator.apply(a, b))).collect();
        let exact = Self::of(results.iter().flatten().cloned());
        // The size must still show an overflow, although that leaves no value.
        if results.iter().all(Result::is_ok) { exact } else { Self { size: rough.size, ..exact } }
    }

    fn binary_on_bounds(&self, operator: Binary, right: &Self, counts_on: bool) -> Self {
        let (a, b, both) = (self.numbers, right.numbers, self.kinds.and(right.kinds));
        let fraction = both.among(Kinds::FRACTION);
        let (numbers, kinds, size) = match operator {
            Binary::Add => (a + b, fraction.and(both.among(Kinds::TEXT)), self.size_of_sum(right, counts_on)),
            Binary::Subtract => (a - b, fraction, self.size_of_sum(right, counts_on)),
            Binary::Multiply => (a * b, fraction, self.size.max(1.0) * right.size.max(1.0)),
            Binary::Divide if a.low < 0 || b.low < 0 => (Interval::ALL, Kinds::FRACTION, self.size),
            Binary::Divide => (Interval { low: 0, ..Interval::ALL }, Kinds::FRACTION, self.size),
            Binary::Remainder => (a.remainder(b), fraction, self.size.min(right.size)),
            Binary::Less
            | Binary::LessOrEqual
            | Binary::Greater
            | Binary::GreaterOrEqual
            | Binary::Equal
            | Binary::NotEqual
            | Binary::SpeltAlike
            | Binary::Equivalent
            | Binary::Same => return Self::flag(),
            Binary::Narrow(_) | Binary::Single(_) | Binary::List(_) => return Self::ANY,
        };
        Self { listed: None, kinds, numbers, size }
    }

    /// A side with no bounds is taken for a counter, to which the other is added again and again.
    fn size_of_sum(&self, right: &Self, counts_on: bool) -> f64 {
        let is_bounded = |set: &Self| set.numbers.is_bounded() && !set.may_hold(Kinds::TEXT);
        if !is_bounded(self) && (is_bounded(right) || counts_on) {
            self.size.max(right.size * MOST_ADDITIONS)
        } else if is_bounded(self) && !is_bounded(right) {
            right.size.max(self.size * MOST_ADDITIONS)
        } else {
            self.size + right.size
        }
    }
}
