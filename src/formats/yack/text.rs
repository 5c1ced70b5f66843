//! From a text as it is written to the text that is shown: ids, animation tags and directions.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::Arc;

use super::scan;
use super::syntax::{Form, Text};
use crate::formats::{Loader, TextTable};
use crate::source::Fault;
use crate::source::prose::trim_prose;
use crate::story::{Builder, Finished, LONGEST_STRING, Trouble, Value, Wording};

impl TextTable {
    /// The table that the host has named. All files of a story share one reading of it.
    pub(super) fn load(builder: &mut Builder, loader: &mut Loader<'_>) -> Option<Arc<Self>> {
        let name = loader.options.text_table.as_deref()?;
        if loader.text_table.is_none() {
            let source = loader.require(builder, name, builder.at)?;
            let (mut table, mut rest) = (Self(Default::default()), source.text.as_str());
            while !rest.is_empty() {
                if let [id, text, ..] = &row(&mut rest)[..]
                    && is_id(id)
                {
                    table
                        .0
                        .insert(scan::without_leading_zeros(id.trim()).into(), scan::unescape(text.trim_end()).into());
                }
            }
            if table.0.is_empty() {
                let fault = Fault::warning(source.range(0, 0), "This table has no line of a number, a tab and a text.");
                builder.report(fault.hint("Save it with tabs between its columns, and the ids first."));
            }
            loader.text_table = Some(Arc::new(table));
        }
        loader.text_table.clone()
    }

    pub(super) fn get(&self, id: &str) -> Option<&str> {
        self.0.get(scan::without_leading_zeros(id)).map(|text| &**text)
    }

    /// Replaces each `@123`. Past the longest string, ids are left as they are.
    fn fill_in<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let (mut filled, mut from) = (String::new(), 0);
        for (at, id) in ids(text) {
            if let Some(entry) = self.get(id).filter(|_| filled.len() <= LONGEST_STRING) {
                filled.extend([&text[from..at], entry]);
                from = at + 1 + id.len();
            }
        }
        if from == 0 { text.into() } else { (filled + &text[from..]).into() }
    }
}

fn is_id(cell: &str) -> bool {
    !cell.trim().is_empty() && scan::digits(cell.trim()).1.is_empty()
}

/// Takes the cells of the next row from the table.
fn row<'a>(table: &mut &'a str) -> Vec<Cow<'a, str>> {
    let mut cells = Vec::new();
    loop {
        let plain = || table.split_at(table.find(['\t', '\n']).unwrap_or(table.len()));
        let (cell, after) = quoted_cell(table).unwrap_or_else(|| (plain().0.into(), plain().1));
        cells.push(cell);
        *table = after.get(1..).unwrap_or_default();
        if !after.starts_with('\t') {
            return cells;
        }
    }
}

/// A cell as a spreadsheet writes it, wholly in quotes and with those within it doubled; and what follows it.
/// A text that only begins with a quotation is none, and a cell never runs into the next entry.
fn quoted_cell(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let (inside, mut end) = (text.strip_prefix('"')?, 0);
    loop {
        end += inside[end..].find(['"', '\t'])?;
        match inside[end..].strip_prefix('"')? {
            after if after.starts_with('"') => end += 2,
            after if after.is_empty() || after.starts_with(['\t', '\n']) => {
                return Some((inside[..end].replace("\"\"", "\"").into(), after));
            }
            _ => return None,
        }
    }
}

/// Each `@` that has digits after it, as its offset and the digits.
pub(super) fn ids(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.match_indices('@').map(|(at, _)| (at, scan::digits(&text[at + 1..]).0)).filter(|(_, id)| !id.is_empty())
}

/// The words that are shown, and the animation tags. Words that need no change are borrowed.
pub(super) fn shown<'a>(text: &'a str, table: Option<&TextTable>) -> (Cow<'a, str>, Vec<String>) {
    let filled = table.map_or(text.into(), |table| table.fill_in(text));
    if matches!(filled, Cow::Borrowed(_)) && memchr::memchr(b'{', text.as_bytes()).is_none() {
        return (spoken(text).into(), Vec::new());
    }
    let (mut words, mut tags, mut rest) = (String::new(), Vec::new(), &*filled);
    while let Some((before, tagged)) = rest.split_once('{')
        && let Some((tag, after)) = tagged.split_once('}')
    {
        words.push_str(before);
        tags.push(tag.to_owned());
        rest = after;
    }
    words.push_str(rest);
    (spoken(&words).to_owned().into(), tags)
}

impl Text<'_> {
    /// Whether it plainly has no id, code, escape, direction, tag or white space to take out, as most have not.
    #[inline]
    pub(super) fn is_shown_as_written(self) -> bool {
        matches!(self.form, Form::Quoted)
            && !self.has_escapes
            && !self.raw.starts_with(['$', '@', '^', '('])
            && trim_prose(self.raw).len() == self.raw.len()
            && memchr::memchr(b'{', self.raw.as_bytes()).is_none()
    }
}

/// Without a leading `^` or direction to the voice actor.
fn spoken(text: &str) -> &str {
    let text = trim_prose(text);
    let text = text.strip_prefix('^').unwrap_or(text);
    let directed = text.strip_prefix('(').and_then(|rest| rest.split_once(')')).map(|(_, words)| words);
    trim_prose(directed.filter(|words| !words.is_empty()).unwrap_or(text))
}

/// Writes values as `+` joins them.
pub(super) struct Joined;

impl Wording for Joined {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        if let Value::Table(_) = value {
            return Err(Trouble::Unfit(value.clone(), "text"));
        }
        _ = write!(text, "{value}");
        Ok(())
    }
}

/// The wording of one `$code`.
pub(super) struct Computed {
    /// What is shown if the code gives null. A sentence never does.
    pub for_null: Option<Box<str>>,
    pub table: Option<Arc<TextTable>>,
}

/// Stands for null until the text is finished. No story file can hold it.
const NO_VALUE: char = '\0';

impl Wording for Computed {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        if *value == Value::Null && self.for_null.is_some() {
            text.push(NO_VALUE);
            return Ok(());
        }
        Joined.write(value, text)
    }

    fn finish(&self, text: String) -> Finished {
        if let Some(written) = self.for_null.as_ref().filter(|_| text.contains(NO_VALUE)) {
            return Finished { text: text.replacen(NO_VALUE, written, 1), ..Finished::default() };
        }
        let (words, tags) = shown(&text, self.table.as_deref());
        Finished { text: words.into_owned(), tags, markup: Vec::new() }
    }
}
