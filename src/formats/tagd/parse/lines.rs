//! A file's lines without their comments, still able to say where each part of them stands.

use std::sync::Arc;

use crate::formats::has_extension;
use crate::formats::tagd::syntax::{Name, is_space};
use crate::source::names::nfc;
use crate::source::prose::INDENT;
use crate::source::{Fault, FileId, Source, Span};

/// Text that is pieced together from one file.
#[derive(Default)]
pub(super) struct Excerpt {
    pub text: String,
    file: FileId,
    /// Where each piece starts, in the text and in the file.
    pieces: Vec<(usize, u32)>,
}

impl Excerpt {
    pub fn push(&mut self, piece: &str, from: Span) {
        self.file = from.file;
        self.pieces.push((self.text.len(), from.start));
        self.text.push_str(piece);
    }

    /// Adds a slice of the other's text.
    pub fn extend(&mut self, other: &Excerpt, part: &str) {
        let start = other.offset(part);
        self.file = other.file;
        self.pieces.push((self.text.len(), other.span(part).start));
        let inner = other.pieces.iter().filter(|piece| start < piece.0 && piece.0 < start + part.len());
        self.pieces.extend(inner.map(|&(at, from)| (self.text.len() + at - start, from)));
        self.text.push_str(part);
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// A slice of the text, with the ideographic spaces that stand before it.
    pub fn with_indent(&self, part: &str) -> &str {
        let start = self.offset(part);
        &self.text[self.text[..start].trim_end_matches(INDENT).len()..start + part.len()]
    }

    /// The span of a slice of the text.
    pub fn span(&self, part: &str) -> Span {
        let in_file = |offset: usize, in_piece_of: usize| {
            let (at, from) = self.pieces[self.pieces.partition_point(|piece| piece.0 <= in_piece_of) - 1];
            from + (offset - at) as u32
        };
        let (start, end) = (self.offset(part), self.offset(part) + part.len());
        Span { file: self.file, start: in_file(start, start), end: in_file(end, end - usize::from(start < end)) }
    }

    pub fn name(&self, part: &str) -> Name {
        Name { text: nfc(part).into_owned(), span: self.span(part) }
    }
}

pub(super) struct Lines {
    pub source: Arc<Source>,
    pub is_heritage: bool,
    /// The comments so far, if an editor wants them.
    pub comments: Option<Vec<Span>>,
    next: usize,
    open_comment: Option<Span>,
}

impl Lines {
    pub fn new(source: Arc<Source>, keeps_comments: bool) -> Self {
        let is_heritage = has_extension(&source.name, "heritage");
        Self { source, is_heritage, comments: keeps_comments.then(Vec::new), next: 0, open_comment: None }
    }

    /// The next line that is more than comment, untrimmed. `is_var` is asked about the start of a line.
    pub fn next(&mut self, is_var: impl Fn(&str) -> bool) -> Option<Excerpt> {
        let source = self.source.clone();
        loop {
            let mut rest = source.text.get(self.next..)?.split('\n').next()?;
            self.next += rest.len() + 1;
            let (mut line, mut had_comment, mut had_quote) = (Excerpt::default(), self.open_comment.is_some(), false);
            loop {
                if let Some(opening) = self.open_comment {
                    let Some((_, after)) = rest.split_once("*/") else { break };
                    if let Some(comments) = &mut self.comments {
                        comments.push(opening.to(source.span(&after[..0])));
                    }
                    (rest, self.open_comment) = (after, None);
                }
                let mut comment = rest.find("/*");
                let is_quote = |c| c == '"' || (c == '\'' && self.is_heritage);
                if let Some(quote) = comment.and_then(|at| rest[..at].find(is_quote)).filter(|_| !had_quote) {
                    had_quote = true;
                    if is_var(&[&line.text, &rest[..quote]].concat()) {
                        let after = split_string(&rest[quote..]).map_or("", |(_, after)| after);
                        comment = after.find("/*").map(|at| rest.len() - after.len() + at);
                    }
                }
                line.push(&rest[..comment.unwrap_or(rest.len())], source.span(rest));
                let Some(at) = comment else { break };
                (self.open_comment, had_comment) = (Some(source.span(&rest[at..at + 2])), true);
                rest = &rest[at + 2..];
            }
            if !had_comment || !line.text.chars().all(is_space) {
                return Some(line);
            }
        }
    }

    /// To be asked at the end of the file.
    pub fn unclosed_comment(&self) -> Option<Fault> {
        Some(Fault::error(self.open_comment?, "This comment is never closed.").hint("End it with `*/`."))
    }
}

/// The contents of the string that the text starts with, and what follows it. `None` if its line does not close it.
pub(super) fn split_string(text: &str) -> Option<(&str, &str)> {
    let quote = if text.starts_with("\"\"\"") { &text[..3] } else { &text[..1] };
    text[quote.len()..].split_once(quote).filter(|(contents, _)| !contents.contains('\n'))
}
