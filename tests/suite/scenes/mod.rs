//! Tests of scenes, and of the Lua in them.

mod corpus;
mod format;
mod media;
mod sandbox;
mod simple;

use crate::support::{played, story};

/// A file with one narrative, whose items start on line 1.
fn narrative(items: &str) -> String {
    format!("<Scene name='s'><Narrative name='n'>{items}</Narrative></Scene>")
}

/// What a narrative of these items prints.
fn shown(items: &str) -> String {
    played(&story("story.xml", &narrative(items)), &[])
}

fn func(code: &str) -> String {
    format!("<Func>{}</Func>", escape(code))
}

fn escape(code: &str) -> String {
    code.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
