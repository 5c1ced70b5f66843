//! What the parser says of a line that it cannot read, with a guess at what was meant.

use super::{CURLY_QUOTES, Parser};
use crate::formats::yack::syntax::{Action, Item, Statement};
use crate::source::Fault;
use crate::source::names::did_you_mean;
use crate::source::prose::STRAIGHTEN;

const KEYWORDS: [&str; 12] = [
    "if",
    "else",
    "endif",
    "parrot",
    "dialog",
    "limit",
    "override",
    "allowobjects",
    "shutup",
    "pause",
    "waitfor",
    "waitwhile",
];

impl Parser<'_> {
    pub(super) fn fault(&self, at: &str, message: impl Into<String>, hint: impl Into<String>) -> Box<Fault> {
        Box::new(Fault::error(self.source.span(at), message).hint(hint))
    }

    pub(super) fn expected(&self, what: &str, hint: &str) -> Box<Fault> {
        let word = first_word(self.rest);
        if word.starts_with(CURLY_QUOTES) {
            self.fault(word, format!("I need {what} here, but this starts with a curly quote."), STRAIGHTEN)
        } else if self.at_end() {
            self.fault(&self.rest[..0], format!("I need {what} here, but the line ends."), hint)
        } else {
            self.fault(word, format!("I need {what} here, not `{word}`."), hint)
        }
    }

    pub(super) fn unknown_statement(&self, line: &str, name: &str) -> Box<Fault> {
        let word = if name.is_empty() { first_word(line) } else { name };
        let hint = match self.rest.chars().next() {
            Some('"' | '“') if !name.is_empty() => format!("For speech, add a colon: `{name}: \"…\"`."),
            Some('"' | '“') => "Put an actor before speech (`ada: \"…\"`), or a number before an option.".to_owned(),
            Some('(' | '=' | '.' | '<' | '+') if !name.is_empty() => "To run code, start the line with `!`.".to_owned(),
            Some('[') if name.is_empty() => "Put conditions after their statement, on its line.".to_owned(),
            _ => did_you_mean(word, KEYWORDS, "Speech is written `ada: \"Hello.\"`, and a comment starts with `;`."),
        };
        self.fault(word, format!("I don't know the statement `{word}`."), hint)
    }

    pub(super) fn left_over(&self, item: &Item<'_>) -> Box<Fault> {
        let hint = match item {
            Item::Statement(Statement { action, conditions, .. }) => match action {
                Action::Else => "Put another `if` on the next line, with its own `endif`.",
                Action::Say { .. } if !conditions.is_empty() && self.rest.starts_with("->") => {
                    "Put the conditions last, after the jump."
                }
                Action::Say { then: None, .. } if self.rest.contains('"') => "Write a quote within a text as `\\\"`.",
                _ => "Give each statement a line of its own. A comment starts with `;`.",
            },
            _ => "A label has a line to itself, and its name is letters, digits and `_`.",
        };
        self.fault(self.rest, format!("`{}` is left over at the end of this line.", self.rest), hint)
    }
}

fn first_word(text: &str) -> &str {
    &text[..text.char_indices().skip(1).find(|(_, c)| c.is_whitespace()).map_or(text.len(), |(at, _)| at)]
}
