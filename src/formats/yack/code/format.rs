//! The built-in function `format`.

use crate::formats::yack::scan;
use crate::story::{LONGEST_STRING, Trouble, Value};

const DEFAULT_PLACES: usize = 6;

/// A stretch of a pattern.
pub(super) enum Portion<'a> {
    Words(&'a str),
    /// `%s`, `%d`, `%f` or `%.2f`.
    Gap {
        written: &'a str,
        kind: char,
        places: usize,
    },
}

/// A `%` that starts nothing known stays as it is.
pub(super) fn portions(pattern: &str) -> impl Iterator<Item = Portion<'_>> {
    let mut rest = pattern;
    std::iter::from_fn(move || {
        let Some(after) = rest.strip_prefix('%') else {
            let words;
            (words, rest) = rest.split_at(rest.find('%').unwrap_or(rest.len()));
            return (!words.is_empty()).then_some(Portion::Words(words));
        };
        let (places, letter) = match after.strip_prefix('.').map(scan::digits) {
            Some((digits, letter)) if letter.starts_with('f') && matches!(digits.len(), 1 | 2) => (digits, letter),
            _ => ("", after),
        };
        let Some(kind @ ('s' | 'd' | 'f')) = letter.chars().next() else {
            rest = after.strip_prefix('%').unwrap_or(after);
            return Some(Portion::Words("%"));
        };
        let written;
        (written, rest) = rest.split_at(rest.len() - letter.len() + 1);
        Some(Portion::Gap { written, kind, places: places.parse().unwrap_or(DEFAULT_PLACES) })
    })
}

/// Fills the values into the first argument.
pub(crate) fn format(arguments: &[Value]) -> Result<Value, Trouble> {
    let mut values = arguments.iter();
    let mut next = || values.next().unwrap_or(&Value::Null);
    let (pattern, mut text) = (next().to_string(), String::new());
    for portion in portions(&pattern) {
        match portion {
            Portion::Words(words) => text.push_str(words),
            Portion::Gap { kind, places, .. } => text.push_str(&match (kind, next()) {
                ('d', Value::Float(x)) => Value::Float(x.trunc()).to_string(),
                ('f', Value::Float(x)) => format!("{x:.places$}"),
                ('f', Value::Integer(n)) => format!("{:.places$}", *n as f64),
                (_, value) => value.to_string(),
            }),
        }
        if text.len() > LONGEST_STRING {
            return Err(Trouble::StringTooLong);
        }
    }
    Ok(text.into())
}
