//! Proves a loop endless although it draws. One that does not draw is caught within a single move.

use foldhash::HashSet;

use super::Guide;
use crate::check::limits::Budget;
use crate::check::model::{Kind, Landing, place};
use crate::story::{Addr, Control};

/// How many states of a turn are listed in search of its end.
const MOST_STATES: usize = 2000;
/// A turn of more moves is taken to be going round.
const LONG_TURN: usize = 200;

/// The moves of a walk since its last prompt. It finds a repeated state by Brent's method.
#[derive(Default)]
pub(super) struct Turn {
    moves: usize,
    earlier: Vec<u8>,
    /// After how many moves it last came round.
    came_round: Option<usize>,
}

impl Turn {
    /// Notes a move's landing, and gives whether play has been there before. A turn may pass from a loop with a way out
    /// to one with none, so it is told again, but only once the turn is twice as long.
    pub fn comes_round(&mut self, kind: Kind, key: &[u8]) -> bool {
        if !kind.is_within_a_turn() {
            (self.moves, self.came_round) = (0, None);
            return false;
        }
        let is_news = self.moves > 2 * self.came_round.unwrap_or(0) && self.earlier == key;
        if is_news {
            self.came_round = Some(self.moves);
        }
        self.moves += 1;
        if self.moves.is_power_of_two() {
            key.clone_into(&mut self.earlier);
        }
        is_news
    }

    pub fn drags_on(&self) -> bool {
        self.came_round.is_some() || self.moves > LONG_TURN
    }
}

impl Guide<'_> {
    /// If no outcomes lead from this state to the end of its turn, where the loop begins. The player must be tracing.
    pub(super) fn endless_loop(&mut self, first: &[u8], budget: &Budget<'_>) -> Option<Addr> {
        let (mut known, mut pending) = (HashSet::from_iter([first.to_vec()]), vec![first.to_vec()]);
        // Many loops may draw in one function, so only a jump back tells them apart.
        let (story, mut furthest_jump) = (self.player.story, None);
        let is_a_jump = |at| matches!(story.effects(at).control, Control::Jump(_) | Control::Branch(..));
        while let Some(key) = pending.pop() {
            self.open(&key, budget);
            let mut index = 0;
            while index < self.player.moves.len() {
                match self.player.play(index, budget) {
                    // No host is bound to skip.
                    Landing::State(Kind::Skipped) => {}
                    Landing::State(Kind::Fork | Kind::Pause) if known.len() < MOST_STATES => {
                        pending.extend(known.insert(self.player.key.clone()).then(|| self.player.key.clone()));
                        let ran = self.player.ran.iter().copied();
                        let steps = ran.clone().zip(ran.skip(1).chain([place(&self.player.key)]));
                        furthest_jump = furthest_jump.max(steps.filter(|&(at, to)| to <= at && is_a_jump(at)).max());
                    }
                    Landing::State(_) | Landing::Same | Landing::End | Landing::Fault(_) | Landing::Cut => return None,
                }
                index += 1;
            }
            if self.player.moves.doubt.is_some() {
                return None;
            }
        }
        Some(furthest_jump.map_or(place(first), |(_, to)| to))
    }
}
