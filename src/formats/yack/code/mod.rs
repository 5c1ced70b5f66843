//! The built-in language, a subset of Squirrel. Code that it cannot read is opaque, and is left to the game.

pub(super) mod format;
pub(super) mod parse;
pub(super) mod sentence;
pub(super) mod term;
pub(super) mod token;

use std::borrow::Cow;

use self::token::{Kind, Tokens};
use super::scan;
use crate::source::names::nfc;
use crate::story::Value;

/// A statement that begins with one of these makes its whole block opaque.
const CONTROL_WORDS: [&str; 11] =
    ["if", "else", "for", "foreach", "while", "do", "switch", "try", "local", "function", "return"];
/// The rest of Squirrel's words that may stand in opaque code, and name no variable.
const OTHER_WORDS: [&str; 19] = [
    "and",
    "or",
    "not",
    "in",
    "break",
    "continue",
    "case",
    "default",
    "catch",
    "throw",
    "typeof",
    "instanceof",
    "delete",
    "clone",
    "this",
    "yield",
    "resume",
    "const",
    "class",
];

pub(super) fn literal(word: &str) -> Option<Value> {
    match word {
        "null" => Some(Value::Null),
        "true" | "TRUE" | "YES" => Some(true.into()),
        "false" | "FALSE" | "NO" => Some(false.into()),
        _ => None,
    }
}

/// Whether `NAME(x)` is a variable, and no call.
pub(super) fn is_namespace(name: &str) -> bool {
    matches!(name, "YACK" | "GLOBAL")
}

/// The one name for all ways to write a variable or function: `a?.b` is `a.b`, and `YACK( x )` is `YACK(x)`.
pub(super) fn plain_name(written: &str) -> Cow<'_, str> {
    if written.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'?' && byte != b':') {
        return written.into();
    }
    nfc(written).chars().filter(|&c| !c.is_whitespace() && c != '?' && c != ':').collect()
}

pub(super) fn begins_with_control_word(statement: &str) -> bool {
    CONTROL_WORDS.contains(&scan::name(statement).0)
}

/// Whether the code may give another value when it is evaluated again straight away.
pub(super) fn varies(code: &str) -> bool {
    Tokens::new(code).any(|token| {
        matches!(token.text, "++" | "--" | "random" | "randomfrom" | "randomodds" | "randomOdds" | "yackChoices")
    })
}

/// A block's statements, without the comments around them.
pub(super) fn statements(block: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut from) = (0_usize, 0);
    let cuts = scan::outside_strings(block, true).filter(move |&(_, byte)| {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && matches!(byte, b'\n' | b';')
    });
    let pieces =
        cuts.map(|(at, _)| at).chain([block.len()]).map(move |at| &block[std::mem::replace(&mut from, at + 1)..at]);
    pieces.map(trimmed).filter(|statement| !statement.is_empty())
}

/// From the code's first token to its last.
pub(super) fn trimmed(code: &str) -> &str {
    let mut tokens = Tokens::new(code);
    let Some(first) = tokens.next() else { return &code[..0] };
    code[first.start..tokens.last().unwrap_or(first).end()].trim_end()
}

/// The code on one line and without comments, with `gap` wherever tokens stood apart. Strings stay as they are.
pub(super) fn respaced(code: &str, gap: &str) -> String {
    let mut end = None;
    let spaced = Tokens::new(code).flat_map(|token| {
        [if end.replace(token.end()).is_some_and(|end| end < token.start) { gap } else { "" }, token.text]
    });
    spaced.collect()
}

/// The code as an event shows it.
pub(super) fn folded(code: &str) -> Cow<'_, str> {
    let folded = respaced(code, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    if folded == code { code.into() } else { folded.into() }
}

/// The variables that opaque code seems to name, each as it is written and with whether it is assigned to.
pub(super) fn named_variables(code: &str) -> Vec<(&str, bool)> {
    let tokens: Vec<_> = Tokens::new(code).collect();
    let text = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let (mut found, mut next) = (Vec::new(), 0);
    while let Some(first) = tokens.get(next) {
        let before = text(next.wrapping_sub(1));
        let is_name = |index: usize| tokens.get(index).is_some_and(|token| token.kind == Kind::Name);
        let is_wrapped =
            is_namespace(first.text) && text(next + 1) == "(" && is_name(next + 2) && text(next + 3) == ")";
        let last = if is_wrapped { next + 3 } else { next };
        let is_word = CONTROL_WORDS.contains(&first.text) || OTHER_WORDS.contains(&first.text);
        if is_name(next) && !is_word && before != "." && text(last + 1) != "(" {
            let assigned = matches!(before, "++" | "--")
                || matches!(text(last + 1), "=" | "<-" | "+=" | "-=" | "*=" | "/=" | "%=" | "++" | "--");
            found.push((&code[first.start..tokens[last].end()], assigned));
        }
        next = last + 1;
    }
    found
}
