//! How a walk picks its moves. No one manner suits every story, so each walk takes one at random.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::trail::{Step, name};
use crate::check::model::{Move, Player};
use crate::machine::Random;
use crate::script::Chance;

/// Of a state with more moves, only so many are weighed.
const MOST_WEIGHED: usize = 24;
/// A draw may have any number of outcomes, so only this many moves are counted.
const MOST_COUNTED: usize = 1 << 20;
/// A host skips ahead far less often than it lets a line be read.
const WEIGHT_OF_A_SKIP: f64 = 0.05;

/// The same numbers in every run.
#[derive(Default)]
pub(super) struct Dice(Random);

impl Dice {
    /// `count` must not be 0.
    pub fn below(&mut self, count: usize) -> usize {
        self.0.draw(Chance::Integer(0, count as i64 - 1)).count().unwrap_or(0) as usize
    }

    fn fraction(&mut self) -> f64 {
        self.0.draw(Chance::Float(0.0, 1.0)).number().unwrap_or(0.0)
    }
}

/// How often each move has been made, by its name.
#[derive(Default)]
pub(super) struct Tries(HashMap<u64, u32>);

impl Tries {
    pub fn note(&mut self, step: &Step) {
        if self.0.len() < MOST_COUNTED {
            *self.0.entry(step.name).or_default() += 1;
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(u64, u64)>()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Manner {
    /// Any move, as likely as any other.
    Idle,
    /// The less often a move has been made, the more likely it is.
    Curious,
    /// It has strong likes and dislikes, which this number decides. That drives counters and scores to their extremes.
    Stubborn(usize),
}

impl Manner {
    pub fn pick(dice: &mut Dice) -> Self {
        match dice.below(4) {
            0 => Manner::Idle,
            1 => Manner::Curious,
            _ => Manner::Stubborn(dice.below(1 << 30)),
        }
    }

    /// The index of one of the open state's moves. One that has never been made comes first,
    /// and the flag says that there is another such.
    pub fn choose(self, player: &Player<'_>, tries: &Tries, dice: &mut Dice) -> (usize, bool) {
        let count = player.moves.len();
        let (mut chosen, mut total, mut untried) = (0, 0.0, 0);
        for nth in 0..count.min(MOST_WEIGHED) {
            let index = if count > MOST_WEIGHED { dice.below(count) } else { nth };
            let name = name(player, index);
            let weight = match (tries.0.get(&name), self) {
                (None, _) if tries.0.len() < MOST_COUNTED => {
                    untried += 1;
                    1e9
                }
                (None, _) | (_, Manner::Idle) => 1.0,
                (Some(&tries), Manner::Curious) => 1.0 / f64::from(tries),
                (_, Manner::Stubborn(taste)) => f64::from(1 << (FixedState::default().hash_one((taste, name)) % 12)),
            };
            let weight = if let Move::Skip = player.moves[index] { weight * WEIGHT_OF_A_SKIP } else { weight };
            total += weight;
            if dice.fraction() * total < weight {
                chosen = index;
            }
        }
        (chosen, untried > 1)
    }
}
