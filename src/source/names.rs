//! How names and typed words are compared, in every format.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark, is_nfc};

use super::prose::plainly_typed;

/// Longer names are no slips of the finger, and would make the search for a near one slow.
const LONGEST_COMPARED: usize = 100;

/// The text in Unicode's NFC.
#[inline]
pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    #[inline(never)]
    fn composed(text: &str) -> Cow<'_, str> {
        if is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
    }
    if text.is_ascii() { text.into() } else { composed(text) }
}

/// The text in NFC and without letter case. Going through upper case makes `ß` equal `SS`, and `ς` equal `Σ`.
pub(crate) fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.chars().flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// The name with an ordinary space for each no-break one.
pub(crate) fn with_plain_spaces(name: Cow<'_, str>) -> Cow<'_, str> {
    if name.is_ascii() { name } else { name.replace('\u{a0}', " ").into() }
}

/// A letter or digit of any script, or an accent that belongs to one.
pub(crate) fn is_letter_or_digit(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// What may stand in a variable's or label's name.
pub(crate) fn is_name_char(c: char) -> bool {
    c == '_' || is_letter_or_digit(c)
}

/// How many bytes at the start are ASCII letters, digits or `_`.
#[inline]
pub(crate) fn ascii_name_length(bytes: &[u8]) -> usize {
    const IS_IN_NAMES: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < 128_u8 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    bytes.iter().position(|&byte| !IS_IN_NAMES[usize::from(byte)]).unwrap_or(bytes.len())
}

/// The text's leading name, which may be empty, and the rest.
#[inline]
pub(crate) fn split_name(text: &str) -> (&str, &str) {
    let mut length = ascii_name_length(text.as_bytes());
    if text.as_bytes().get(length).is_some_and(|byte| !byte.is_ascii()) {
        length = text.len() - text[length..].trim_start_matches(is_name_char).len();
    }
    text.split_at(length)
}

/// The known name that the writer most likely meant, if any is close.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = fold_case(name);
    let most = (wanted.chars().count() / 3).max(1) + usize::from(wanted.chars().count() > 3);
    // Each letter that only one of two names has takes an edit, which rules most names out cheaply.
    let letters = |name: &str| name.bytes().fold(0u128, |set, byte| set | 1 << (byte.to_ascii_lowercase() & 127));
    let own = name.is_ascii().then(|| letters(name));
    let shares_letters = |other: &str| {
        let both = own.filter(|_| other.is_ascii()).map(|own| (own, letters(other)));
        both.is_none_or(|(own, its)| (own & !its).count_ones().max((its & !own).count_ones()) as usize <= most)
    };
    let comparable = |other: &&str| {
        other.len() <= LONGEST_COMPARED && other.len().abs_diff(name.len()) <= 3 * most && shares_letters(other)
    };
    let scored =
        known.into_iter().filter(comparable).map(|other| (strsim::osa_distance(&wanted, &fold_case(other)), other));
    scored.filter(|&(distance, _)| distance <= most).min().map(|(_, other)| other)
}

/// "Did you mean …?" with the nearest known name, or else the other hint.
pub(crate) fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    nearest(name, known).map_or_else(|| otherwise.to_owned(), |near| format!("Did you mean `{near}`?"))
}

/// Without letter case, and with only letters, digits and single spaces between words.
pub(crate) fn simplify(text: &str) -> String {
    let mut simple = fold_case(&plainly_typed(text));
    simple.retain(|c| is_letter_or_digit(c) || c.is_whitespace());
    if simple.contains(char::is_whitespace) { simple.split_whitespace().collect::<Vec<_>>().join(" ") } else { simple }
}
