//! What each stretch of a file is, for colouring.

use super::names::Symbol;
use super::{Document, Range};
use crate::formats::yack::parse::Parser;
use crate::formats::yack::syntax::{Action, Item};
use crate::source::{Faults, Source, Span};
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
            Symbol::Variable(_) => (it.name, Kind::Variable),
        }));
        marks.extend(self.notes().map(|(span, note)| match note {
            Note::Comment => (span, Kind::Comment),
            Note::Keyword => (span, Kind::Keyword),
            Note::Alias(_) | Note::Reference(_) | Note::UnknownBlock => (span, Kind::Label),
            Note::Part(_) => (span, Kind::Part),
        }));
        if self.format() == "yack" {
            mark_yack(self.source(), &mut marks);
        }
        marks
    }
}

/// yack needs no notes, since its parser keeps all that the formatter must.
fn mark_yack(source: &Source, marks: &mut Vec<(Span, Kind)>) {
    let (mut parser, mut reported_already) = (Parser::new(source), Faults::default());
    let mut mark = |part: &str, kind| marks.extend(source.find(part).map(|span| (span, kind)));
    while let Some(line) = parser.next_line(&mut reported_already) {
        mark(line.comment, Kind::Comment);
        let Item::Statement(statement) = line.item else { continue };
        match statement.action {
            Action::Say { actor, .. } => mark(actor, Kind::Speaker),
            _ => mark(statement.written.split(|c: char| !c.is_alphabetic()).next().unwrap_or(""), Kind::Keyword),
        }
    }
}
