//! An abstract value: what is known of all the values that a cell or an expression may have, and what the operators
//! make of that. Each result holds every value that the machine's own operator could give.

use super::Interval;
use super::size::Size;
use crate::story::{Arithmetic, Binary, ListBinary, ListUnary, Unary, Value};

/// How many values are kept one by one.
const MOST_LISTED: usize = 16;
/// To be added to more often than this is endless counting, whose overflow is not sought.
const MOST_ADDITIONS: f64 = 1e6;
/// The same, in 32 bits.
const MOST_NARROW_ADDITIONS: f64 = 1e5;
/// How large a number from the game is taken to be.
const GAMES_SIZE: f64 = 1e9;
/// From these sizes on, a result may not fit 64 bits, an integer of 32 bits, or a float of 32 bits.
const TOO_LARGE: f64 = 4e18;
const TOO_LARGE_NARROW: f64 = i32::MAX as f64;
const TOO_LARGE_NARROW_FLOAT: f64 = 1e38;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ValueSet {
    /// All that the story itself can make it, if they are few.
    pub(super) own: Option<Vec<Value>>,
    /// Whether it may also be whatever the game gives.
    pub(super) is_open: bool,
    pub kinds: Kinds,
    /// What arithmetic may read in it, null and flags included.
    pub numbers: Interval,
    size: Size,
}

/// Which kinds a value may be of, besides integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Kinds(u8);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    /// Null counts as one.
    pub const FLAG: Kinds = Kinds(1);
    pub const FLOAT: Kinds = Kinds(2);
    /// A float that is not whole.
    pub const FRACTION: Kinds = Kinds(4);
    pub const TEXT: Kinds = Kinds(8);
    pub const TABLE: Kinds = Kinds(16);
    pub const LIST: Kinds = Kinds(32);
    pub const TARGET: Kinds = Kinds(64);
    const ANY_FLOAT: Kinds = Self::FLOAT.and(Self::FRACTION);
    /// What cannot be joined to a text.
    pub const NO_TEXT: Kinds = Self::TABLE.and(Self::LIST).and(Self::TARGET);
    pub const NO_NUMBER: Kinds = Self::NO_TEXT.and(Self::TEXT);

    const fn and(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    fn among(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl ValueSet {
    pub(super) const EMPTY: Self = Self {
        own: Some(Vec::new()),
        is_open: false,
        kinds: Kinds::NONE,
        numbers: Interval::EMPTY,
        size: Size::of(0.0),
    };
    pub(super) const TEXT: Self =
        Self { own: None, is_open: false, kinds: Kinds::TEXT, numbers: Interval::EMPTY, size: Size::of(1e6) };
    pub(super) const ANY: Self =
        Self { own: None, is_open: false, kinds: Kinds(0x7f), numbers: Interval::ALL, size: Size::UNKNOWN };
    const LIST: Self = Self::only(Kinds::LIST);

    const fn only(kinds: Kinds) -> Self {
        Self { own: None, is_open: false, kinds, numbers: Interval::EMPTY, size: Size::of(0.0) }
    }

    fn between(numbers: Interval, kinds: Kinds) -> Self {
        Self { numbers, size: Size::of(numbers.magnitude() as f64), ..Self::only(kinds) }
    }

    pub(super) fn of(values: impl IntoIterator<Item = Value>) -> Self {
        let only = |value: Value| {
            let set = match &value {
                Value::Null => Self::between(Interval::new(0, 0), Kinds::FLAG),
                &Value::Bool(flag) => Self::between(Interval::new(flag, flag), Kinds::FLAG),
                &Value::Integer(n) => Self::between(Interval::new(n, n), Kinds::NONE),
                &Value::Float(x) if x.fract() == 0.0 => Self::between(Interval::around(x), Kinds::FLOAT),
                &Value::Float(x) => Self::between(Interval::around(x), Kinds::ANY_FLOAT),
                Value::String(text) => Self { size: Size::of(text.len() as f64), ..Self::TEXT },
                Value::Table(_) => Self::only(Kinds::TABLE),
                Value::List(_) => Self::LIST,
                Value::Target(_) => Self::only(Kinds::TARGET),
            };
            Self { own: Some(vec![value]), ..set }
        };
        values.into_iter().fold(Self::EMPTY, |all, value| all.join(&only(value)))
    }

    pub(super) fn flag() -> Self {
        Self::of([false.into(), true.into()])
    }

    /// How many of something there are.
    pub(super) fn count() -> Self {
        Self::between(Interval::new(0, 1 << 16), Kinds::NONE)
    }

    /// The number of a list's item.
    pub(super) fn item_number() -> Self {
        Self { size: Size::of(f64::from(1 << 16)), ..Self::between(Interval::ALL, Kinds::NONE) }
    }

    /// What the game may give in place of this value: one of the same type, or for null, of any.
    pub(super) fn from_the_game(like: &Value) -> Self {
        let any = |kinds| Self { size: Size::of(GAMES_SIZE), ..Self::between(Interval::ALL, kinds) };
        let set = match like {
            Value::Bool(_) => return Self::flag(),
            Value::Integer(_) | Value::Float(_) => any(Kinds::ANY_FLOAT),
            Value::String(_) => Self::TEXT,
            Value::Null => any(Kinds::ANY_FLOAT.and(Kinds::FLAG).and(Kinds::TEXT)),
            Value::Table(_) | Value::List(_) | Value::Target(_) => return Self::ANY,
        };
        Self { own: Some(Vec::new()), is_open: true, ..set }
    }

    /// All that it can be, if they are few.
    pub fn listed(&self) -> Option<&[Value]> {
        self.own.as_deref().filter(|_| !self.is_open)
    }

    /// The least set that holds both.
    pub(super) fn join(self, other: &Self) -> Self {
        let mut own = self.own.filter(|_| other.own.is_some());
        if let Some(values) = &mut own {
            for value in other.own.iter().flatten() {
                if !values.contains(value) {
                    values.push(value.clone());
                }
            }
        }
        Self {
            own: own.filter(|values| values.len() <= MOST_LISTED),
            is_open: self.is_open || other.is_open,
            kinds: self.kinds.and(other.kinds),
            numbers: self.numbers.hull(other.numbers),
            size: self.size.join(other.size),
        }
    }

    /// Gives up the list, and the bounds that have moved since `before`.
    pub(super) fn widened_from(self, before: &Self) -> Self {
        Self { own: None, numbers: self.numbers.widened_from(before.numbers), ..self }
    }

    /// Gives up the size, if that has grown since `before`.
    pub(super) fn unsized_from(self, before: &Self) -> Self {
        if self.size != before.size { Self { size: Size::UNKNOWN, ..self } } else { self }
    }

    pub fn may_hold(&self, kinds: Kinds) -> bool {
        self.kinds.among(kinds) != Kinds::NONE
    }

    /// Whether arithmetic takes each of its values.
    pub fn is_numeric(&self) -> bool {
        !self.may_hold(Kinds::NO_NUMBER)
    }

    pub(super) fn may_be_a_list(&self) -> bool {
        self.may_hold(Kinds::LIST)
    }

    pub fn is_always_a_list(&self) -> bool {
        self.kinds == Kinds::LIST && self.numbers.is_empty()
    }

    pub fn is_always_text(&self) -> bool {
        self.kinds == Kinds::TEXT && self.numbers.is_empty()
    }

    pub(super) fn is_always_an_integer(&self) -> bool {
        self.kinds == Kinds::NONE
    }

    pub(super) fn may_be(&self, truth: bool) -> bool {
        self.listed().is_none_or(|values| values.iter().any(|value| value.is_true() == truth))
    }

    /// What arithmetic reads in it, if that is always the same whole number.
    pub(super) fn only_integer(&self) -> Option<i64> {
        let Interval { low, high } = self.numbers;
        i64::try_from(low).ok().filter(|_| low == high && self.is_numeric())
    }

    /// Whether the arithmetic that gives it may overflow 64 bits.
    pub(super) fn may_overflow(&self) -> bool {
        self.size.total() >= TOO_LARGE
    }

    /// Whether the arithmetic in 32 bits that gives it may wrap round.
    pub(super) fn may_wrap(&self) -> bool {
        self.size.total() >= TOO_LARGE_NARROW
    }

    /// Whether it may be too large for a float of 32 bits to hold each whole number.
    pub(super) fn may_be_rounded(&self) -> bool {
        self.size.total() > Value::EXACT_SINGLE as f64
    }

    pub(super) fn may_overflow_a_float(&self) -> bool {
        self.may_hold(Kinds::FLOAT) && self.size.total() >= TOO_LARGE_NARROW_FLOAT
    }

    /// What a draw between these two may give.
    pub(super) fn drawn(low: &Self, high: &Self) -> Self {
        let bounds = low.clone().join(high);
        bounds.as_number(if bounds.may_hold(Kinds::FLOAT) { Kinds::ANY_FLOAT } else { Kinds::NONE })
    }

    /// What a format's own function may give for these arguments, if it promises a number of about their size.
    pub(super) fn rounded(arguments: &Self) -> Self {
        Self { numbers: Interval::ALL, size: arguments.size + Size::of(1.0), ..Self::only(Kinds::ANY_FLOAT) }
    }

    /// The same, if it makes no such promise.
    pub(super) fn applied(arguments: &Self) -> Self {
        let any = Self::from_the_game(&Value::Null).join(arguments);
        Self { own: None, is_open: false, ..any }
    }

    fn as_number(&self, kinds: Kinds) -> Self {
        Self { numbers: self.numbers, size: self.size, ..Self::only(kinds) }
    }

    pub(super) fn unary(&self, operator: Unary) -> Self {
        if let Some(values) = self.listed() {
            return Self::of(values.iter().filter_map(|value| operator.apply(value).ok()));
        }
        let number = self.as_number(self.kinds.among(Kinds::ANY_FLOAT));
        match operator {
            Unary::Not | Unary::Flag | Unary::Present | Unary::Filled => Self::flag(),
            Unary::Number => number,
            Unary::Negate => Self { numbers: -self.numbers, ..number },
            // A player may type any number that fits.
            Unary::LenientCount if self.may_hold(Kinds::TEXT) => {
                Self { size: Size::of(i64::MAX as f64), ..Self::between(Interval::ALL, Kinds::NONE) }
            }
            Unary::Count | Unary::LenientCount => self.as_number(Kinds::NONE),
            Unary::List(ListUnary::Count) => Self::count(),
            Unary::List(ListUnary::Number) => Self::item_number(),
            Unary::List(ListUnary::Least | ListUnary::Greatest | ListUnary::All | ListUnary::Invert) => Self::LIST,
        }
    }

    /// `counts_on` says that the result is stored where the left side came from.
    pub(super) fn binary(&self, operator: Binary, right: &Self, counts_on: bool) -> Self {
        let rough = self.binary_on_bounds(operator, right, counts_on);
        let (Some(lefts), Some(rights)) = (self.listed(), right.listed()) else { return rough };
        let results: Vec<_> = lefts.iter().flat_map(|a| rights.iter().map(|b| operator.apply(a, b))).collect();
        let exact = Self::of(results.iter().flatten().cloned());
        // The size must still show an overflow, although that leaves no value or a small one.
        let is_plain =
            results.iter().all(Result::is_ok) && !(matches!(operator, Binary::Narrow(_)) && rough.may_wrap());
        if is_plain { exact } else { Self { size: rough.size, ..exact } }
    }

    fn binary_on_bounds(&self, operator: Binary, right: &Self, counts_on: bool) -> Self {
        let wide = |operator| self.arithmetic(operator, right, counts_on, MOST_ADDITIONS);
        match operator {
            Binary::Add => wide(Arithmetic::Add),
            Binary::Subtract => wide(Arithmetic::Subtract),
            Binary::Multiply => wide(Arithmetic::Multiply),
            Binary::Divide => wide(Arithmetic::Divide),
            Binary::Remainder => wide(Arithmetic::Remainder),
            Binary::Narrow(operator) => {
                let mut set = self.arithmetic(operator, right, counts_on, MOST_NARROW_ADDITIONS);
                if !set.numbers.is_empty() && set.may_wrap() {
                    set.numbers = Interval::ALL;
                }
                Self { kinds: set.kinds.and(self.kinds.among(Kinds::LIST)), ..set }
            }
            Binary::Single(operator) => {
                let mut set = self.arithmetic(operator, right, counts_on, MOST_NARROW_ADDITIONS);
                if set.numbers.is_bounded() && set.may_be_rounded() {
                    set.numbers = Interval::ALL;
                }
                let is_whole = operator != Arithmetic::Divide && !set.may_be_rounded();
                Self { kinds: set.kinds.and(if is_whole { Kinds::NONE } else { Kinds::ANY_FLOAT }), ..set }
            }
            Binary::Less
            | Binary::LessOrEqual
            | Binary::Greater
            | Binary::GreaterOrEqual
            | Binary::Equal
            | Binary::NotEqual
            | Binary::SpeltAlike
            | Binary::Same
            | Binary::Equivalent
            | Binary::List(ListBinary::Contains) => Self::flag(),
            Binary::List(ListBinary::Replacing) if right.may_be_a_list() => Self { own: None, ..right.clone() },
            Binary::List(ListBinary::Replacing) => right.clone(),
            Binary::List(
                ListBinary::Intersect
                | ListBinary::AtLeast
                | ListBinary::AtMost
                | ListBinary::WithNumber
                | ListBinary::Nth,
            ) => Self::LIST,
        }
    }

    fn arithmetic(&self, operator: Arithmetic, right: &Self, counts_on: bool, most_additions: f64) -> Self {
        let (a, b, both) = (self.numbers, right.numbers, self.kinds.and(right.kinds));
        let float = both.among(Kinds::ANY_FLOAT);
        let size_of_sum = self.size_of_sum(right, counts_on, most_additions);
        let (numbers, kinds, size) = match operator {
            Arithmetic::Add => (a + b, float.and(both.among(Kinds::TEXT)), size_of_sum),
            Arithmetic::Subtract => (a - b, float, size_of_sum),
            Arithmetic::Multiply if self.size.total() < right.size.total() => {
                (a * b, float, right.size.times(self.size.total()))
            }
            Arithmetic::Multiply => (a * b, float, self.size.times(right.size.total())),
            Arithmetic::Divide => {
                let least = if a.low < 0 || b.low < 0 { Interval::ALL.low } else { 0 };
                let kinds = if float == Kinds::NONE { float } else { Kinds::ANY_FLOAT };
                (Interval { low: least, ..Interval::ALL }, kinds, self.size.times(1.0 / right.least_divisor()))
            }
            Arithmetic::Remainder => (a.remainder(b), float, self.size.least(right.size)),
        };
        Self { numbers, size, ..Self::only(kinds) }
    }

    /// How near to 0 it may be without being 0, or 1 if that is nearer.
    fn least_divisor(&self) -> f64 {
        if !self.may_hold(Kinds::FRACTION) || !self.numbers.contains(0) {
            return 1.0;
        }
        let Some(own) = &self.own else { return 0.0 };
        let sizes = own.iter().filter_map(|value| value.number().ok()).map(f64::abs).filter(|&size| size > 0.0);
        sizes.fold(if self.is_open { 1.0 / GAMES_SIZE } else { 1.0 }, f64::min)
    }

    /// A side with no bounds is taken for a counter, to which the other is added again and again.
    fn size_of_sum(&self, right: &Self, counts_on: bool, most_additions: f64) -> Size {
        let is_bounded = |set: &Self| set.numbers.is_bounded() && !set.may_hold(Kinds::TEXT);
        if !is_bounded(self) && (is_bounded(right) || counts_on) {
            self.size.counting(right.size.total() * most_additions)
        } else if is_bounded(self) && !is_bounded(right) {
            right.size.counting(self.size.total() * most_additions)
        } else {
            self.size + right.size
        }
    }
}
