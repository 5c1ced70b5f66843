//! Yarn: nodes of dialogue, in the language of Yarn Spinner 2 and 3.
//!
//! All of a story's Yarn files are one unit, since they share their nodes, enums and types.

mod functions;
mod lower;
mod markup;
mod parse;
mod project;
mod syntax;
mod titles;
mod types;

use std::sync::Arc;

use self::syntax::Expression;
use self::titles::Titles;
use self::types::Declarations;
use super::{Definition, Editing, Loader};
use crate::source::{Fault, Source, Span};
use crate::story::{Builder, Naming, Note};

pub(super) static DEFINITION: Definition = Definition {
    name: "yarn",
    extensions: &["yarn", "yarnproject"],
    recognises: |_| true,
    naming: Naming {
        noun: "node",
        how_to_define: |name| {
            format!("Start one with `title: {name}`. If it is in another file, name that too, or the folder.")
        },
        has_arrows: false,
        canonical: |name| name,
    },
    editing: Editing { tokens, endings: &[">>", "}", " = 0>>", ")>>", "\")>>", "\")}"], ..Editing::PLAIN },
    in_folder: project::in_folder,
    comments,
    rule: super::yack::rule,
    compile,
};

fn compile(main: &Source, builder: &mut Builder, loader: &mut Loader<'_>) {
    let project = project::gather(main, builder, loader);
    let nodes: Vec<_> = project.scripts.iter().flat_map(|script| parse::parse(script, &mut builder.faults)).collect();
    if nodes.is_empty() && !builder.faults.has_errors() {
        let (message, hint) = match project.scripts.len() {
            0 => (
                "This project has no `.yarn` files.",
                "Put one beside it, or correct its `sourceFiles` and `excludeFiles`.",
            ),
            _ => ("This story has no node, so there is nothing to play.", parse::NODE),
        };
        builder.report(Fault::error(main.range(0, 0), message).hint(hint));
    }
    // Only the main file's language is that of the rules.
    let rules = if builder.story.units.len() == 1 { builder.waiting_rules() } else { Vec::new() };
    let rules = parse_rules(&rules, builder);
    let declarations = Declarations::of(&nodes, builder);
    let typed = types::infer(&nodes, &rules, &declarations, builder, &loader.options.settings);
    let titles = Titles::of(&nodes, builder);
    let known = lower::Known {
        titles: &titles,
        declarations: &declarations,
        typed: &typed,
        language: &project.language,
        settings: &loader.options.settings,
    };
    lower::lower(known, &rules, builder);
}

/// Rules that are not Yarn and have no `$` are left to the language that the other formats share.
fn parse_rules<'a>(sources: &'a [Arc<Source>], builder: &mut Builder) -> Vec<Expression<'a>> {
    sources.iter().map(|source| parse::expression(source)).collect::<Result<_, _>>().unwrap_or_else(|fault| {
        if sources.iter().any(|source| source.text.contains('$')) {
            builder.report(*fault);
        }
        Vec::new()
    })
}

fn tokens(source: &Source) -> Vec<(Span, Note)> {
    if project::is_project(&source.name) { Vec::new() } else { parse::tokens(source) }
}

fn comments(source: &Source) -> Vec<Span> {
    let comments = tokens(source).into_iter().filter(|(_, note)| *note == Note::Comment);
    comments.map(|(span, _)| Span { start: span.start + "//".len() as u32, ..span }).collect()
}
