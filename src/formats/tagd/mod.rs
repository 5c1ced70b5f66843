//! TAGD and HERITAGE: rooms, things and typed commands.

mod atlas;
mod language;
mod lower;
mod name;
mod parse;
mod printing;
mod syntax;
mod vocabulary;

use super::{Definition, Editing};
use crate::story::Naming;

pub(super) static DEFINITION: Definition = Definition {
    name: "tagd",
    extensions: &["tagd", "heritage"],
    recognises: |_| true,
    naming: Naming {
        noun: "room",
        how_to_define: atlas::how_to_define,
        has_arrows: false,
        canonical: |name| syntax::room_key(&name).into(),
    },
    editing: Editing { endings: &[", 0", ")!", "=0)#", ", 0;)$", ";)$"], ..Editing::PLAIN },
    in_folder: |_| Vec::new(),
    comments: parse::comments,
    rule: super::yack::rule,
    compile: |source, builder, loader| {
        let world = parse::read(source, builder, loader);
        let atlas = atlas::Atlas::new(&world, builder);
        lower::lower(source, &world, &atlas, builder, &loader.options.settings);
    },
};
