//! What an editor needs to know of a source, and no other table of a story says.

use super::{BlockId, Builder};
use crate::source::{FileId, Span};

/// What a span of a source is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) enum Note {
    Comment,
    Keyword,
    Speaker,
    /// One of the names with which a block is defined.
    Alias(BlockId),
    /// A block's name where it makes no link.
    Reference(BlockId),
    /// The same, if there is no such block.
    UnknownBlock,
    /// The name of something that is no block but belongs in an outline, and the word for its kind.
    Part(&'static str),
    /// Where a name is defined that is neither a block's nor a variable's of the story.
    Defines(Named),
    Uses(Named),
}

/// Such as a constant or a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Named {
    pub unit: FileId,
    /// The word for its kind.
    pub noun: &'static str,
    /// Tells it from the unit's others of that kind.
    pub number: (usize, usize),
}

impl Builder {
    /// Whether an editor is compiling.
    pub fn takes_notes(&self) -> bool {
        self.story.notes.is_some()
    }

    pub fn note(&mut self, span: Span, note: Note) {
        if let Some(notes) = &mut self.story.notes {
            notes.push((span, note));
        }
    }
}
