//! What each stretch of a file is, for colouring.

use super::occurrence::Symbol;
use super::{Document, Range};
use crate::source::Span;
use crate::story::{Note, Piece, Text};

/// What a word is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Text,
    Comment,
    Keyword,
    Speaker,
    Label,
    Variable,
    /// An item, an action or an exit.
    Part,
    File,
}

impl Document {
    /// In order. None overlaps another, or runs over a line's end.
    pub fn tokens(&self) -> Vec<(Range, Kind)> {
        let source = self.source();
        let mut kinds = vec![None; source.text.len()];
        for (span, kind) in self.texts().chain(self.marks()) {
            kinds[span.start as usize..span.end as usize].fill(Some(kind));
        }
        memchr::memchr_iter(b'\n', source.text.as_bytes()).for_each(|at| kinds[at] = None);
        let mut end = 0;
        let runs = kinds.chunk_by(|a, b| a == b).filter_map(|run| {
            end += run.len();
            run[0].map(|kind| (self.ruler().range(source.range(end - run.len(), end)), kind))
        });
        runs.collect()
    }

    /// The words that the player reads, where they stand in the file as they are.
    fn texts(&self) -> impl Iterator<Item = (Span, Kind)> {
        let story = &*self.analysis.story;
        let constant = story.lines.0.iter().filter_map(|line| match line.text {
            Text::Constant(words) => Some(words),
            Text::Computed(_) => None,
        });
        let pieces = story.templates.0.iter().flat_map(|template| template.pieces.iter());
        let computed = pieces.filter_map(|piece| if let Piece::Words(words) = *piece { Some(words) } else { None });
        constant.chain(computed).filter_map(|words| Some((self.source().find(&story[words])?, Kind::Text)))
    }

    /// All but the texts. A later one wins over an earlier.
    pub(super) fn marks(&self) -> Vec<(Span, Kind)> {
        let links = self.analysis.story.links.0.iter().filter(|link| link.span.file == self.file);
        let mut marks: Vec<_> = links.map(|link| (link.span, Kind::Label)).collect();
        marks.extend(self.occurrences().map(|it| match it.symbol {
            Symbol::Block(_) => (it.span, Kind::Label),
            Symbol::Variable(_) | Symbol::Other(_) => (it.name, Kind::Variable),
        }));
        marks.extend(self.notes().chain((self.editing().tokens)(self.source())).map(|(span, note)| match note {
            Note::Comment => (span, Kind::Comment),
            Note::Keyword => (span, Kind::Keyword),
            Note::Speaker => (span, Kind::Speaker),
            Note::Alias(_) | Note::Reference(_) | Note::UnknownBlock => (span, Kind::Label),
            Note::Defines(named) | Note::Uses(named) if named.noun == "label" => (span, Kind::Label),
            Note::Defines(_) | Note::Uses(_) => (span, Kind::Variable),
            Note::Part(_) => (span, Kind::Part),
        }));
        marks
    }
}
