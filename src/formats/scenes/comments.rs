//! Finds the words of a file's comments, both XML's and Lua's.

use super::code::comment_words;
use super::excerpt::Excerpt;
use super::parse::parse;
use super::syntax::Action;
use crate::source::{Faults, Source, Span};

pub(super) fn comments(source: &Source) -> Vec<Span> {
    let mut found = in_xml(source);
    let scenes = parse(source, &mut Faults::default());
    for item in scenes.iter().flat_map(|scene| &scene.narratives).flat_map(|narrative| &narrative.items) {
        let mut codes: Vec<&Excerpt<'_>> = item.condition.as_deref().into_iter().collect();
        if let Action::Func { code, .. } = &item.kind {
            codes.extend(code);
        } else if let Action::Choice { options, .. } = &item.kind {
            codes.extend(options.iter().filter_map(|option| option.condition.as_deref()));
        }
        for code in codes {
            // Sign by sign, since markup such as `<![CDATA[` may stand between two of them.
            let signs = comment_words(&code.text).flat_map(|words| words.matches(|c: char| !c.is_whitespace()));
            found.extend(signs.map(|sign| code.locate(source, sign)));
        }
    }
    found
}

fn in_xml(source: &Source) -> Vec<Span> {
    let (mut found, mut rest) = (Vec::new(), source.text.as_str());
    while let Some((_, markup)) = rest.split_once('<') {
        rest = markup;
        if let Some((words, after)) = markup.strip_prefix("!--").and_then(|inside| inside.split_once("-->")) {
            found.push(source.span(words));
            rest = after;
        } else if let Some((_, after)) = markup.strip_prefix("![CDATA[").and_then(|inside| inside.split_once("]]>")) {
            rest = after;
        }
    }
    found
}
