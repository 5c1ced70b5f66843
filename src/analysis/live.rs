//! What may still be read to some effect, from each instruction on.

use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::uses::Read;
use super::{Flow, Slot, written};
use crate::story::{Addr, Compiled, Id, List, Op, ThingId, VarId};

/// The table takes at most this many words (128 MiB). What does not fit counts as live everywhere.
const MOST_WORDS: usize = 16 << 20;

/// How far into a subroutine to look for what it is sure to forget.
const OPENING: usize = 24;

const NEVER_READ: u32 = u32::MAX;

pub(crate) struct Live {
    variables: List<VarId, u32>,
    things: List<ThingId, u32>,
    words: usize,
    /// A row of bits for each instruction.
    table: Vec<u64>,
}

impl Live {
    pub(super) fn new(story: &Compiled, flow: &Flow, foregone: &HashMap<Addr, Addr>, reads: &[Read]) -> Self {
        let mut live = Self {
            variables: story.variables.0.iter().map(|_| NEVER_READ).collect(),
            things: story.things.0.iter().map(|_| NEVER_READ).collect(),
            words: 0,
            table: Vec::new(),
        };
        let mut count: u32 = 0;
        for read in reads {
            let bit = match read.slot {
                Slot::Variable(variable) => &mut live.variables[variable],
                Slot::Thing(thing) => &mut live.things[thing],
            };
            if *bit == NEVER_READ {
                (*bit, count) = (count, count + 1);
            }
        }
        live.words = (count as usize).div_ceil(64).min(MOST_WORDS / story.ops.len().max(1));
        live.table = vec![0; live.words * story.ops.len()];
        live.spread(story, flow, foregone, reads);
        live
    }

    fn spread(&mut self, story: &Compiled, flow: &Flow, foregone: &HashMap<Addr, Addr>, reads: &[Read]) {
        let words = self.words;
        let mut forgotten: HashMap<_, Vec<u64>> = HashMap::default();
        for (thing, &bit) in self.things.iter().filter(|(_, bit)| (**bit as usize) < 64 * words) {
            forgotten.entry(story[thing].group).or_insert_with(|| vec![0; words])[bit as usize / 64] |= 1 << (bit % 64);
        }
        let mut overwritten: Vec<u32> =
            story.ops.0.iter().map(|&op| written(story, op).map_or(NEVER_READ, |id| self.variables[id])).collect();
        // Taking the last instruction first settles straight code in one pass.
        let (mut pending, mut is_pending) = (BinaryHeap::new(), vec![false; story.ops.len()]);
        for read in reads {
            let bit = self.bit(read.slot) as usize;
            if read.is_carried {
                overwritten[read.at.index()] = NEVER_READ;
            } else if bit < 64 * words {
                self.table[read.at.index() * words + bit / 64] |= 1 << (bit % 64);
                pending.extend((!std::mem::replace(&mut is_pending[read.at.index()], true)).then_some(read.at));
            }
        }
        let mut row = vec![0; words];
        while let Some(at) = pending.pop() {
            is_pending[at.index()] = false;
            for &before in flow.predecessors(at).iter().filter(|before| foregone.get(before).is_none_or(|&to| to == at))
            {
                row.copy_from_slice(&self.table[at.index() * words..][..words]);
                let bit = overwritten[before.index()] as usize;
                if let Some(word) = row.get_mut(bit / 64) {
                    *word &= !(1 << (bit % 64));
                }
                let is_over = matches!(story[before], Op::Call(_) | Op::Visit(_)) && at == before.next();
                for op in sure_to_run(story, foregone, before).take(if is_over { OPENING } else { 1 }) {
                    if let Op::Forget(group) = op
                        && let Some(mask) = forgotten.get(&group)
                    {
                        row.iter_mut().zip(mask).for_each(|(word, mask)| *word &= !mask);
                    }
                }
                let mut added = 0;
                for (word, new) in self.table[before.index() * words..][..words].iter_mut().zip(&row) {
                    added |= new & !*word;
                    *word |= new;
                }
                if added != 0 && !std::mem::replace(&mut is_pending[before.index()], true) {
                    pending.push(before);
                }
            }
        }
    }

    #[inline]
    fn bit(&self, slot: Slot) -> u32 {
        match slot {
            Slot::Variable(variable) => self.variables[variable],
            Slot::Thing(thing) => self.things[thing],
        }
    }

    /// Whether it may be read, from this instruction on, before the current subroutine returns.
    /// Ask of each pending call's return point too. What is not live may be given its first value.
    #[inline]
    pub fn has(&self, at: Addr, slot: Slot) -> bool {
        match self.bit(slot) {
            NEVER_READ => false,
            bit if bit as usize >= 64 * self.words => true,
            bit => self
                .table
                .get(at.index() * self.words + bit as usize / 64)
                .is_some_and(|word| word >> (bit % 64) & 1 == 1),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.table)
    }
}

/// The instruction, and those after it up to the first that may go several ways.
fn sure_to_run(story: &Compiled, foregone: &HashMap<Addr, Addr>, first: Addr) -> impl Iterator<Item = Op> {
    let next = |&at: &Addr| match story[at] {
        Op::Jump(to) | Op::Call(to) | Op::Visit(to) => Some(to),
        Op::Set(..) | Op::Forget(_) | Op::SkipsTo(None) => Some(at.next()),
        _ => foregone.get(&at).copied(),
    };
    std::iter::successors(Some(first), next).map(|at| story[at])
}
