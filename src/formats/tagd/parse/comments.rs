//! Finds the words of the comments in a world's file, or in its vocabulary.

use std::sync::Arc;

use toml_parser::lexer::TokenKind;

use super::lines::Lines;
use crate::formats::has_extension;
use crate::source::{Source, Span};

pub(in crate::formats::tagd) fn comments(source: &Source) -> Vec<Span> {
    if has_extension(&source.name, "toml") {
        let tokens = toml_parser::Source::new(&source.text).lex().filter(|token| token.kind() == TokenKind::Comment);
        return tokens.map(|token| source.range(token.span().start() + 1, token.span().end())).collect();
    }
    // A vocabulary may translate `var`, so any one word before a bracket is taken for it.
    let is_var =
        |start: &str| start.trim().split_once('(').is_some_and(|(word, _)| !word.contains([' ', ':', '$', '#']));
    let (copy, _) = Source::new(source.id, source.name.clone(), String::new(), source.text.clone().into());
    let mut lines = Lines::new(Arc::new(copy), true);
    while lines.next(is_var).is_some() {}
    lines.comments.into_iter().flatten().map(|all| Span { start: all.start + 2, end: all.end - 2, ..all }).collect()
}
