//! White space and punctuation in the scripts that people write and type in.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The ideographic space, with which a paragraph of Chinese or Japanese begins.
pub(crate) const INDENT: char = '\u{3000}';

/// The hint for a curly quote where the language needs a straight one.
pub(crate) const STRAIGHTEN: &str =
    "Use straight quotes (\"). A word processor turns them curly; a text editor does not.";

/// The zero of each script whose keyboard types digits of its own.
const ZEROS: [char; 19] = [
    '\u{660}', '\u{6f0}', '\u{7c0}', '\u{966}', '\u{9e6}', '\u{a66}', '\u{ae6}', '\u{b66}', '\u{be6}', '\u{c66}',
    '\u{ce6}', '\u{d66}', '\u{de6}', '\u{e50}', '\u{ed0}', '\u{f20}', '\u{1040}', '\u{17e0}', '\u{1810}',
];

/// Whether it belongs to Chinese or Japanese, which put no spaces between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{312f}' | '\u{3190}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe4f}')
        || matches!(c, '\u{ff01}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether a line break of the source between these texts stands for no space.
pub(crate) fn run_together(before: &str, after: &str) -> bool {
    let (Some(last), Some(first)) = (before.chars().next_back(), after.chars().next()) else { return false };
    // Chinese shares these marks with the Latin script, and its own bring their space with them.
    let is_shared = |c: char| "…—―“”‘’·".contains(c);
    let joins =
        |one: char, other: char| is_unspaced(one) && (is_unspaced(other) || is_shared(other) || !one.is_alphanumeric());
    joins(last, first) || joins(first, last)
}

/// As `trim`, but it keeps an [`INDENT`] before the words.
#[inline]
pub(crate) fn trim_prose(text: &str) -> &str {
    if matches!(text.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~']) {
        return text;
    }
    text.trim_end().trim_start_matches(|c: char| c.is_whitespace() && c != INDENT)
}

/// With plain forms for full-width and half-width ones, and with the digits of any script as 0 to 9.
pub(crate) fn plainly_typed(text: &str) -> Cow<'_, str> {
    let digit = |c: char| ZEROS.iter().find_map(|&zero| char::from_digit((c as u32).checked_sub(zero as u32)?, 10));
    if text.is_ascii() { text.into() } else { text.nfkc().map(|c| digit(c).unwrap_or(c)).collect::<String>().into() }
}

/// Without the marks that begin and end a sentence, unless it has nothing else.
pub(crate) fn without_stops(text: &str) -> &str {
    let bare = text.trim_matches(|c: char| c.is_whitespace() || ".,!?;:…\"“”„«»¡¿。、「」『』؟،۔।".contains(c));
    if bare.is_empty() { text } else { bare }
}
