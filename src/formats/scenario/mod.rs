//! Scenarios: text, labels, options and jumps, after Nonki Takahashi's Small Basic program "Text Adventure".

mod lower;
mod parse;

use super::{Definition, Editing};
use crate::source::names::with_plain_spaces;
use crate::story::Naming;

pub(super) static DEFINITION: Definition = Definition {
    name: "scenario",
    extensions: &["scenario", "txt"],
    recognises: |_| true,
    naming: Naming {
        noun: "label",
        how_to_define: |name| format!("To start that part of the story, write `{name}:` on a line of its own."),
        has_arrows: false,
        canonical: with_plain_spaces,
    },
    editing: Editing { links_to_files_plainly: true, ..Editing::PLAIN },
    in_folder: |_| Vec::new(),
    comments: |_| Vec::new(),
    rule: super::yack::rule,
    compile: |source, builder, _| lower::lower(source, &parse::parse(source, &mut builder.faults), builder),
};
