//! Yarn's own functions, and how it prints values.

use super::syntax::Type;
use crate::story::{LONGEST_STRING, Trouble, Value};

/// More places than a number has digits.
const MOST_PLACES: usize = 50;

pub(super) type Pure = fn(&[Value]) -> Result<Value, Trouble>;

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    Visited,
    VisitedCount,
    HasAnyContent,
    Random,
    RandomRange,
    RandomRangeFloat,
    Dice,
    Min,
    Max,
    /// To the type of its result.
    Convert(Pure),
    Numeric(Pure),
    Format(Pure),
}

impl Builtin {
    /// With the types of its parameters, where any will not do, and of its result.
    pub fn named(name: &str) -> Option<(Builtin, &'static [Option<Type>], Type)> {
        const NUMBER: Option<Type> = Some(Type::Number);
        const STRING: Option<Type> = Some(Type::String);
        let on_a_number = |builtin| (builtin, &[NUMBER][..], Type::Number);
        let on_two = |builtin| (builtin, &[NUMBER, NUMBER][..], Type::Number);
        Some(match name {
            "visited" => (Builtin::Visited, &[STRING], Type::Bool),
            "visited_count" => (Builtin::VisitedCount, &[STRING], Type::Number),
            "has_any_content" => (Builtin::HasAnyContent, &[STRING], Type::Bool),
            "random" => (Builtin::Random, &[], Type::Number),
            "random_range" => on_two(Builtin::RandomRange),
            "random_range_float" => on_two(Builtin::RandomRangeFloat),
            "dice" => on_a_number(Builtin::Dice),
            "min" => on_two(Builtin::Min),
            "max" => on_two(Builtin::Max),
            "round" => on_a_number(Builtin::Numeric(|it| numeric(it, f32::round))),
            "floor" => on_a_number(Builtin::Numeric(|it| numeric(it, f32::floor))),
            "ceil" => on_a_number(Builtin::Numeric(|it| numeric(it, f32::ceil))),
            "int" => on_a_number(Builtin::Numeric(|it| numeric(it, f32::trunc))),
            "inc" => on_a_number(Builtin::Numeric(|it| numeric(it, |x| x.floor() + 1.0))),
            "dec" => on_a_number(Builtin::Numeric(|it| numeric(it, |x| x.ceil() - 1.0))),
            "decimal" => on_a_number(Builtin::Numeric(|it| numeric(it, f32::fract))),
            "round_places" => on_two(Builtin::Numeric(round_places)),
            "string" => (Builtin::Convert(join), &[None], Type::String),
            "number" => (Builtin::Convert(number), &[None], Type::Number),
            "bool" => (Builtin::Convert(flag), &[None], Type::Bool),
            "format_invariant" => (Builtin::Convert(join), &[NUMBER], Type::String),
            "format" => (Builtin::Format(format), &[STRING, None], Type::String),
            _ => return None,
        })
    }
}

pub(super) fn write(value: &Value, text: &mut String) {
    if let Value::Bool(flag) = *value {
        text.push_str(if flag { "True" } else { "False" });
    } else {
        value.write_narrow(text);
    }
}

pub(super) fn join(parts: &[Value]) -> Result<Value, Trouble> {
    let mut text = String::new();
    for part in parts {
        write(part, &mut text);
        if text.len() > LONGEST_STRING {
            return Err(Trouble::StringTooLong);
        }
    }
    Ok(text.into())
}

fn numeric(arguments: &[Value], function: fn(f32) -> f32) -> Result<Value, Trouble> {
    Value::single(function(arguments[0].number()? as f32))
}

fn round_places(arguments: &[Value]) -> Result<Value, Trouble> {
    let scale = 10_f64.powi(arguments[1].count()?.clamp(0, MOST_PLACES as i64) as i32);
    Value::single(((arguments[0].number()? * scale).round() / scale) as f32)
}

fn number(arguments: &[Value]) -> Result<Value, Trouble> {
    let Some(text) = arguments[0].as_str() else { return numeric(arguments, |x| x) };
    text.trim().parse().ok().and_then(|x| Value::single(x).ok()).ok_or_else(|| Trouble::Unfit(text.into(), "a number"))
}

fn flag(arguments: &[Value]) -> Result<Value, Trouble> {
    let Some(text) = arguments[0].as_str() else { return Ok(arguments[0].is_true().into()) };
    text.trim().to_ascii_lowercase().parse().map(Value::Bool).map_err(|_| Trouble::Unfit(text.into(), "true or false"))
}

/// Fills in each `{0}` or `{0:FORMAT}`.
fn format(arguments: &[Value]) -> Result<Value, Trouble> {
    let mut pieces = arguments[0].as_str().unwrap_or_default().split("{0");
    let mut parts = vec![pieces.next().unwrap_or_default().into()];
    for piece in pieces {
        let unfit = || Trouble::Unfit(arguments[0].clone(), "a format such as \"{0:F2}\", \"{0:N0}\" or \"{0:00}\"");
        let (how, after) = piece.split_once('}').ok_or_else(unfit)?;
        let value = match how.strip_prefix(':').filter(|_| arguments[1].as_str().is_none()) {
            Some(how) => formatted(arguments[1].number()?, how).ok_or_else(unfit)?.into(),
            None => arguments[1].clone(),
        };
        parts.extend([value, after.into()]);
    }
    join(&parts)
}

/// By .NET's `F`, `N`, `P` or `D` and a precision, or by a pattern of `0`, `#`, `,` and `.`.
fn formatted(number: f64, how: &str) -> Option<String> {
    let (letter, precision) = how.split_at_checked(1)?;
    let precision = |usual| if precision.is_empty() { Some(usual) } else { precision.parse().ok() };
    let (scale, digits, fewest, most, groups, unit) = match &*letter.to_ascii_uppercase() {
        "F" => (1.0, 1, precision(2)?, precision(2)?, false, ""),
        "N" => (1.0, 1, precision(2)?, precision(2)?, true, ""),
        "P" => (100.0, 1, precision(2)?, precision(2)?, true, "%"),
        "D" => (1.0, precision(1)?, 0, 0, false, ""),
        _ if how.contains(|c| !"0#,.".contains(c)) => return None,
        _ => {
            let (whole, fraction) = how.split_once('.').unwrap_or((how, ""));
            (1.0, whole.matches('0').count(), fraction.matches('0').count(), fraction.len(), whole.contains(','), "")
        }
    };
    let most = Some(most).filter(|&most: &usize| most.max(digits) <= MOST_PLACES)?;
    let power = 10_f64.powi(most as i32);
    let rounded = (number * scale * power).round() / power;
    let plain = format!("{:.most$}", rounded.abs());
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let mut whole = format!("{:0>digits$}", whole.trim_start_matches('0'));
    for at in (1..whole.len()).rev().skip(2).step_by(3).filter(|_| groups) {
        whole.insert(at, ',');
    }
    let fraction = &fraction[..fraction.trim_end_matches('0').len().max(fewest)];
    let (sign, point) = (if rounded < 0.0 { "-" } else { "" }, if fraction.is_empty() { "" } else { "." });
    Some([sign, &whole, point, fraction, unit].concat())
}
