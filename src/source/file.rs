//! Decoded files.

use std::borrow::Cow;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use super::{Fault, FileId, Span};

/// The largest file that is read. A novel is about 1 MiB.
pub(crate) const MOST_BYTES: usize = 128 << 20;
/// Memory goes by a file's lines and by its punctuation, where each mark may be an operator or an option.
const MOST_PUNCTUATION: usize = 16_000_000;
const MOST_LINES: usize = 2_000_000;
const LONGEST_LINE: usize = 4 << 20;

/// One file's text. Every line ends in LF, however it was saved.
#[derive(Debug)]
pub(crate) struct Source {
    pub id: FileId,
    /// Relative to the story's folder. Saves and line ids use it.
    pub name: String,
    /// As the user would name it from the current folder.
    pub shown: String,
    pub text: String,
    /// Whether the bytes were UTF-8 with LF line ends and no byte-order mark.
    pub saved_plainly: bool,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// Decodes a file. With a fault, the text is only enough to show the fault's place.
    pub fn new(id: FileId, name: String, shown: String, bytes: Vec<u8>) -> (Source, Option<Fault>) {
        let (text, saved_plainly, trouble) = decode_lines(bytes);
        let source = Source { id, name, shown, text, saved_plainly, line_starts: OnceLock::new() };
        let fault = trouble.map(|(at, message, hint)| Fault::error(source.range(at, at), message).hint(hint));
        (source, fault)
    }

    pub fn range(&self, start: usize, end: usize) -> Span {
        Span { file: self.id, start: start as u32, end: end as u32 }
    }

    /// The span of `part`, if it is a slice of this text.
    pub fn find(&self, part: &str) -> Option<Span> {
        let start = part.as_ptr().addr().checked_sub(self.text.as_ptr().addr())?;
        (start + part.len() <= self.text.len()).then(|| self.range(start, start + part.len()))
    }

    /// The span of `part`, which must be a slice of this text. So a syntax tree of `&str` needs no spans of its own.
    pub fn span(&self, part: &str) -> Span {
        debug_assert!(self.find(part).is_some(), "{part:?} is no slice of {}", self.name);
        self.find(part).unwrap_or(self.range(0, 0))
    }

    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(later).collect()
        })
    }

    /// The line, from 1, that holds this byte, and the byte at which that line starts.
    pub fn line_at(&self, offset: u32) -> (u32, usize) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, starts[line - 1] as usize)
    }
}

/// The files of one story.
#[derive(Debug, Default)]
pub(crate) struct Sources(pub Vec<Arc<Source>>);

impl Sources {
    pub fn text(&self, span: Span) -> &str {
        &self[span.file].text[span.start as usize..span.end as usize]
    }

    pub fn named(&self, name: &str) -> Option<FileId> {
        self.0.iter().find(|source| source.name == name).map(|source| source.id)
    }
}

impl From<Source> for Sources {
    fn from(only: Source) -> Self {
        Self(vec![Arc::new(only)])
    }
}

impl Index<FileId> for Sources {
    type Output = Source;

    fn index(&self, file: FileId) -> &Source {
        &self.0[file.0 as usize]
    }
}

/// UTF-8, or UTF-16 with a byte-order mark, as text with LF line ends. Bad bytes become U+FFFD and give `false`.
fn decode(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    #[cfg(not(target_family = "wasm"))]
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // JavaScript hands over UTF-8, and that call would add 120 kB of other encodings' tables to every page.
    #[cfg(target_family = "wasm")]
    let (text, malformed) = (
        String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)),
        str::from_utf8(bytes).is_err(),
    );
    (without_debris(text), !malformed)
}

/// With LF line ends, and without what joining files, pasting from a page and DOS leave at the edges of lines.
fn without_debris(mut text: Cow<'_, str>) -> Cow<'_, str> {
    const ZERO_WIDTH: [char; 3] = ['\u{feff}', '\u{200b}', '\u{2060}'];
    const END_OF_FILE: char = '\x1a';
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if let Some(kept) = text.trim_end_matches('\n').strip_suffix(END_OF_FILE) {
        text = kept.trim_end_matches(END_OF_FILE).to_owned().into();
    }
    // Their first bytes in UTF-8.
    if memchr::memchr2_iter(0xe2, 0xef, text.as_bytes()).any(|at| text[at..].starts_with(ZERO_WIDTH)) {
        let mut kept = String::with_capacity(text.len());
        for line in text.split('\n') {
            kept.extend([line.trim_matches(ZERO_WIDTH), "\n"]);
        }
        kept.pop();
        text = kept.into();
    }
    text
}

type Trouble = (usize, String, &'static str);

fn decode_lines(bytes: Vec<u8>) -> (String, bool, Option<Trouble>) {
    const SPLIT: &str = "Split the story into several files, and link them.";
    if bytes.len() > MOST_BYTES {
        return (String::new(), true, Some((0, format!("This file is over {} MiB.", MOST_BYTES >> 20), SPLIT)));
    }
    let (text, well_formed) = decode(&bytes);
    let plain = matches!(text, Cow::Borrowed(same) if same.len() == bytes.len());
    // Taking over the bytes spares a copy of the whole file, but checks them again, which is quick only for ASCII.
    let text = if plain && bytes.is_ascii() { String::from_utf8(bytes).unwrap_or_default() } else { text.into_owned() };
    let trouble = if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        let hint = "If it is a story, save it again as plain text, choosing UTF-8 as the encoding.";
        Some((at, "This is not a text file: it holds a NUL byte.".to_owned(), hint))
    } else if !well_formed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        Some((
            at,
            "This line is not UTF-8 text.".to_owned(),
            "Save the file as UTF-8: most editors ask in \"Save as\".",
        ))
    } else if text.len() > MOST_PUNCTUATION && punctuation(&text) > MOST_PUNCTUATION {
        Some((0, format!("This file has over {MOST_PUNCTUATION} punctuation marks."), SPLIT))
    } else if !may_have_too_many_or_long_lines(text.as_bytes()) {
        None
    } else {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
        ends.enumerate().find_map(|(line, end)| {
            let from = std::mem::replace(&mut start, end + 1);
            if end - from > LONGEST_LINE {
                Some((from, format!("This line is over {} MiB long.", LONGEST_LINE >> 20), "Break it into lines."))
            } else {
                (line > MOST_LINES).then(|| (from, format!("This file has over {MOST_LINES} lines."), SPLIT))
            }
        })
    };
    (text, plain, trouble)
}

/// A line that is too long covers a whole stretch of half the limit.
fn may_have_too_many_or_long_lines(text: &[u8]) -> bool {
    (text.len() > MOST_LINES && memchr::memchr_iter(b'\n', text).count() > MOST_LINES)
        || text.chunks_exact(LONGEST_LINE / 2).any(|stretch| memchr::memchr(b'\n', stretch).is_none())
}

/// Counts that fit a byte are added many at a time.
fn punctuation(text: &str) -> usize {
    let count = |bytes: &[u8]| bytes.iter().map(|byte| u8::from(byte.is_ascii_punctuation())).sum::<u8>();
    text.as_bytes().chunks(128).map(count).map(usize::from).sum()
}
