//! Holds a translation's `{placeholders}` to those of its original.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::catalogue::{Entry, WARNING};
use crate::source::names::{did_you_mean, nfc};
use crate::source::{Fault, Faults};
use crate::story::{Compiled, LineId, Piece, Text};

/// What a pair of braces may hold in the translation of one text.
#[derive(Default)]
pub(super) struct Original<'a> {
    /// Each with the index of its first piece.
    placeholders: HashMap<Cow<'a, str>, usize>,
    /// The placeholders that run code, in their order.
    gaps: Vec<usize>,
    /// What the original itself shows in braces.
    literal: HashSet<Cow<'a, str>>,
    /// The line keeps these anyway, so a copy is left out.
    tags: HashSet<Cow<'a, str>>,
}

#[derive(Clone, Copy)]
pub(super) enum Part<'t> {
    Words(&'t str),
    /// The index of the original's piece.
    Placeholder(usize),
}

impl<'t> Part<'t> {
    pub fn words(self) -> &'t str {
        if let Part::Words(words) = self { words } else { "" }
    }
}

/// Each innermost pair of braces, as the offset of its `{` and what it holds.
fn braces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('{').filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let end = rest.find(['{', '}'])?;
        rest[end..].starts_with('}').then(|| (at, &rest[..end]))
    })
}

impl<'a> Original<'a> {
    pub fn of_line(story: &'a Compiled, line: LineId) -> Self {
        let tags = story[line].details.iter().flat_map(|details| &details.tags).map(|tag| nfc(tag)).collect();
        let mut original = Self { tags, ..Self::default() };
        let pieces = match story[line].text {
            Text::Constant(words) => &[Piece::Words(words)][..],
            Text::Computed(template) => &story[template].pieces,
        };
        for (index, &piece) in pieces.iter().enumerate() {
            match piece {
                Piece::Words(words) => original.literal.extend(braces(&story[words]).map(|(_, held)| nfc(held))),
                Piece::Value { name, .. } => _ = original.placeholders.entry(nfc(&story[name])).or_insert(index),
                Piece::Gap { name } => {
                    original.gaps.push(*original.placeholders.entry(nfc(&story[name])).or_insert(index));
                }
            }
        }
        original
    }

    /// A host fills in all that its words have in braces.
    pub fn of_host(words: &'a str) -> Self {
        Self { placeholders: braces(words).map(|(at, name)| (name.into(), at)).collect(), ..Self::default() }
    }

    /// The entry's translation in parts. `None` if it has none, or one with a fault, which is reported.
    pub fn fit<'t>(&self, entry: &'t Entry, faults: &mut Faults) -> Option<Vec<Part<'t>>> {
        let text = entry.translation.as_deref()?;
        let (mut parts, mut from, mut unknown) = (Vec::new(), 0, None);
        let mut unused = self.placeholders.clone();
        for (at, written) in braces(text) {
            let name = nfc(written);
            let placeholder = self.placeholders.get(&*name);
            if placeholder.is_some() || self.tags.contains(&*name) {
                parts.push(Part::Words(&text[from..at]));
                parts.extend(placeholder.map(|&index| Part::Placeholder(index)));
                unused.remove(&*name);
                from = at + written.len() + 2;
            } else if !self.literal.contains(&*name) {
                unknown = unknown.or(Some(written));
            }
        }
        parts.push(Part::Words(&text[from..]));

        let (message, hint) = match (unknown, unused.iter().min_by_key(|(_, index)| **index)) {
            (Some(name), _) => (format!("The original has no placeholder `{{{name}}}`"), self.hint_for(name)),
            (None, Some((name, _))) => (
                format!("This translation lacks the placeholder `{{{name}}}`"),
                format!("Write `{{{name}}}`, untranslated, where its value belongs."),
            ),
            (None, None) if !self.keeps_gaps(&parts) => (
                "This translation moves or repeats a placeholder that runs code".to_owned(),
                "Keep those that stand for a call, a sequence or a condition once each, in the original's order."
                    .to_owned(),
            ),
            (None, None) => return Some(if self.tags.is_empty() { parts } else { trimmed(parts) }),
        };
        faults.push(Fault::warning(entry.span, message + ", so the text is not translated.").hint(hint).code(WARNING));
        None
    }

    fn keeps_gaps(&self, parts: &[Part<'_>]) -> bool {
        let is_gap: HashSet<_> = self.gaps.iter().collect();
        let placed =
            parts.iter().filter_map(|part| if let Part::Placeholder(index) = part { Some(index) } else { None });
        placed.filter(|index| is_gap.contains(index)).eq(&self.gaps)
    }

    fn hint_for(&self, unknown: &str) -> String {
        let mut known: Vec<_> = self.placeholders.keys().map(|name| format!("{{{name}}}")).collect();
        known.sort();
        let otherwise = match known.is_empty() {
            true => "Take the braces out: this text has no placeholders.".to_owned(),
            false => format!("Placeholders are not translated. This text has {}.", known.join(", ")),
        };
        did_you_mean(&format!("{{{unknown}}}"), known.iter().map(String::as_str), &otherwise)
    }
}

/// Without the spaces that stood beside a tag at either end.
fn trimmed(mut parts: Vec<Part<'_>>) -> Vec<Part<'_>> {
    let is_blank = |part: &Part<'_>| matches!(part, Part::Words(words) if words.trim().is_empty());
    parts.truncate(parts.iter().rposition(|part| !is_blank(part)).map_or(0, |last| last + 1));
    parts.drain(..parts.iter().take_while(|part| is_blank(part)).count());
    if let Some(Part::Words(words)) = parts.first_mut() {
        *words = words.trim_start();
    }
    if let Some(Part::Words(words)) = parts.last_mut() {
        *words = words.trim_end();
    }
    parts
}
