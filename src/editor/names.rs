//! Every place where a block or a variable is named, in whichever file and format.

use super::{Document, Location, Position};
use crate::source::Span;
use crate::story::{Access, BlockId, BlockKind, Compiled, Link, Mention, Note, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    Block(BlockId),
    Variable(VarId),
}

/// The strongest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Defines,
    Sets,
    Uses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Occurrence {
    /// All that is written, such as `FILE#NAME`.
    pub span: Span,
    pub symbol: Symbol,
    pub role: Role,
    /// The part that a new name would replace, if it spells the symbol's name at all.
    pub name: Span,
}

pub(super) fn occurrences(story: &Compiled) -> Vec<Occurrence> {
    let of_block = |block, role, span, name| Occurrence { span, symbol: Symbol::Block(block), role, name };
    let blocks = story.blocks.iter().filter(|(_, it)| it.kind != BlockKind::Hidden && it.span.start < it.span.end);
    let blocks = blocks.map(|(id, block)| of_block(id, Role::Defines, block.span, block.span));
    let links = story.links.0.iter().filter_map(|link| {
        let block = link.block?;
        Some(of_block(block, Role::Uses, link.span, without_scope(story, without_file(story, link), block)))
    });
    let noted = story.notes.iter().flatten().filter_map(|&(span, note)| match note {
        Note::Alias(block) => Some(of_block(block, Role::Defines, span, span)),
        Note::Reference(block) => Some(of_block(block, Role::Uses, span, span)),
        Note::Comment | Note::Keyword | Note::UnknownBlock | Note::Part(_) => None,
    });
    let mentions = story.mentions.iter().map(|mention| of_variable(story, mention));
    let mut all: Vec<_> = blocks.chain(links).chain(noted).chain(mentions).collect();
    all.sort_unstable();
    // A format may lower the same words twice, and `x += 1` both reads and sets.
    all.dedup_by_key(|occurrence| (occurrence.span, occurrence.symbol));
    all
}

fn of_variable(story: &Compiled, &Mention { variable, span, access }: &Mention) -> Occurrence {
    let role = match access {
        Access::Declare => Role::Defines,
        Access::Write => Role::Sets,
        Access::Read => Role::Uses,
    };
    let (written, own) = (story.sources.text(span), &*story[variable].name);
    let name = written.rfind(own).map_or(span, |at| story.sources[span.file].span(&written[at..at + own.len()]));
    Occurrence { span, symbol: Symbol::Variable(variable), role, name }
}

/// The `NAME` of `FILE#NAME`. It is empty if the link names just a file.
pub(super) fn without_file(story: &Compiled, link: &Link) -> Span {
    if link.file.is_none() {
        return link.span;
    }
    let written = story.sources.text(link.span);
    let name = written.split_once('#').map_or(&written[written.len()..], |(_, name)| name.trim());
    story.sources[link.span.file].span(name)
}

/// The `narrative` of `scene/narrative`, where a block's full name is more than its definition spells.
fn without_scope(story: &Compiled, name: Span, block: BlockId) -> Span {
    let is_scoped = story[story[block].name].contains('/') && !story.sources.text(story[block].span).contains('/');
    let own = story.sources.text(name).split_once('/').filter(|_| is_scoped);
    own.map_or(name, |(_, own)| story.sources[name.file].span(own))
}

impl Document {
    /// The name that the cursor is in or just after.
    pub(super) fn occurrence_at(&self, position: Position) -> Option<Occurrence> {
        let offset = self.ruler().offset(position);
        let touched = self.occurrences().filter(|it| (it.span.start..=it.span.end).contains(&offset));
        touched.min_by_key(|it| (it.span.end == offset, it.span.end - it.span.start)).copied()
    }

    pub(super) fn occurrences_of(&self, symbol: Symbol) -> impl Iterator<Item = &Occurrence> {
        self.analysis.occurrences().iter().filter(move |occurrence| occurrence.symbol == symbol)
    }

    /// Where the block begins; or where the variable is declared, or else each place that sets it.
    pub fn definitions(&self, position: Position) -> Vec<Location> {
        let spans = match self.occurrence_at(position).map(|occurrence| occurrence.symbol) {
            None => Vec::new(),
            Some(Symbol::Block(block)) => vec![self.analysis.story[block].span],
            Some(variable) => {
                let strongest = self.occurrences_of(variable).map(|it| it.role).fold(Role::Sets, Role::min);
                self.occurrences_of(variable).filter(|it| it.role == strongest).map(|it| it.name).collect()
            }
        };
        spans.into_iter().map(|span| self.analysis.locate(span)).collect()
    }

    pub fn references(&self, position: Position, with_definitions: bool) -> Vec<Location> {
        let all = self.occurrence_at(position).into_iter().flat_map(|at| self.occurrences_of(at.symbol));
        let wanted = all.filter(|it| with_definitions || it.role != Role::Defines);
        wanted.map(|it| self.analysis.locate(if it.name.start < it.name.end { it.name } else { it.span })).collect()
    }
}
