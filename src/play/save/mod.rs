//! Saves: a state written by names, so that it opens after the story was edited. `docs/saves.md` has the format.

mod kinship;
mod place;
mod read;
mod schema;
mod things;
mod write;

pub(super) use read::read;
pub(crate) use write::at_prompt;
pub(super) use write::write;

use std::borrow::Cow;

use crate::source::FileId;
use crate::source::names::nfc;
use crate::story::{BlockId, Compiled};

/// The `version` of the saves that this release writes. It opens those, and all earlier ones.
pub const SAVE_FORMAT: u64 = schema::VERSION;

/// Finds a save's names in today's story.
struct Finder<'a> {
    story: &'a Compiled,
    /// What the main file was called, if no file has that name now.
    former_name: Option<&'a str>,
    /// What could not be carried over.
    notes: Vec<String>,
}

impl Finder<'_> {
    /// `FILE` or `FILE#…`, by the file's name today.
    fn renamed<'p>(&self, path: &'p str) -> Cow<'p, str> {
        match self.former_name.and_then(|former| path.strip_prefix(former)) {
            Some(rest) if rest.is_empty() || rest.starts_with('#') => {
                [&self.story.sources[FileId(0)].name, rest].concat().into()
            }
            _ => path.into(),
        }
    }

    /// The blocks that are called `FILE#NAME`.
    fn blocks(&self, path: &str) -> &[BlockId] {
        self.story.keys().blocks.get(&*nfc(&self.renamed(path))).map_or(&[], Vec::as_slice)
    }
}

/// The blocks that share this one's name, itself included.
fn namesakes<'a>(story: &'a Compiled, path: &str) -> &'a [BlockId] {
    story.keys().blocks.get(&*nfc(path)).map_or(&[], Vec::as_slice)
}
