//! Finds the words of a conversation's comments.

use super::parse::Parser;
use super::scan;
use super::syntax::{Action, Item};
use crate::source::{Faults, Source, Span};

pub(super) fn comments(source: &Source) -> Vec<Span> {
    let (mut parser, mut reported_already) = (Parser::new(source), Faults::default());
    let mut found = Vec::new();
    while let Some(line) = parser.next_line(&mut reported_already) {
        if let Item::Statement(statement) = line.item
            && let Action::Block(code) = statement.action
        {
            let slashes = scan::outside_strings(code, true).filter(|&(_, byte)| byte == b'/');
            let starts = slashes.filter_map(|(at, _)| code[at..].strip_prefix("//"));
            found.extend(starts.map(|rest| source.span(&rest[..scan::line(rest)])));
        }
        let words = ["//", ";", "#"].into_iter().find_map(|mark| line.comment.strip_prefix(mark));
        found.extend(words.map(|words| source.span(words)));
    }
    found
}
