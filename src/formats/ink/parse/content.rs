//! What a line shows: words, glue and tags, and the diverts that end it.

use super::Parser;
use super::cursor::{COMMENT, first_where};
use crate::formats::ink::syntax::{Content, Divert, DivertKind, Part, Role};
use crate::source::{Fault, Span};

/// Written without a branch, so that many bytes are looked at in one step.
#[inline]
fn may_end_words(byte: u8) -> bool {
    let within = |first: u8, last: u8| byte.wrapping_sub(first) <= last - first;
    within(b'[', b']') | within(b'{', b'}') | within(b'"', b'#') | (byte <= b'\n') | (byte == b'-') | (byte == b'<')
}

impl Parser<'_> {
    /// Goes on to the next thing that is not just shown.
    fn skip_words(&mut self) {
        loop {
            self.at += first_where(&self.bytes[self.at..], may_end_words);
            let ends = match self.peek() {
                b'-' => self.peek_ahead(1) == b'>',
                b'<' => matches!(self.peek_ahead(1), b'>' | b'-'),
                b'[' | b']' => self.in_choice,
                b'"' => self.in_string,
                byte => matches!(byte, COMMENT | b'\n' | b'{'..=b'}' | b'\\' | b'#'),
            };
            if ends {
                return;
            }
            self.at += 1;
        }
    }

    /// The rest of the line, if it is only words. Otherwise it stops after its first words.
    pub(super) fn plain_line(&mut self) -> Option<Span> {
        let start = self.at;
        if matches!(self.peek(), b'r' | b'e' | b'v' | b'V') {
            self.warn_of_logic_as_text();
        }
        self.skip_words();
        (self.peek() == b'\n').then(|| self.trimmed_since(start))
    }

    fn warn_of_logic_as_text(&mut self) {
        let start = self.at;
        let Some(word) = self.name() else { return };
        let hint = match self.text(word) {
            "return" if self.script.places[self.flow].kind == super::PlaceKind::Function => {
                Some("To leave the function, put `~` before it.")
            }
            "else" if self.depth > 0 && self.spaces().eat(":") => Some("To start a branch, write `- else:`."),
            "var" | "Var" if self.spaces().name().is_some() && self.spaces().eat("=") => {
                Some("To declare a variable, write `VAR`, in capitals.")
            }
            _ => None,
        };
        let message = || format!("This `{}` is shown as text.", self.text(word));
        let fault = hint.map(|hint| Fault::warning(word, message()).hint(hint));
        self.faults.extend(fault);
        self.at = start;
    }

    /// Up to the end of the line, or of the branch, string or part of a choice.
    pub(super) fn content(&mut self) -> Content {
        self.content_since(self.at)
    }

    /// The same, where the words since `start` have been passed already.
    pub(super) fn content_since(&mut self, mut start: usize) -> Content {
        let mut content = Content::new();
        loop {
            self.skip_words();
            if start < self.at {
                content.push(Part::Words(self.since(start)));
            }
            match self.peek() {
                COMMENT => self.at += self.bytes[self.at..].iter().take_while(|&&byte| byte == COMMENT).count(),
                b'\\' if self.eat("\\\n") => content.push(Part::LineBreak),
                b'\\' => {
                    self.at += 1;
                    start = self.at;
                    self.at += usize::from(!matches!(self.peek(), COMMENT | b'\n'));
                    continue;
                }
                b'{' => content.extend(self.deeper(Self::braces).flatten()),
                b'<' if self.eat("<>") => content.push(Part::Glue),
                b'#' => {
                    self.at += 1;
                    if self.in_string {
                        self.error(self.since(self.at - 1), "A string can't hold a tag.", "To show `#`, write `\\#`.");
                    }
                    self.spaces();
                    content.push(Part::Tag);
                }
                b'-' | b'<' if !self.in_choice && !self.in_string => {
                    self.end_words_with_a_space(&mut content);
                    self.diverts(&mut content);
                    return content;
                }
                _ => return content,
            }
            start = self.at;
        }
    }

    /// Takes the white space off the words at the content's end.
    pub(super) fn trim_end(&self, content: &mut Content) {
        while let Some(Part::Words(words)) = content.last_mut() {
            *words = self.source.span(self.text(*words).trim_end_matches([' ', '\t']));
            if words.start < words.end {
                return;
            }
            content.pop();
        }
    }

    fn end_words_with_a_space(&self, content: &mut Content) {
        if matches!(content.last(), Some(Part::Words(_))) && !content.iter().any(|part| matches!(part, Part::Tag)) {
            self.trim_end(content);
            content.push(Part::Space);
        }
    }

    /// `<- a`, `-> a`, `-> a -> b ->`, `->->` or `-> a ->-> b`. Says whether there was any arrow.
    pub(super) fn diverts(&mut self, content: &mut Content) -> bool {
        const HINT: &str = "Name a knot, as in `-> harbour`. To show an arrow, write `\\->` or `<\\-`.";
        let first = self.at;
        if self.eat("<-") {
            self.script.has_threads = true;
            match self.divert(first, DivertKind::Thread) {
                Divert { target: None, .. } => self.expected("the name of a knot", HINT),
                thread => content.push(Part::Divert(Box::new(thread))),
            }
            return true;
        }
        while self.looks_at("->") {
            let start = self.at;
            self.at += 2;
            if self.eat("->") {
                content.push(Part::Divert(Box::new(self.divert(start, DivertKind::Onwards))));
                break;
            }
            let mut divert = self.divert(start, DivertKind::Plain);
            if divert.target.is_none() {
                // A last arrow only marks a tunnel, and a lone one marks a fallback choice.
                if start == first && !self.in_choice {
                    self.expected("somewhere to go", HINT);
                }
                break;
            }
            if self.looks_at("->") {
                divert.kind = DivertKind::Tunnel;
            }
            content.push(Part::Divert(Box::new(divert)));
        }
        first < self.at
    }

    /// A line that is one plain divert, as many are.
    pub(super) fn lone_divert(&mut self) -> Option<Divert> {
        let (start, before) = (self.at, self.checkpoint());
        let divert = self.eat("->").then(|| self.divert(start, DivertKind::Plain))?;
        if divert.target.is_some() && self.peek() == b'\n' {
            return Some(divert);
        }
        self.go_back(before);
        None
    }

    /// What follows the arrow that stands at `start`.
    fn divert(&mut self, start: usize, kind: DivertKind) -> Divert {
        let mut divert = Divert { span: self.since(start), kind, target: None, arguments: Vec::new() };
        let Some(mut path) = self.spaces().path() else { return divert };
        if let Some(link) = self.link_to_file(path) {
            path = link;
        }
        // Ink lets a full stop follow the name.
        self.spaces().eat(".");
        if self.spaces().peek() == b'(' {
            match self.outermost(Self::arguments) {
                Ok(arguments) => divert.arguments = arguments,
                Err(stuck) => self.report(stuck, "Arguments are values with commas between, as in `(3, \"tea\")`."),
            }
        }
        divert.target = Some(self.refer(path, Role::Diverted { arguments: divert.arguments.len() }));
        divert.span = self.trimmed_since(start);
        self.spaces();
        divert
    }

    /// `FILE#NAME` or `FOLDER/FILE`, of which the path is the start. Neither is anything in ink itself.
    fn link_to_file(&mut self, path: Span) -> Option<Span> {
        if !matches!(self.peek(), b'#' | b'/') {
            return None;
        }
        let rest = &self.bytes[self.at..];
        let length = rest.iter().position(|byte| b"\0\n\t {}|".contains(byte)).unwrap_or(rest.len());
        let link = self.source.range(path.start as usize, self.at + length);
        if !crate::formats::names_a_file(self.text(link)) {
            return None;
        }
        self.at += length;
        Some(link)
    }
}
