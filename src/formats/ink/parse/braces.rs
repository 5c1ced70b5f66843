//! What stands in braces: a value, a conditional or a sequence, on one line or on several.

use super::Parser;
use crate::formats::ink::syntax::{Conditional, Content, Ending, Expression, Part, Sequence};
use crate::source::Span;

/// What braces hold, where their start does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Value,
    Sequence,
}

/// `- test: lines`, `- else: lines` or `- lines`.
struct Branch {
    dash: Span,
    test: Option<Expression>,
    says_else: bool,
    content: Content,
}

const BRACES_HINT: &str = "Braces hold a value, `{gold}`; a condition, `{rich: yes|no}`; or alternatives, `{one|two}`. \
                           To show one, write `\\{`.";

impl Parser<'_> {
    pub(super) fn braces(&mut self) -> Option<Part> {
        let open = self.at;
        self.at += 1;
        let mut part = self.spaces().within_braces(open);
        if !self.spaces().eat("}") {
            self.report_unclosed(open);
        }
        match &mut part {
            Some(Part::Conditional(conditional)) => conditional.span = self.since(open),
            Some(Part::Print(value)) => value.span = self.since(open),
            Some(Part::Sequence(sequence)) => sequence.span = self.since(open),
            _ => {}
        }
        part
    }

    fn report_unclosed(&mut self, open: usize) {
        let brace = self.source.range(open, open + 1);
        if self.at == self.bytes.len() || self.is_at_heading() {
            self.error(brace, "This `{` is never closed.", "End its last branch with a `}`, on a line of its own.");
            // The heading is no part of this line, and may have errors of its own.
            self.at = self.bytes[..self.at]
                .iter()
                .rposition(|&byte| byte == b'\n')
                .filter(|&end| end > open)
                .unwrap_or(self.at);
            self.quiet_until = self.at + 1;
        } else if self.peek() == b'\n' {
            let hint = "Close it with `}`. For a branch of several lines, start a new line after the `:`.";
            self.error(brace, "This `{` is not closed on its line.", hint);
        } else if self.in_choice && self.looks_at("->") {
            self.expected("`}`", "A choice can't divert within braces. Move them to the line below.");
        } else {
            self.expected("`}`", BRACES_HINT);
        }
    }

    fn within_braces(&mut self, open: usize) -> Option<Part> {
        if let Some((ending, is_shuffled)) = self.sequence_marks().or_else(|| self.sequence_words()) {
            let alternatives = if self.starts_block() { self.block_alternatives() } else { self.alternatives() };
            return Some(sequence(ending, is_shuffled, alternatives));
        }
        if self.starts_block() {
            return Some(self.block_conditional(None));
        }
        let known = self.readings.get(&(open, self.in_string)).copied();
        let start = self.checkpoint();
        let mut stuck = None;
        if known != Some(Reading::Sequence) {
            match self.outermost(Self::expression) {
                Ok(test) if self.spaces().eat(":") => return Some(self.conditional(test)),
                Ok(value) if self.peek() == b'}' => {
                    if known.is_some() || !self.text(value.span).contains('|') {
                        return Some(Part::Print(Box::new(value)));
                    }
                    // As in ink, `{a || b}` is three alternatives.
                    self.go_back(start);
                    if self.alternatives().len() == 1 || self.peek() != b'}' {
                        self.go_back(start);
                        self.readings.insert((open, self.in_string), Reading::Value);
                        return self.within_braces(open);
                    }
                }
                Ok(_) => stuck = Some(self.stuck("`}`, `:` or an operator")),
                Err(where_stuck) => stuck = Some(where_stuck),
            }
            self.go_back(start);
            if self.in_string || stuck.is_none() {
                self.readings.insert((open, self.in_string), Reading::Sequence);
            }
        }
        let alternatives = self.alternatives();
        if alternatives.len() > 1 {
            return Some(sequence(Ending::Stopping, false, alternatives));
        }
        if self.peek() == b'}' {
            let end = self.at;
            self.report(stuck.unwrap_or(self.stuck("`|`")), BRACES_HINT);
            self.at = end;
        }
        None
    }

    /// A string stays on its line.
    fn starts_block(&mut self) -> bool {
        !self.in_string && self.line_break()
    }

    /// `!`, `&`, `~` or `$`, or several of them.
    fn sequence_marks(&mut self) -> Option<(Ending, bool)> {
        let start = self.at;
        let length = self.bytes[start..].iter().take_while(|byte| b"!&~$".contains(byte)).count();
        if length == 0 {
            return None;
        }
        self.at += length;
        let has = |mark| self.bytes[start..self.at].contains(&mark);
        Some(self.sequence_kind(start, [b'$', b'&', b'!', b'~'].map(has)))
    }

    /// `stopping:`, `cycle:`, `once:` or `shuffle:`, or several of those words.
    fn sequence_words(&mut self) -> Option<(Ending, bool)> {
        let (start, before) = (self.at, self.checkpoint());
        let mut kinds = [false; 4];
        while let Some(kind) = ["stopping", "cycle", "once", "shuffle"].iter().position(|word| self.keyword(word)) {
            kinds[kind] = true;
            self.spaces();
        }
        if start < self.at && self.eat(":") {
            return Some(self.sequence_kind(start, kinds));
        }
        self.go_back(before);
        None
    }

    fn sequence_kind(&mut self, start: usize, [stopping, cycle, once, shuffle]: [bool; 4]) -> (Ending, bool) {
        if [stopping, cycle, once].iter().filter(|&&given| given).count() > 1 {
            let hint = "Only `shuffle` goes with another, as in `shuffle once:` or `shuffle stopping:`.";
            self.error(self.since(start), "These kinds of sequence can't be combined.", hint);
        }
        match (once, stopping) {
            (true, _) => (Ending::Once, shuffle),
            (_, true) => (Ending::Stopping, shuffle),
            _ => (Ending::Cycle, shuffle),
        }
    }

    fn alternatives(&mut self) -> Vec<Content> {
        let mut alternatives = vec![self.content()];
        while self.eat("|") {
            alternatives.push(self.content());
        }
        alternatives
    }

    fn block_alternatives(&mut self) -> Vec<Content> {
        let mut alternatives = Vec::new();
        if !self.blank_lines().is_at_dash() {
            self.expected("`-`", "Start each alternative with a dash.");
            alternatives.push(self.block());
        }
        while self.is_at_dash() {
            self.at += 1;
            let block = self.block();
            let is_empty = matches!(&block[..], [_, Part::Block(lines)] if lines.is_empty());
            alternatives.push(if is_empty { Content::new() } else { block });
        }
        alternatives
    }

    /// A branch of several lines starts on a new line.
    fn block(&mut self) -> Content {
        vec![Part::LineBreak, Part::Block(self.block_body())]
    }

    fn conditional(&mut self, test: Expression) -> Part {
        if self.starts_block() {
            return self.block_conditional(Some(test));
        }
        let mut branches = vec![(Some(test), self.content())];
        if self.eat("|") {
            branches.push((None, self.content()));
        }
        if self.eat("|") {
            let hint = "Write `{test: if so|if not}`, and put any further conditional within a branch.";
            self.error(self.since(self.at - 1), "A conditional within a line has at most two branches.", hint);
            self.alternatives();
        }
        Part::Conditional(Box::new(Conditional { span: Span::default(), subject: None, branches }))
    }

    fn block_conditional(&mut self, mut subject: Option<Expression>) -> Part {
        let mut branches = Vec::new();
        let start = self.blank_lines().at;
        let has_bare_start = !self.is_at_dash();
        if has_bare_start {
            if subject.is_none() {
                self.expected("`-`", "Start each branch with a dash and its condition, as in `- gold > 5:`.");
            }
            branches.push(Branch { dash: self.since(start), test: None, says_else: false, content: self.block() });
        }
        while self.is_at_dash() {
            branches.push(self.branch());
        }

        // Unless the first branch has a value to compare it with, what follows the brace is that branch's test.
        if branches[0].test.is_none() && subject.is_some() {
            if branches[0].says_else {
                let content = vec![Part::LineBreak];
                branches.insert(0, Branch { dash: branches[0].dash, test: None, says_else: false, content });
            }
            branches[0].test = subject.take();
            if let Some(second) = branches.get(1).filter(|it| it.test.is_some() || (has_bare_start && !it.says_else)) {
                let hint = "A gather can't stand in braces. For several conditions, put `{` alone on its line, and \
                            give each branch a dash.";
                self.misplaced(second.dash, "Only `- else:` can follow here.", hint);
                branches.truncate(2);
            }
        }
        let tested = (branches.len() - 1).max(1);
        if let Some(untested) = branches[usize::from(has_bare_start)..tested].iter().find(|it| it.test.is_none()) {
            let hint = "Only the last branch can be `- else:`. Is a `:` missing? A gather can't stand in braces.";
            self.misplaced(untested.dash, "This branch needs a condition.", hint);
        }
        let branches = branches.into_iter().map(|branch| (branch.test, branch.content)).collect();
        Part::Conditional(Box::new(Conditional { span: Span::default(), subject, branches }))
    }

    /// If the braces are never closed, the branch is more likely a gather after them, and that is the error.
    fn misplaced(&mut self, dash: Span, message: &str, hint: &str) {
        if self.peek() == b'}' {
            self.faults.push(crate::source::Fault::error(dash, message).hint(hint));
        }
    }

    fn branch(&mut self) -> Branch {
        self.at += 1;
        let dash = self.since(self.at - 1);
        let start = self.spaces().checkpoint();
        let says_else = self.keyword("else");
        let mut test = if says_else { None } else { self.outermost(Self::expression).ok() };
        let has_head = (says_else || test.is_some()) && self.spaces().eat(":");
        if !has_head {
            self.go_back(start);
            test = None;
        }
        Branch { dash, test, says_else: says_else && has_head, content: self.block() }
    }
}

fn sequence(ending: Ending, is_shuffled: bool, alternatives: Vec<Content>) -> Part {
    Part::Sequence(Box::new(Sequence { span: Span::default(), ending, is_shuffled, alternatives }))
}
