//! Arithmetic in 32 bits, as the engines of games do it.

use std::fmt::Write;

use super::{LONGEST_STRING, Trouble, Value};

/// Integers wrap round. With a float on either side, the result is a float. Null and booleans count as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arithmetic {
    /// With a string on either side, joins both as text. To a list it adds a list's items, or moves each by a number.
    Add,
    /// From a list it takes a list's items, or moves each back by a number.
    Subtract,
    Multiply,
    /// Truncates integers towards 0.
    Divide,
    /// Has the sign of the left side.
    Remainder,
}

impl Arithmetic {
    pub fn apply(self, left: &Value, right: &Value) -> Result<Value, Trouble> {
        match (self, left, right) {
            (_, Value::Integer(a), Value::Integer(b)) => self.on_integers(*a as i32, *b as i32),
            (Arithmetic::Add, Value::List(list), Value::Integer(by)) => Ok(list.shifted(*by).into()),
            (Arithmetic::Add, Value::List(list), _) => Ok(list.union(right.list()?).into()),
            (Arithmetic::Subtract, Value::List(list), Value::Integer(by)) => {
                Ok(list.shifted(by.saturating_neg()).into())
            }
            (Arithmetic::Subtract, Value::List(list), _) => Ok(list.without(right.list()?).into()),
            (Arithmetic::Add, Value::String(_), _) | (Arithmetic::Add, _, Value::String(_)) => join(left, right),
            (_, Value::Float(_), _) | (_, _, Value::Float(_)) => {
                self.on_floats(left.number()? as f32, right.number()? as f32)
            }
            _ => self.on_integers(left.count()? as i32, right.count()? as i32),
        }
    }

    /// See [`Binary::Single`](super::Binary::Single).
    pub fn on_singles(self, left: &Value, right: &Value) -> Result<Value, Trouble> {
        if self == Arithmetic::Add && left.as_str().or(right.as_str()).is_some() {
            return join(left, right);
        }
        Value::single(self.on_floats(left.number()? as f32, right.number()? as f32)?.number()? as f32)
    }

    pub(super) fn on_integers(self, a: i32, b: i32) -> Result<Value, Trouble> {
        Ok(Value::from(match self {
            Arithmetic::Divide | Arithmetic::Remainder if b == 0 => return Err(Trouble::DivisionByZero),
            Arithmetic::Add => a.wrapping_add(b),
            Arithmetic::Subtract => a.wrapping_sub(b),
            Arithmetic::Multiply => a.wrapping_mul(b),
            Arithmetic::Divide => a.wrapping_div(b),
            Arithmetic::Remainder => a.wrapping_rem(b),
        }))
    }

    fn on_floats(self, a: f32, b: f32) -> Result<Value, Trouble> {
        let result = match self {
            Arithmetic::Divide | Arithmetic::Remainder if b == 0.0 => return Err(Trouble::DivisionByZero),
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
            Arithmetic::Remainder => a % b,
        };
        if result.is_finite() { Ok(Value::Float(result.into())) } else { Err(Trouble::Overflow) }
    }
}

fn join(left: &Value, right: &Value) -> Result<Value, Trouble> {
    let mut text = String::new();
    for side in [left, right] {
        if matches!(side, Value::Table(_) | Value::List(_) | Value::Target(_)) {
            return Err(Trouble::Unfit(side.clone(), "text"));
        }
        side.write_narrow(&mut text);
    }
    if text.len() > LONGEST_STRING { Err(Trouble::StringTooLong) } else { Ok(text.into()) }
}

impl Value {
    /// Up to here, a fraction of 32 bits holds every whole number.
    pub(crate) const EXACT_SINGLE: i64 = 1 << 24;

    /// An integer if it is whole and no larger than that. Any other is the float that is spelt the same, so that a
    /// story's `0.1` is the host's.
    pub(crate) fn single(x: f32) -> Result<Value, Trouble> {
        if x.fract() == 0.0 && x.abs() <= Self::EXACT_SINGLE as f32 {
            return Ok(Value::Integer(x as i64));
        }
        x.to_string().parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float).ok_or(Trouble::Overflow)
    }

    /// Appends it as it displays, but null as nothing, and a float with only the digits that 32 bits hold.
    pub(crate) fn write_narrow(&self, text: &mut String) {
        // Writing to a string cannot fail.
        if let Value::Float(x) = *self {
            _ = write!(text, "{}", x as f32 + 0.0);
        } else if *self != Value::Null {
            _ = write!(text, "{self}");
        }
    }

    pub(crate) fn narrow_text(&self) -> String {
        let mut text = String::new();
        self.write_narrow(&mut text);
        text
    }
}
