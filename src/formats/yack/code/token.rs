//! Cuts any text into tokens, leaving out white space and comments. It never fails.

use super::literal;
use crate::formats::yack::scan;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It may be dotted.
    Name,
    /// A word such as `true`.
    Literal,
    /// It starts like one, but may be malformed.
    Number,
    /// It may be unclosed, or have unknown escapes.
    String,
    /// An operator, or any other character.
    Symbol,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }
}

pub(crate) struct Tokens<'a> {
    code: &'a str,
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(code: &'a str) -> Self {
        Self { code, rest: code }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let mut rest = scan::after_space(self.rest);
        while let length @ 1.. = scan::comment(rest) {
            rest = rest[length..].trim_start();
        }
        let (kind, length) = match rest.as_bytes() {
            [] => return None,
            [b'"', ..] => (Kind::String, scan::string(rest).length),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number(rest)),
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'<', b'-', ..] => {
                (Kind::Symbol, 2)
            }
            [first @ (b'+' | b'-' | b'&' | b'|' | b':'), second, ..] if first == second => (Kind::Symbol, 2),
            _ => match &rest[..dotted_name(rest)] {
                "" => (Kind::Symbol, rest.ceil_char_boundary(1)),
                word @ ("and" | "or" | "not") => (Kind::Symbol, word.len()),
                word => (if literal(word).is_some() { Kind::Literal } else { Kind::Name }, word.len()),
            },
        };
        self.rest = &rest[length..];
        Some(Token { kind, text: &rest[..length], start: self.code.len() - rest.len() })
    }
}

fn number(text: &str) -> usize {
    let rest = scan::name(text).1;
    text.len() - rest.strip_prefix('.').map_or(rest, |fraction| scan::name(fraction).1).len()
}

fn dotted_name(text: &str) -> usize {
    let mut rest = scan::name(text).1;
    while rest.len() < text.len()
        && let Some((part, after)) = rest.strip_prefix('.').or_else(|| rest.strip_prefix("?.")).map(scan::name)
        && part.starts_with(|c: char| !c.is_ascii_digit())
    {
        rest = after;
    }
    text.len() - rest.len()
}
