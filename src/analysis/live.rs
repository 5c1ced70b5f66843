//! Liveness: which slots may still be read, to some effect, from each instruction on.
//!
//! Why forgetting the others loses nothing: on every path from here, a dead slot is overwritten before anything that
//! matters reads it. The reads are only those that [`super::dependence`] has found, so what is only printed is dead.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Flow;
use super::bits::Bits;
use super::walk::Read;
use crate::story::{Addr, Compiled, Control, Effects, GroupId, Id, List, Slot, ThingId, VarId, Write};

/// How far into a routine to look for what it is sure to forget.
const OPENING: usize = 24;

pub(crate) struct Live {
    /// The bit of each slot that is read anywhere.
    variables: List<VarId, Option<u32>>,
    things: List<ThingId, Option<u32>>,
    rows: List<Addr, Bits>,
}

impl Live {
    pub(super) fn new(story: &Compiled, flow: &Flow, foregone: &HashMap<Addr, Addr>, reads: &[Read]) -> Self {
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
        let mut live = Self { variables, things, rows: story.ops.0.iter().map(|_| Bits::Empty).collect() };
        live.solve(story, flow, foregone, reads, count);
        let kept = live.kept_for_diverted_returns(story);
        if !kept.is_empty() {
            live.solve(story, flow, foregone, &[reads, &kept].concat(), count);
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

    fn solve(&mut self, story: &Compiled, flow: &Flow, foregone: &HashMap<Addr, Addr>, reads: &[Read], count: u32) {
        let only = |bit: Option<u32>| bit.map_or(Bits::Empty, |bit| Bits::single(bit, count));
        let mut groups: HashMap<GroupId, Bits> = HashMap::default();
        for (thing, &bit) in self.things.iter() {
            let group = groups.entry(story[thing].group).or_default();
            *group = group.union(&only(bit));
        }
        let mut overwritten: List<Addr, Option<u32>> =
            story.all_effects().map(|(_, effects)| self.variables[effects.variable()?]).collect();
        let mut pending = BTreeSet::new();
        for read in reads {
            if read.is_carried {
                overwritten[read.at] = None;
            } else {
                self.rows[read.at] = self.rows[read.at].union(&only(self.bit(read.slot)));
                pending.insert(read.at);
            }
        }

        // Taking the last instruction first settles straight code in one pass.
        while let Some(at) = pending.pop_last() {
            for &before in flow.predecessors(at) {
                if foregone.get(&before).is_some_and(|&only_way| only_way != at) {
                    continue;
                }
                let forgotten = forgotten_between(story, foregone, before, at).filter_map(|group| groups.get(&group));
                let row = forgotten.fold(self.rows[at].minus(&only(overwritten[before])), |row, it| row.minus(it));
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
        4 * size_of_val(&*self.rows.0)
    }
}

/// The groups that are sure to be forgotten on an edge. One that steps over a call counts the routine's opening.
fn forgotten_between(
    story: &Compiled,
    foregone: &HashMap<Addr, Addr>,
    from: Addr,
    to: Addr,
) -> impl Iterator<Item = GroupId> {
    let sure_successor = |&at: &Addr| {
        let effects = story.effects(at);
        if effects.event.is_some() || matches!(effects.write, Write::SkipsTo(Some(_))) {
            None
        } else if let Control::Jump(to) | Control::Call(to) | Control::Visit(to) = effects.control {
            Some(to)
        } else if effects.control == Control::Next {
            Some(at.next())
        } else {
            foregone.get(&at).copied()
        }
    };
    let steps_over = story.effects(from).is_call() && to == from.next();
    let sure_to_run = std::iter::successors(Some(from), sure_successor).take(if steps_over { OPENING } else { 1 });
    sure_to_run.filter_map(|at| if let Write::Forget(group) = story.effects(at).write { Some(group) } else { None })
}
