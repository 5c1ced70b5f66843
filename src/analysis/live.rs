//! Liveness: which slots may still be read, to some effect, from each instruction on.
//!
//! Why forgetting the others loses nothing: on every path from here, a dead slot is overwritten before anything that
//! matters reads it. The reads are only those that [`super::dependence`] has found, so what is only printed is dead.
//!
//! A function is summarised by the slots that may *outlast* it, unwritten on some path to its return. Any other, such
//! as its result, is dead before the call even if it is live after.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Facts;
use super::bits::Bits;
use super::flow::closure;
use super::walk::Read;
use crate::story::{Addr, Compiled, Control, Effects, GroupId, Id, List, Slot, ThingId, VarId, Write};

/// How far into a routine to look for what it is sure to forget.
const OPENING: usize = 24;

pub(crate) struct Live {
    /// The bit of each slot that is read anywhere.
    variables: List<VarId, Option<u32>>,
    things: List<ThingId, Option<u32>>,
    rows: List<Addr, Bits>,
    /// What may be left as it is, from each instruction to the return. `None` outside plain functions, where all may.
    outlasting: List<Addr, Option<Bits>>,
}

impl Live {
    pub(super) fn new(story: &Compiled, facts: &Facts, reads: &[Read]) -> Self {
        let mut variables: List<VarId, _> = story.variables.0.iter().map(|_| None).collect();
        let mut things: List<ThingId, _> = story.things.0.iter().map(|_| None).collect();
        let mut count = 0;
        for read in reads {
            let bit = match read.slot {
                Slot::Variable(variable) => &mut variables[variable],
                Slot::Thing(thing) => &mut things[thing],
            };
            if bit.is_none() {
                *bit = Some(count);
                count += 1;
            }
        }
        let rows = story.ops.0.iter().map(|_| Bits::Empty).collect();
        let mut live = Self { variables, things, rows, outlasting: List::default() };
        let mut overwritten: List<Addr, Option<u32>> =
            story.all_effects().map(|(_, effects)| live.variables[effects.variable()?]).collect();
        reads.iter().filter(|read| read.is_carried).for_each(|read| overwritten[read.at] = None);
        live.summarise_functions(story, facts, &overwritten, count);
        live.solve(story, facts, reads, &overwritten, count);
        let kept = live.kept_for_diverted_returns(story);
        if !kept.is_empty() {
            live.solve(story, facts, &kept, &overwritten, count);
        }
        live
    }

    /// A call that ends with a divert gives its caller's locals back too. Those that are live after such a divert count
    /// as read at the call's own return point.
    fn kept_for_diverted_returns(&self, story: &Compiled) -> Vec<Read> {
        let diverted =
            |(_, effects): (Addr, Effects)| if let Control::ReturnTo(to) = effects.control { Some(to) } else { None };
        let after_diverts =
            story.all_effects().filter_map(diverted).fold(Bits::Empty, |all, to| all.union(self.row(to)));
        let mut reads = Vec::new();
        for (at, effects) in story.all_effects().filter(|(_, effects)| effects.is_call()) {
            for slot in effects.keeps.iter().flat_map(|&locals| &story[locals]).map(|&local| Slot::Variable(local)) {
                if self.bit(slot).is_some_and(|bit| after_diverts.has(bit)) {
                    reads.push(Read { at: at.next(), slot, is_carried: false });
                }
            }
        }
        reads
    }

    fn summarise_functions(
        &mut self,
        story: &Compiled,
        facts: &Facts,
        overwritten: &List<Addr, Option<u32>>,
        count: u32,
    ) {
        let others = story.all_effects().filter(|&(_, effects)| !is_plain(effects)).map(|(at, _)| at);
        let leads_to_others = closure(story, others.collect(), |at, pending| pending.extend(facts.predecessors(at)));
        self.outlasting = leads_to_others.0.iter().map(|&leads| (!leads).then_some(Bits::Empty)).collect();
        let all = (0..count).fold(Bits::Empty, |all, bit| all.union(&Bits::single(bit, count)));
        let mut pending = BTreeSet::new();
        for (at, _) in story.all_effects().filter(|&(at, it)| it.control == Control::Return && !leads_to_others[at]) {
            self.outlasting[at] = Some(all.clone());
            pending.insert(at);
        }
        while let Some(at) = pending.pop_last() {
            for before in facts.predecessors(at) {
                let (Some(known), effects) = (&self.outlasting[before], story.effects(before)) else { continue };
                let after = if effects.is_call() { before.next() } else { at };
                let Some(Some(row)) = self.outlasting.0.get(after.index()) else { continue };
                let written = overwritten[before].map_or(Bits::Empty, |bit| Bits::single(bit, count));
                let joined = known.union(&self.before_call(story, before, row.minus(&written), count));
                if !joined.is(known) {
                    self.outlasting[before] = Some(joined);
                    pending.insert(before);
                }
            }
        }
    }

    /// If the instruction calls a function, those of these slots that the call may leave as they are. Else all of them.
    fn before_call(&self, story: &Compiled, at: Addr, slots: Bits, count: u32) -> Bits {
        let effects = story.effects(at);
        let Control::Call(routine) = effects.control else { return slots };
        let Some(Some(outlasting)) = self.outlasting.0.get(routine.index()).filter(|_| routine != at.next()) else {
            return slots;
        };
        let kept = effects.keeps.iter().flat_map(|&locals| &story[locals]).filter_map(|&local| self.variables[local]);
        slots.minus(&kept.fold(slots.minus(outlasting), |written, bit| written.minus(&Bits::single(bit, count))))
    }

    fn solve(
        &mut self,
        story: &Compiled,
        facts: &Facts,
        reads: &[Read],
        overwritten: &List<Addr, Option<u32>>,
        count: u32,
    ) {
        let only = |bit: Option<u32>| bit.map_or(Bits::Empty, |bit| Bits::single(bit, count));
        let mut groups: HashMap<GroupId, Bits> = HashMap::default();
        for (thing, &bit) in self.things.iter() {
            let group = groups.entry(story[thing].group).or_default();
            *group = group.union(&only(bit));
        }
        let mut pending = BTreeSet::new();
        for read in reads.iter().filter(|read| !read.is_carried) {
            self.rows[read.at] = self.rows[read.at].union(&only(self.bit(read.slot)));
            pending.insert(read.at);
        }

        // Taking the last instruction first settles straight code in one pass.
        while let Some(at) = pending.pop_last() {
            for before in facts.predecessors(at) {
                let forgotten = forgotten_between(story, facts, before, at).filter_map(|group| groups.get(&group));
                let row = forgotten.fold(self.rows[at].minus(&only(overwritten[before])), |row, it| row.minus(it));
                let row = if at == before.next() { self.before_call(story, before, row, count) } else { row };
                let joined = self.rows[before].union(&row);
                if !joined.is(&self.rows[before]) {
                    self.rows[before] = joined;
                    pending.insert(before);
                }
            }
        }
    }

    #[inline]
    fn bit(&self, slot: Slot) -> Option<u32> {
        match slot {
            Slot::Variable(variable) => self.variables[variable],
            Slot::Thing(thing) => self.things[thing],
        }
    }

    pub fn has_anywhere(&self, slot: Slot) -> bool {
        self.bit(slot).is_some()
    }

    /// Whether play may come from this instruction to the routine's return without overwriting it.
    pub fn may_outlast(&self, at: Addr, slot: Slot) -> bool {
        let row = self.outlasting.0.get(at.index()).and_then(Option::as_ref);
        row.zip(self.bit(slot)).is_none_or(|(row, bit)| row.has(bit))
    }

    /// Whether it may be read, from this instruction on, before the current routine returns.
    /// Ask of each pending call's return point too. What is not live may be given its first value.
    #[inline]
    pub fn has(&self, at: Addr, slot: Slot) -> bool {
        self.has_at_any(&[at], slot)
    }

    #[inline]
    pub fn has_at_any(&self, places: &[Addr], slot: Slot) -> bool {
        self.bit(slot).is_some_and(|bit| places.iter().any(|&at| self.row(at).has(bit)))
    }

    #[inline]
    fn row(&self, at: Addr) -> &Bits {
        self.rows.0.get(at.index()).unwrap_or(const { &Bits::Empty })
    }

    /// Roughly: most rows are shared, and one that is not has a few nodes of its own.
    pub fn bytes(&self) -> usize {
        5 * size_of_val(&*self.rows.0)
    }
}

/// Whether it is such as a function has: nothing but a return leads out of a routine that has only these.
pub(crate) fn is_plain(effects: Effects) -> bool {
    use Control::{Branch, Call, Fail, Jump, Next, Return, Switch, Unanswered};
    matches!(effects.control, Next | Jump(_) | Branch(..) | Unanswered(_) | Switch(..) | Call(_) | Return | Fail)
        && effects.offered().is_none()
        && !matches!(effects.write, Write::SkipsTo(_))
}

/// The groups that are sure to be forgotten on an edge. One that steps over a call counts the routine's opening.
fn forgotten_between(story: &Compiled, facts: &Facts, from: Addr, to: Addr) -> impl Iterator<Item = GroupId> {
    let sure_successor = |&at: &Addr| {
        let effects = story.effects(at);
        if effects.event.is_some() || matches!(effects.write, Write::SkipsTo(Some(_))) {
            None
        } else if let Control::Jump(to) | Control::Call(to) | Control::Visit(to) = effects.control {
            Some(to)
        } else if effects.control == Control::Next {
            Some(at.next())
        } else {
            facts.narrowed.get(&at).filter(|ways| ways.len() == 1).map(|ways| ways[0])
        }
    };
    let steps_over = story.effects(from).is_call() && to == from.next();
    let sure_to_run = std::iter::successors(Some(from), sure_successor).take(if steps_over { OPENING } else { 1 });
    sure_to_run.filter_map(|at| if let Write::Forget(group) = story.effects(at).write { Some(group) } else { None })
}
