//! Text with `${…}` in it, as templates.

use foldhash::HashSet;

use super::code::Code;
use super::excerpt::Excerpt;
use super::syntax::Tag;
use super::wording::{AsLuaWrites, Emphasised};
use crate::source::{Fault, Source};
use crate::story::{Builder, Piece, Template, Text, WordingId};

/// Each may need a temporary, and every state of the story has room for all temporaries.
const MOST_EXPRESSIONS: usize = 1000;
/// How much of an expression its placeholder's name keeps.
const LONGEST_PLACEHOLDER: usize = 24;

pub(super) struct Texts<'t> {
    source: &'t Source,
    plain: WordingId,
    emphasised: WordingId,
}

impl<'t> Texts<'t> {
    pub fn new(source: &'t Source, builder: &mut Builder) -> Self {
        let wordings = &mut builder.story.wordings;
        Self { source, plain: wordings.push(Box::new(AsLuaWrites)), emphasised: wordings.push(Box::new(Emphasised)) }
    }

    /// The texts of one element. It emits what works out their expressions, in order.
    pub fn lower<const N: usize>(
        &self,
        tag: Tag,
        texts: [Option<&Excerpt<'_>>; N],
        builder: &mut Builder,
    ) -> [Option<Text>; N] {
        let mut expressions = 0;
        texts.map(|text| Some(self.text(tag, text?, &mut expressions, builder)))
    }

    fn text(&self, tag: Tag, text: &Excerpt<'_>, expressions: &mut usize, builder: &mut Builder) -> Text {
        if !text.has_tags && !text.text.contains("${") {
            return Text::Constant(builder.str(&text.text));
        }
        let (mut pieces, mut words, mut names, mut rest) = (Vec::new(), String::new(), HashSet::default(), &*text.text);
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                words.extend([before, "${"]);
                rest = after;
                continue;
            }
            let refuse = |message: String, hint: &str| {
                let opening = text.locate(self.source, &rest[before.len()..][..2]);
                Fault::error(tag.blame(self.source, opening), message).hint(hint)
            };
            let Some((code, after)) = after.split_once('}') else {
                builder
                    .report(refuse("This `${` is never closed.".into(), "End it with `}`. To show `${`, write `$${`."));
                break;
            };
            *expressions += 1;
            if *expressions > MOST_EXPRESSIONS {
                builder.report(refuse(format!("This text has over {MOST_EXPRESSIONS} expressions."), "Split it up."));
                break;
            }
            words.push_str(before);
            if !words.is_empty() {
                pieces.push(Piece::Words(builder.str(&std::mem::take(&mut words))));
            }
            let value = Code::new(self.source, tag, text, code.trim()).shown(*expressions, builder);
            pieces.push(Piece::Value { name: builder.str(&placeholder(code, &mut names)), value });
            rest = after;
        }
        words.push_str(rest);
        if pieces.is_empty() && !text.has_tags {
            return Text::Constant(builder.str(&words));
        }
        if !words.is_empty() {
            pieces.push(Piece::Words(builder.str(&words)));
        }
        let wording = if text.has_tags { self.emphasised } else { self.plain };
        Text::Computed(builder.story.templates.push(Template { pieces: pieces.into(), wording }))
    }
}

/// What a translator calls the expression: `coins` for `userdata.coins`, and `name_upper` for `userdata.name:upper()`.
fn placeholder(code: &str, taken: &mut HashSet<String>) -> String {
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !matches!(*word, "" | "userdata"));
    let mut name = words.take(3).collect::<Vec<_>>().join("_");
    name.truncate(name.floor_char_boundary(LONGEST_PLACEHOLDER));
    if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        name = "value".to_owned();
    }
    while !taken.insert(name.clone()) {
        name = format!("{name}_{}", taken.len() + 1);
    }
    name
}
