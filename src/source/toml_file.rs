//! Reads a TOML file that a writer has typed, with the place of each thing in it.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::names::{did_you_mean, nfc};
use super::{Fault, Faults, Source, Span};

pub(crate) type Item<'i> = Spanned<DeValue<'i>>;

pub(crate) struct TomlFile<'a> {
    pub source: &'a Source,
    pub faults: &'a mut Faults,
    /// What messages call the file, after "a" or "this".
    pub noun: &'static str,
}

impl<'a> TomlFile<'a> {
    /// The top table. `shape` is the hint for a line that is no TOML.
    pub fn parse(&mut self, shape: &str) -> Option<DeTable<'a>> {
        let error = match DeTable::parse(&self.source.text) {
            Ok(table) => return Some(table.into_inner()),
            Err(error) => error,
        };
        let (text, at) = (&self.source.text, error.span().unwrap_or_default());
        let line = text[self.source.line_at(at.start as u32).1..].lines().next().unwrap_or_default();
        let outside_quotes = |marks: &[char]| line.split(['"', '\'']).step_by(2).any(|part| part.contains(marks));
        let reason = if line.starts_with("```") {
            "this line is a fence from a page or a chat, so delete it"
        } else if outside_quotes(&['\u{a0}']) {
            "this line has a no-break space outside quotes"
        } else if outside_quotes(&['“', '”', '‘', '’']) {
            "this line has curly quotes"
        } else if error.message().contains("escape") || error.message().contains("unicode") {
            "a `\\` between quotes must be doubled, and a file's name takes `/`"
        } else {
            error.message()
        };
        let message = format!("This {} is not valid TOML: {reason}.", self.noun);
        self.faults.push(Fault::error(self.source.range(at.start, at.end), message).hint(shape));
        None
    }

    pub fn span<T>(&self, value: &Spanned<T>) -> Span {
        self.source.range(value.span().start, value.span().end)
    }

    pub fn refuse<T>(&mut self, value: &Spanned<T>, message: impl Into<String>, hint: impl Into<String>) {
        self.faults.push(Fault::error(self.span(value), message).hint(hint));
    }

    /// The entries with known keys, in the order of the file. Any other key is an error.
    pub fn entries<'t, 'i, T>(
        &mut self,
        table: &'t DeTable<'i>,
        known: impl Iterator<Item = (T, &'static str)> + Clone,
    ) -> Vec<(T, &'t Item<'i>)> {
        self.entries_or(table, known, |_| None)
    }

    /// The same, where `advice` may have a better hint for a wrong key than the nearest of this table's.
    pub fn entries_or<'t, 'i, T>(
        &mut self,
        table: &'t DeTable<'i>,
        known: impl Iterator<Item = (T, &'static str)> + Clone,
        advice: impl Fn(&str) -> Option<String>,
    ) -> Vec<(T, &'t Item<'i>)> {
        let mut entries = Vec::new();
        for (key, value) in table {
            let name = key.get_ref();
            if let Some((meaning, _)) = known.clone().find(|entry| entry.1 == name) {
                entries.push((meaning, value));
                continue;
            }
            let keys: Vec<_> = known.clone().map(|entry| entry.1).collect();
            let otherwise = advice(name).unwrap_or_else(|| format!("Use one of {}.", keys.join(", ")));
            let message = format!("A {} has no key called `{name}` here.", self.noun);
            self.refuse(key, message, did_you_mean(name, keys, &otherwise));
        }
        entries.sort_by_key(|(_, value)| value.span().start);
        entries
    }

    /// The table that is the value of this key.
    pub fn table<'t, 'i>(&mut self, key: &str, value: &'t Item<'i>) -> Option<&'t DeTable<'i>> {
        let table = value.get_ref().as_table();
        if table.is_none() {
            let hint = format!("Write `[{key}]` on a line of its own, and its entries below.");
            self.refuse(value, format!("`{key}` must be a table."), hint);
        }
        table
    }

    /// In NFC.
    pub fn string(&mut self, value: &Item<'_>) -> Option<(String, Span)> {
        let text = value.get_ref().as_str();
        if text.is_none() {
            self.refuse(value, "I need a string here.", "Put the words in double quotes.");
        }
        Some((nfc(text?).into_owned(), self.span(value)))
    }
}

/// An array's items. Anything else stands for an array of just itself.
pub(crate) fn one_or_many<'t, 'i>(value: &'t Item<'i>) -> &'t [Item<'i>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}
