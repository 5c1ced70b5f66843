//! Finds the words of a conversation's comments.

use super::parse::Parser;
use super::scan;
use super::syntax::Item;
use crate::source::{Faults, Source, Span};

pub(super) fn comments(source: &Source) -> Vec<Span> {
    let (mut parser, mut reported_already) = (Parser::new(source), Faults::default());
    let mut found = Vec::new();
    while let Some(line) = parser.next_line(&mut reported_already) {
        if let Item::Statement(statement) = line.item {
            let code = statement.whole;
            let slashes = scan::outside_strings(code, true).filter(|&(_, byte)| byte == b'/');
            let comments = slashes.map(|(at, _)| &code[at..at + scan::comment(&code[at..])]);
            let words = comments.filter_map(|comment| match comment.strip_prefix("/*") {
                Some(rest) => rest.strip_suffix("*/"),
                None => comment.strip_prefix("//"),
            });
            found.extend(words.map(|words| source.span(words)));
        }
        let words = ["//", ";", "#"].into_iter().find_map(|mark| line.comment.strip_prefix(mark));
        found.extend(words.map(|words| source.span(words)));
    }
    found
}
