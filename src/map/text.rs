//! Fits a story's words into boxes. No font is at hand, so widths are generous guesses, in ems.

use unicode_width::UnicodeWidthChar;

use crate::source::printable;

/// How wide a text may be, and how many lines it may take.
pub(super) type Room = (f32, usize);

pub(super) const NAME: Room = (13.0, 3);
pub(super) const CAPTION: Room = (11.5, 4);
pub(super) const LONGEST_CAPTION: f32 = 26.0;

fn ems(c: char) -> f32 {
    match c {
        ' ' | 'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | '.' | ',' | '\'' | '!' | ':' | ';' | '/' | '(' | ')' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' | '—' | '\u{2190}'..='\u{25ff}' => 0.97,
        _ => match c.width() {
            Some(0) => 0.0,
            Some(2) => 1.05,
            _ if c.is_uppercase() => 0.74,
            _ => 0.62,
        },
    }
}

pub(super) fn width(text: &str) -> f32 {
    text.chars().map(ems).sum()
}

/// On one line, without the characters that XML forbids or that a terminal would obey.
pub(super) fn plain(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    printable(&words.join(" ")).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// The length in bytes of the longest start that fits.
fn fitting(text: &str, most: f32) -> usize {
    let mut used = 0.0;
    let overflows = |&(_, c): &(usize, char)| {
        used += ems(c);
        used > most
    };
    text.char_indices().find(overflows).map_or(text.len(), |(at, _)| at)
}

/// Where to break a text that is too wide: after a word if that wastes no more than half the line.
fn break_in(text: &str, most: f32) -> usize {
    let fits = fitting(text, most);
    if fits == text.len() || text[fits..].starts_with(' ') {
        return fits;
    }
    text[..fits].rfind([' ', '_', '-', '/', '#']).map(|at| at + 1).filter(|&at| at > fits / 2).unwrap_or(fits)
}

pub(super) fn shorten(text: &str, most: f32) -> String {
    let text = plain(text);
    match break_in(&text, most) {
        all if all == text.len() => text,
        some => format!("{}…", text[..some].trim_end()),
    }
}

pub(super) fn wrap(text: &str, (most, lines): Room) -> Vec<String> {
    let text = plain(text);
    let (mut rest, mut wrapped) = (text.as_str(), Vec::new());
    while !rest.is_empty() && wrapped.len() + 1 < lines {
        let (line, after) = rest.split_at(break_in(rest, most));
        wrapped.push(line.trim_end().to_owned());
        rest = after.trim_start();
    }
    wrapped.extend((!rest.is_empty()).then(|| shorten(rest, most)));
    wrapped
}
