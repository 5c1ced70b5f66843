//! Puts a node's statements within their options, conditions and enums.

use std::iter::Peekable;
use std::vec::Drain;

use super::line::{Arrow, Bracket, Entry};
use crate::formats::yarn::syntax::{Action, Branch, Condition, Item, Speech, Statement};
use crate::source::names::nearest;
use crate::source::{Fault, Faults, Span};

/// Options and conditions within each other. Every pass recurses on them.
const DEEPEST_NESTING: usize = 100;

pub(super) struct Placed<'a> {
    /// Of its line. A blank line has one too, and ends an option whose lines are indented further.
    pub indent: usize,
    pub span: Span,
    pub entry: Entry<'a>,
}

pub(super) fn nest<'a>(entries: &mut Vec<Placed<'a>>, faults: &mut Faults) -> Vec<Statement<'a>> {
    Nesting { entries: entries.drain(..).peekable(), faults, depth: 0, is_abandoned: false }.body(0, false)
}

struct Nesting<'e, 'a> {
    entries: Peekable<Drain<'e, Placed<'a>>>,
    faults: &'e mut Faults,
    depth: usize,
    /// Whether the rest of the node was dropped, so that nothing open can be closed.
    is_abandoned: bool,
}

impl<'a> Nesting<'_, 'a> {
    fn error(&mut self, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        if !self.is_abandoned {
            self.faults.push(Fault::error(span, message).hint(hint));
        }
    }

    /// The statements that are indented at least so far; within a branch, up to whatever ends it.
    fn body(&mut self, least: usize, is_branch: bool) -> Vec<Statement<'a>> {
        let mut body = Vec::new();
        let ends_branch =
            |entry: &Entry<'_>| matches!(entry, Entry::Else(_) | Entry::Close(Bracket::If | Bracket::Once));
        self.depth += 1;
        while let Some(next) =
            self.entries.next_if(|next| next.indent >= least && !(is_branch && ends_branch(&next.entry)))
        {
            if self.depth > DEEPEST_NESTING {
                let message = format!("This lies within over {DEEPEST_NESTING} options and conditions.");
                self.error(next.span, message, "Move the inner ones to a node of their own, and jump there.");
                self.is_abandoned = true;
                self.entries.by_ref().for_each(drop);
                break;
            }
            let span = next.span;
            body.extend(self.action(next, least).map(|action| Statement { span, action }));
        }
        self.depth -= 1;
        // The whole story is held at once, and most bodies are short.
        body.shrink_to_fit();
        body
    }

    fn action(&mut self, Placed { indent, span, entry }: Placed<'a>, least: usize) -> Option<Action<'a>> {
        let (stray, opener) = match entry {
            Entry::Blank | Entry::Comment => return None,
            Entry::Action(action) => return Some(action),
            Entry::Item(Arrow::Option, speech) => {
                return Some(Action::Options(self.items(Arrow::Option, (indent, span, speech), least)));
            }
            Entry::Item(arrow, speech) => {
                return Some(Action::LineGroup(self.items(arrow, (indent, span, speech), least)));
            }
            Entry::Open(bracket, condition) => return Some(self.branches(bracket, span, condition, least)),
            Entry::Enum(name) => return Some(self.cases(name, span)),
            Entry::Else(_) => ("branch".to_owned(), "if"),
            Entry::Case(_) => ("case".to_owned(), "enum"),
            Entry::Close(bracket) => (format!("`<<end{}>>`", bracket.keyword()), bracket.keyword()),
        };
        let hint = match least {
            0 => format!("Add the `<<{opener} …>>` above it, or take it out."),
            _ => format!("It is indented as a part of the option above. Indent it as far as its `<<{opener} …>>`."),
        };
        self.error(span, format!("This {stray} belongs to no `<<{opener}>>`."), hint);
        None
    }

    fn items(&mut self, arrow: Arrow, first: (usize, Span, Speech<'a>), least: usize) -> Vec<Item<'a>> {
        let (mut items, (mut indent, mut span, mut speech)) = (Vec::new(), first);
        loop {
            let inner = self
                .entries
                .peek()
                .filter(|next| next.indent > indent)
                .map(|next| (next.indent, next.span, matches!(next.entry, Entry::Blank)));
            let body = inner.map_or_else(Vec::new, |(inner, ..)| self.body(inner, false));
            if let Some((_, blank, true)) = inner.filter(|_| body.is_empty()) {
                self.error(
                    blank,
                    "This line is indented under an option, but nothing follows.",
                    "Take the white space out.",
                );
            }
            items.push(Item { span, speech, body });

            let is_blank = self.entries.peek().is_some_and(|next| matches!(next.entry, Entry::Blank));
            let ends_group = is_blank && (inner.is_none() || least == 0);
            let is_gap =
                |next: &Placed<'_>| next.indent >= least && matches!(next.entry, Entry::Blank | Entry::Comment);
            while self.entries.next_if(is_gap).is_some() {}
            let is_next =
                |next: &Placed<'_>| next.indent >= least && matches!(next.entry, Entry::Item(same, _) if same == arrow);
            match self.entries.next_if(|next| !ends_group && is_next(next)) {
                Some(Placed { indent: its_indent, span: its_span, entry: Entry::Item(_, its_speech) }) => {
                    (indent, span, speech) = (its_indent, its_span, its_speech);
                }
                _ => break,
            }
        }
        if let Some(next) = self.entries.peek().filter(|next| next.indent > indent && next.indent >= least) {
            let fault =
                Fault::warning(next.span, "This is indented under an option, but is played whichever is picked.");
            self.faults.push(fault.hint("Indent all of the option's lines alike, blank lines and comments too."));
        }
        items.shrink_to_fit();
        items
    }

    fn branches(&mut self, bracket: Bracket, opening: Span, first: Condition<'a>, least: usize) -> Action<'a> {
        let keyword = bracket.keyword();
        let mut branches = vec![Branch { condition: first, body: self.body(least, true) }];
        loop {
            match self.entries.next_if(|next| next.indent >= least) {
                Some(Placed { span, entry: Entry::Else(condition), .. }) => {
                    if branches.len() > 1 && branches[branches.len() - 1].condition.test.is_none() {
                        self.error(span, "Nothing but the end can follow an `<<else>>`.", "Put the `<<else>>` last.");
                    } else if bracket == Bracket::Once && condition.test.is_some() {
                        self.error(span, "A `<<once>>` has no `<<elseif>>`.", "Put an `<<if>>` within its `<<else>>`.");
                    }
                    branches.push(Branch { condition, body: self.body(least, true) });
                }
                Some(Placed { span, entry: Entry::Close(other), .. }) => {
                    if other != bracket {
                        self.error(
                            span,
                            format!("What is open here is `<<{keyword}>>`."),
                            format!("End it with `<<end{keyword}>>`."),
                        );
                    }
                    break;
                }
                _ => {
                    self.never_ended(keyword, opening, branches.last_mut().map(|last| &mut last.body), least);
                    break;
                }
            }
        }
        Action::Branches(branches)
    }

    fn never_ended(&mut self, keyword: &str, opening: Span, last: Option<&mut Vec<Statement<'a>>>, least: usize) {
        let end = format!("end{keyword}");
        let is_a_slip = |statement: &mut Statement<'_>| matches!(&statement.action, Action::Command(text) if nearest(text.written, [&*end]).is_some());
        if let Some(slip) = last.and_then(|body| body.extract_if(.., is_a_slip).next()) {
            let message = format!("This is no command of Yarn's, so the `<<{keyword}>>` above is never ended.");
            return self.error(slip.span, message, format!("Did you mean `<<{end}>>`?"));
        }
        let within =
            if least > 0 { ", within the same option. A blank line ends an option unless it is indented" } else { "" };
        self.error(
            opening,
            format!("This `<<{keyword}>>` is never ended."),
            format!("Add `<<{end}>>` after its lines{within}."),
        );
    }

    fn cases(&mut self, name: &'a str, opening: Span) -> Action<'a> {
        let mut cases = Vec::new();
        while let Some(next) =
            self.entries.next_if(|next| matches!(next.entry, Entry::Blank | Entry::Comment | Entry::Case(_)))
        {
            if let Entry::Case(case) = next.entry {
                cases.push(case);
            }
        }
        if self.entries.next_if(|next| matches!(next.entry, Entry::Close(Bracket::Enum))).is_none() {
            self.error(opening, "This `<<enum>>` is never ended.", "Add `<<endenum>>` after its last `<<case>>`.");
        }
        Action::Enum(name, cases)
    }
}
