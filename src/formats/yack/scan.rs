//! Where strings, names and pieces of code end. Each function takes the text from the thing's first byte on.

use std::borrow::Cow;

pub(super) use crate::source::names::split_name as name;

/// As `trim_start`, but quick where the first sign after any ASCII space is ASCII too, as it nearly always is.
#[inline]
pub(super) fn after_space(text: &str) -> &str {
    let rest = text.trim_ascii_start();
    if rest.as_bytes().first().is_some_and(u8::is_ascii_graphic) { rest } else { rest.trim_start() }
}

/// The same for `trim_end`.
#[inline]
pub(super) fn before_space(text: &str) -> &str {
    let rest = text.trim_ascii_end();
    if rest.as_bytes().last().is_some_and(u8::is_ascii_graphic) { rest } else { rest.trim_end() }
}

/// The text's leading digits, and the rest.
pub(super) fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// The shortest way to write the number that these digits spell.
pub(super) fn without_leading_zeros(digits: &str) -> &str {
    &digits[digits.find(|c| c != '0').unwrap_or(digits.len().saturating_sub(1))..]
}

/// The length of the text's first line.
pub(super) fn line(text: &str) -> usize {
    memchr::memchr(b'\n', text.as_bytes()).unwrap_or(text.len())
}

/// The length of the comment of code at the text's start, or 0. A `/*` that is never closed runs to the end.
pub(super) fn comment(text: &str) -> usize {
    match text.as_bytes() {
        [b'/', b'/', ..] => line(text),
        [b'/', b'*', ..] => text[2..].find("*/").map_or(text.len(), |length| length + 4),
        _ => 0,
    }
}

pub(super) struct Quoted {
    /// With the quotes. A string that is not closed runs to the end of its line.
    pub length: usize,
    pub closed: bool,
    pub has_escapes: bool,
}

pub(super) fn string(text: &str) -> Quoted {
    let (bytes, mut at, mut has_escapes) = (text.as_bytes(), 1, false);
    while let Some(found) = memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]) {
        at += found;
        match bytes[at] {
            b'"' => return Quoted { length: at + 1, closed: true, has_escapes },
            b'\n' => return Quoted { length: at, closed: false, has_escapes },
            _ => at += if matches!(bytes.get(at + 1), Some(b'"' | b'\\')) { 2 } else { 1 },
        }
        has_escapes = true;
    }
    Quoted { length: text.len(), closed: false, has_escapes }
}

/// Each backslash, with the character after it.
pub(super) fn escapes(raw: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + raw[from..].find('\\')?;
        from = raw.ceil_char_boundary(start + 2);
        Some((start, &raw[start..from]))
    })
}

pub(super) fn escaped(escape: &str) -> Option<&'static str> {
    match escape {
        "\\n" => Some("\n"),
        "\\\\" => Some("\\"),
        "\\\"" => Some("\""),
        _ => None,
    }
}

/// Decodes the three escapes, and leaves any other as it is.
pub(super) fn unescape(raw: &str) -> Cow<'_, str> {
    let (mut text, mut from) = (String::new(), 0);
    for (start, escape) in escapes(raw) {
        text.extend([&raw[from..start], escaped(escape).unwrap_or(escape)]);
        from = start + escape.len();
    }
    if from == 0 { raw.into() } else { (text + &raw[from..]).into() }
}

/// The bytes that lie outside strings, with their offsets. A string shows as its first quote.
/// With `skip_comments`, a comment shows as its first slash.
pub(super) fn outside_strings(text: &str, skip_comments: bool) -> impl Iterator<Item = (usize, u8)> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (at, byte) = (next, *text.as_bytes().get(next)?);
        next += match byte {
            b'"' => string(&text[at..]).length,
            b'/' if skip_comments => comment(&text[at..]).max(1),
            _ => 1,
        };
        Some((at, byte))
    })
}

/// The length of the code at the start of a line's rest.
pub(super) fn one_line_code(rest: &str) -> usize {
    let ends = |&(at, byte): &(usize, u8)| match byte {
        b';' => true,
        b'-' => rest[at..].starts_with("->"),
        b'/' => rest[at..].starts_with("//"),
        b'[' => rest[..at].ends_with(char::is_whitespace) && !rest[at + 1..].starts_with(char::is_whitespace),
        _ => false,
    };
    outside_strings(rest, false).find(ends).map_or(rest.len(), |(at, _)| at)
}

/// The offset of the `]` or `}` that matches the text's first byte. Only braces may hold comments.
pub(super) fn closing(text: &str) -> Option<usize> {
    let (open, close) = if text.starts_with('{') { (b'{', b'}') } else { (b'[', b']') };
    let mut depth = 0;
    let closes = |&(_, byte): &(usize, u8)| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    };
    outside_strings(text, open == b'{').find(closes).map(|(at, _)| at)
}
