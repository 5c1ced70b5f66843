//! The built-in function `format`.

use crate::formats::yack::scan;
use crate::story::{LONGEST_STRING, Trouble, Value};

const DEFAULT_PLACES: usize = 6;

/// Fills the values into the first argument. A `%` that starts nothing known stays as it is.
pub(crate) fn format(arguments: &[Value]) -> Result<Value, Trouble> {
    let mut values = arguments.iter();
    let mut next = || values.next().unwrap_or(&Value::Null);
    let pattern = next().to_string();
    let (mut text, mut rest) = (String::new(), pattern.as_str());
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        let (places, letter) = match after.strip_prefix('.').map(scan::digits) {
            Some((digits, letter)) if letter.starts_with('f') && matches!(digits.len(), 1 | 2) => (digits, letter),
            _ => ("", after),
        };
        let places = places.parse().unwrap_or(DEFAULT_PLACES);
        let Some(kind @ ('s' | 'd' | 'f')) = letter.chars().next() else {
            text.push('%');
            rest = after.strip_prefix('%').unwrap_or(after);
            continue;
        };
        text.push_str(&match (kind, next()) {
            ('d', Value::Float(x)) => Value::Float(x.trunc()).to_string(),
            ('f', Value::Float(x)) => format!("{x:.places$}"),
            ('f', Value::Integer(n)) => format!("{:.places$}", *n as f64),
            (_, value) => value.to_string(),
        });
        if text.len() > LONGEST_STRING {
            return Err(Trouble::StringTooLong);
        }
        rest = &letter[1..];
    }
    Ok((text + rest).into())
}
