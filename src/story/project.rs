//! What a story's `raconte.toml` says. `docs/project.md` has its keys.

use std::ops::{Deref, RangeInclusive};

use super::{Story, Value};
use crate::source::{Diagnostic, Fault, Sources, Span};

/// What a story's `raconte.toml` says. It is empty for a story without one.
#[derive(Default)]
pub struct Project {
    pub(crate) title: Option<String>,
    pub(crate) language: Option<String>,
    /// The files that were compiled for their own sake and not for a link, the main one first.
    pub(crate) files: Vec<Entry>,
    /// Where the game begins the story. Play starts at the first.
    pub(crate) starts: Vec<Entry>,
    /// The variables that the game sets too, with the values that it gives them. No values means any.
    pub(crate) writes: Vec<(Entry, Vec<Value>)>,
    pub(crate) goals: Vec<Entry>,
    /// What must never be true.
    pub(crate) rules: Vec<Entry>,
    pub(crate) allowances: Vec<Allowance>,
    /// The warnings of compiling that an allowance has taken away.
    pub(crate) allowed_warnings: Vec<Diagnostic>,
    /// Old and new names of a variable, a `BLOCK`, a `FILE#BLOCK` or a `FILE`.
    pub(crate) renamed: Vec<(Entry, Entry)>,
    /// The file alone, which the entries' spans point into.
    pub(crate) source: Sources,
}

/// A string of the file, in NFC, and where it stands.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub text: String,
    pub span: Span,
}

impl Deref for Entry {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// Findings that the writer knows of, and wants to hear no more about.
#[derive(Clone, Debug)]
pub(crate) struct Allowance {
    pub code: Entry,
    /// `None` is anywhere.
    pub at: Option<Entry>,
    /// What `at` covers: a file, as messages name it, and its lines.
    pub lines: Option<(String, RangeInclusive<u32>)>,
}

impl Allowance {
    pub fn covers(&self, finding: &Diagnostic) -> bool {
        let is_within = match (&self.lines, &finding.place) {
            (Some((file, lines)), Some(place)) => place.file == *file && lines.contains(&place.line),
            _ => self.at.is_none(),
        };
        finding.code == &*self.code && is_within
    }
}

impl Story {
    /// What the story's `raconte.toml` says.
    pub fn project(&self) -> &Project {
        &self.compiled.project
    }
}

impl Project {
    /// The file's name, in the story's folder.
    pub const FILE: &str = "raconte.toml";

    /// The story's title.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The language that the story is written in, as a tag such as `fr` or `pt-BR`.
    pub fn language(&self) -> Option<&str> {
        self.language.as_deref()
    }

    /// Whether the text has the shape of a language's tag, such as `fr`, `ja` or `zh-Hant`.
    pub fn is_language_tag(tag: &str) -> bool {
        let is_part =
            |part: &str| (1..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let starts_well = tag.split('-').next().is_some_and(|language| (2..=3).contains(&language.len()));
        starts_well && tag.split('-').all(is_part)
    }

    /// A `raconte.toml` with only what play needs: the files, the start and the old names. It gives no goal or rule away.
    pub fn for_players(&self) -> String {
        let texts = |entries: &[Entry]| toml::Value::Array(entries.iter().map(|entry| (**entry).into()).collect());
        let renamed = self.renamed.iter().map(|(old, new)| (old.text.clone(), (**new).into()));
        let game = [("starts".to_owned(), texts(&self.starts[..self.starts.len().min(1)]))];
        let tables = [
            ("files".to_owned(), texts(&self.files)),
            ("game".to_owned(), toml::Value::Table(game.into_iter().collect())),
            ("renamed".to_owned(), toml::Value::Table(renamed.collect())),
        ];
        toml::Table::from_iter(tables).to_string()
    }

    /// An error at one of the file's strings.
    pub(crate) fn error(&self, entry: &Entry, message: impl Into<String>, hint: impl Into<String>) -> Diagnostic {
        Diagnostic::placed(Fault::error(entry.span, message).hint(hint), &self.source)
    }
}
