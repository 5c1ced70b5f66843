//! Text with `${…}` in it, as templates.

use foldhash::HashSet;

use super::code::Code;
use super::excerpt::Excerpt;
use super::syntax::Tag;
use crate::source::{Fault, Source};
use crate::story::{Builder, Piece, Template, Text, Trouble, Value, Wording, WordingId};

/// Each may need a temporary, and every state of the story has room for all temporaries.
const MOST_EXPRESSIONS: usize = 1000;
/// How much of an expression its placeholder's name keeps.
const LONGEST_PLACEHOLDER: usize = 24;

pub(super) struct Texts<'t> {
    source: &'t Source,
    wording: WordingId,
}

impl<'t> Texts<'t> {
    pub fn new(source: &'t Source, builder: &mut Builder) -> Self {
        Self { source, wording: builder.story.wordings.push(Box::new(AsLuaWrites)) }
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
        if !text.text.contains("${") {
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
        if pieces.is_empty() {
            return Text::Constant(builder.str(&words));
        }
        if !words.is_empty() {
            pieces.push(Piece::Words(builder.str(&words)));
        }
        Text::Computed(builder.story.templates.push(Template { pieces: pieces.into(), wording: self.wording }))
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

/// Writes values as Lua's `tostring` does.
struct AsLuaWrites;

impl Wording for AsLuaWrites {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        match value {
            Value::Null => text.push_str("nil"),
            Value::Float(x) => text.push_str(&float(*x)),
            Value::String(string) => text.push_str(string),
            Value::Table(_) => return Err(Trouble::Unfit(value.clone(), "text or a number")),
            Value::Bool(_) | Value::Integer(_) | Value::List(_) | Value::Target(_) => text.push_str(&value.to_string()),
        }
        Ok(())
    }
}

/// C's `%.14g`, with `.0` after what would look like an integer.
fn float(x: f64) -> String {
    let scientific = format!("{x:.13e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if !(-4..14).contains(&exponent) {
        return format!("{}e{exponent:+03}", mantissa.trim_end_matches('0').trim_end_matches('.'));
    }
    let plain = format!("{x:.*}", (13 - exponent) as usize);
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    format!("{whole}.{:0<1}", fraction.trim_end_matches('0'))
}
