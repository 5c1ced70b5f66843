//! Marked ranges of a line's text, and the emphasis that they stand for.

use std::ops::Range;

use serde::Serialize;

use super::Value;

/// A marked range of a line's text, such as Yarn's `[wave size=2]…[/wave]` or a scene's `<b>…</b>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Markup {
    /// The marker's name.
    pub name: String,
    /// In bytes of the text. It is empty for a marker that closes itself.
    pub range: Range<usize>,
    /// As they were written.
    pub properties: Vec<(String, Value)>,
}

/// How a part of a line is stressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Emphasis {
    /// From `i` or `em`.
    pub italic: bool,
    /// From `b` or `strong`.
    pub bold: bool,
    /// From `u`.
    pub underlined: bool,
    /// From `s`.
    pub struck: bool,
}

/// A place where the emphasis changes or the line breaks, with the bytes that say so in the text.
struct Change {
    marker: Range<usize>,
    kind: Kind,
    opens: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Italic,
    Bold,
    Underlined,
    Struck,
    Break,
}

impl Kind {
    fn named(name: &str) -> Option<Kind> {
        Some(match &*name.to_ascii_lowercase() {
            "i" | "em" => Kind::Italic,
            "b" | "strong" => Kind::Bold,
            "u" => Kind::Underlined,
            "s" => Kind::Struck,
            "br" => Kind::Break,
            _ => return None,
        })
    }
}

/// The text in parts, by its markup and, if it `has_inline_tags`, by the `<i>` and the like that stand in it.
pub(crate) fn emphasised<'a>(text: &'a str, markup: &[Markup], has_inline_tags: bool) -> Vec<(&'a str, Emphasis)> {
    let mut changes = if has_inline_tags { inline_tags(text) } else { Vec::new() };
    for Markup { name, range, .. } in markup {
        let Some(kind) = Kind::named(name).filter(|_| text.get(range.clone()).is_some()) else { continue };
        changes.push(Change { marker: range.start..range.start, kind, opens: true });
        changes.push(Change { marker: range.end..range.end, kind, opens: false });
    }
    changes.sort_by_key(|change| (change.marker.start, change.marker.end));

    let (mut parts, mut from, mut depths) = (Vec::new(), 0, [0_usize; 4]);
    let emphasis = |depths: [usize; 4]| {
        let [italic, bold, underlined, struck] = depths.map(|depth| depth > 0);
        Emphasis { italic, bold, underlined, struck }
    };
    for Change { marker, kind, opens } in changes {
        parts.push((&text[from..marker.start.max(from)], emphasis(depths)));
        from = marker.end.max(from);
        match (kind, opens) {
            (Kind::Break, true) => parts.push(("\n", emphasis(depths))),
            (Kind::Break, false) => {}
            (_, true) => depths[kind as usize] += 1,
            (_, false) => depths[kind as usize] = depths[kind as usize].saturating_sub(1),
        }
    }
    parts.push((&text[from..], emphasis(depths)));
    parts.retain(|(part, _)| !part.is_empty());
    parts
}

fn inline_tags(text: &str) -> Vec<Change> {
    let tag = |(start, _): (usize, &str)| {
        let length = text[start + 1..].find(['<', '>']).filter(|length| text[start + 1 + length..].starts_with('>'))?;
        let inner = &text[start + 1..][..length];
        let name = inner.strip_prefix('/').unwrap_or(inner);
        let kind = Kind::named(name.trim_end_matches(['/', ' ']))?;
        Some(Change { marker: start..start + length + 2, kind, opens: name == inner || kind == Kind::Break })
    };
    text.match_indices('<').filter_map(tag).collect()
}
