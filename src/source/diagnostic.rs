//! What is wrong with a story, as data that each host draws in its own way.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::{Fault, Severity, Sources, Span};

/// Bytes kept on each side of a fault's start. The renderer cuts them further, to fit a window.
const EXCERPT_MARGIN: usize = 2000;
/// A message may quote a name, and a name may be a whole line of a file.
const LONGEST_MESSAGE: usize = 1000;

/// A stretch of a story's source. Lines and columns count characters from 1; the end is just past the last one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The file, as the user would name it from the current folder.
    pub file: String,
    /// The first line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// The last line.
    pub end_line: u32,
    /// The column after the last.
    pub end_column: u32,
}

impl Place {
    pub(crate) fn of(span: Span, sources: &Sources) -> Self {
        let source = &sources[span.file];
        let [(line, column), (end_line, end_column)] = [span.start, span.end].map(|offset| {
            let offset = source.text.floor_char_boundary(offset as usize);
            let (line, start) = source.line_at(offset as u32);
            (line, source.text[start..offset].chars().count() as u32 + 1)
        });
        Self { file: source.shown.clone(), line, column, end_line, end_column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// An error or a warning for a writer. `Display` draws it with its source line and a caret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the story.
    pub severity: Severity,
    /// Its kind, such as `load-error`, `broken-link` or `runtime-error`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// Where it is, unless it concerns the whole story.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// The source around the place, and the place's bytes within that.
    #[serde(skip)]
    pub(crate) excerpt: Option<(String, Range<usize>)>,
    /// See [`Fault::hides`].
    #[serde(skip)]
    pub(crate) hides: Option<Box<(Span, String)>>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            code: Fault::LOAD_ERROR,
            message: legible(message.into()),
            hint: None,
            place: None,
            excerpt: None,
            hides: None,
        }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(legible(hint.into())), ..self }
    }

    pub(crate) fn placed(fault: Fault, sources: &Sources) -> Self {
        let source = &sources[fault.span.file];
        let text = source.text.as_str();
        let start = text.floor_char_boundary(fault.span.start as usize);
        let from = source.line_at(start as u32).1.max(text.floor_char_boundary(start.saturating_sub(EXCERPT_MARGIN)));
        let rest = &text[start..text.floor_char_boundary(start + EXCERPT_MARGIN)];
        let to = start + rest.find('\n').unwrap_or(rest.len());
        let end = text.floor_char_boundary(fault.span.end as usize).clamp(start, to);
        let [before, marked, after] = [from..start, start..end, end..to].map(|part| printable(&text[part]));
        let excerpt = (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len());
        let unseen = text[from..to].chars().find(|&c| is_invisible(c));
        let unseen = unseen.map(|c| format!("This line holds an invisible character, U+{:04X}: retype it.", c as u32));
        Self {
            code: fault.code,
            hint: fault.hint.map(legible).into_iter().chain(unseen).reduce(|hint, more| format!("{hint} {more}")),
            place: Some(Place::of(fault.span, sources)),
            excerpt: (from < to).then_some(excerpt),
            hides: fault.hides,
            ..Self::new(fault.severity, fault.message)
        }
    }

    /// As `Display` draws it, but with ANSI colours.
    pub fn coloured(&self) -> String {
        self.draw(&Renderer::styled())
    }

    fn draw(&self, renderer: &Renderer) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.message)));
        if let Some(place) = &self.place {
            let (path, line, column) = (printable(&place.file), place.line as usize, place.column as usize);
            // A snippet counts its own column, which is wrong if the line's start was cut off.
            let is_whole =
                self.excerpt.as_ref().is_some_and(|(text, at)| text[..at.start].chars().count() + 1 == column);
            let origin = (!is_whole).then(|| Origin::path(path.clone()).line(line).char_column(column));
            let snippet = self.excerpt.as_ref().map(|(text, marked)| {
                let snippet = Snippet::source(text).line_start(line).path(is_whole.then_some(path));
                snippet.annotation(AnnotationKind::Primary.span(marked.clone()))
            });
            group = group.elements(origin).elements(snippet);
        }
        let hint = self.hint.as_deref().map(|hint| Level::HELP.with_name("hint").message(printable(hint)));
        renderer.render(&[group.elements(hint)])
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.draw(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}

fn legible(mut text: String) -> String {
    if text.len() > LONGEST_MESSAGE {
        let keep = LONGEST_MESSAGE / 5;
        text.replace_range(text.floor_char_boundary(keep)..text.floor_char_boundary(text.len() - keep), "…");
    }
    // Or a name would look the same as the one that it fails to match.
    while let Some(c) = text.chars().find(|&c| is_invisible(c)) {
        text = text.replace(c, &format!("<U+{:04X}>", c as u32));
    }
    text
}

/// What pasted text brings along. Joiners are left out, since emoji and Persian need them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

/// The text with each control character but line feed and tab made visible, so that it cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let picture = |c: char| char::from_u32(0x2400 + c as u32).filter(|_| c < ' ').unwrap_or('\u{fffd}');
    text.chars().map(|c| if is_unsafe(c) { picture(c) } else { c }).collect()
}
