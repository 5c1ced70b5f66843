//! Counts of visits and turns that today's story reads, and that the save's story may not have kept.

use foldhash::HashSet;

use super::loader::Loader;
use super::loss::Loss;
use crate::machine::Core;
use crate::source::{FileId, Span};
use crate::story::{BlockId, Compiled, Kind, NameId, Scope, Slot, Tally, ThingId, Value, VarId, Variable};

fn has_counted(story: &Compiled, core: &Core, count: VarId) -> bool {
    core.store.values[count] != story[count].initial
}

/// Whether it has counted nothing, though play has been where it might have.
pub(super) fn is_passed_by(story: &Compiled, core: &Core, tally: &Tally) -> bool {
    !has_counted(story, core, tally.variable) && tally.within.is_none_or(|within| has_counted(story, core, within))
}

/// The writer's variables that hold an empty list of no origin.
pub(super) fn without_origins<'a>(story: &'a Compiled, core: &'a Core) -> impl Iterator<Item = &'a str> {
    let values = core.store.values.iter().take(if story.lists.is_empty() { 0 } else { usize::MAX });
    let bare = values.filter(|(_, value)| matches!(value, Value::List(it) if it.is_empty() && it.origins().is_empty()));
    bare.filter(|&(id, _)| story[id].scope == Scope::Story).map(|(id, _)| &*story[id].name)
}

impl Loader<'_> {
    pub fn counts(&self, core: &mut Core) {
        let story = self.story;
        let mut known = self.save.never.iter().flatten().filter_map(|name| self.hidden_variable(name)).collect();
        self.marks_and_counts(core, &mut known);
        self.tallies(core, &known);
        // How long ago anything happened, there is no telling.
        for &(slot, age) in &story.companions {
            if slot.variable().is_some_and(|visits| has_counted(story, core, visits)) && !has_counted(story, core, age)
            {
                self.lose(Loss::Age(self.place_of(age)));
            }
        }
        if self.save.forgets_origins && story.keeps_origins {
            let saved: HashSet<&str> = self.save.variables.keys().map(|name| self.names.variable(name)).collect();
            for name in without_origins(story, core).filter(|name| saved.contains(name)) {
                self.lose(Loss::Origins(name.to_owned()));
            }
        }
    }

    /// A spent mark has been come to once, and an unspent one never, unless its option had no mark then.
    /// `known` has the counts of which the save shows that they are at their start, and gains those that the marks speak for.
    fn marks_and_counts(&self, core: &mut Core, known: &mut HashSet<VarId>) {
        let (story, mut played) = (self.story, Vec::new());
        let is_spent = |core: &Core, thing| core.pairs.binary_search_by_key(&thing, |pair| pair.0).is_ok();
        let mut doubtful: HashSet<ThingId> = self.newly_once().into_iter().filter(|&it| !is_spent(core, it)).collect();
        let outlined: HashSet<BlockId> = self.blocks.iter().flatten().map(|revision| revision.block).collect();
        for &(slot, count) in &story.companions {
            let Slot::Thing(thing) = slot else { continue };
            let is_set = has_counted(story, core, count);
            match (is_spent(core, thing), is_set) {
                (true, false) => core.store.values[count] = 1.into(),
                // A counter is known by its own statement, but a label may have been moved.
                (false, true) if story[count].name.starts_with("##") => played.push((thing, NameId::NONE)),
                (false, true) => {
                    played.extend(doubtful.contains(&thing).then_some((thing, NameId::NONE)));
                    self.lose(Loss::Label(self.place_of(count)));
                }
                _ => {}
            }
            if is_set || known.contains(&count) {
                doubtful.remove(&thing);
            }
            if self.save.repeatable.is_some() || story[thing].mark.is_some_and(|mark| outlined.contains(&mark.block)) {
                known.insert(count);
            }
        }
        core.pairs.extend(played);
        core.pairs.sort_unstable();
        for thing in doubtful.into_iter().map(|thing| &story[thing]) {
            let block = thing.mark.map(|mark| story.block_path(mark.block)).unwrap_or_default();
            self.lose(Loss::Once { block, words: story[thing.name].to_owned() });
        }
    }

    /// One that nothing reads yet is put down in [`Tally::UNKNOWN`], so that the release which reads it can still say so.
    fn tallies(&self, core: &mut Core, known: &HashSet<VarId>) {
        let (story, Some(never)) = (self.story, &self.save.never) else { return };
        let played: HashSet<FileId> = self.save.files.keys().filter_map(|name| self.names.file(name)).collect();
        let whole: HashSet<FileId> = never.iter().filter_map(|name| self.names.file(name)).collect();
        let is_missing = |tally: &Tally| match &story[tally.variable] {
            Variable { scope: Scope::Story, name, .. } => !self.save.variables.contains_key(&**name),
            _ => {
                !(known.contains(&tally.variable)
                    || (tally.is_of_a_block && whole.contains(&tally.unit))
                    || tally.option.is_some_and(|(block, span)| self.is_a_new_option(block, span)))
            }
        };
        let earlier = self.save.internal.get(Tally::UNKNOWN).and_then(|names| names.as_str()).unwrap_or_default();
        let earlier: HashSet<VarId> = earlier.lines().filter_map(|name| self.hidden_variable(name)).collect();
        let mut unread = String::new();
        for tally in &story.tallies {
            let is_new = is_passed_by(story, core, tally) && played.contains(&tally.unit) && is_missing(tally);
            match is_new || earlier.contains(&tally.variable) {
                true if tally.is_read => self.lose(Loss::Uncounted(self.place_of(tally.variable))),
                true => unread.extend([&story[tally.variable].name[1..], "\n"]),
                false => {}
            }
        }
        if let Some(unknown) = self.hidden_variable(Tally::UNKNOWN) {
            core.store.values[unknown] = if unread.is_empty() { Value::Null } else { unread.into() };
        }
    }

    /// Whether the save shows that it is no option of then, however reworded.
    fn is_a_new_option(&self, block: BlockId, span: Span) -> bool {
        let Some(revision) = self.blocks.iter().flatten().find(|revision| revision.block == block) else {
            return false;
        };
        let alignment = &revision.alignment;
        let option = revision.today.all.iter().position(|it| it.sign.kind == Kind::Option && it.span == span);
        let mut olds = alignment.old.iter().zip(&alignment.same);
        option.is_some_and(|option| alignment.origin[option].is_none())
            && olds.all(|(sign, same)| sign.kind != Kind::Option || same.is_some())
    }

    /// The `FILE#PLACE` of `#FILE#PLACE#WHAT`, or the `WHAT` if it is of no place.
    fn place_of(&self, count: VarId) -> String {
        let name = self.story[count].name.trim_start_matches('#');
        name.rsplit_once('#').map_or(name, |(place, what)| if place.ends_with('#') { what } else { place }).to_owned()
    }
}
