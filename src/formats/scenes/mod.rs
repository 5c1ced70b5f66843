//! Scenes: visual-novel staging in XML, with Lua for logic, after DocClox's "Scenes and Stages".

mod code;
mod comments;
mod excerpt;
mod lower;
mod names;
mod parse;
mod syntax;
mod text;
mod wording;
mod xml;

use super::{Definition, Editing};
use crate::story::Naming;

pub(super) static DEFINITION: Definition = Definition {
    name: "scenes",
    extensions: &["xml"],
    recognises: |_| true,
    naming: Naming {
        noun: "narrative",
        how_to_define: |name| {
            let narrative = name.rsplit('/').next().unwrap_or(name);
            format!("Add `<Narrative name=\"{narrative}\">` to its scene. One in another scene is `scene/{narrative}`.")
        },
        has_arrows: false,
        canonical: |name| name,
    },
    editing: Editing {
        endings: &["\"/>", "/>", "\"", "}", " = 0</Func>", "}</Snippet>"],
        links_to_files_plainly: true,
        is_foreign: |text| !text.contains("<Scene"),
        ..Editing::PLAIN
    },
    in_folder: |_| Vec::new(),
    comments: comments::comments,
    rule: code::rule,
    compile: |source, builder, loader| {
        let scenes = parse::parse(source, &mut builder.faults);
        lower::lower(source, &scenes, builder, loader);
    },
};
