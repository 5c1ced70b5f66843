//! Liveness: which slots may still be read, to some effect, from each instruction on.
//!
//! Why forgetting the others loses nothing: on every path from here, a dead slot is overwritten before anything that
//! matters reads it. The reads are only those that [`super::dependence`] has found, so what is only printed is dead.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Flow;
use super::dependence::Read;
use crate::story::{Addr, Compiled, Control, GroupId, Id, List, Slot, ThingId, VarId, Write};

/// The table takes at most this many words (128 MiB). What does not fit counts as live everywhere.
const MOST_WORDS: usize = 16 << 20;

/// How far into a routine to look for what it is sure to forget.
const OPENING: usize = 24;

pub(crate) struct Live {
    /// The bit of each slot that is read anywhere.
    variables: List<VarId, Option<u32>>,
    things: List<ThingId, Option<u32>>,
    words: usize,
    /// A row of bits for each instruction.
    table: Vec<u64>,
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
        let words = (count as usize).div_ceil(64).min(MOST_WORDS / story.ops.len().max(1));
        let mut live = Self { variables, things, words, table: vec![0; words * story.ops.len()] };
        live.solve(story, flow, foregone, reads);
        live
    }

    fn solve(&mut self, story: &Compiled, flow: &Flow, foregone: &HashMap<Addr, Addr>, reads: &[Read]) {
        let mut groups: HashMap<GroupId, Vec<u32>> = HashMap::default();
        for (thing, bit) in self.things.iter() {
            groups.entry(story[thing].group).or_default().extend(bit);
        }
        let mut overwritten: List<Addr, Option<u32>> =
            story.all_effects().map(|(_, effects)| self.variables[effects.variable()?]).collect();
        let mut pending = BTreeSet::new();
        for read in reads {
            if read.is_carried {
                overwritten[read.at] = None;
            } else if let Some(bit) = self.bit(read.slot)
                && let Some(word) = self.row_mut(read.at).get_mut(bit as usize / 64)
            {
                *word |= 1 << (bit % 64);
                pending.insert(read.at);
            }
        }

        let mut row = vec![0; self.words];
        // Taking the last instruction first settles straight code in one pass.
        while let Some(at) = pending.pop_last() {
            for &before in flow.predecessors(at) {
                if foregone.get(&before).is_some_and(|&only_way| only_way != at) {
                    continue;
                }
                row.copy_from_slice(self.row_mut(at));
                let forgotten = forgotten_between(story, foregone, before, at).filter_map(|group| groups.get(&group));
                for &bit in forgotten.flatten().chain(&overwritten[before]) {
                    if let Some(word) = row.get_mut(bit as usize / 64) {
                        *word &= !(1 << (bit % 64));
                    }
                }
                let mut added = 0;
                for (word, new) in self.row_mut(before).iter_mut().zip(&row) {
                    added |= new & !*word;
                    *word |= new;
                }
                if added != 0 {
                    pending.insert(before);
                }
            }
        }
    }

    fn row_mut(&mut self, at: Addr) -> &mut [u64] {
        &mut self.table[at.index() * self.words..][..self.words]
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
        let Some(bit) = self.bit(slot) else { return false };
        let word = bit as usize / 64;
        word >= self.words || self.table.get(at.index() * self.words + word).is_some_and(|it| it >> (bit % 64) & 1 == 1)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.table)
    }
}

/// The groups that are sure to be forgotten on an edge. One that steps over a call counts the routine's opening.
fn forgotten_between(
    story: &Compiled,
    foregone: &HashMap<Addr, Addr>,
    from: Addr,
    to: Addr,
) -> impl Iterator<Item = GroupId> {
    let sure_successor = |&at: &Addr| match story.effects(at) {
        effects if effects.event.is_some() || matches!(effects.write, Write::SkipsTo(Some(_))) => None,
        effects => match effects.control {
            Control::Jump(to) | Control::Call(to) | Control::Visit(to) => Some(to),
            Control::Next => Some(at.next()),
            _ => foregone.get(&at).copied(),
        },
    };
    let steps_over = story.effects(from).is_call() && to == from.next();
    let sure_to_run = std::iter::successors(Some(from), sure_successor).take(if steps_over { OPENING } else { 1 });
    sure_to_run.filter_map(|at| if let Write::Forget(group) = story.effects(at).write { Some(group) } else { None })
}
