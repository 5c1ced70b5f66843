//! Reads a file's nodes. A faulty line is reported and left out, so that one run finds every fault.

mod cursor;
mod expression;
mod line;
mod nest;

use std::str::Lines;

use self::cursor::{Cursor, Parsed};
use self::line::{Entry, breaks_a_title, remnant};
use self::nest::{Placed, nest};
use super::syntax::{Action, Condition, Expression, Node, Speech};
use crate::source::{Fault, Faults, Source, Span};
use crate::story::Note;

/// As Yarn Spinner counts one.
const TAB_WIDTH: usize = 8;

pub(super) const NODE: &str = "A node is `title: Start`, a line of `---`, its own lines, and a line of `===`.";

pub(super) fn parse<'a>(source: &'a Source, faults: &mut Faults) -> Vec<Node<'a>> {
    let mut parser = Parser::new(source, None, faults);
    std::iter::from_fn(|| parser.node()).collect()
}

/// A source that is one expression.
pub(super) fn expression(source: &Source) -> Parsed<Expression<'_>> {
    let mut cursor = Cursor { source, rest: &source.text, tokens: None };
    let expression = cursor.expression()?;
    if cursor.is_at_end() { Ok(expression) } else { cursor.expected("the end", "Join conditions with `and` or `or`.") }
}

/// Keywords, comments and speakers.
pub(super) fn tokens(source: &Source) -> Vec<(Span, Note)> {
    let mut reported_already = Faults::default();
    let mut parser = Parser::new(source, Some(Vec::new()), &mut reported_already);
    while parser.node().is_some() {}
    parser.cursor.tokens.unwrap_or_default()
}

struct Parser<'f, 'a> {
    lines: Lines<'a>,
    cursor: Cursor<'a>,
    entries: Vec<Placed<'a>>,
    faults: &'f mut Faults,
}

impl<'f, 'a> Parser<'f, 'a> {
    fn new(source: &'a Source, tokens: Option<Vec<(Span, Note)>>, faults: &'f mut Faults) -> Self {
        Self { lines: source.text.lines(), cursor: Cursor { source, rest: "", tokens }, entries: Vec::new(), faults }
    }

    fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.faults.push(Fault::error(span, message).hint(hint));
    }

    fn node(&mut self) -> Option<Node<'a>> {
        let source = self.cursor.source;
        let mut node = Node {
            source,
            title: &source.text[..0],
            subtitle: None,
            when: Vec::new(),
            tags: Vec::new(),
            is_tracked: None,
            body: Vec::new(),
            end: Span::default(),
        };
        let opening = self.headers(&mut node)?;
        if node.title.is_empty() {
            self.error(opening, "This node has no title.", "Write a line such as `title: Start` above the `---`.");
        }
        node.end = self.body().unwrap_or_else(|| {
            self.error(opening, "This node is never ended.", "Add a line of `===` after its last line.");
            opening
        });
        node.body = nest(&mut self.entries, self.faults);
        Some(node)
    }

    /// The `---` after them, or `None` at the end of the file.
    fn headers(&mut self, node: &mut Node<'a>) -> Option<Span> {
        let (mut first, mut has_strayed) = (None, false);
        while let Some(line) = self.lines.next() {
            self.cursor.rest = line;
            let start = self.cursor.here();
            if self.cursor.eat("---") {
                self.cursor.take_while(|c| c == '-');
                self.cursor.is_at_end();
                return Some(self.cursor.source.range(start.start as usize, start.start as usize + 3));
            }
            if self.cursor.is_at_end() || self.cursor.sees("#") {
                continue;
            }
            let (key, span) = (self.cursor.name(), self.cursor.source.span(line.trim()));
            if !key.is_empty() && self.cursor.eat(":") {
                first = first.or(Some(span));
                self.cursor.note(key, Note::Keyword);
                if let Err(fault) = self.header(node, key) {
                    self.faults.push(*fault);
                }
            } else if !std::mem::replace(&mut has_strayed, true) {
                self.error(span, "This line lies outside any node, and is no header.", NODE);
            }
        }
        if let Some(first) = first.filter(|_| !has_strayed) {
            self.error(first, "These headers have no `---` after them.", NODE);
        }
        None
    }

    fn header(&mut self, node: &mut Node<'a>, key: &'a str) -> Parsed<()> {
        let cursor = &mut self.cursor;
        if key == "when" {
            // Even a faulty one makes the node a member of a group.
            let start = cursor.here();
            node.when.push(Condition::always(start));
            if !cursor.eat_word("always") {
                let condition = match cursor.condition(start)? {
                    Some(condition) => condition,
                    None => Condition { test: Some(cursor.expression()?), is_once: false, span: cursor.since(start) },
                };
                node.when.pop();
                node.when.push(condition);
            }
            let hint = "Write `always`, `once`, `once if …` or a condition.";
            return if cursor.is_at_end() { Ok(()) } else { cursor.expected("the end of the line", hint) };
        }
        let value = cursor.take(cursor.rest.find("//").unwrap_or(cursor.rest.len())).trim();
        cursor.is_at_end();
        match key {
            "title" if !node.title.is_empty() => {
                return cursor.error(key, format!("This node is called `{}` already.", node.title), NODE);
            }
            "title" => node.title = value,
            "subtitle" => node.subtitle = Some(value),
            "tags" => node.tags.extend(value.split_whitespace()),
            "tracking" => {
                node.is_tracked =
                    [("always", true), ("never", false)].into_iter().find(|it| it.0 == value).map(|it| it.1)
            }
            _ => {}
        }
        match value.chars().find(|&c| key == "title" && breaks_a_title(c)) {
            Some(c) => {
                let what = if c.is_whitespace() { "a space".to_owned() } else { format!("`{c}`") };
                cursor.error(value, format!("A title cannot hold {what}."), "Use letters, digits and `_`.")
            }
            None => Ok(()),
        }
    }

    /// Reads a node's entries, and gives its `===`.
    fn body(&mut self) -> Option<Span> {
        while let Some(line) = self.lines.next() {
            self.cursor.rest = line;
            let margin = self.cursor.take_while(char::is_whitespace);
            let indent = margin.chars().map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
            let (span, is_blank) = (self.cursor.source.span(line), self.cursor.rest.is_empty());
            if self.cursor.is_at_end() {
                self.entries.push(Placed { indent, span, entry: if is_blank { Entry::Blank } else { Entry::Comment } });
            }
            while !self.cursor.is_at_end() {
                if self.cursor.sees("===") {
                    let end = self.cursor.take_while(|c| c == '=');
                    if !self.cursor.is_at_end() {
                        let span = self.cursor.source.span(self.cursor.rest);
                        self.error(span, "This follows the end of a node.", "Leave `===` alone on its line.");
                    }
                    return Some(self.cursor.source.span(end));
                }
                self.entry(indent);
            }
        }
        None
    }

    fn entry(&mut self, indent: usize) {
        let written = self.cursor.rest.trim_end();
        let follows_command =
            self.entries.last().is_some_and(|last| matches!(last.entry, Entry::Action(Action::Command(_))));
        if follows_command && written.starts_with('#') {
            self.cursor.take(self.cursor.rest.len());
            return;
        }
        let (span, entry) = match self.cursor.entry() {
            Ok(found) => found,
            Err(fault) => {
                self.faults.push(*fault);
                self.cursor.take(self.cursor.rest.len());
                let span = self.cursor.source.span(written);
                return self.entries.extend(remnant(written, span).map(|entry| Placed { indent, span, entry }));
            }
        };
        if let Entry::Action(Action::Say(Speech { text, .. })) = &entry {
            if text.written == "---" {
                let fault = Fault::warning(span, "This is shown as a line, since the node above has not ended.");
                self.faults.push(fault.hint("If a new node starts here, add a line of `===` before its title."));
            }
            if self.cursor.tokens.is_some()
                && let Some(colon) = super::markup::speakers_colon(text)
            {
                self.cursor.note(&text.written[..colon], Note::Speaker);
            }
        }
        self.entries.push(Placed { indent, span, entry });
    }
}
