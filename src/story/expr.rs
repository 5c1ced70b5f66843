//! Pure expressions, and what their operators mean.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::{Arithmetic, ExprId, FunctionId, LONGEST_STRING, ListValue, NameId, Pair, Trouble, Value, VarId};
use crate::source::names::fold_case;

/// The builder bounds every expression's depth, so it is safe to recurse on one.
#[derive(Clone, Debug)]
pub(crate) enum Expr {
    Constant(Value),
    Variable(VarId),
    /// Whether the pair is in the set.
    Has(Pair),
    /// How many options are pending or withheld.
    OptionCount,
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    /// The first operand that is false, or else the last; `true` if there is none.
    All(Box<[ExprId]>),
    /// The first operand that is true, or else the last; `false` if there is none.
    Any(Box<[ExprId]>),
    /// A condition, and the values for true and for false. Only one of them is evaluated.
    If(ExprId, ExprId, ExprId),
    /// The entry for the name that the variable holds, or else the last field.
    Case(VarId, Box<HashMap<NameId, ExprId>>, ExprId),
    Apply(FunctionId, Box<[ExprId]>),
}

/// A pure function that a format brings along.
pub(crate) struct Function(pub Box<Apply>);

/// What a format promises of a function, so that a counter may be capped although it is passed to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Promise {
    NeverFails,
    /// It fails only on a value that cannot be joined to a text.
    RefusesOnlyTables,
    /// The same, and it gives the same for every number.
    IgnoresNumbers,
    /// It fails only on what is no number, and gives a number of about the size of its largest argument.
    /// If it is monotone, a greater argument never gives a lesser result.
    Numeric {
        is_monotone: bool,
    },
}

type Apply = dyn Fn(&[Value]) -> Result<Value, Trouble> + Send + Sync;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Not,
    Negate,
    /// The value's truth as a boolean. A table is unfit.
    Flag,
    /// The value as an integer: null and false are 0, true is 1, and a float is cut. A string or table is unfit.
    Count,
    /// As [`Unary::Count`], but a string is the integer that it spells, or else 0.
    LenientCount,
    /// Whether the value is neither null nor false. Unlike [`Unary::Flag`], it holds for 0 and for a table.
    Present,
    /// An integer or a float, as it is. Anything else is unfit.
    Number,
    /// The value's truth as a boolean, but the empty string is false.
    Filled,
    List(ListUnary),
}

/// The operand is a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ListUnary {
    Count,
    /// A list of the first item with the least number.
    Least,
    /// A list of the first item with the greatest number.
    Greatest,
    /// All items of its origins.
    All,
    /// The items of its origins that it lacks.
    Invert,
    /// Its greatest number, or 0.
    Number,
}

/// The left side is a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ListBinary {
    /// Whether it has all items of a list that is not empty. A string may be asked for a part of it too.
    Contains,
    Intersect,
    /// Its items from a number, or from the least of a list.
    AtLeast,
    /// Its items up to a number, or to the greatest of a list.
    AtMost,
    /// A list of its first item with this number.
    WithNumber,
    /// A list of the item of this rank, from 1, in the order in which they print.
    Nth,
    /// The right side, which takes the left side's origins if it is an empty list. Either may be any value.
    Replacing,
}

/// In arithmetic and ordering, null and false count as 0 and true as 1. With a float, the result is a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    /// With a string on either side, joins both as text.
    Add,
    Subtract,
    Multiply,
    /// Truncates integers towards 0.
    Divide,
    /// Has the sign of the left side.
    Remainder,
    /// Two strings are ordered by code point, and two lists by [their numbers](ListValue::is_below).
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// Null equals only null, and a string only the same string. The rest compare as numbers.
    Equal,
    NotEqual,
    /// Whether both print the same, letter case aside, when all but strings print as [`Unary::Count`] gives them.
    SpeltAlike,
    /// As [`Binary::Equal`], but a boolean equals no number.
    Same,
    /// As [`Binary::Equal`], but a string equals what [prints](Value::write_narrow) as it, and a list needs a list.
    Equivalent,
    /// In 32 bits.
    Narrow(Arithmetic),
    /// On fractions of 32 bits, with the result as [`Value::single`] has it. `Add` also joins strings.
    Single(Arithmetic),
    List(ListBinary),
}

#[derive(Clone, Copy)]
enum Number {
    Integer(i64),
    Float(f64),
}

impl Number {
    #[inline]
    fn of(value: &Value) -> Result<Number, Trouble> {
        match *value {
            Value::Null => Ok(Number::Integer(0)),
            Value::Bool(flag) => Ok(Number::Integer(flag.into())),
            Value::Integer(n) => Ok(Number::Integer(n)),
            Value::Float(x) => Ok(Number::Float(x)),
            Value::String(_) | Value::Table(_) | Value::List(_) | Value::Target(_) => {
                Err(Trouble::Unfit(value.clone(), "a number"))
            }
        }
    }

    fn float(self) -> f64 {
        match self {
            Number::Integer(n) => n as f64,
            Number::Float(x) => x,
        }
    }
}

impl Value {
    /// As arithmetic reads it.
    pub(crate) fn number(&self) -> Result<f64, Trouble> {
        Number::of(self).map(Number::float)
    }

    pub(crate) fn list(&self) -> Result<&ListValue, Trouble> {
        if let Value::List(list) = self { Ok(list) } else { Err(Trouble::Unfit(self.clone(), "a list")) }
    }

    /// As [`Unary::Count`] gives it.
    pub(crate) fn count(&self) -> Result<i64, Trouble> {
        Ok(match Number::of(self)? {
            Number::Integer(n) => n,
            Number::Float(x) => x as i64,
        })
    }
}

impl Unary {
    #[inline]
    pub fn apply(self, value: &Value) -> Result<Value, Trouble> {
        Ok(match (self, value) {
            (Unary::Not, _) => Value::Bool(!value.is_true()),
            (Unary::Negate, Value::Float(x)) => Value::Float(-x),
            (Unary::Negate, _) => Value::Integer(value.count()?.checked_neg().ok_or(Trouble::Overflow)?),
            (Unary::Flag, Value::Table(_)) => return Err(Trouble::Unfit(value.clone(), "true or false")),
            (Unary::Flag, _) => Value::Bool(value.is_true()),
            (Unary::LenientCount, Value::String(text)) => Value::Integer(text.parse().unwrap_or(0)),
            (Unary::Count | Unary::LenientCount, _) => Value::Integer(value.count()?),
            (Unary::Present, _) => Value::Bool(!matches!(value, Value::Null | Value::Bool(false))),
            (Unary::Number, Value::Integer(_) | Value::Float(_)) => value.clone(),
            (Unary::Number, _) => return Err(Trouble::Unfit(value.clone(), "a number")),
            (Unary::Filled, _) => Value::Bool(value.is_true() && value.as_str() != Some("")),
            (Unary::List(operator), _) => operator.apply(value.list()?),
        })
    }
}

#[cfg(feature = "check")]
impl Binary {
    /// The comparison that gives the same with its sides swapped.
    pub fn mirrored(self) -> Self {
        let pairs = [(Binary::Less, Binary::Greater), (Binary::LessOrEqual, Binary::GreaterOrEqual)];
        pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).find(|pair| pair.0 == self).map_or(self, |pair| pair.1)
    }

    /// What it does to two numbers, if it is arithmetic.
    pub fn arithmetic(self) -> Option<Arithmetic> {
        match self {
            Binary::Add => Some(Arithmetic::Add),
            Binary::Subtract => Some(Arithmetic::Subtract),
            Binary::Multiply => Some(Arithmetic::Multiply),
            Binary::Divide => Some(Arithmetic::Divide),
            Binary::Remainder => Some(Arithmetic::Remainder),
            Binary::Narrow(arithmetic) | Binary::Single(arithmetic) => Some(arithmetic),
            Binary::Less
            | Binary::LessOrEqual
            | Binary::Greater
            | Binary::GreaterOrEqual
            | Binary::Equal
            | Binary::NotEqual
            | Binary::SpeltAlike
            | Binary::Same
            | Binary::Equivalent
            | Binary::List(_) => None,
        }
    }
}

impl Binary {
    /// What [`Binary::apply`] gives for two integers, for the commonest operators and unless it fails.
    #[inline]
    pub fn on_integers(self, a: i64, b: i64) -> Option<Value> {
        self.compare(a, b).map(Value::Bool).or_else(|| self.reckon(a, b).map(Value::Integer))
    }

    /// The same, if it is a flag.
    #[inline]
    pub fn compare(self, a: i64, b: i64) -> Option<bool> {
        Some(match self {
            Binary::Less => a < b,
            Binary::LessOrEqual => a <= b,
            Binary::Greater => a > b,
            Binary::GreaterOrEqual => a >= b,
            Binary::Equal | Binary::Same | Binary::Equivalent => a == b,
            Binary::NotEqual => a != b,
            Binary::Add
            | Binary::Subtract
            | Binary::Multiply
            | Binary::Divide
            | Binary::Remainder
            | Binary::SpeltAlike
            | Binary::Narrow(_)
            | Binary::Single(_)
            | Binary::List(_) => return None,
        })
    }

    /// The same, if it is an integer.
    #[inline]
    pub fn reckon(self, a: i64, b: i64) -> Option<i64> {
        if self == Binary::Add {
            a.checked_add(b)
        } else if self == Binary::Subtract {
            a.checked_sub(b)
        } else if let Binary::Narrow(operator) = self {
            operator.on_integers(a as i32, b as i32).ok()?.as_integer()
        } else {
            None
        }
    }

    #[inline]
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Trouble> {
        let arithmetic = |integers: fn(i64, i64) -> Option<i64>, floats: fn(f64, f64) -> f64| {
            let (a, b) = (Number::of(left)?, Number::of(right)?);
            if matches!(self, Binary::Divide | Binary::Remainder) && b.float() == 0.0 {
                return Err(Trouble::DivisionByZero);
            }
            match (a, b) {
                (Number::Integer(a), Number::Integer(b)) => integers(a, b).map(Value::Integer),
                _ => Some(floats(a.float(), b.float())).filter(|x| x.is_finite()).map(Value::Float),
            }
            .ok_or(Trouble::Overflow)
        };
        let ordered = |holds: fn(Ordering) -> bool| {
            order(left, right)
                .map(holds)
                .or_else(|trouble| order_lists(left, right, holds).ok_or(trouble))
                .map(Value::Bool)
        };
        match self {
            Binary::Add if left.as_str().or(right.as_str()).is_some() => join(left, right),
            Binary::Add => arithmetic(i64::checked_add, |a, b| a + b),
            Binary::Subtract => arithmetic(i64::checked_sub, |a, b| a - b),
            Binary::Multiply => arithmetic(i64::checked_mul, |a, b| a * b),
            Binary::Divide => arithmetic(i64::checked_div, |a, b| a / b),
            Binary::Remainder => arithmetic(|a, b| Some(a.wrapping_rem(b)), |a, b| a % b),
            Binary::Less => ordered(Ordering::is_lt),
            Binary::LessOrEqual => ordered(Ordering::is_le),
            Binary::Greater => ordered(Ordering::is_gt),
            Binary::GreaterOrEqual => ordered(Ordering::is_ge),
            Binary::Equal => Ok(Value::Bool(equal(left, right))),
            Binary::NotEqual => Ok(Value::Bool(!equal(left, right))),
            Binary::SpeltAlike => spelt_alike(left, right).map(Value::Bool),
            Binary::Same => {
                let is_flag = |value: &Value| matches!(value, Value::Bool(_));
                Ok(Value::Bool(is_flag(left) == is_flag(right) && equal(left, right)))
            }
            Binary::Equivalent => Ok(Value::Bool(match (left, right) {
                (Value::String(a), Value::String(b)) => a == b,
                (Value::List(list), other) | (other, Value::List(list)) => list.has_same_items(other.list()?),
                (Value::String(text), other) | (other, Value::String(text)) => **text == other.narrow_text(),
                _ => equal(left, right),
            })),
            Binary::Single(operator) => operator.on_singles(left, right),
            Binary::Narrow(operator) => operator.apply(left, right),
            Binary::List(operator) => operator.apply(left, right),
        }
    }
}

impl ListUnary {
    #[inline(never)]
    pub fn apply(self, list: &ListValue) -> Value {
        match self {
            ListUnary::Count => (list.len() as i64).into(),
            ListUnary::Least => ListValue::new(list.least().cloned()).into(),
            ListUnary::Greatest => ListValue::new(list.greatest().cloned()).into(),
            ListUnary::All => list.all().into(),
            ListUnary::Invert => list.all().filter(|item| !list.holds(item)).into(),
            ListUnary::Number => list.greatest().map_or(0, |item| item.number()).into(),
        }
    }
}

impl ListBinary {
    #[inline(never)]
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Trouble> {
        let between = |low: i64, high: i64| {
            let list = left.list()?;
            let within = list.canonical().filter(|item| (low..=high).contains(&item.number().into()));
            Ok(within.or_origins_of(list).into())
        };
        match (self, left, right) {
            (ListBinary::Contains, Value::List(list), _) => Ok(list.contains(right.list()?).into()),
            (ListBinary::Contains, Value::String(text), _) => Ok(text.contains(&right.narrow_text()).into()),
            (ListBinary::Contains, _, Value::String(part)) => Ok(left.narrow_text().contains(&**part).into()),
            (ListBinary::Contains, ..) => Err(Trouble::Unfit(left.clone(), "a list or text")),
            (ListBinary::Intersect, ..) => {
                let other = right.list()?;
                Ok(left.list()?.filter(|item| other.holds(item)).into())
            }
            (ListBinary::AtLeast, _, Value::List(from)) => {
                between(from.least().map_or(0, |item| item.number().into()), i64::MAX)
            }
            (ListBinary::AtLeast, ..) => between(right.count()?, i64::MAX),
            (ListBinary::AtMost, _, Value::List(to)) => {
                between(i64::MIN, to.greatest().map_or(i64::MAX, |item| item.number().into()))
            }
            (ListBinary::AtMost, ..) => between(i64::MIN, right.count()?),
            (ListBinary::WithNumber, ..) => {
                let number = right.count()?;
                let item = left.list()?.members().iter().find(|item| i64::from(item.number()) == number);
                Ok(ListValue::new(item.cloned()).into())
            }
            (ListBinary::Nth, ..) => {
                let (items, index) = (left.list()?.items(), usize::try_from(right.count()?.saturating_sub(1)).ok());
                Ok(ListValue::new(index.and_then(|index| items.get(index)).map(|&item| item.clone())).into())
            }
            (ListBinary::Replacing, Value::List(old), Value::List(new)) => Ok(new.clone().or_origins_of(old).into()),
            (ListBinary::Replacing, ..) => Ok(right.clone()),
        }
    }
}

/// Lists are only partly ordered, so each comparison is a question of its own.
#[inline(never)]
fn order_lists(left: &Value, right: &Value, holds: fn(Ordering) -> bool) -> Option<bool> {
    let (Value::List(left), Value::List(right)) = (left, right) else { return None };
    let (low, high) = if holds(Ordering::Less) { (left, right) } else { (right, left) };
    Some(low.is_below(high, !holds(Ordering::Equal)))
}

#[inline(never)]
fn join(left: &Value, right: &Value) -> Result<Value, Trouble> {
    if let Some(table) = [left, right].into_iter().find(|side| matches!(side, Value::Table(_))) {
        return Err(Trouble::Unfit(table.clone(), "text"));
    }
    let text = format!("{left}{right}");
    if text.len() > LONGEST_STRING { Err(Trouble::StringTooLong) } else { Ok(text.into()) }
}

#[inline]
fn order(left: &Value, right: &Value) -> Result<Ordering, Trouble> {
    if let (Value::String(a), Value::String(b)) = (left, right) {
        return Ok(a.cmp(b));
    }
    Ok(match (Number::of(left)?, Number::of(right)?) {
        (Number::Integer(a), Number::Integer(b)) => a.cmp(&b),
        (a, b) => a.float().partial_cmp(&b.float()).unwrap_or(Ordering::Equal),
    })
}

fn equal(left: &Value, right: &Value) -> bool {
    let is_number = |value: &Value| matches!(value, Value::Bool(_) | Value::Integer(_) | Value::Float(_));
    match (left, right) {
        _ if is_number(left) && is_number(right) => order(left, right) == Ok(Ordering::Equal),
        (Value::List(a), Value::List(b)) => a.has_same_items(b),
        _ => left == right,
    }
}

#[inline(never)]
fn spelt_alike(left: &Value, right: &Value) -> Result<bool, Trouble> {
    Ok(match (left, right) {
        (Value::String(a), Value::String(b)) => a == b || fold_case(a) == fold_case(b),
        (Value::String(text), other) | (other, Value::String(text)) => **text == other.count()?.to_string(),
        _ => left.count()? == right.count()?,
    })
}

#[cfg(test)]
mod tests {
    use super::{Arithmetic, Binary};

    #[test]
    fn the_short_way_on_integers_gives_what_the_operator_does() {
        use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
        use Binary::{Equal, Equivalent, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual, Same};
        let wide = [
            Binary::Add,
            Binary::Subtract,
            Less,
            LessOrEqual,
            Greater,
            GreaterOrEqual,
            Equal,
            NotEqual,
            Same,
            Equivalent,
        ];
        let numbers = [i64::MIN, i32::MIN.into(), -7, -1, 0, 1, 2, i32::MAX.into(), 1 << 32, i64::MAX];
        for operator in wide.into_iter().chain([Add, Subtract, Multiply, Divide, Remainder].map(Binary::Narrow)) {
            for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
                assert_eq!(
                    operator.on_integers(a, b),
                    operator.apply(&a.into(), &b.into()).ok(),
                    "{a} {operator:?} {b}"
                );
            }
        }
    }
}
