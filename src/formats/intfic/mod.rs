//! intfic: prose with choices, in the markup of the `intfic` crate.

pub mod games;
mod lint;
mod lower;
mod parse;
mod syntax;
pub(crate) mod words;

use super::{Definition, Editing};
use crate::source::names::with_plain_spaces;
use crate::story::Naming;

pub(super) static DEFINITION: Definition = Definition {
    name: "intfic",
    extensions: &["intfic", "txt"],
    recognises: |text| text.lines().any(|line| parse::marker(line, ":-").is_some_and(|name| !name.is_empty())),
    naming: Naming {
        noun: "block",
        how_to_define: |name| format!("To start that part of the story, write `:- {name}` on a line of its own."),
        has_arrows: true,
        canonical: with_plain_spaces,
    },
    editing: Editing {
        endings: &[" => x -> x", " > 0 => x -> x", " = true", " + 1"],
        links_to_files_plainly: true,
        ..Editing::PLAIN
    },
    in_folder: |_| Vec::new(),
    comments: |_| Vec::new(),
    rule: super::yack::rule,
    compile: |source, builder, _| {
        let mut lowering = lower::Lowering::new(source, builder);
        let mut parser = parse::Parser::new(source);
        // A block at a time, so that a long story's syntax is never all in memory.
        while let Some(block) = parser.next_block(&mut lowering.builder.faults) {
            lint::lint(source, &block, &mut lowering.builder.faults);
            lowering.block(&block);
        }
    },
};
