//! yack: conversations, in the dialects of Thimbleweed Park and of Delores.

mod code;
mod lint;
mod lower;
mod outline;
pub(crate) mod parse;
mod print;
mod scan;
pub(crate) mod syntax;
mod text;
pub(crate) mod tidy;

pub(super) use text::TextTable;

use super::{Definition, Loader};
use crate::source::{Fault, Faults, Source};
use crate::story::{Builder, Naming};

pub(super) static DEFINITION: Definition = Definition {
    name: "yack",
    extensions: &["yack"],
    recognises: |_| true,
    naming: Naming {
        noun: "label",
        how_to_define: |name| format!("To start that part of the conversation, write `:{name}` on a line of its own."),
        canonical: |name| name,
    },
    compile,
};

/// The file is parsed twice, so that a long one's syntax is never all in memory.
fn compile(source: &Source, builder: &mut Builder, loader: &mut Loader<'_>) {
    let (mut survey, mut lint) = (outline::Survey::default(), lint::Lint::new(source));
    let mut parser = parse::Parser::new(source);
    while let Some(line) = parser.next_line(&mut builder.faults) {
        survey.note(&line.item);
        lint.note(line.item, &mut builder.faults);
    }
    lint.finish(&mut builder.faults);
    if source.text.trim().is_empty() {
        let fault = Fault::error(source.range(0, 0), "This file is empty.");
        builder.report(fault.hint("Write a line of speech, such as `ada: \"Hello.\"`"));
    }

    let table = TextTable::load(builder, loader);
    let (mut parser, mut reported_already) = (parse::Parser::new(source), Faults::default());
    let items = std::iter::from_fn(|| Some(parser.next_line(&mut reported_already)?.item));
    lower::Lowering::new(source, builder, loader.options, survey.finish(), table).file(items);
}
