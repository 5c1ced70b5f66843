//! Reads along one line.

use crate::source::names::is_name_char;
use crate::source::{Fault, Source, Span};
use crate::story::Note;

pub(super) type Parsed<T> = Result<T, Box<Fault>>;

pub(super) struct Cursor<'a> {
    pub source: &'a Source,
    /// What is left of the line.
    pub rest: &'a str,
    /// Keywords, comments and speakers, if they are wanted.
    pub tokens: Option<Vec<(Span, Note)>>,
}

/// Yarn allows symbols and pictures in names, but a curly quote is more likely meant to start a text.
pub(super) fn is_in_a_name(c: char) -> bool {
    is_name_char(c) || !(c.is_ascii() || c.is_whitespace() || "“”‘’«»".contains(c))
}

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    pub fn take_while(&mut self, goes_on: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !goes_on(c)).unwrap_or(self.rest.len()))
    }

    /// Skips white space, and gives the empty span after it.
    pub fn here(&mut self) -> Span {
        self.take_while(char::is_whitespace);
        self.source.span(&self.rest[..0])
    }

    /// From there up to the cursor, without white space at the end.
    pub fn since(&self, start: Span) -> Span {
        let end = self.source.span(self.rest).start;
        self.source.span(self.source.text[start.start as usize..end as usize].trim_end())
    }

    pub fn sees(&mut self, sign: &str) -> bool {
        self.here();
        self.rest.starts_with(sign)
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.sees(sign);
        if is_there {
            self.take(sign.len());
        }
        is_there
    }

    /// Takes the keyword, unless it is only the start of a longer name.
    pub fn eat_word(&mut self, keyword: &str) -> bool {
        let is_there = self.sees(keyword) && !self.rest[keyword.len()..].starts_with(is_in_a_name);
        if is_there {
            let written = self.take(keyword.len());
            self.note(written, Note::Keyword);
        }
        is_there
    }

    /// It may be empty.
    pub fn name(&mut self) -> &'a str {
        self.here();
        self.take_while(is_in_a_name)
    }

    /// Whether the line is over. A comment is taken.
    pub fn is_at_end(&mut self) -> bool {
        if self.sees("//") {
            let comment = self.take(self.rest.len());
            self.note(comment, Note::Comment);
        }
        self.rest.is_empty()
    }

    pub fn note(&mut self, part: &str, note: Note) {
        if let Some(tokens) = &mut self.tokens {
            tokens.push((self.source.span(part), note));
        }
    }

    pub fn error<T>(&self, at: &str, message: impl Into<String>, hint: impl Into<String>) -> Parsed<T> {
        Err(Box::new(Fault::error(self.source.span(at), message).hint(hint)))
    }

    /// An error at the next word or sign, which stands where something else should.
    pub fn expected<T>(&mut self, wanted: &str, hint: impl Into<String>) -> Parsed<T> {
        self.here();
        let first = if self.rest.starts_with(">>") { 2 } else { self.rest.chars().next().map_or(0, char::len_utf8) };
        let found = &self.rest[..self.rest.find(|c| !is_in_a_name(c)).unwrap_or(self.rest.len()).max(first)];
        let message = match found {
            "" => format!("The line ends where I expected {wanted}."),
            _ => format!("I expected {wanted} here, not `{found}`."),
        };
        self.error(found, message, hint)
    }
}
