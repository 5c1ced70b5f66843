//! The texts of speech and options. All but `$code` are finished here, so that play only borrows them.

use foldhash::HashSet;

use super::Lowering;
use super::code::Shown;
use crate::formats::yack::syntax::Text;
use crate::formats::yack::{scan, text};
use crate::source::Fault;
use crate::source::names::{is_name_char, nfc};
use crate::story::{self, Access, Details, LONGEST_STRING, Line, Op, Piece, Template};

/// Whether it has neither words nor an animation.
pub(super) fn is_silent(line: &Line) -> bool {
    matches!(line.text, story::Text::Constant(words) if words.is_empty())
        && line.details.as_ref().is_none_or(|details| details.tags.is_empty())
}

impl Lowering<'_> {
    pub(super) fn say(&mut self, actor: &str, text: Text<'_>) {
        self.speaker = story::Text::Constant(self.builder.str(&nfc(actor)));
        let line = self.line(text);
        let line = Line { speaker: std::mem::take(&mut self.speaker), ..line };
        if !is_silent(&line) {
            let line = self.builder.story.lines.push(line);
            self.builder.emit(Op::Say(line));
        }
    }

    /// The line must be said or offered by the next instruction, since it may read temporaries.
    #[inline]
    pub(super) fn line(&mut self, text: Text<'_>) -> Line {
        let span = self.builder.at;
        if self.table.is_none() && text.is_shown_as_written() {
            return Line { text: story::Text::Constant(self.source.span(text.raw).into()), span, ..Line::default() };
        }
        let (text, details) = if text.is_code() { self.computed(text) } else { self.constant(text) };
        let has_details = details.id.is_some() || details.written.is_some();
        Line { text, span, details: has_details.then(|| Box::new(details)), ..Line::default() }
    }

    fn constant(&mut self, text: Text<'_>) -> (story::Text, Details) {
        let (written, table) = (text.words(), self.table.clone());
        let entry = text.id().and_then(|id| table.as_ref()?.get(id));
        if table.is_some() {
            let within = text::ids(text.raw).map(|(_, id)| id).filter(|_| entry.is_none());
            text.id().into_iter().chain(within).for_each(|id| self.expect_in_table(id, self.source.span(id)));
        }
        let (words, tags) = text::shown(entry.unwrap_or(&written), table.as_deref());
        if words.len() > LONGEST_STRING.max(written.len()) {
            let message = format!("The text table makes this text longer than {} MiB.", LONGEST_STRING >> 20);
            self.builder.report(Fault::error(self.builder.at, message).hint("Break it into several lines."));
            return Default::default();
        }
        let lone_id = || written.strip_prefix('@').filter(|id| !id.is_empty() && scan::digits(id).1.is_empty());
        let details = Details {
            id: text.id().or_else(lone_id).map(|id| self.builder.str(scan::without_leading_zeros(id))),
            written: (!std::ptr::eq(&*words, &*written)).then(|| self.builder.str(&written)),
            tags,
            stock: false,
            untranslated: entry.unwrap_or(&written).trim_start().starts_with('^'),
        };
        (story::Text::Constant(self.builder.str(&words)), details)
    }

    fn computed(&mut self, text: Text<'_>) -> (story::Text, Details) {
        let written = text.words();
        let (pieces, id, for_null) = match self.text_value(&written[1..], &text.raw[1..]) {
            Shown::Sentence { pieces, id } => (pieces, id, None),
            Shown::Value(value) => {
                let is_variable = written.len() > 1 && written[1..].chars().all(|c| is_name_char(c) || c == '.');
                let name = self.builder.str(if is_variable { &written[1..] } else { "value" });
                ([Piece::Value { name, value }].into(), None, Some((*written).into()))
            }
        };
        let wording =
            self.builder.story.wordings.push(Box::new(text::Computed { for_null, table: self.table.clone() }));
        let template = Template { pieces, wording };
        let id = id.map(|id| self.builder.str(&id));
        let details = Details { id, written: Some(self.builder.str(&written)), ..Details::default() };
        (story::Text::Computed(self.builder.story.templates.push(template)), details)
    }

    /// Other languages print a variable with `{name}`, but here that is an animation.
    pub(super) fn warn_of_tags_that_name_variables(&mut self) {
        let story = &self.builder.story;
        let own_lines = story.lines.0.iter().rev().take_while(|line| line.span.file == self.source.id);
        let tags = own_lines
            .flat_map(|line| line.details.iter().flat_map(|details| &details.tags).map(|tag| (line.span, tag.trim())));
        let named: Vec<_> = tags.filter_map(|(span, tag)| Some((span, *story.variable_ids.get(tag)?))).collect();
        if named.is_empty() {
            return;
        }
        // A name that is only passed to the game may well be an animation's.
        let set: HashSet<_> =
            story.mentions.iter().filter(|it| it.access == Access::Write).map(|it| it.variable).collect();
        for (span, variable) in named.into_iter().filter(|(_, variable)| set.contains(variable)) {
            let name = &self.builder.story[variable].name;
            let message = format!("`{{{name}}}` is an animation tag, so the value of `{name}` is not shown here.");
            let hint = format!(r#"To show it, write the text as code: `$"Before " + {name} + " after."`."#);
            self.builder.report(Fault::warning(span, message).hint(hint));
        }
    }

    /// Warns if there is a table and it lacks the id.
    pub(super) fn expect_in_table(&mut self, id: &str, span: crate::source::Span) {
        if self.table.as_ref().is_some_and(|table| table.get(id).is_none()) {
            let fault = Fault::warning(span, format!("The text table has no entry {id}."));
            self.builder.report(fault.hint(format!("Add a line to it: {id}, a tab, and the text.")));
        }
    }
}
