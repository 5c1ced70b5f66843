//! Everything that a player reads is a line: narration, speech, a heading, an option, or a part of one of these.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Compiled, ExprId, Markup, Str, StyleId, TemplateId, Trouble, Value, WordingId};
use crate::source::Span;

/// One unit of text for checking and translating. It belongs to the block that was open when it was added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub text: Text,
    /// Empty for narration.
    pub speaker: Text,
    pub style: StyleId,
    pub span: Span,
    pub details: Option<Box<Details>>,
}

/// What few lines have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    /// The writer's own id.
    pub id: Option<Str>,
    /// The text as written, where a table or tidying has changed it. Ids are made from this, so they suit any table.
    pub written: Option<Str>,
    /// The tags that it always has.
    pub tags: Vec<String>,
    /// The engine's own words, such as "Taken.": never reported as unseen, and no sign of which story this is.
    pub stock: bool,
    /// The writer wants it as it is in every language.
    pub untranslated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Text {
    /// Shown just as it is.
    Constant(Str),
    Computed(TemplateId),
}

impl Default for Text {
    fn default() -> Self {
        Text::Constant(Str::default())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub pieces: Box<[Piece]>,
    pub wording: WordingId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Piece {
    Words(Str),
    /// `name` is the placeholder that a translator sees: short, and unique in the template unless the value recurs.
    Value {
        name: Str,
        value: ExprId,
    },
    /// A placeholder for what other instructions append between two [parts](Template::part). Gaps keep their order.
    Gap {
        name: Str,
    },
}

impl Template {
    /// The pieces that follow so many gaps, up to the next; and whether they are the last.
    pub fn part(&self, gaps: u32) -> (&[Piece], bool) {
        let mut parts = self.pieces.split(|piece| matches!(piece, Piece::Gap { .. }));
        (parts.nth(gaps as usize).unwrap_or_default(), parts.next().is_none())
    }
}

/// A format's way of turning a template into the text that is shown.
pub(crate) trait Wording: Send + Sync {
    /// Appends the value of a placeholder.
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble>;

    /// Tidies the text once all its pieces are joined.
    fn finish(&self, text: String) -> Finished {
        Finished { text, ..Finished::default() }
    }

    /// The wording for a translation, if it depends on the language.
    fn in_language(&self, _language: &str) -> Option<Box<dyn Wording>> {
        None
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Finished {
    pub text: String,
    pub tags: Vec<String>,
    pub markup: Vec<Markup>,
}

/// How a line is set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub struct Style {
    /// The colour, if it has one.
    pub colour: Option<Colour>,
    /// Whether only its quotations take the colour, if it has any.
    pub colours_quotations: bool,
    /// Whether it is the question before the options, set off by a blank line.
    pub question: bool,
    /// Whether an interactive host waits for a key or a click after it.
    pub cut: bool,
    /// Whether `<i>` and the like stand in its text for emphasis; see [`Line::emphasised`](crate::Line::emphasised).
    #[serde(skip)]
    pub has_inline_tags: bool,
}

/// The colour of a line. The six named ones are the host's to choose, so that they suit its background.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Colour {
    /// Blue.
    Blue,
    /// Cyan.
    Cyan,
    /// Green.
    Green,
    /// Purple.
    Purple,
    /// Red.
    Red,
    /// Yellow.
    Yellow,
    /// Red, green and blue parts, in sRGB.
    Rgb(u8, u8, u8),
}

/// Makes a line a title that is shown alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Heading {
    pub timeout_ms: u64,
    pub picture: Option<Arc<str>>,
}

impl Line {
    pub fn tags(&self) -> &[String] {
        self.details.as_ref().map_or(&[], |details| &details.tags)
    }

    /// Whether nothing in it is computed.
    #[inline]
    pub fn is_constant(&self) -> bool {
        matches!((self.speaker, self.text), (Text::Constant(_), Text::Constant(_)))
    }

    pub fn is_stock(&self) -> bool {
        self.details.as_ref().is_some_and(|details| details.stock)
    }
}

impl Compiled {
    /// The line's text as its source has it.
    pub fn written(&self, line: &Line) -> std::borrow::Cow<'_, str> {
        let written = line.details.as_ref().and_then(|details| details.written);
        self.outline(written.map_or(line.text, Text::Constant))
    }

    /// The text as the writer would know it, with `{name}` for each computed part.
    pub fn outline(&self, text: Text) -> std::borrow::Cow<'_, str> {
        match text {
            Text::Constant(words) => self[words].into(),
            Text::Computed(template) => (self[template].pieces.iter())
                .flat_map(|piece| match *piece {
                    Piece::Words(words) => ["", &self[words], ""],
                    Piece::Value { name, .. } | Piece::Gap { name } => ["{", &self[name], "}"],
                })
                .collect(),
        }
    }
}

/// Without the ASCII characters at either end that pass the test.
#[inline]
pub(crate) fn trim_bytes(text: &str, is_trimmed: impl Fn(u8) -> bool) -> &str {
    let end = text.bytes().rposition(|byte| !is_trimmed(byte)).map_or(0, |last| last + 1);
    &text[text.bytes().take(end).position(|byte| !is_trimmed(byte)).unwrap_or(end)..end]
}

/// Whether it has a control character, or two spaces together.
fn is_untidy(text: &[u8]) -> bool {
    const STEP: usize = 16;
    // Without an early way out, all of a stretch's bytes are looked at in one step.
    let within = |stretch: &[u8]| {
        let pairs = stretch.iter().zip(stretch.get(1..).unwrap_or_default());
        pairs.fold(false, |found, (&a, &b)| found | (a < b' ') | (b < b' ') | ((a == b' ') & (b == b' ')))
    };
    let Some(last) = text.last_chunk::<{ STEP + 1 }>() else { return within(text) };
    let stretches = text.array_windows::<{ STEP + 1 }>().step_by(STEP);
    stretches.chain([last]).any(|stretch| within(stretch))
}

/// With one space for each run of blanks, and none at either end of a line.
pub(crate) fn tidy(text: &str) -> std::borrow::Cow<'_, str> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let text = trim_bytes(text, |byte| matches!(byte, b' ' | b'\t'));
    if !is_untidy(text.as_bytes()) {
        return text.into();
    }
    let tidy_line = |line: &str| line.split(BLANKS).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    text.split('\n').map(tidy_line).collect::<Vec<_>>().join("\n").into()
}
