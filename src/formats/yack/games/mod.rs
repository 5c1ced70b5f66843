//! yack dialogs as syntax, and a runner for hosts that prefer callbacks.
//!
//! A [`Dialog`] is for tools that look at a file. To play one, compile a [`Story`](crate::Story) as for any format.
//!
//! ```
//! use raconte::yack::{Action, Condition, Dialog};
//!
//! let dialog = Dialog::parse("tea.yack", "=== start ===\n  ada:  \"Tea?\" [ once ]  // Only at first.")?;
//! let first = dialog.statements().next().unwrap();
//! assert!(matches!(first.action, Action::Say { actor: "ada", .. }));
//! assert_eq!(first.conditions, [Condition::Once]);
//! assert_eq!(dialog.to_string(), "\n:start\nada: \"Tea?\" [once]\n");
//! # Ok::<(), raconte::CompileError>(())
//! ```

mod talk;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub use talk::{Talk, run};

use super::parse::Parser;
use super::syntax::Item;
pub use super::syntax::{Action, Condition, Statement, Target, Text};
use crate::source::{Faults, FileId, MOST_BYTES, Source, Sources};
use crate::{CompileError, Diagnostic, Severity};

/// A yack file without syntax errors. `Display` gives its canonical form, and `==` ignores layout and comments.
#[derive(Clone, Debug)]
pub struct Dialog {
    source: Arc<Source>,
}

impl Dialog {
    /// Parses a text. Errors call the file `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, CompileError> {
        Self::read(name, text.as_bytes())
    }

    /// Parses a file on disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, CompileError> {
        let name = path.as_ref().display().to_string();
        Self::read(&name, std::fs::File::open(path).map_err(|error| unreadable(&name, &error))?)
    }

    /// Parses all that the reader gives: UTF-8, or UTF-16 with a byte-order mark. Errors call the file `name`.
    pub fn read(name: &str, reader: impl Read) -> Result<Self, CompileError> {
        let mut bytes = Vec::new();
        reader.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))?;
        let (source, undecodable) = Source::new(FileId(0), name.to_owned(), name.to_owned(), bytes);
        let (source, mut faults) = (Arc::new(source), Faults::default());
        match undecodable {
            Some(fault) => faults.push(fault),
            None => {
                let mut parser = Parser::new(&source);
                while parser.next_line(&mut faults).is_some() {}
            }
        }
        if faults.has_errors() {
            return Err(CompileError(faults.into_diagnostics(&Sources(vec![source]))));
        }
        Ok(Self { source })
    }

    /// The statements, in the order of the file.
    pub fn statements(&self) -> impl Iterator<Item = Statement<'_>> {
        self.items().filter_map(|item| if let Item::Statement(statement) = item { Some(statement) } else { None })
    }

    /// Each label, with the index of the statement that jumps to it lead to. A label at the end names one past the last.
    pub fn labels(&self) -> BTreeMap<&str, usize> {
        self.definitions().into_iter().map(|(index, name)| (name, index)).collect()
    }

    fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let (mut parser, mut none) = (Parser::new(&self.source), Faults::default());
        std::iter::from_fn(move || Some(parser.next_line(&mut none)?.item))
    }

    /// Every label, even one that a later namesake hides, in the canonical order.
    fn definitions(&self) -> Vec<(usize, &str)> {
        let (mut labels, mut statements) = (Vec::new(), 0);
        for item in self.items() {
            match item {
                Item::Blank => {}
                Item::Label { name, .. } => labels.push((statements, name)),
                Item::Statement(_) => statements += 1,
            }
        }
        labels.sort_unstable();
        labels
    }
}

impl fmt::Display for Dialog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = self.definitions();
        let mut groups = labels.chunk_by(|a, b| a.0 == b.0).peekable();
        for (index, statement) in self.statements().map(Some).chain([None]).enumerate() {
            if let Some(group) = groups.next_if(|group| group[0].0 == index) {
                writeln!(f)?;
                group.iter().try_for_each(|(_, name)| writeln!(f, ":{name}"))?;
            }
            statement.iter().try_for_each(|statement| writeln!(f, "{statement}"))?;
        }
        Ok(())
    }
}

impl PartialEq for Dialog {
    fn eq(&self, other: &Self) -> bool {
        self.definitions() == other.definitions() && self.statements().eq(other.statements())
    }
}

/// The text as `raconte fmt` lays it out. It keeps every comment, the dialect, and the first line's kind of line end.
/// Errors call the file `name`.
pub fn tidy(name: &str, text: &str) -> Result<String, CompileError> {
    let tidied = super::tidy::tidy(&Dialog::parse(name, text)?.source);
    Ok(crate::formats::saved_like(text, &tidied))
}

fn unreadable(name: &str, error: &std::io::Error) -> CompileError {
    let diagnostic = Diagnostic::new(Severity::Error, format!("I can't read `{name}`: {error}."));
    CompileError(vec![diagnostic.with_hint("Check its name, its folder and its permissions.")])
}
