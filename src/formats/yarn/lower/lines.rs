//! Lines, options and commands as text.

use std::ops::Range;

use foldhash::HashMap;

use super::Lowering;
use crate::formats::yarn::markup::{Part, signs, speakers_colon, unescaped};
use crate::formats::yarn::syntax::{self, Speech};
use crate::source::Fault;
use crate::story::{Cue, Details, ExprId, Line, LineId, Op, Piece, Template, Text};

/// A text whose values have been worked out.
struct Filled<'t, 'a> {
    text: &'t syntax::Text<'a>,
    values: Vec<ExprId>,
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn say(&mut self, speech: &Speech<'a>, is_before_options: bool) {
        let filled = self.fill(&speech.text);
        let (written, all) = (speech.text.written, 0..speech.text.written.len());
        let (speaker, text) = if let Some(colon) = speakers_colon(&speech.text) {
            let (name, words) =
                (0..written[..colon].trim_end().len(), all.end - written[colon + 1..].trim_start().len()..all.end);
            (self.text(&filled, name, Part::Whole), self.text(&filled, words, Part::Whole))
        } else if let Some(name) = self.marked_speaker(&filled) {
            (name, self.text(&filled, all, Part::Speech))
        } else {
            (Text::default(), self.text(&filled, all, Part::Whole))
        };
        let line = self.line(speech, speaker, text, is_before_options);
        self.builder.emit(Op::Say(line));
    }

    /// The speaker of a line that has markup before its colon, or a `character` marker.
    fn marked_speaker(&mut self, filled: &Filled<'_, 'a>) -> Option<Text> {
        signs(filled.text, *b"[[").next()?;
        let wording = &self.builder.story[self.wordings[Part::Speaker as usize]];
        let [name, other] = ["0", "1"].map(|value| wording.finish(sample(filled.text, value)).text);
        if name != other {
            return Some(self.text(filled, 0..filled.text.written.len(), Part::Speaker));
        }
        (!name.is_empty()).then(|| Text::Constant(self.builder.str(&name)))
    }

    pub(super) fn option(&mut self, speech: &Speech<'a>) -> LineId {
        let filled = self.fill(&speech.text);
        let text = self.text(&filled, 0..speech.text.written.len(), Part::Whole);
        self.line(speech, Text::default(), text, false)
    }

    pub(super) fn command(&mut self, text: &syntax::Text<'a>) {
        if self.set_saliency(text.written) {
            return;
        }
        let mut parts = Vec::new();
        for (index, words) in text.words().enumerate() {
            parts.push(self.builder.constant(words));
            parts.extend(text.values.get(index).map(|(_, value)| self.expression(value)));
        }
        let whole = if text.values.is_empty() { parts[0] } else { self.joined(&parts) };
        let whole = self.stored(whole);
        self.builder.cue(Cue::Command(whole));
    }

    fn line(&mut self, speech: &Speech<'a>, speaker: Text, text: Text, is_before_options: bool) -> LineId {
        let details = (is_before_options || !speech.tags.is_empty()).then(|| {
            let shadowed = speech.tag("shadow:").map(|tag| tag.replacen("shadow", "line", 1));
            let id = shadowed.as_deref().or(speech.tag("line:")).map(|id| self.builder.str(id));
            let own = speech.tags.iter().copied().filter(|tag| !tag.starts_with("line:"));
            let added = (is_before_options && !speech.tags.contains(&"lastline")).then_some("lastline");
            Box::new(Details { id, tags: own.chain(added).map(str::to_owned).collect(), ..Details::default() })
        });
        self.builder.story.lines.push(Line { text, speaker, span: self.builder.at, details, ..Line::default() })
    }

    fn fill<'t>(&mut self, text: &'t syntax::Text<'a>) -> Filled<'t, 'a> {
        if let Some(message) = signs(text, *b"[[").next().and_then(|_| self.proofreader.fault(&sample(text, "0"))) {
            let hint = "Markup looks like `[b]this[/b]`, or `[pause/]`. To show a bracket, write `\\[`.";
            self.builder.report(Fault::warning(self.node.source.span(text.written), message).hint(hint));
        }
        Filled { text, values: text.values.iter().map(|(_, value)| self.expression(value)).collect() }
    }

    /// Of a range of the text that cuts through no value.
    fn text(&mut self, Filled { text, values }: &Filled<'_, 'a>, range: Range<usize>, part: Part) -> Text {
        let words = &text.written[range.clone()];
        let mut values = text.values.iter().zip(values).filter(|((at, _), _)| range.contains(&at.start)).peekable();
        if values.peek().is_none() && !signs(text, *b"[[").any(|(at, _)| range.contains(&at)) {
            return Text::Constant(if words.contains('\\') {
                self.builder.str(&unescaped(words))
            } else {
                self.builder.str(words)
            });
        }
        let (mut pieces, mut from, mut named) = (Vec::new(), range.start, HashMap::default());
        for ((at, _), &value) in values {
            let written = text.written[at.start + 1..at.end - 1].trim();
            // Two rolls of `{dice(6)}` are two placeholders.
            let name = if *named.entry(written).or_insert(value) != value || written.contains(['{', '}']) {
                self.builder.str(&(pieces.len() / 2 + 1).to_string())
            } else {
                self.builder.str(written)
            };
            pieces
                .extend([Piece::Words(self.builder.str(&text.written[from..at.start])), Piece::Value { name, value }]);
            from = at.end;
        }
        pieces.push(Piece::Words(self.builder.str(&text.written[from..range.end])));
        let template = Template { pieces: pieces.into(), wording: self.wordings[part as usize] };
        Text::Computed(self.builder.story.templates.push(template))
    }
}

/// The text with this for each of its values.
fn sample(text: &syntax::Text<'_>, value: &str) -> String {
    text.words().collect::<Vec<_>>().join(value)
}
