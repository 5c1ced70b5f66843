//! What a format tells an editor, beyond the links, mentions and notes that compiling leaves in a story.

use crate::source::{Source, Span};
use crate::story::Note;

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub(crate) struct Editing {
    /// Keywords, comments and speakers, from a format that takes no notes of them as it compiles.
    pub tokens: fn(&Source) -> Vec<(Span, Note)>,
    /// What may close a half-typed line. Completion tries each, until the name at the cursor compiles.
    pub endings: &'static [&'static str],
    /// Whether a file's name may stand wherever a block's may, with no quotes or keyword to set it apart.
    pub links_to_files_plainly: bool,
    /// The file laid out evenly, with LF line ends. `None` leaves it as it is.
    pub tidy: fn(&Source) -> Option<String>,
    /// Whether a text with the format's extension is some other program's.
    pub is_foreign: fn(&str) -> bool,
}

impl Editing {
    pub const PLAIN: Self = Self {
        tokens: |_| Vec::new(),
        endings: &[],
        links_to_files_plainly: false,
        tidy: |_| None,
        is_foreign: |_| false,
    };
}

/// The tidied text with the original's byte-order mark, and its first line's kind of line end.
pub(crate) fn saved_like(original: &str, tidied: &str) -> String {
    let mark = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let from_first_end = &original[original.find(['\r', '\n']).unwrap_or(original.len())..];
    let line_end = ["\r\n", "\r"].into_iter().find(|end| from_first_end.starts_with(end)).unwrap_or("\n");
    [mark, &tidied.replace('\n', line_end)].concat()
}
