//! Undo points, in bounded memory.

use std::collections::VecDeque;

use super::state::State;

const MOST_STEPS: usize = 128;

/// The states at the latest prompts, the newest last.
#[derive(Default)]
pub(super) struct History(VecDeque<Box<State>>);

impl History {
    pub fn push(&mut self, state: &State) {
        let oldest = if self.0.len() == MOST_STEPS { self.0.pop_front() } else { None };
        let mut point = oldest.unwrap_or_default();
        (*point).clone_from(state);
        self.0.push_back(point);
    }

    pub fn pop(&mut self) -> Option<State> {
        self.0.pop_back().map(|state| *state)
    }

    pub fn latest(&self) -> Option<&State> {
        self.0.back().map(|state| &**state)
    }
}
