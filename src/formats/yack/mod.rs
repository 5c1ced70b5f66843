//! yack: conversations, in the dialects of Thimbleweed Park and of Delores.

mod code;
mod comments;
mod editing;
pub mod games;
mod lint;
mod lower;
mod outline;
mod parse;
mod print;
mod scan;
mod syntax;
mod text;
mod tidy;

use super::{Definition, Editing, Loader, TextTable};
use crate::source::{Fault, Faults, Source};
use crate::story::{Builder, ExprId, Naming};

pub(super) static DEFINITION: Definition = Definition {
    name: "yack",
    extensions: &["yack"],
    recognises: |_| true,
    naming: Naming {
        noun: "label",
        how_to_define: |name| format!("To start that part of the conversation, write `:{name}` on a line of its own."),
        has_arrows: false,
        canonical: |name| name,
    },
    editing: Editing {
        tokens: editing::tokens,
        endings: &["]", "\"", " = 0", ")]", ")", "}"],
        tidy: editing::tidied,
        ..Editing::PLAIN
    },
    in_folder: |_| Vec::new(),
    comments: comments::comments,
    rule,
    compile,
};

/// It also serves the formats that have no expressions of their own.
pub(super) fn rule(source: &Source, builder: &mut Builder, loader: &Loader<'_>) -> ExprId {
    let options = super::Options { host_runs_all_code: false, ..loader.options.clone() };
    lower::Lowering::new(source, builder, &options, Default::default(), None).rule()
}

/// The file is skimmed and then parsed, so that a long one's syntax is never all in memory.
fn compile(source: &Source, builder: &mut Builder, loader: &mut Loader<'_>) {
    if source.text.trim().is_empty() {
        let fault = Fault::error(source.range(0, 0), "This file is empty.");
        builder.report(fault.hint("Write a line of speech, such as `ada: \"Hello.\"`"));
    }

    let table = TextTable::load(builder, loader);
    let (mut parser, mut lint, mut faults) = (parse::Parser::new(source), lint::Lint::new(source), Faults::default());
    let items = std::iter::from_fn(|| {
        let item = parser.next_line(&mut faults)?.item;
        lint.note(&item, &mut faults);
        Some(item)
    });
    lower::Lowering::new(source, builder, loader.options, outline::of(source), table).file(items);
    lint.finish(&mut faults);
    builder.faults.append(faults);
}
