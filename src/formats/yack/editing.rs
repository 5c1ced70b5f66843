//! What an editor asks of yack. It needs no notes, since its parser keeps all that the formatter must.

use super::parse::Parser;
use super::syntax::{Action, Item};
use crate::source::{Faults, Source, Span};
use crate::story::Note;

pub(super) fn tokens(source: &Source) -> Vec<(Span, Note)> {
    let (mut parser, mut reported_already, mut tokens) = (Parser::new(source), Faults::default(), Vec::new());
    let mut mark = |part: &str, note| tokens.extend(source.find(part).map(|span| (span, note)));
    while let Some(line) = parser.next_line(&mut reported_already) {
        mark(line.comment, Note::Comment);
        let Item::Statement(statement) = line.item else { continue };
        match statement.action {
            Action::Say { actor, .. } => mark(actor, Note::Speaker),
            _ => mark(statement.written.split(|c: char| !c.is_alphabetic()).next().unwrap_or(""), Note::Keyword),
        }
    }
    tokens
}

pub(super) fn tidied(source: &Source) -> Option<String> {
    let (mut parser, mut faults) = (Parser::new(source), Faults::default());
    while parser.next_line(&mut faults).is_some() {}
    (!faults.has_errors()).then(|| super::tidy::tidy(source))
}
