//! Counts of visits and turns that today's story reads, and that the save's story may not have kept.

use foldhash::HashSet;

use super::loader::Loader;
use super::loss::Loss;
use crate::machine::Core;
use crate::source::{FileId, Span};
use crate::story::{BlockId, Compiled, Kind, NameId, Slot, Tally, VarId};

fn has_counted(story: &Compiled, core: &Core, count: VarId) -> bool {
    core.store.values[count] != story[count].initial
}

/// Whether it has counted nothing, though play has been where it might have.
pub(super) fn is_passed_by(story: &Compiled, core: &Core, tally: &Tally) -> bool {
    !has_counted(story, core, tally.variable) && tally.within.is_none_or(|within| has_counted(story, core, within))
}

impl Loader<'_> {
    pub fn counts(&self, core: &mut Core) {
        self.companions(core);
        self.tallies(core);
    }

    /// A spent mark has been come to once, and an unspent one never. How long ago anything happened, there is no telling.
    fn companions(&self, core: &mut Core) {
        for &(slot, variable) in &self.story.companions {
            let is_set = has_counted(self.story, core, variable);
            match slot {
                Slot::Thing(thing) => match (core.pairs.binary_search(&(thing, NameId::NONE)).is_ok(), is_set) {
                    (true, false) => core.store.values[variable] = 1.into(),
                    (false, true) => self.lose(Loss::Label(self.place_of(variable))),
                    _ => {}
                },
                Slot::Variable(other) if !is_set && has_counted(self.story, core, other) => {
                    self.lose(Loss::Age(self.place_of(variable)))
                }
                Slot::Variable(_) => {}
            }
        }
    }

    fn tallies(&self, core: &Core) {
        let (story, Some(never)) = (self.story, &self.save.never) else { return };
        let mut doubtful = story.tallies.iter().filter(|it| it.is_read && is_passed_by(story, core, it)).peekable();
        if doubtful.peek().is_none() {
            return;
        }
        let played: HashSet<FileId> = self.save.files.keys().filter_map(|name| self.names.file(name)).collect();
        let whole: HashSet<FileId> = never.iter().filter_map(|name| self.names.file(name)).collect();
        let counted: HashSet<VarId> = never.iter().filter_map(|name| self.hidden_variable(name)).collect();
        for tally in doubtful.filter(|tally| played.contains(&tally.unit) && !counted.contains(&tally.variable)) {
            let is_known = (tally.is_of_a_block && whole.contains(&tally.unit))
                || tally.option.is_some_and(|(block, span)| self.is_a_new_option(block, span));
            if !is_known {
                self.lose(Loss::Uncounted(self.place_of(tally.variable)));
            }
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
        let name = &self.story[count].name[1..];
        name.rsplit_once('#').map_or(name, |(place, what)| if place.ends_with('#') { what } else { place }).to_owned()
    }
}
