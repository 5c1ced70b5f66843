//! Names marks and a world's things, and finds them again.

use foldhash::HashSet;

use super::schema::{Rank, SavedMark, SavedThing};
use super::{Finder, namesakes};
use crate::machine::Core;
use crate::story::{Among, BlockId, BlockKind, Compiled, Mark, NameId, ThingId, hash};

/// A longer list for each mark would make a save grow with the square of a menu.
const MOST_RIVALS: usize = 16;

/// The blocks' marks of this kind with this target.
fn leading_to<'a>(
    story: &'a Compiled,
    blocks: &'a [BlockId],
    kind: &str,
    target: &str,
) -> impl Iterator<Item = ThingId> + Clone + use<'a> {
    let key = hash(&[kind, target]);
    blocks.iter().filter_map(move |&block| story.keys().marks.get(&(block, key))).flatten().copied()
}

fn target(story: &Compiled, id: ThingId) -> &str {
    story[id].mark.map_or("", |mark| &story[mark.leads_to])
}

/// What a holder is called today: a room may have kept its name only as an alias.
fn current_name<'a>(story: &'a Compiled, thing: ThingId, holder: &'a str) -> &'a str {
    let block = story.unit(story[thing].unit).filter(|_| !holder.is_empty()).and_then(|unit| unit.block(holder));
    let room = block.filter(|&block| matches!(story[block].kind, BlockKind::Room { .. }));
    room.map_or(holder, |room| &story[story[room].name])
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

pub(super) fn name<'a>(story: &'a Compiled, core: &Core) -> Vec<SavedThing<'a>> {
    let offered = core.pending.iter().flat_map(|option| &story[option.choice].spent_by_offering);
    let just_spent: HashSet<_> = offered.map(|&pair| core.resolve(story, pair)).collect();
    let saved = core.pairs.chunk_by(|a, b| a.0 == b.0).map(|pairs| {
        let (id, holder) = (pairs[0].0, |pair: &(ThingId, NameId)| (*story[pair.1]).into());
        let thing = &story[id];
        let within =
            thing.mark.map_or_else(|| story.sources[thing.unit].name.clone(), |mark| story.block_path(mark.block));
        SavedThing {
            kind: story[thing.group].into(),
            name: story[thing.name].into(),
            holders: pairs.iter().map(holder).collect(),
            just_spent: pairs.iter().filter(|&pair| just_spent.contains(pair)).map(holder).collect(),
            mark: thing.mark.map(|mark| name_mark(story, id, mark, &within)),
            within,
        }
    });
    saved.collect()
}

fn name_mark<'a>(story: &'a Compiled, id: ThingId, mark: Mark, block: &str) -> SavedMark<'a> {
    let (kind, leads_to) = (story[story[id].group], &story[mark.leads_to]);
    let alike = |among| story.keys().things(kind, &story[story[id].name], among);
    let equals = alike(Among::Ways(block, leads_to));
    let twins = alike(Among::Block(block)).iter().filter(|&&other| other != id).take(MOST_RIVALS);
    let rivals = leading_to(story, namesakes(story, block), kind, leads_to).filter(|&other| other != id);
    let rivals: Vec<u32> = rivals.take(MOST_RIVALS + 1).map(|other| hash(&[&story[story[other].name]])).collect();
    SavedMark {
        leads_to: leads_to.into(),
        among_equals: Rank(equals.partition_point(|&other| other < id), equals.len()),
        unique: alike(Among::File(&story.sources[story[id].unit].name)).len() == 1,
        rivals: (rivals.len() <= MOST_RIVALS).then_some(rivals),
        twins: twins.map(|&other| target(story, other).into()).collect(),
    }
}

impl Finder<'_> {
    /// Puts the things into the core. If the pending menu is collected anew, what showing it spent is left out.
    pub fn things(&mut self, things: &[SavedThing<'_>], collects_anew: bool, core: &mut Core) {
        let story = self.story;
        for saved in things {
            let mut holders =
                saved.holders.iter().filter(|holder| !(collects_anew && saved.just_spent.contains(holder))).peekable();
            if holders.peek().is_none() {
                continue;
            }
            let SavedThing { name, within, .. } = saved;
            let Some(thing) = self.thing(saved) else {
                self.notes.push(match saved.mark {
                    Some(_) => format!(
                        "I can't tell which line of `{within}` was the used-up \"{name}\", so none is marked for it."
                    ),
                    None => format!("`{within}` no longer has `{name}`, so what the save says of it is dropped."),
                });
                continue;
            };
            for holder in holders {
                match story.name_ids.get(current_name(story, thing, holder)) {
                    Some(&holder) => core.pairs.push((thing, holder)),
                    None => self.notes.push(format!("`{within}` no longer has `{holder}`, where `{name}` was.")),
                }
            }
        }
        core.pairs.sort_unstable();
        core.pairs.dedup();
    }

    fn thing(&self, saved: &SavedThing<'_>) -> Option<ThingId> {
        let (story, within) = (self.story, self.renamed(&saved.within));
        let things = |among| story.keys().things(&saved.kind, &saved.name, among).iter().copied();
        // A file's own name may hold a `#`.
        let files = within.match_indices('#').map(|(end, _)| &within[..end]).chain([&*within]);
        let alike = files.flat_map(|file| things(Among::File(file)));
        let Some(mark) = &saved.mark else { return only(alike) };

        let blocks = self.blocks(&saved.within);
        let (beside, equals) = (things(Among::Block(&within)), things(Among::Ways(&within, &mark.leads_to)));
        if let Some(found) = mark.among_equals.pick(equals.clone()) {
            return Some(found);
        }
        if equals.count() > 0 || mark.among_equals.1 > 1 {
            return None;
        }
        // A line that the save knew as another one cannot be this one, however alike they now are.
        let retargeted = || only(beside.filter(|&id| !mark.twins.iter().any(|twin| twin == target(story, id))));
        let moved = || only(alike).filter(|_| mark.unique);
        let reworded = || {
            let rivals = mark.rivals.as_ref()?;
            let is_new = |&id: &ThingId| !rivals.contains(&hash(&[&story[story[id].name]]));
            let all = leading_to(story, blocks, &saved.kind, &mark.leads_to);
            only(all.clone().filter(is_new)).filter(|_| all.count() == rivals.len() + 1)
        };
        retargeted().or_else(moved).or_else(reworded)
    }
}
