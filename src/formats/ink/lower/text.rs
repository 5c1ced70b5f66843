//! Words, glue and tags. What a source line shows is one [`Line`], with a placeholder for each pair of braces.

use std::borrow::Cow;

use super::Lowering;
use crate::formats::ink::syntax::{Choice, ExpressionKind, Part};
use crate::source::Span;
use crate::story::{
    Builder, Details, ExprId, Line, LineId, Op, Out, Piece, Str, Style, StyleId, Template, Text, Trouble, Value,
    Wording, WordingId, tidy,
};

const BLANKS: [char; 2] = [' ', '\t'];

/// What is sure of the output at the next instruction. Later kinds know more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Known {
    Nothing,
    /// A line break would change nothing.
    Broken,
    /// Nor would white space.
    Empty,
}

/// What the text is a part of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Line,
    Option,
    Tag,
    String,
}

struct AsInkPrints;

impl Wording for AsInkPrints {
    fn write(&self, value: &Value, text: &mut String) -> Result<(), Trouble> {
        value.write_narrow(text);
        Ok(())
    }
}

pub(super) fn looks(builder: &mut Builder) -> (StyleId, WordingId) {
    let style = builder.style(Style { has_inline_tags: true, ..Style::default() }, None);
    (style, builder.story.wordings.push(Box::new(AsInkPrints)))
}

/// Whether the part may leave its line, so that the words after it are a line of their own.
fn interrupts(part: &Part) -> bool {
    match part {
        Part::Divert(_) | Part::Block(_) | Part::LineBreak | Part::Space => true,
        Part::Conditional(_) | Part::Sequence(_) => part.branches().flatten().any(interrupts),
        Part::Words(_) | Part::Glue | Part::Tag | Part::Print(_) => false,
    }
}

fn is_tag(part: &Part) -> bool {
    matches!(part, Part::Tag)
}

fn split_at_tags(content: &[Part]) -> (&[Part], &[Part]) {
    content.split_at(content.iter().position(is_tag).unwrap_or(content.len()))
}

impl<'a> Lowering<'a> {
    /// Gives the first line that it has words in.
    pub(super) fn content(&mut self, mut content: &'a [Part]) -> Option<LineId> {
        let mut first = None;
        loop {
            let (shown, rest) = content.split_at(content.iter().position(interrupts).unwrap_or(content.len()));
            first = first.or(self.tagged(shown));
            let [interruption, rest @ ..] = rest else { return first };
            self.part(interruption);
            content = rest;
        }
    }

    /// The words before a choice's square brackets and those within or after them, as one line where that can be.
    pub(super) fn choice_text(&mut self, start: &'a [Part], rest: &'a [Part]) -> Option<LineId> {
        if start.is_empty() {
            return self.content(rest);
        }
        let shared_lines = std::mem::replace(&mut self.flow.shares_lines, true);
        let line = match self.joined(start, rest) {
            Some((parts, tags)) => self.shown(&parts, tags),
            None => self.content(start).or(self.content(rest)),
        };
        self.flow.shares_lines = shared_lines;
        line
    }

    fn joined(&self, start: &'a [Part], rest: &'a [Part]) -> Option<(Vec<&'a Part>, Vec<String>)> {
        let (mut parts, mut tags) = (Vec::with_capacity(start.len() + rest.len()), Vec::new());
        for content in [start, rest] {
            let (words, own_tags) = split_at_tags(content);
            parts.extend(words);
            tags.extend(self.constant_tags(own_tags)?);
        }
        // A tag can be put off past words, but not past glue or a function, which may have tags too.
        if start.iter().any(is_tag) && !rest.is_empty() {
            self.only_words(parts.iter().copied())?;
        }
        (!parts.iter().any(|part| interrupts(part))).then_some((parts, tags))
    }

    /// The option's line, if nothing in it is worked out.
    pub(super) fn plain_option(&mut self, choice: &'a Choice) -> Option<LineId> {
        let [(start, start_tags), (rest, rest_tags)] =
            [&choice.start, &choice.only_offered].map(|it| split_at_tags(it));
        let words = self.only_words(start.iter().chain(rest))?;
        let mut tags = self.constant_tags(start_tags)?;
        tags.append(&mut self.constant_tags(rest_tags)?);
        let Some(span) = self.span_of(start.iter().chain(rest)).filter(|_| !words.trim_matches(BLANKS).is_empty())
        else {
            return Some(if tags.is_empty() { self.blank("") } else { self.stock(Text::default(), tags) });
        };
        let is_shared = self.flow.shares_lines || !choice.start.is_empty();
        Some(self.line(span, is_shared, tags, |this| Text::Constant(this.builder.str(words.trim_matches(BLANKS)))))
    }

    fn tagged(&mut self, content: &'a [Part]) -> Option<LineId> {
        if content.is_empty() {
            return None;
        }
        let (words, tags) = split_at_tags(content);
        let constant_tags = self.constant_tags(tags).filter(|_| tags.is_empty() || self.within != Within::Tag);
        let are_computed = constant_tags.is_none();
        let line = match words {
            [] => self.shown(&[], constant_tags.unwrap_or_default()),
            [only] => self.shown(&[only], constant_tags.unwrap_or_default()),
            _ => self.shown(&words.iter().collect::<Vec<_>>(), constant_tags.unwrap_or_default()),
        };
        if are_computed {
            tags.split(is_tag).skip(1).for_each(|tag| self.computed_tag(tag));
        }
        line
    }

    fn computed_tag(&mut self, tag: &'a [Part]) {
        if self.within == Within::Tag {
            self.output_op(Out::Tag);
            self.output_op(Out::Capture);
            self.content(tag);
            return;
        }
        // Glue at the end of a tag holds the line that the tag is on.
        let is_blank =
            |part: &Part| matches!(part, Part::Words(words) if self.text(*words).trim_matches(BLANKS).is_empty());
        let is_glued = matches!(tag.iter().rfind(|part| !is_blank(part)), Some(Part::Glue));
        if is_glued {
            self.output_op(Out::Glue);
        }
        self.output_op(Out::Capture);
        self.captured(Within::Tag, |this| this.content(tag));
        self.output_op(Out::Tag);
    }

    /// Lowers what goes into a capture, which leaves the output as it is.
    pub(super) fn captured<T>(&mut self, within: Within, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.within, self.output);
        (self.within, self.output) = (within, Known::Nothing);
        let lowered = lower(self);
        (self.within, self.output) = outer;
        lowered
    }

    /// The content starts with a tag, or is empty.
    pub(super) fn constant_tags(&self, content: &[Part]) -> Option<Vec<String>> {
        if content.is_empty() {
            return Some(Vec::new());
        }
        let mut tags = Vec::with_capacity(content.len() / 2);
        for tag in content.split(is_tag).skip(1) {
            tags.extend(Some(tidy(&self.only_words(tag)?).into_owned()).filter(|tag| !tag.is_empty()));
        }
        Some(tags)
    }

    pub(super) fn only_words<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> Option<Cow<'a, str>> {
        let mut text = Cow::Borrowed("");
        for part in parts {
            let Part::Words(words) = part else { return None };
            text += self.text(*words);
        }
        Some(text)
    }

    /// From the first of the parts to the last, without white space at either end.
    pub(super) fn span_of<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> Option<Span> {
        let mut spans = parts.into_iter().filter_map(Part::span).filter_map(|span| {
            let (text, trimmed) = (self.text(span), self.text(span).trim_start_matches(BLANKS));
            let start = span.start + (text.len() - trimmed.len()) as u32;
            Some(Span { start, end: start + trimmed.trim_end_matches(BLANKS).len() as u32, ..span })
                .filter(|it| it.start < it.end)
        });
        let first = spans.next()?;
        Some(first.to(spans.last().unwrap_or(first)))
    }

    /// Parts that stay within their line, and the tags after them.
    fn shown(&mut self, parts: &[&'a Part], tags: Vec<String>) -> Option<LineId> {
        let is_blank =
            |part: &Part| matches!(part, Part::Words(words) if self.text(*words).trim_matches(BLANKS).is_empty());
        if !parts.iter().any(|part| matches!(part, Part::Words(_)) && !is_blank(part)) {
            parts.iter().for_each(|part| self.part(part));
            self.bare_tags(tags);
            return None;
        }
        // A translator has no use for the glue and the white space at the edges, and must not lose them.
        let is_inner = |part: &&Part| !matches!(part, Part::Glue) && !is_blank(part);
        let first = parts.iter().position(is_inner)?;
        let end = if self.is_in_function() {
            parts.iter().rposition(|it| !matches!(it, Part::Glue))?
        } else {
            parts.iter().rposition(is_inner)?
        } + 1;
        let ends_in_glue = parts[end..].iter().any(|part| matches!(part, Part::Glue));
        let (own_tags, later_tags) = if ends_in_glue { (Vec::new(), tags) } else { (tags, Vec::new()) };

        parts[..first].iter().for_each(|part| self.part(part));
        let line = self.worded(&parts[first..end], own_tags);
        parts[end..].iter().for_each(|part| self.part(part));
        self.bare_tags(later_tags);
        line
    }

    fn bare_tags(&mut self, tags: Vec<String>) {
        if !tags.is_empty() {
            let line = self.stock(Text::default(), tags);
            self.output_op(Out::Append(line, 0));
        }
    }

    fn worded(&mut self, parts: &[&'a Part], tags: Vec<String>) -> Option<LineId> {
        let span = self.span_of(parts.iter().copied())?;
        let edge = |part: Option<&&Part>| if let Some(Part::Words(words)) = part { self.text(*words) } else { "" };
        let (first, last) = (edge(parts.first()), edge(parts.last()));
        let before = &first[..first.len() - first.trim_start_matches(BLANKS).len()];
        // A function that ends drops white space, unless it is of a piece with words.
        let after = if self.is_in_function() { "" } else { &last[last.trim_end_matches(BLANKS).len()..] };

        self.white_space(before);
        let line =
            self.line(span, self.flow.shares_lines, tags, |this| this.template(parts, before.len(), after.len()));
        let mut gaps = 0;
        for part in parts {
            if self.is_gap(part) {
                self.builder.at = span;
                self.output_op(Out::Append(line, gaps));
                self.part(part);
                gaps += 1;
            }
        }
        self.builder.at = span;
        self.output_op(Out::Append(line, gaps));
        self.white_space(after);
        Some(line)
    }

    /// A line that is lowered more than once may mean other variables each time, so it has no values of its own.
    fn is_gap(&self, part: &Part) -> bool {
        match part {
            Part::Words(_) => false,
            Part::Print(value) => self.survey.acts(value) || self.flow.takes_references,
            _ => true,
        }
    }

    /// Without so many bytes at its start and at its end.
    fn template(&mut self, parts: &[&'a Part], before: usize, after: usize) -> Text {
        let are_words = |a: &&Part, b: &&Part| matches!((a, b), (Part::Words(_), Part::Words(_)));
        let (mut pieces, mut names) = (Vec::new(), Unique::default());
        let mut groups = parts.chunk_by(are_words).peekable();
        while let Some(group) = groups.next() {
            let piece = match (self.only_words(group.iter().copied()), group[0]) {
                (Some(words), _) => {
                    let start = if pieces.is_empty() { before } else { 0 };
                    let end = words.len() - if groups.peek().is_none() { after } else { 0 };
                    let words = self.builder.str(&words[start..end]);
                    if group.len() == parts.len() {
                        return Text::Constant(words);
                    }
                    Piece::Words(words)
                }
                (None, part) => {
                    let name = self.builder.str(&names.make(self.placeholder(part)));
                    if !matches!(part, Part::Print(value) if matches!(value.kind, ExpressionKind::Name(_))) {
                        let written = part.span().map_or_else(|| self.builder.str("<>"), Str::from);
                        self.builder.story.placeholders.push((self.builder.story.templates.next_id(), name, written));
                    }
                    match part {
                        Part::Print(value) if !self.is_gap(part) => Piece::Value { name, value: self.value(value) },
                        _ => Piece::Gap { name },
                    }
                }
            };
            pieces.push(piece);
        }
        self.computed(pieces.into())
    }

    fn computed(&mut self, pieces: Box<[Piece]>) -> Text {
        Text::Computed(self.builder.story.templates.push(Template { pieces, wording: self.wording }))
    }

    /// What a translator sees in the part's place.
    fn placeholder(&self, part: &Part) -> &'a str {
        match part {
            Part::Print(value) => match value.kind {
                ExpressionKind::Name(name) | ExpressionKind::Call(name, _) => {
                    self.text(self.script.references[name].path)
                }
                _ => "value",
            },
            Part::Conditional(_) => "if",
            Part::Sequence(_) => "alternatives",
            _ => "glue",
        }
    }

    #[inline]
    fn line(&mut self, span: Span, is_shared: bool, tags: Vec<String>, text: impl FnOnce(&mut Self) -> Text) -> LineId {
        let known = if is_shared { self.made.lines.get(&span).copied() } else { None };
        if let Some(line) = known.filter(|&line| self.builder.story[line].tags() == tags) {
            return line;
        }
        self.builder.at = span;
        // A string may be compared, and a tag is for the game.
        let untranslated = matches!(self.within, Within::Tag | Within::String)
            || self.survey.places[self.flow.place].prints_into_strings;
        let details =
            (untranslated || !tags.is_empty()).then(|| Box::new(Details { tags, untranslated, ..Details::default() }));
        let line = Line { text: text(self), style: self.style, span, details, ..Line::default() };
        let line = self.builder.story.lines.push(line);
        if is_shared {
            self.made.lines.insert(span, line);
        }
        line
    }

    /// A line with none of the writer's words.
    fn stock(&mut self, text: Text, tags: Vec<String>) -> LineId {
        let details = Some(Box::new(Details { tags, stock: true, ..Details::default() }));
        self.builder.story.lines.push(Line {
            text,
            style: self.style,
            span: self.builder.at,
            details,
            ..Line::default()
        })
    }

    pub(super) fn blank(&mut self, blanks: &'a str) -> LineId {
        if let Some(&line) = self.made.blanks.get(blanks) {
            return line;
        }
        let text = Text::Constant(self.builder.str(blanks));
        let line = self.stock(text, Vec::new());
        self.made.blanks.insert(blanks, line);
        line
    }

    fn white_space(&mut self, blanks: &'a str) {
        if !blanks.is_empty() && self.output != Known::Empty && !self.is_silent() {
            let line = self.blank(blanks);
            self.emit(Op::Output(Out::Append(line, 0)));
        }
    }

    pub(super) fn line_break(&mut self) {
        if self.output == Known::Nothing && !self.is_silent() {
            self.output_op(Out::Break);
            self.output = Known::Broken;
        }
    }

    /// All that a function without words would show is dropped again when it ends.
    fn is_silent(&self) -> bool {
        self.within == Within::Line && self.is_in_function() && !self.survey.places[self.flow.place].prints
    }

    #[inline]
    pub(super) fn output_op(&mut self, out: Out) {
        self.emit(Op::Output(out));
        self.output = Known::Nothing;
    }

    fn part(&mut self, part: &'a Part) {
        if let Some(span) = part.span() {
            self.builder.at = span;
        }
        match part {
            Part::Words(blanks) => self.white_space(self.text(*blanks)),
            Part::Space => self.white_space(" "),
            Part::LineBreak => self.line_break(),
            Part::Glue => self.output_op(Out::Glue),
            Part::Print(value) => {
                let value = self.value(value);
                self.print(value);
            }
            Part::Conditional(conditional) => self.conditional(conditional),
            Part::Sequence(sequence) => self.sequence(sequence),
            Part::Block(lines) => self.block(lines),
            Part::Divert(divert) => self.divert(divert),
            Part::Tag => {}
        }
    }

    fn print(&mut self, value: ExprId) {
        if self.known(value) == Some(&Value::Null) {
            return;
        }
        let line = self.made.printers.get(&value).copied().unwrap_or_else(|| {
            let name = self.builder.str("value");
            let text = self.computed([Piece::Value { name, value }].into());
            let line = self.stock(text, Vec::new());
            self.made.printers.insert(value, line);
            line
        });
        self.output_op(Out::Append(line, 0));
    }

    /// A line of nothing but words, which most are.
    pub(super) fn plain_line(&mut self, span: Span) {
        let line = self.line(span, self.flow.shares_lines, Vec::new(), |_| Text::Constant(span.into()));
        self.output_op(Out::Append(line, 0));
        self.line_break();
    }
}

/// Tells equal names apart by numbering the later ones.
#[derive(Default)]
pub(super) struct Unique<'a>(foldhash::HashMap<&'a str, usize>);

impl<'a> Unique<'a> {
    pub fn make(&mut self, name: &'a str) -> Cow<'a, str> {
        let count = self.0.entry(name).or_default();
        *count += 1;
        if *count == 1 { name.into() } else { format!("{name} {count}").into() }
    }
}
