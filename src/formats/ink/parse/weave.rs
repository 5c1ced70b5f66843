//! Lines, and how choices and gathers nest them.

use super::Parser;
use crate::formats::ink::syntax::{Choice, Content, Part, Place, PlaceId, PlaceKind, Statement, Weave};
use crate::source::Fault;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Flow,
    /// A branch in braces, where a dash starts the next branch and so cannot be a gather.
    Block,
}

impl Parser<'_> {
    /// The lines up to the next heading.
    pub(super) fn flow_body(&mut self) -> Weave {
        self.weave(Within::Flow, 0, Some(1))
    }

    /// The lines up to the next branch or the closing brace.
    pub(super) fn block_body(&mut self) -> Weave {
        self.weave(Within::Block, 0, None)
    }

    /// Ends before a choice or gather that is no deeper than `outer`. Without a depth of its own, it takes its first's.
    fn weave(&mut self, within: Within, outer: usize, mut own: Option<usize>) -> Weave {
        let first = self.statements.len();
        loop {
            let start = self.blank_lines().at;
            let ends_block = within == Within::Block && (self.peek() == b'}' || self.is_at_dash());
            if start == self.bytes.len() || ends_block || self.is_at_heading() {
                break;
            }
            let mark = self.peek();
            let depth = self.marks();
            let statement = if depth == 0 {
                self.statement()
            } else if depth <= outer {
                self.at = start;
                break;
            } else if depth > *own.get_or_insert(depth) {
                self.at = start;
                let deeper = self.deeper(|parser| parser.weave(within, own.unwrap_or(outer), Some(depth)));
                deeper.map_or(Statement::Declaration, Statement::Deeper)
            } else if mark == b'-' {
                let label = self.label();
                Statement::Gather(self.trimmed_since(start), label)
            } else {
                Statement::Choice(Box::new(self.choice(start, mark == b'+')))
            };
            self.statements.push(statement);
        }
        self.statements.drain(first..).collect()
    }

    pub(super) fn is_at_dash(&self) -> bool {
        self.peek() == b'-' && self.peek_ahead(1) != b'>'
    }

    /// Takes the stars, plus signs or dashes that start a line, and counts them.
    fn marks(&mut self) -> usize {
        let mark = self.peek();
        let mut count = 0;
        while (matches!(mark, b'*' | b'+') || self.is_at_dash()) && self.peek() == mark {
            self.at += 1;
            self.spaces();
            count += 1;
        }
        count
    }

    /// `(name)`. Anything else in round brackets is text.
    fn label(&mut self) -> Option<PlaceId> {
        let start = self.at;
        if self.eat("(")
            && let Some(name) = self.spaces().name()
            && self.spaces().eat(")")
        {
            self.script.places.push(Place { name, kind: PlaceKind::Label, parent: self.flow, parameters: 0..0 });
            return Some(self.script.places.len() - 1);
        }
        self.at = start;
        None
    }

    fn choice(&mut self, line_start: usize, is_sticky: bool) -> Choice {
        let label = self.label();
        // The choice's words may stand on the line after its label or a condition.
        if label.is_some() {
            self.line_break();
        }
        let mut conditions = Vec::new();
        while self.spaces().eat("{") {
            const HINT: &str = "Braces at the start of a choice are its condition. To start with text that varies, \
                                put `\\ ` before them.";
            conditions.extend(self.required_expression(HINT));
            if !self.spaces().eat("}") {
                self.expected("the `}` that ends the condition", HINT);
                self.at = self.line_end();
                break;
            }
            self.line_break();
        }

        let was_in_choice = std::mem::replace(&mut self.in_choice, true);
        let start = self.content();
        let (mut only_offered, mut only_picked, mut diverts) = (Content::new(), Content::new(), Content::new());
        if self.eat("[") {
            only_offered = self.content();
            if !self.eat("]") {
                self.expected("`]`", "Close the square brackets before any divert, and write `\\[` to show one.");
            }
            only_picked = self.content();
        }
        let has_arrow = self.diverts(&mut diverts);
        self.in_choice = was_in_choice;

        let span = self.trimmed_since(line_start);
        self.end_line_of_text();
        let choice = Choice { span, label, is_sticky, conditions, start, only_offered, only_picked, diverts };
        let is_blank = choice.start.is_empty() && choice.only_offered.is_empty();
        if is_blank && !(has_arrow && choice.is_fallback()) && self.at >= self.quiet_until {
            let fault = Fault::warning(span, "This choice has no words to show.");
            self.faults.push(fault.hint("Give it some. For one that is taken when no other is left, write `* ->`."));
        }
        choice
    }

    fn statement(&mut self) -> Statement {
        let start = self.at;
        if let Some(declaration) = self.declaration() {
            return declaration;
        }
        if self.eat("~") {
            return self.logic(start);
        }
        // Ink accepts this, and silently reads no further.
        if self.eat("}") {
            let fault = Fault::warning(self.since(start), "This `}` closes nothing.");
            self.faults.push(fault.hint("Delete it: ink's own compiler ignores the rest of the file from here."));
            return Statement::Declaration;
        }
        if let Some(divert) = self.lone_divert() {
            return Statement::Divert(divert);
        }
        if let Some(words) = self.plain_line() {
            return Statement::Words(words);
        }
        let mut content = self.content_since(start);
        let span = self.trimmed_since(start);
        if !matches!(content.last(), Some(Part::Divert(_))) {
            self.trim_end(&mut content);
        }
        // Tags on a line of their own belong to the next line.
        if !matches!(content.first(), Some(Part::Tag | Part::Divert(_))) {
            content.push(Part::LineBreak);
        }
        self.end_line_of_text();
        Statement::Line(span, content)
    }

    fn end_line_of_text(&mut self) {
        let hint = match self.spaces().peek() {
            b'\n' => return,
            b'}' if self.depth > 0 => {
                "The `}` that ends several lines needs a line of its own. To show one, write `\\}`."
            }
            b'}' => "No `{` is open here. To show a brace, write `\\}`.",
            b'|' => "A `|` parts alternatives within braces. To show one, write `\\|`.",
            b'[' | b']' => "A choice has one pair of square brackets. To show others, write `\\[` and `\\]`.",
            b'#' => "Put the tag before the divert.",
            _ => "A divert ends its line, and a name has no spaces. To show an arrow, write `\\->`.",
        };
        self.end_line(hint);
    }
}
