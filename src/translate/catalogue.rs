//! Reads a PO file, and refuses one from which any words would be lost.
//!
//! The parser does not say where an entry stands, and takes a text with a missing quote for an empty one. So the
//! lines are first held to the shape of an entry.

use std::borrow::Cow;

use ferrocat_po::{PoFile, PoItem, extract_quoted_cow, parse_po};
use foldhash::HashMap;

use super::speakers::SPEAKER;
use crate::source::names::{did_you_mean, nfc};
use crate::source::{Fault, Faults, FileId, Source, Span};

/// The code of a fault that keeps one entry from being used.
pub(super) const WARNING: &str = "translation-warning";
/// The code of a fault that keeps the whole file from being read.
pub(super) const ERROR: &str = "translation-error";
pub(super) const FUZZY: &str = "fuzzy";
const KEYWORDS: [&str; 3] = ["msgctxt", "msgid", "msgstr"];
const SHAPE: &str = "An entry is a `msgctxt \"…\"`, a `msgid \"…\"` and a `msgstr \"…\"`, each on a line of its own.";

/// An entry that is not obsolete.
pub(super) struct Entry {
    /// In NFC, as is the original.
    pub id: String,
    pub original: String,
    /// `None` if it is empty or fuzzy.
    pub translation: Option<String>,
    /// The first line of its `msgstr`.
    pub span: Span,
}

pub(super) fn decode(name: &str, po_text: &str) -> (Source, Faults) {
    let (source, unreadable) = Source::new(FileId(0), name.to_owned(), name.to_owned(), po_text.into());
    let mut faults = Faults::default();
    unreadable.into_iter().for_each(|fault| faults.push(fault.code(ERROR)));
    (source, faults)
}

pub(super) fn translation(entry: &PoItem) -> &str {
    entry.msgstr.first().unwrap_or("")
}

pub(super) fn is_fuzzy(entry: &PoItem) -> bool {
    entry.flags.iter().any(|flag| flag == FUZZY)
}

pub(super) fn is_a_hosts(id: &str) -> bool {
    id.starts_with(SPEAKER) || (id.contains(':') && !id.contains('#') && !id.starts_with("line:"))
}

/// The whole file, and its live entries. `None` if it has errors, which are reported.
pub(super) fn read(source: &Source, faults: &mut Faults) -> Option<(PoFile, Vec<Entry>)> {
    if faults.has_errors() {
        return None;
    }
    if !source.text.trim().is_empty() && !KEYWORDS.iter().any(|keyword| source.text.contains(keyword)) {
        let hint = "A translation is a PO file, which `raconte strings STORY -o fr.po` writes.";
        faults.push(malformed(source.range(0, 0), "This is no translation: it has no entries.", hint));
        return None;
    }
    let spans = Shape::of(source, faults);
    if faults.has_errors() {
        return None;
    }
    let text: String = source.text.lines().map(for_the_parser).collect();
    let file = parse_po(&text)
        .map_err(|error| {
            let line = error.position().and_then(|position| source.text.lines().nth(position.line() - 1));
            let span = line.map_or(source.range(0, 0), |line| source.span(line));
            faults.push(malformed(span, format!("I can't read this line: {error}."), SHAPE));
        })
        .ok()?;
    let after_header = &spans[spans.len().saturating_sub(file.items.len())..];
    let live = file.items.iter().zip(after_header).filter(|(item, _)| !item.obsolete).map(|(item, &span)| {
        let text = translation(item).trim_matches('\n');
        let is_ready = !text.is_empty() && !is_fuzzy(item);
        Entry {
            id: nfc(item.msgctxt.as_deref().unwrap_or("")).into_owned(),
            original: nfc(&item.msgid).into_owned(),
            // Formats use this character as a mark, since no source can hold it.
            translation: is_ready.then(|| text.replace('\0', "")),
            span,
        }
    });
    let entries: Vec<_> = live.collect();
    report_twins(source, &entries, faults);
    (!faults.has_errors()).then_some((file, entries))
}

/// The parser skips a comment whose `#` has no space after it, and refuses `#~|`, an obsolete entry's former original.
fn for_the_parser(line: &str) -> String {
    let line = line.trim_start();
    let is_entry = !line.starts_with('#') || line.starts_with("#~");
    let line = &*with_bytes_decoded(line).filter(|_| is_entry).unwrap_or(line.into());
    match line.strip_prefix('#') {
        Some(former) if former.starts_with("~|") => format!("#{}\n", &former[1..]),
        Some(comment) if !comment.starts_with([' ', '.', ':', ',', '|', '~']) => format!("# {comment}\n"),
        _ => format!("{line}\n"),
    }
}

/// Gettext's `\303\251` and `\xc3\xa9` are the bytes of one letter, where the parser would read two.
/// `None` if the bytes are no UTF-8.
fn with_bytes_decoded(line: &str) -> Option<Cow<'_, str>> {
    if !line.contains('\\') {
        return Some(line.into());
    }
    let (mut bytes, mut rest) = (Vec::new(), line);
    while let Some((before, escape)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let (digits, radix) = if escape.starts_with('x') { (escape.get(1..3), 16) } else { (escape.get(..3), 8) };
        match digits.and_then(|digits| u8::from_str_radix(digits, radix).ok()).filter(|byte| !byte.is_ascii()) {
            Some(byte) => {
                bytes.push(byte);
                rest = &escape[3..];
            }
            None => {
                let (escaped, after) = escape.split_at(escape.ceil_char_boundary(1));
                bytes.push(b'\\');
                bytes.extend(escaped.bytes());
                rest = after;
            }
        }
    }
    bytes.extend(rest.bytes());
    String::from_utf8(bytes).ok().map(Cow::Owned)
}

fn report_twins(source: &Source, entries: &[Entry], faults: &mut Faults) {
    let mut firsts = HashMap::default();
    for entry in entries {
        let first = *firsts.entry((&entry.id, &entry.original)).or_insert(entry.span);
        if first != entry.span {
            let message = format!("This text already has an entry, on line {}.", source.line_at(first.start).0);
            faults.push(malformed(entry.span, message, "Delete one of the two entries."));
        }
    }
}

fn malformed(span: Span, message: impl Into<String>, hint: &str) -> Fault {
    Fault::error(span, message).hint(hint).code(ERROR)
}

/// How far the current entry has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Between,
    Context,
    Original,
    Translation,
    /// After a fault in an entry's order, anything may follow without another.
    Lost,
}

#[derive(Default)]
struct Shape {
    stage: Stage,
    /// Whether the entry has a `msgctxt`, and so far nothing in its `msgid`.
    lacks_original: bool,
    translations: Vec<Span>,
}

impl Shape {
    /// Where each entry's `msgstr` stands.
    fn of(source: &Source, faults: &mut Faults) -> Vec<Span> {
        let mut shape = Self::default();
        let lines = source.text.lines().map(|line| line.trim_ascii()).map(|line| match line.strip_prefix("#~") {
            Some(obsolete) if !obsolete.starts_with('|') => obsolete.trim_ascii(),
            _ => line,
        });
        let mut last = source.range(0, 0);
        for line in lines.filter(|line| !line.is_empty()) {
            last = source.span(line);
            shape.line(line, last).unwrap_or_else(|fault| faults.push(fault));
        }
        if matches!(shape.stage, Stage::Context | Stage::Original) {
            faults.push(malformed(last, "The file ends before this entry's `msgstr`.", SHAPE));
        }
        shape.translations
    }

    fn line(&mut self, line: &str, span: Span) -> Result<(), Fault> {
        let is_comment = line.starts_with('#');
        let (keyword, text) = line.split_at(line.find(|c: char| c == '"' || c.is_whitespace()).unwrap_or(line.len()));
        let before = std::mem::replace(&mut self.stage, Stage::Lost);
        let is_whole = matches!(before, Stage::Between | Stage::Translation);
        let (stage, may_follow) = match keyword {
            _ if is_comment => (Stage::Between, is_whole),
            "msgctxt" => (Stage::Context, is_whole),
            "msgid" => (Stage::Original, before != Stage::Original),
            "msgstr" => (Stage::Translation, before == Stage::Original),
            "" => (before, before != Stage::Between),
            _ if keyword == "msgid_plural" || keyword.starts_with("msgstr[") => {
                return Err(malformed(span, "A story's translation has no plural forms.", SHAPE));
            }
            _ => return Err(malformed(span, "This is no line of a PO file.", &did_you_mean(keyword, KEYWORDS, SHAPE))),
        };
        if !may_follow && before != Stage::Lost {
            let message = match before {
                Stage::Context => "The entry's `msgid` should come before this line.",
                Stage::Original => "The entry's `msgstr` should come before this line.",
                _ => "This line belongs to no `msgid`.",
            };
            return Err(malformed(span, message, SHAPE));
        }
        self.stage = stage;
        if is_comment {
            return Ok(());
        }
        self.translations.extend((keyword == "msgstr").then_some(span));
        let text = text.trim_start();
        match stage {
            Stage::Context => self.lacks_original = true,
            Stage::Original => self.lacks_original &= text == "\"\"",
            _ if std::mem::take(&mut self.lacks_original) && before == Stage::Original => {
                return Err(malformed(span, "This entry's `msgid` is empty.", "Delete the entry."));
            }
            _ => {}
        }
        quoted(text, span)
    }
}

fn quoted(text: &str, span: Span) -> Result<(), Fault> {
    if text.len() < 2 || !text.starts_with('"') || !text.ends_with('"') {
        let hint = "Put a straight quote, \", before it and after it. Each line of a long text has its own pair.";
        return Err(malformed(span, "This text is not between quotes.", hint));
    }
    if with_bytes_decoded(text).is_none() {
        let hint = "Convert the file with `msgconv --to-code=UTF-8 --no-escape`, or type the letters themselves.";
        return Err(malformed(span, "The numbers after `\\` in this text are not the bytes of UTF-8.", hint));
    }
    let hint = r#"Within a text, write \" for a quote, \\ for a backslash and \n for a line break."#;
    extract_quoted_cow(text)
        .map(drop)
        .map_err(|error| malformed(span, format!("I can't read this text: {error}."), hint))
}
