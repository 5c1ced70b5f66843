//! The words within code, as templates and lines.

use foldhash::HashMap;

use super::Lowering;
use super::code::Origin;
use crate::formats::yack::code::sentence::{self, Context};
use crate::formats::yack::code::term::{Call, Part, Sentence, Term};
use crate::formats::yack::text::Joined;
use crate::story::{Details, ExprId, Line, Op, Piece, Template, Text};

struct Reading<'r, 'a>(&'r mut Lowering<'a>, &'r Origin<'r>);

impl Context for Reading<'_, '_> {
    fn is_pinned(&self, call: &Call<'_>) -> bool {
        self.0.pinned(call.written).is_some()
    }

    fn entry(&mut self, id: &str, call: &Call<'_>) -> Option<String> {
        self.0.expect_in_table(id, self.1.span(call.written));
        self.0.table.as_ref()?.get(id).map(str::to_owned)
    }
}

impl Lowering<'_> {
    pub(super) fn find_sentences(&mut self, term: &mut Term<'_>, is_shown: bool, origin: &Origin<'_>) {
        sentence::find(term, is_shown, &mut Reading(self, origin));
    }

    /// Emits what works out the sentence's values, in order.
    pub(super) fn pieces(&mut self, sentence: &Sentence<'_>, origin: &Origin<'_>) -> Box<[Piece]> {
        let has_effects = |part: &Part<'_>| matches!(part, Part::Value(_, term) if !term.is_pure());
        let last_effect = sentence.parts.iter().rposition(has_effects).unwrap_or(0);
        let mut uses = HashMap::<&str, usize>::default();
        let mut pieces = Vec::with_capacity(sentence.parts.len());
        for (index, part) in sentence.parts.iter().enumerate() {
            pieces.push(match part {
                Part::Words(words) => Piece::Words(self.builder.str(words)),
                Part::Value(name, term) => {
                    let value = self.term(term, origin);
                    let value = if index < last_effect { self.keep(value) } else { value };
                    // No part of a variable's name starts with a digit, so this cannot be another's.
                    let name = match uses.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                        1 => self.builder.str(name),
                        count => self.builder.str(&format!("{name}.{count}")),
                    };
                    Piece::Value { name, value }
                }
            });
        }
        pieces.into()
    }

    /// The value of a sentence that is only a part of some code.
    pub(super) fn compose(&mut self, sentence: &Sentence<'_>, origin: &Origin<'_>) -> ExprId {
        let result = self.temporary();
        let text = match sentence.constant() {
            Some(words) => Text::Constant(self.builder.str(words)),
            None => {
                let pieces = self.scoped(|this| this.pieces(sentence, origin));
                let wording = self.builder.story.wordings.push(Box::new(Joined));
                Text::Computed(self.builder.story.templates.push(Template { pieces, wording }))
            }
        };
        let id = sentence.id.as_ref().map(|id| self.builder.str(id));
        let details = id.map(|id| Box::new(Details { id: Some(id), ..Details::default() }));
        let line = Line { text, speaker: self.speaker, span: self.builder.at, details, ..Line::default() };
        let line = self.builder.story.lines.push(line);
        self.builder.emit(Op::Compose(result, line));
        self.builder.read(result)
    }
}
