//! Every place where a block or a variable is named, in whichever file and format.

use crate::source::Span;
use crate::story::{Access, BlockId, BlockKind, Compiled, Link, Mention, Named, Note, VarId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Symbol {
    Block(BlockId),
    Variable(VarId),
    Other(Named),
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
        Note::Defines(named) => {
            Some(Occurrence { span, symbol: Symbol::Other(named), role: Role::Defines, name: span })
        }
        Note::Uses(named) => Some(Occurrence { span, symbol: Symbol::Other(named), role: Role::Uses, name: span }),
        Note::Comment | Note::Keyword | Note::Speaker | Note::UnknownBlock | Note::Part(_) => None,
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
