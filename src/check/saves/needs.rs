//! What the old release's states must keep, because a save of them will be read by the new one.
//!
//! Why it loses nothing: two states of the old release are merged only if they agree on all that is live after their
//! loads, to the extent that the new release demands. So their loads play alike. Where a load goes on is learnt from the
//! loader, and whenever that asks for more than the listing has kept, the listing starts again.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::one::{admit, onwards};
use crate::analysis::{Analysis, Border, Demand};
use crate::check::limits::Budget;
use crate::check::model::{Kind, continuations};
use crate::check::survey::Question;
use crate::machine::Core;
use crate::play::save::Heirs;
use crate::play::state::State;
use crate::story::{Addr, Compiled, Control, Slot, Tally, Value};

pub(super) struct Needs<'q> {
    pub old: &'q Question<'q>,
    pub new: &'q Question<'q>,
    pub heirs: Heirs,
    /// What a load drops, and no save has yet been seen to have. It is kept at every prompt until one is.
    pub watched: HashSet<Slot>,
    /// Whether the latest listing has kept all that is needed. If not, its loads prove nothing of what follows them.
    pub are_met: bool,
    /// For each slot of the new release, those of the old that a load makes it from.
    sources: HashMap<Slot, Vec<Slot>>,
    leaving: Border,
    arriving: Border,
    /// Of the new release as loads enter it: whole, and sliced. With the slots that the slice reads.
    analyses: (Rc<Analysis>, Rc<Analysis>),
    read: Vec<Slot>,
    /// For each kind of prompt, where play goes on from it in the old release and in the new; and how many are settled.
    crossings: Vec<[Vec<Addr>; 2]>,
    settled: usize,
    has_new_entries: bool,
}

impl<'q> Needs<'q> {
    pub fn new(old: &'q Question<'q>, new: &'q Question<'q>, heirs: Heirs) -> Self {
        let mut sources: HashMap<Slot, Vec<Slot>> = HashMap::default();
        heirs.slots.iter().for_each(|(&old, &new)| sources.entry(new).or_default().push(old));
        let mut arriving = Border::default();
        let forebears = heirs.slots.iter().filter_map(|(old, new)| new.variable().zip(old.variable()));
        arriving.bring_from(new.story, &old.analyse(), forebears);

        let mut watched: HashSet<Slot> = heirs.lost.iter().copied().collect();
        for typed in &new.story.typed {
            typed.cases.iter().for_each(|(_, value)| arriving.bring(typed.variable, value));
        }
        for &(slot, companion) in &new.story.companions {
            if let (Slot::Thing(_), Some(counts)) = (slot, sources.get(&Slot::Variable(companion)).cloned()) {
                // The loader spends the mark, or speaks up, for a count without its mark. That takes two that were not a pair.
                let marks = sources.get(&slot).cloned().unwrap_or_default();
                let were_a_pair = |&(mark, count): &(Slot, _)| marks == [mark] && counts == [Slot::Variable(count)];
                if !old.story.companions.iter().any(were_a_pair) {
                    watched.extend(counts.iter().chain(&marks));
                    sources.entry(slot).or_default().extend(counts);
                }
                continue;
            }
            if let (Some(of_slot), false) =
                (sources.get(&slot).cloned(), sources.contains_key(&Slot::Variable(companion)))
            {
                // One that follows a variable cannot be made up, and the load says so.
                watched.extend(of_slot.iter().filter(|source| source.variable().is_some()));
                sources.insert(Slot::Variable(companion), of_slot);
            }
        }
        // The loader speaks up about a new count once play has been around it, and about a shuffle's changed items.
        let is_new = |tally: &&Tally| tally.is_read && !sources.contains_key(&Slot::Variable(tally.variable));
        let around = new.story.tallies.iter().filter(is_new).filter_map(|tally| tally.within);
        watched.extend(around.filter_map(|within| sources.get(&Slot::Variable(within))).flatten());
        for counter in &old.story.counters {
            let slot = Slot::Variable(counter.variable);
            let heir = heirs.slots.get(&slot).and_then(|heir| new.story[heir.variable()?].initial.list().ok());
            if let (Some(was), Some(is)) = (old.story[counter.variable].initial.list().ok(), heir)
                && was.members().iter().any(|item| is.members().iter().all(|own| own.name() != item.name()))
            {
                watched.insert(slot);
            }
        }
        let set_before: HashSet<Slot> =
            old.story.setups.iter().flat_map(|it| &it.sets).map(|&id| Slot::Variable(id)).collect();
        for setup in &new.story.setups {
            let has_run = sources.get(&Slot::Variable(setup.has_run)).cloned().unwrap_or_default();
            for &variable in &setup.sets {
                let sources = sources.entry(Slot::Variable(variable)).or_default();
                if !sources.iter().any(|source| set_before.contains(source)) {
                    sources.extend(&has_run);
                }
            }
        }
        if !has_all_items(new.story, old.story) || (new.story.keeps_origins && !old.story.keeps_origins) {
            let lists = old.story.variables.iter().filter(|(_, it)| matches!(it.initial, Value::List(_)));
            watched.extend(lists.filter(|(_, it)| !it.name.starts_with('#')).map(|(id, _)| Slot::Variable(id)));
        }
        let (analyses, read) = analyse(new, &arriving);
        let (leaving, crossings) = Default::default();
        Self {
            old,
            new,
            heirs,
            watched,
            are_met: true,
            sources,
            leaving,
            arriving,
            analyses,
            read,
            crossings,
            settled: 0,
            has_new_entries: false,
        }
    }

    pub fn analyses(&self) -> (Rc<Analysis>, Rc<Analysis>) {
        self.analyses.clone()
    }

    /// What the old release is listed on.
    pub fn slice_of_old(&self) -> Rc<Analysis> {
        let (story, mut border) = (self.old.story, self.leaving.clone());
        for variable in self.watched.iter().filter_map(|slot| slot.variable()) {
            let is_list = matches!(story[variable].initial, Value::List(_));
            border.demand(variable, &if is_list { Demand::exact() } else { Demand::whether_set() });
        }
        for (at, effects) in story.all_effects().filter(|_| !self.watched.is_empty()) {
            let is_typed_at = effects.is_prompt() && !matches!(effects.control, Control::Menu(_));
            for after in
                effects.offered().map(|choice| story[choice].target).into_iter().chain(is_typed_at.then_some(at))
            {
                border.reads.extend(self.watched.iter().map(|&slot| (after, slot)));
            }
        }
        border.keeps_calls = true;
        self.old.slice(&self.old.analyse_with(&border), |_| true)
    }

    /// Notes that a save of this prompt is loaded as this state, for which the loader runs code at these places.
    pub fn cross(&mut self, saved: &Core, loaded: &State, rehearsed: &[Addr]) {
        let mut entering = Border::default();
        admit(self.new.story, &loaded.core, &mut entering);
        entering.entries.extend(rehearsed);
        let known = &self.analyses.0;
        self.has_new_entries |= entering.entries.iter().any(|&at| !known.is_reachable[at])
            || entering.outermost.iter().any(|&at| !known.flow.outside_calls[at]);
        self.arriving.entries.extend(entering.entries);
        self.arriving.outermost.extend(entering.outermost);

        let mut before = Vec::new();
        continuations(self.old.story, saved, Kind::Prompt, &mut before);
        self.crossings.push([before, [&onwards(self.new.story, loaded), rehearsed].concat()]);
    }

    /// The slots of the new release that play depends on from this state on.
    pub fn read_after(&self, state: &State) -> Vec<Slot> {
        let places = onwards(self.new.story, state);
        self.read.iter().copied().filter(|&slot| self.analyses.1.live.has_at_any(&places, slot)).collect()
    }

    /// Whether the crossings so far ask for more than is kept on this slice of the old release.
    pub fn have_grown(&mut self, kept: &Analysis, budget: &Budget<'_>) -> bool {
        if std::mem::take(&mut self.has_new_entries) {
            (self.analyses, self.read) = analyse(self.new, &self.arriving);
            self.settled = 0;
        }
        let (slice, mut have_grown) = (&self.analyses.1, false);
        let lists_are_alike = has_same_lists(self.old.story, self.new.story);
        let enums: HashSet<_> =
            self.new.story.typed.iter().filter(|it| !it.cases.is_empty()).map(|it| it.variable).collect();
        let mut needed = HashSet::default();
        for [before, after] in &self.crossings[self.settled..] {
            _ = budget.spend(self.read.len() as u64);
            for &slot in self.read.iter().filter(|&&slot| slice.live.has_at_any(after, slot)) {
                for &source in self.sources.get(&slot).into_iter().flatten() {
                    needed.insert((slot, source));
                    if self.watched.contains(&source) || !kept.live.has_at_any(before, source) {
                        // Of the places that a prompt goes on from, the last is an option's, and so the least shared.
                        let is_new = before.last().is_some_and(|&at| self.leaving.reads.insert((at, source)));
                        have_grown |= is_new && !self.watched.contains(&source);
                    }
                }
            }
        }
        self.settled = self.crossings.len();
        for (slot, source) in needed {
            let Slot::Variable(variable) = source else { continue };
            let demand = match slot.variable().filter(|_| self.heirs.slots.get(&source) == Some(&slot)) {
                // A case may have another value now.
                Some(heir) if enums.contains(&heir) => Demand::exact(),
                Some(heir) if lists_are_alike || !slice.demand(heir).asks_about_items() => slice.demand(heir).clone(),
                Some(_) => Demand::exact(),
                None => Demand::whether_set(),
            };
            have_grown |= self.leaving.demand(variable, &demand) && !kept.demand(variable).covers(&demand);
        }
        have_grown
    }
}

/// No line need be seen, but each rule must.
fn analyse(question: &Question<'_>, arriving: &Border) -> ((Rc<Analysis>, Rc<Analysis>), Vec<Slot>) {
    let (story, whole) = (question.story, Rc::new(question.analyse_with(arriving)));
    let rules: HashSet<Addr> = story.rules.iter().map(|rule| rule.broken_at).collect();
    let slice = question.slice(&whole, |at| !rules.contains(&at));
    let mut read: Vec<Slot> = story.ops.iter().flat_map(|(at, _)| slice.reads(at)).collect();
    read.sort_unstable();
    read.dedup();
    ((whole, slice), read)
}

fn has_same_lists(one: &Compiled, other: &Compiled) -> bool {
    one.lists.iter().map(|list| (&list.name, &list.items)).eq(other.lists.iter().map(|list| (&list.name, &list.items)))
}

fn has_all_items(story: &Compiled, of: &Compiled) -> bool {
    of.lists.iter().filter(|list| !list.name.starts_with('#')).all(|list| {
        let own = story.lists.iter().find(|own| own.name == list.name);
        own.is_some_and(|own| list.items.iter().all(|(name, _)| own.named(name).is_some()))
    })
}
