//! The story formats. Each parses its files and lowers them to the common instructions.

mod editing;
mod ink;
pub(crate) mod intfic;
mod loader;
mod scenario;
mod scenes;
mod tagd;
pub(crate) mod yack;
mod yarn;

use std::fmt;
use std::str::FromStr;

pub(crate) use editing::{Editing, saved_like};
pub(crate) use loader::{Loader, Options, TextTable};

use crate::source::names::did_you_mean;
use crate::source::{Files, Source, Span};
use crate::story::{Addr, Builder, ExprId, Naming};

/// Where two share an extension, the first that recognises the text takes it.
static FORMATS: &[&Definition] = &[
    &intfic::DEFINITION,
    &yack::DEFINITION,
    &tagd::DEFINITION,
    &scenes::DEFINITION,
    &scenario::DEFINITION,
    &ink::DEFINITION,
    &yarn::DEFINITION,
];

/// All that the rest of the engine knows of a format.
pub(crate) struct Definition {
    pub name: &'static str,
    /// In lower case. The first is the format's own.
    pub extensions: &'static [&'static str],
    /// Asked only about a file with one of the later extensions.
    pub recognises: fn(&str) -> bool,
    pub naming: Naming,
    pub editing: Editing,
    /// The stories that a folder holds, each as its files. With none, it stands for its main file or its only one.
    pub in_folder: fn(&dyn Files) -> Vec<Vec<String>>,
    /// The words of each comment, without its marks. It is asked of every file that compiling has read.
    pub comments: fn(&Source) -> Vec<Span>,
    /// Reports the file's faults to the builder, and opens at least one block unless there is an error.
    /// Its last instruction must not fall through.
    pub compile: fn(&Source, &mut Builder, &mut Loader<'_>),
    /// Emits what a rule's expression needs, and gives whether it holds. It is called once all files are compiled,
    /// for the rules that `compile` has not lowered itself; see [`Builder::begin_rule`].
    pub rule: fn(&Source, &mut Builder, &Loader<'_>) -> ExprId,
}

/// A story format. Parse one from its name: `"yack".parse()`.
#[derive(Clone, Copy)]
pub struct Format(pub(crate) &'static Definition);

impl Format {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Format> {
        FORMATS.iter().map(|definition| Format(definition))
    }

    /// The format of a file, by its extension and, for `.txt`, its text.
    pub fn of(file_name: &str, text: &str) -> Option<Format> {
        let extension = file_name.rsplit_once('.')?.1;
        Format::all().find(|Format(format)| {
            let rank = format.extensions.iter().position(|known| known.eq_ignore_ascii_case(extension));
            rank.is_some_and(|rank| rank == 0 || (format.recognises)(text))
        })
    }

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// The extensions of its files, without the dot. The usual one is first.
    pub fn extensions(self) -> &'static [&'static str] {
        self.0.extensions
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Format::all().find(|format| format.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Format::all().map(Format::name).collect();
            let all = format!("The formats are {}.", names.join(", "));
            format!("There is no format called `{name}`. {}", did_you_mean(name, names, &all))
        })
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

pub(crate) fn is_story_file(name: &str) -> bool {
    FORMATS.iter().flat_map(|format| format.extensions).any(|known| has_extension(name, known))
}

/// Whether the target is `FILE` or `FILE#NAME`.
pub(crate) fn names_a_file(target: &str) -> bool {
    target.contains('.') && is_story_file(target.split('#').next().unwrap_or(target).trim_end())
}

/// A label for a target, which is a slice of the source and names a file or a block of this one.
fn link(source: &Source, builder: &mut Builder, target: &str) -> Addr {
    let span = source.span(target);
    if names_a_file(target) { builder.link_to_file(target, span) } else { builder.link(target, span) }
}
