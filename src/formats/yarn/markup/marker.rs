//! Reads one marker, such as `[wave size=2]`.

use crate::source::names::is_name_char;
use crate::story::{Markup, Value};

pub(super) enum Marker<'t> {
    Open(Markup),
    /// One that closes itself.
    Alone(Markup),
    /// With no name, it closes all that are open.
    Close(&'t str),
}

/// From after its `[`. It comes with the text after its `]`.
pub(super) fn read(text: &str) -> Option<(Marker<'_>, &str)> {
    if let Some(closing) = text.trim_start().strip_prefix('/') {
        let (name, rest) = name(closing);
        return Some((Marker::Close(name), rest.strip_prefix(']')?));
    }
    let (own, after) = name(text);
    let mut markup = Markup { name: Some(own).filter(|own| !own.is_empty())?.to_owned(), ..Markup::default() };
    // `[wave=2]` is short for `[wave wave=2]`.
    let mut rest = if after.starts_with('=') { text } else { after };
    loop {
        if let Some(rest) = rest.strip_prefix(']') {
            return Some((Marker::Open(markup), rest));
        }
        if let Some(rest) = rest.strip_prefix('/') {
            return Some((Marker::Alone(markup), rest.trim_start().strip_prefix(']')?));
        }
        let (key, after) = name(rest);
        let (value, after) = value(after.strip_prefix('=').filter(|_| !key.is_empty())?)?;
        markup.properties.push((key.to_owned(), value));
        rest = after.trim_start();
    }
}

/// Without the white space on either side.
fn name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (name, rest) = text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()));
    (name, rest.trim_start())
}

fn value(text: &str) -> Option<(Value, &str)> {
    let trimmed = text.trim_start();
    if let Some(quoted) = trimmed.strip_prefix('"') {
        let (mut words, mut characters) = (String::new(), quoted.chars());
        loop {
            match characters.next()? {
                '"' => return Some((words.into(), characters.as_str())),
                // A replacement marker reads this escape itself.
                '\\' if characters.as_str().starts_with('%') => words.push('\\'),
                '\\' => words.push(characters.next()?),
                c => words.push(c),
            }
        }
    }
    let (word, rest) = trimmed.split_at(trimmed.find(|c: char| c.is_whitespace() || "]/=".contains(c))?);
    if rest.starts_with('=') {
        // That is the next property: an empty text was filled in for this one.
        return Some(("".into(), text));
    }
    let fraction = || word.parse().ok().filter(|x: &f64| x.is_finite()).map(Value::Float);
    let flag = || word.to_ascii_lowercase().parse().ok().map(Value::Bool);
    let value = word.parse().ok().map(Value::Integer).or_else(fraction).or_else(flag);
    Some((value.unwrap_or_else(|| super::unescaped(word).into()), rest))
}
