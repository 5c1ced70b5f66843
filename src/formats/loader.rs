//! Reads a story's files, each once.

use std::io;
use std::sync::Arc;

use foldhash::HashMap;

use crate::source::names::nearest;
use crate::source::{Fault, FileId, Files, Source, Span};
use crate::story::{Builder, Setting};

/// What the host asks of a compilation, where formats must know of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    /// The compiler makes these the variables' starting values.
    pub settings: Vec<Setting>,
    /// The name of a table of texts by number.
    pub text_table: Option<String>,
    pub host_runs_all_code: bool,
}

/// Texts by their numbers.
pub(crate) struct TextTable(pub HashMap<Box<str>, Box<str>>);

pub(crate) struct Loader<'a> {
    pub files: &'a dyn Files,
    pub options: &'a Options,
    /// The files that were named as the story's, read yet or not.
    pub roots: Vec<String>,
    /// What [`Options::text_table`] names, once a file has needed it.
    pub text_table: Option<Arc<TextTable>>,
    /// `None` for a file that is no text.
    loaded: HashMap<String, Option<Arc<Source>>>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files, options: &'a Options) -> Self {
        Self { files, options, roots: Vec::new(), text_table: None, loaded: HashMap::default() }
    }

    pub fn has_loaded(&self, name: &str) -> bool {
        self.loaded.contains_key(name)
    }

    /// The file, as one of the story's sources. `None` if it is no text, which is reported here.
    pub fn load(&mut self, builder: &mut Builder, name: &str) -> io::Result<Option<Arc<Source>>> {
        if let Some(known) = self.loaded.get(name) {
            return Ok(known.clone());
        }
        let id = FileId(builder.story.sources.0.len() as u32);
        let (source, fault) = Source::new(id, name.to_owned(), self.files.display(name), self.files.read(name)?);
        let source = Arc::new(source);
        builder.story.sources.0.push(source.clone());
        let readable = fault.is_none().then_some(source);
        fault.into_iter().for_each(|fault| builder.report(fault));
        self.loaded.insert(name.to_owned(), readable.clone());
        Ok(readable)
    }

    /// As [`Loader::load`], but a file that cannot be read is an error at the span that names it.
    pub fn require(&mut self, builder: &mut Builder, name: &str, named_at: Span) -> Option<Arc<Source>> {
        self.load(builder, name).unwrap_or_else(|error| {
            let (message, hint) = self.explain(name, &error);
            builder.report(Fault::error(named_at, message).hint(hint));
            None
        })
    }

    /// A message and a hint for a file that cannot be read.
    pub fn explain(&self, name: &str, error: &io::Error) -> (String, String) {
        let shown = self.files.display(name);
        if error.kind() != io::ErrorKind::NotFound {
            return (format!("I can't read `{shown}`: {error}."), "Put a readable copy in the story's folder.".into());
        }
        let hint = match self.near(name) {
            Some(near) => format!("Did you mean `{}`?", self.files.display(&near)),
            None => "Check how its name is spelt, and which folder it is in.".into(),
        };
        (format!("I can't find a file called `{shown}`."), hint)
    }

    /// The file that a missing one may be a slip for.
    pub fn near(&self, name: &str) -> Option<String> {
        nearest(name, self.files.siblings(name).iter().map(String::as_str)).map(str::to_owned)
    }
}
