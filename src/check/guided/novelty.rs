//! Tells when a variable has a value that it has never had at this place. What follows may then go another way.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::story::{Addr, Value, VarId};

/// A variable with more values at one place is a score or a deck, and one more of them is no news.
const MOST_VALUES: usize = 6;
const MOST_PAIRS: usize = 1 << 20;

/// For each place and variable, a short hash of each of its first values there, and then zeros.
#[derive(Default)]
pub(super) struct Novelty(HashMap<(Addr, VarId), [u16; MOST_VALUES]>);

impl Novelty {
    pub fn is_new(&mut self, at: Addr, variable: VarId, value: &Value) -> bool {
        if self.0.len() >= MOST_PAIRS {
            return false;
        }
        let known = self.0.entry((at, variable)).or_default();
        let Some(free) = known.iter().position(|&hash| hash == 0) else { return false };
        let hash = (FixedState::default().hash_one(value) as u16).max(1);
        let is_new = !known.contains(&hash);
        if is_new {
            known[free] = hash;
        }
        is_new
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<((Addr, VarId), [u16; MOST_VALUES])>()
    }
}
