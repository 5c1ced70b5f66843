//! ink 1.2, inkle's language.
//!
//! All files are parsed into one script; its names are resolved; the whole is surveyed for what must be counted and
//! what can be left out; and then it is lowered.

mod builtin;
mod include;
mod lower;
mod names;
mod parse;
mod resolve;
mod survey;
mod syntax;

use super::{Definition, Editing, Loader};
use crate::source::{Source, Sources, Span};
use crate::story::{Builder, Naming};

pub(super) static DEFINITION: Definition = Definition {
    name: "ink",
    extensions: &["ink"],
    recognises: |_| true,
    naming: Naming {
        noun: "knot",
        how_to_define: |name| format!("To start that part of the story, write `=== {name} ===` on its own line."),
        has_arrows: true,
        canonical: |name| name,
    },
    editing: Editing { endings: &["}", ")", ")}", ": x}"], ..Editing::PLAIN },
    in_folder: include::in_folder,
    comments,
    rule: super::yack::rule,
    compile,
};

fn compile(main: &Source, builder: &mut Builder, loader: &mut Loader<'_>) {
    let mut script = include::read(main, builder, loader);
    // Only the main file's language is that of the rules.
    if builder.story.units.len() == 1 {
        builder.waiting_rules().iter().for_each(|rule| parse::rule(rule, &mut script, builder));
    }
    // The builder changes while the script's texts are borrowed.
    let sources = Sources(builder.story.sources.0.clone());
    let names = names::Names::new(&script, &sources, &mut builder.faults);
    let meanings = resolve::resolve(&names, &mut builder.faults);
    lower::lower(&survey::Survey::new(&names, &meanings), main, builder);
}

fn comments(source: &Source) -> Vec<Span> {
    let words = |comment| match str::strip_prefix(comment, "/*") {
        Some(rest) => rest.strip_suffix("*/").unwrap_or(rest),
        None => &comment[2..],
    };
    let mut comments: Vec<_> = parse::comments(&source.text).map(|comment| source.span(words(comment))).collect();
    let is_apart = |note: &Span| {
        let before = comments.partition_point(|comment| comment.start <= note.start);
        comments[..before].last().is_none_or(|comment| comment.end < note.start)
    };
    // A note ends where a comment starts, which may run on over later lines.
    let notes = parse::lines_starting(&source.text, "TODO").map(|note| source.span(note));
    let notes: Vec<_> = notes.filter(is_apart).collect();
    comments.extend(notes);
    comments.sort();
    comments
}
