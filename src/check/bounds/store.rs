//! The bounds of all variables at one instruction. Copies share what they have in common.

use std::rc::Rc;

use super::bound::Bound;
use crate::check::limits::Budget;
use crate::story::{ListUnary, VarId};

const CHUNK: usize = 32;

/// That one variable holds the least or the greatest item of another. Taking it away then makes that list shorter.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pick {
    pub item: VarId,
    pub end: ListUnary,
    pub list: VarId,
}

#[derive(Clone)]
pub(super) struct Store {
    chunks: Rc<Vec<Rc<Vec<Bound>>>>,
    /// The latest one.
    pub pick: Option<Pick>,
    /// The most instructions that the present call of a function may have run.
    pub steps: u64,
}

impl Store {
    pub fn new(bounds: &[Bound]) -> Self {
        Self {
            chunks: Rc::new(bounds.chunks(CHUNK).map(|chunk| Rc::new(chunk.to_vec())).collect()),
            pick: None,
            steps: 0,
        }
    }

    /// What a copy that differs takes, roughly.
    pub fn bytes(&self) -> usize {
        self.chunks.len() * size_of::<usize>() + 2 * CHUNK * size_of::<Bound>()
    }

    pub fn get(&self, index: usize) -> &Bound {
        &self.chunks[index / CHUNK][index % CHUNK]
    }

    pub fn set(&mut self, index: usize, bound: Bound) {
        if *self.get(index) != bound {
            Rc::make_mut(&mut Rc::make_mut(&mut self.chunks)[index / CHUNK])[index % CHUNK] = bound;
        }
    }

    /// Takes in the other's values. With `stops`, it [widens](Bound::widened_from). It tells whether it has grown.
    pub fn absorb(&mut self, other: &Store, stops: Option<&[f64]>, budget: &Budget<'_>) -> bool {
        let mut has_grown = other.steps > self.steps || self.pick.is_some_and(|own| other.pick != Some(own));
        (self.steps, self.pick) = (self.steps.max(other.steps), self.pick.filter(|&own| other.pick == Some(own)));
        for (chunk, others) in other.chunks.iter().enumerate() {
            if Rc::ptr_eq(&self.chunks[chunk], others) {
                continue;
            }
            _ = budget.spend(CHUNK as u64 / 2);
            for (index, bound) in (chunk * CHUNK..).zip(others.iter()) {
                let own = self.get(index);
                if own == bound {
                    continue;
                }
                _ = budget.spend(own.weight() as u64);
                let joined = own.join(bound);
                if joined != *own {
                    has_grown = true;
                    self.set(index, if let Some(stops) = stops { joined.widened_from(own, stops) } else { joined });
                }
            }
        }
        has_grown
    }
}
