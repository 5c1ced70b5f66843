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
        } else if may_name_its_speaker(&speech.text) {
            (self.text(&filled, all.clone(), Part::Speaker), self.text(&filled, all, Part::Speech))
        } else {
            (Text::default(), self.text(&filled, all, Part::Whole))
        };
        let line = self.line(speech, speaker, text, is_before_options);
        self.builder.emit(Op::Say(line));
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
        let (mut parts, mut from) = (Vec::new(), 0);
        for (range, value) in &text.values {
            parts.extend([self.builder.constant(&text.written[from..range.start]), self.expression(value)]);
            from = range.end;
        }
        parts.push(self.builder.constant(&text.written[from..]));
        let whole = if from == 0 { parts[0] } else { self.joined(&parts) };
        let whole = self.stored(whole);
        self.cue(Cue::Command(whole));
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
        if signs(text, *b"[[").next().is_some() {
            let (mut sample, mut from) = (String::new(), 0);
            for (range, _) in &text.values {
                sample.extend([&text.written[from..range.start], "0"]);
                from = range.end;
            }
            if let Some(message) = self.proofreader.fault(&(sample + &text.written[from..])) {
                let fault = Fault::warning(self.node.source.span(text.written), message);
                self.builder.report(
                    fault.hint("Markup looks like `[b]this[/b]`, or `[pause/]`. To show a bracket, write `\\[`."),
                );
            }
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

/// Whether it has markup, and after that a colon outside any marker, or a `character` marker.
fn may_name_its_speaker(text: &syntax::Text<'_>) -> bool {
    let Some((first, b'[')) = signs(text, *b":[").next() else { return false };
    text.written[first..].contains("[character") || signs(text, *b"::").next().is_some()
}
