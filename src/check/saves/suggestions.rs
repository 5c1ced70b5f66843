//! Guesses what a name that is gone has become. A guess only goes into a hint, and never into a load.

use foldhash::HashSet;

use crate::play::save::Heirs;
use crate::source::Span;
use crate::story::{BlockId, BlockKind, Compiled, Kind, Landmark, Scope, Slot, Subject, VarId};

/// The new block that has the most of its statements, if that is at least half.
pub(super) fn block(old: &Compiled, new: &Compiled, heirs: &Heirs, gone: BlockId) -> Option<BlockId> {
    let words = |story: &Compiled, block: BlockId| -> HashSet<u32> {
        story.landmarks(block).all.iter().map(|landmark| landmark.sign.words).filter(|&words| words != 0).collect()
    };
    let (own, inherited) = (words(old, gone), heirs.blocks.values().collect::<HashSet<_>>());
    let fresh = new.blocks.iter().filter(|(id, block)| block.kind != BlockKind::Hidden && !inherited.contains(id));
    let fresh: Vec<(usize, BlockId)> = fresh.map(|(id, _)| (words(new, id).intersection(&own).count(), id)).collect();
    let &(shared, best) = fresh.iter().rev().max_by_key(|(shared, _)| shared)?;
    (shared * 2 >= own.len() || fresh.len() == 1).then_some(best)
}

/// The new variable that stands in the most lines in which this one stood.
pub(super) fn variable<'n>(old: &Compiled, new: &'n Compiled, heirs: &Heirs, gone: &str) -> Option<&'n str> {
    let around = |story: &Compiled, span: Span| {
        let text = &story.sources[span.file].text;
        let (before, after) =
            (text[..span.start as usize].rsplit('\n').next(), text[span.end as usize..].lines().next());
        [before, after].map(|part| part.unwrap_or_default().trim().to_owned())
    };
    let own = old.mentions.iter().filter(|mention| *old[mention.variable].name == *gone);
    let own: HashSet<_> = own.map(|mention| around(old, mention.span)).collect();
    let inherited: HashSet<&Slot> = heirs.slots.values().collect();
    let is_fresh = |id: VarId| new[id].scope == Scope::Story && !inherited.contains(&Slot::Variable(id));
    let mut votes = std::collections::BTreeMap::<_, usize>::new();
    for mention in new.mentions.iter().filter(|mention| is_fresh(mention.variable)) {
        *votes.entry(mention.variable).or_default() += usize::from(own.contains(&around(new, mention.span)));
    }
    let (&best, &count) = votes.iter().max_by_key(|(_, count)| **count)?;
    (count > 0).then(|| &*new[best].name)
}

/// The block's first mark or counter with these words.
pub(super) fn kept<'s>(story: &'s Compiled, block: BlockId, words: &str) -> Option<&'s Landmark> {
    story.landmarks(block).all.iter().find(|it| slot(it).is_some() && story.words_of(it.subject) == words)
}

fn slot(landmark: &Landmark) -> Option<Slot> {
    match landmark.subject {
        Subject::Thing(thing) => Some(Slot::Thing(thing)),
        Subject::Counter(variable) => Some(Slot::Variable(variable)),
        Subject::Instruction(_) | Subject::Line(_) | Subject::Choice(_) => None,
    }
}

/// Where the mark or counter stands that has likely taken the place of one that is lost: the one of its rank among those
/// that nothing is carried to, if there are as many as were lost; or else the most alike of them.
pub(super) fn statement(old: &Compiled, new: &Compiled, heirs: &Heirs, block: &str, words: &str) -> Option<Span> {
    let was = *old.blocks_called(block).first()?;
    let (kind, inherited): (Kind, HashSet<_>) = (kept(old, was, words)?.sign.kind, heirs.slots.values().collect());
    let [olds, news] = [(old, was), (new, *heirs.blocks.get(&was)?)]
        .map(|(story, block)| story.landmarks(block).all.iter().filter(move |it| it.sign.kind == kind));
    let lost: Vec<_> = olds.filter(|it| slot(it).is_some_and(|slot| !heirs.slots.contains_key(&slot))).collect();
    let fresh: Vec<_> = news.filter(|it| slot(it).is_some_and(|slot| !inherited.contains(&slot))).collect();
    let rank = lost.iter().position(|it| old.words_of(it.subject) == words)?;
    let likeness = |it: &&&Landmark| {
        let shared = strsim::sorensen_dice(words, &new.words_of(it.subject));
        (it.sign.way == lost[rank].sign.way, (shared * 1000.0) as u32)
    };
    let heir = if fresh.len() == lost.len() { fresh.get(rank) } else { fresh.iter().rev().max_by_key(likeness) };
    heir.map(|it| it.span)
}

/// The one file that is new.
pub(super) fn file<'n>(new: &'n Compiled, heirs: &Heirs) -> Option<&'n str> {
    let inherited: HashSet<_> = heirs.files.values().collect();
    match new.units.iter().filter(|unit| !inherited.contains(&unit.file)).collect::<Vec<_>>()[..] {
        [unit] => Some(&new.sources[unit.file].name),
        _ => None,
    }
}
