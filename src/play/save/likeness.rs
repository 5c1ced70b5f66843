//! Compares the words of a statement before and after an edit.

use super::only;
use crate::source::names::simplify;
use crate::story::Value;

/// Whether one text is the other with words added, or with slips of the finger mended. Changing a word is more than that:
/// "Take the red key" is not "Take the blue key".
pub(super) fn reads_alike(one: &str, other: &str) -> bool {
    if shares_alternatives(one, other) {
        return true;
    }
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| c.is_whitespace() || c == '|').map(simplify).filter(|word| !word.is_empty()).collect()
    };
    let mut texts = [words(one), words(other)];
    texts.sort_by_key(Vec::len);
    let [shorter, longer] = texts;
    let is_slip = |one: &String, other: &String| {
        let length = one.chars().count().max(other.chars().count());
        (5..100).contains(&length) && !one.contains(char::is_numeric) && strsim::osa_distance(one, other) <= length / 5
    };
    let mut rest = longer.iter();
    let is_within = shorter.iter().all(|word| rest.any(|other| word == other || is_slip(word, other)));
    !shorter.is_empty() && longer.len() <= 4 * shorter.len() && is_within
}

/// Those of a sequence, whether they stand on one line or each on its own.
fn alternatives(text: &str) -> Vec<String> {
    match text.split_once(": - ") {
        Some((_, lines)) => lines.split(" - ").map(simplify).collect(),
        None => text.split('|').map(simplify).collect(),
    }
}

/// Whether both are lists of alternatives, of which at least half are the same.
fn shares_alternatives(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(alternatives);
    let shared = one.iter().filter(|alternative| !alternative.is_empty() && other.contains(alternative)).count();
    one.len() > 1 && shared * 2 >= one.len().max(other.len())
}

/// Where a sequence now stands that had shown so many alternatives: after the last of those, or else at the next.
pub(super) fn position_among(old: &str, new: &str, shown: &Value) -> Option<Value> {
    let (&Value::Integer(shown), [old, new]) = (shown, [old, new].map(alternatives)) else { return None };
    let shown = usize::try_from(shown).ok().filter(|_| old != new)?;
    let today = |index: usize| only((0..new.len()).filter(|&at| old.get(index) == Some(&new[at])));
    let position = shown.checked_sub(1).and_then(today).map(|last| last + 1).or_else(|| today(shown))?;
    Some((position as i64).into())
}
