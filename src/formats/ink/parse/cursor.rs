//! Moving through a file's bytes, and saying what is wrong there.

use std::borrow::Cow;

use memchr::{memchr, memmem};

use super::Parser;
use crate::formats::ink::syntax::{Reference, ReferenceId, Role};
use crate::source::names::{ascii_name_length, is_name_char};
use crate::source::prose::STRAIGHTEN;
use crate::source::{Fault, Source, Span};
use crate::story::{Builder, Note};

/// No source holds this byte.
pub(super) const COMMENT: u8 = 0;

/// Of choices, braces, brackets and strings within each other. All later passes recurse on them.
const DEEPEST: usize = 100;

/// In characters: how much of an unexpected text a message quotes.
const LONGEST_QUOTE: usize = 24;

/// Each comment, with its marks. As in ink, one may start anywhere, even within a string.
pub(in crate::formats::ink) fn comments(text: &str) -> impl Iterator<Item = &str> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr(b'/', &text.as_bytes()[at..])?;
            let (length, rest) = match &text.as_bytes()[start + 1..] {
                [b'/', rest @ ..] => (memchr(b'\n', rest), rest),
                [b'*', rest @ ..] => (memmem::find(rest, b"*/").map(|close| close + 2), rest),
                _ => {
                    at = start + 1;
                    continue;
                }
            };
            at = start + 2 + length.unwrap_or(rest.len());
            return Some(&text[start..at]);
        }
    })
}

/// What follows the keyword on each line that starts with it, up to any comment. It is quicker than parsing.
pub(in crate::formats::ink) fn lines_starting<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines().filter_map(move |line| {
        let rest = line.trim_start().strip_prefix(keyword).filter(|rest| !rest.starts_with(is_name_char))?;
        let comment = comments(rest).next().map(|comment| comment.as_ptr().addr() - rest.as_ptr().addr());
        Some(rest[..comment.unwrap_or(rest.len())].trim())
    })
}

/// A long comment keeps its line breaks.
pub(super) fn without_comments<'a>(source: &'a Source, builder: &mut Builder) -> Cow<'a, [u8]> {
    let mut masked = Cow::Borrowed(source.text.as_bytes());
    for comment in comments(&source.text) {
        let span = source.span(comment);
        for byte in &mut masked.to_mut()[span.start as usize..span.end as usize] {
            *byte = if *byte == b'\n' { b'\n' } else { COMMENT };
        }
        builder.note(span, Note::Comment);
        if comment.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/")) {
            let fault = Fault::warning(source.span(&comment[..2]), "This comment hides the rest of the file.");
            builder.report(fault.hint("End it with `*/`."));
        }
    }
    masked
}

/// The index of the first byte that passes the test, or else the length.
#[inline]
pub(super) fn first_where(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    let (chunks, rest) = bytes.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let mut passes = *chunk;
        passes.iter_mut().for_each(|byte| *byte = if test(*byte) { u8::MAX } else { 0 });
        let found = u128::from_le_bytes(passes);
        if found != 0 {
            return 16 * index + found.trailing_zeros() as usize / 8;
        }
    }
    16 * chunks.len() + rest.iter().position(|&byte| test(byte)).unwrap_or(rest.len())
}

/// A point to which the parser can go back.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    at: usize,
    quiet_until: usize,
    operators: usize,
    lengths: [usize; 3],
}

impl<'a> Parser<'a> {
    /// The end of the file reads as the end of a line.
    pub(super) fn peek(&self) -> u8 {
        self.peek_ahead(0)
    }

    pub(super) fn peek_ahead(&self, distance: usize) -> u8 {
        self.bytes.get(self.at + distance).copied().unwrap_or(b'\n')
    }

    #[inline]
    pub(super) fn looks_at(&self, text: &str) -> bool {
        self.bytes[self.at..].starts_with(text.as_bytes())
    }

    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let is_there = self.looks_at(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    /// Skips white space, no-break spaces and comments within the line.
    #[inline]
    pub(super) fn spaces(&mut self) -> &mut Self {
        self.at += usize::from(self.peek() == b' ');
        if matches!(self.peek(), b' ' | b'\t' | COMMENT | 0xc2) {
            self.skip_blanks(b' ');
        }
        self
    }

    /// Skips to the next thing that is written, on whichever line.
    pub(super) fn blank_lines(&mut self) -> &mut Self {
        self.skip_blanks(b'\n');
        self
    }

    fn skip_blanks(&mut self, also: u8) {
        loop {
            let is_blank = |byte: u8| (byte == b' ') | (byte == b'\t') | (byte == COMMENT) | (byte == also);
            self.at += first_where(&self.bytes[self.at..], |byte| !is_blank(byte));
            if !self.eat("\u{a0}") {
                return;
            }
        }
    }

    /// Goes to the start of the next line, if nothing is left on this one.
    pub(super) fn line_break(&mut self) -> bool {
        let start = self.at;
        let is_there = self.spaces().eat("\n");
        if !is_there {
            self.at = start;
        }
        is_there
    }

    pub(super) fn line_end(&self) -> usize {
        memchr(b'\n', &self.bytes[self.at..]).map_or(self.bytes.len(), |length| self.at + length)
    }

    /// Reports and skips whatever is left on the line.
    #[inline]
    pub(super) fn end_line(&mut self, hint: &str) {
        if self.spaces().peek() != b'\n' {
            self.expected("the end of the line", hint);
            self.at = self.line_end();
        }
    }

    /// The rest of the line, up to any comment and without white space around it.
    pub(super) fn rest_of_line(&mut self) -> Span {
        let start = self.spaces().at;
        self.at = self.line_end();
        let end = memchr(COMMENT, &self.bytes[start..self.at]).map_or(self.at, |length| start + length);
        self.source.span(self.source.text[start..end].trim_end())
    }

    /// Where the run of letters, digits and `_` that starts here ends.
    fn word_end(&self) -> usize {
        let mut end = self.at;
        loop {
            end += ascii_name_length(&self.bytes[end..]);
            match self
                .bytes
                .get(end)
                .filter(|byte| !byte.is_ascii())
                .and_then(|_| self.source.text[end..].chars().next())
            {
                Some(letter) if is_name_char(letter) => end += letter.len_utf8(),
                _ => return end,
            }
        }
    }

    /// A name may start with digits, but needs more than those.
    pub(super) fn name(&mut self) -> Option<Span> {
        let (start, end) = (self.at, self.word_end());
        if self.bytes[start..end].iter().all(u8::is_ascii_digit) {
            return None;
        }
        self.at = end;
        Some(self.source.range(start, end))
    }

    /// One name, or several with dots between.
    pub(super) fn path(&mut self) -> Option<Span> {
        let mut path = self.name()?;
        while self.spaces().eat(".")
            && let Some(next) = self.spaces().name()
        {
            path = path.to(next);
        }
        self.at = path.end as usize;
        Some(path)
    }

    #[inline]
    pub(super) fn keyword(&mut self, word: &str) -> bool {
        let start = self.at;
        if !self.looks_at(word) || self.word_end() != start + word.len() {
            return false;
        }
        self.at += word.len();
        if let Some(notes) = &mut self.notes {
            notes.push((self.source.range(start, self.at), Note::Keyword));
        }
        true
    }

    pub(super) fn since(&self, start: usize) -> Span {
        self.source.range(start, self.at)
    }

    /// As [`Parser::since`], without the white space and comments at its end.
    pub(super) fn trimmed_since(&self, start: usize) -> Span {
        let last = self.bytes[start..self.at].iter().rposition(|byte| !matches!(*byte, b' ' | b'\t' | b'\n' | COMMENT));
        self.source.range(start, last.map_or(start, |last| start + last + 1))
    }

    pub(super) fn text(&self, span: Span) -> &'a str {
        &self.source.text[span.start as usize..span.end as usize]
    }

    pub(super) fn refer(&mut self, path: Span, role: Role) -> ReferenceId {
        self.script.references.push(Reference { path, from: self.flow, role, is_in_a_string: self.in_string });
        self.script.references.len() - 1
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        let lengths = [self.script.references.len(), self.faults.len(), self.notes.as_ref().map_or(0, Vec::len)];
        Checkpoint { at: self.at, quiet_until: self.quiet_until, operators: self.operators, lengths }
    }

    pub(super) fn go_back(&mut self, to: Checkpoint) {
        if self.gave_up {
            return;
        }
        let [references, faults, notes] = to.lengths;
        (self.at, self.quiet_until, self.operators) = (to.at, to.quiet_until, to.operators);
        self.script.references.truncate(references);
        self.faults.truncate(faults);
        self.notes.iter_mut().for_each(|taken| taken.truncate(notes));
    }

    /// Parses one level deeper, or gives up the file if that is too deep.
    pub(super) fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == DEEPEST {
            let message = format!("This is nested more than {DEEPEST} levels deep.");
            self.give_up(message, "Move the inner levels to a knot or a function of their own.");
            return None;
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        Some(parsed)
    }

    pub(super) fn give_up(&mut self, message: String, hint: &str) {
        if !self.gave_up {
            self.faults.push(Fault::error(self.since(self.at), message).hint(hint));
        }
        (self.at, self.gave_up) = (self.bytes.len(), true);
    }

    /// Reports only the first error of a line, since the others tend to follow from it.
    pub(super) fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        if self.at >= self.quiet_until && !self.gave_up {
            self.faults.push(Fault::error(span, message).hint(hint));
            self.quiet_until = self.line_end() + 1;
        }
    }

    #[cold]
    pub(super) fn expected(&mut self, wanted: &str, hint: &str) {
        if self.spaces().at < self.quiet_until {
            return;
        }
        let start = self.at;
        let rest = self.rest_of_line();
        self.at = start;
        let rest = self.text(rest);
        let found = &rest[..rest.char_indices().nth(LONGEST_QUOTE).map_or(rest.len(), |(end, _)| end)];
        let message = match found {
            "" => format!("I expected {wanted} here, but the line ends."),
            _ => format!("I expected {wanted} here, but found `{found}`."),
        };
        let hint = if found.starts_with(['“', '”', '„']) {
            STRAIGHTEN
        } else if found.starts_with('=') && !found.starts_with("==") && wanted.contains("`}`") {
            "To compare, write `==`. To set a variable, start a line with `~`."
        } else {
            hint
        };
        self.error(self.source.span(found), message, hint);
    }
}
