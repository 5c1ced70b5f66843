//! What a host needs to draw a playthrough from nothing, or to play a turn of it again.

use super::Playthrough;
use crate::play::Event;
use crate::play::input::Answer;

impl Playthrough {
    /// The events that set the stage as it is now.
    pub fn stage(&self) -> impl Iterator<Item = Event<'_>> {
        self.state.staged().into_iter()
    }

    /// The index of the option that this text would pick, if any.
    pub fn option_for(&self, typed: &str) -> Option<usize> {
        match self.is_asking().then(|| self.interpret(typed))?? {
            Answer::Pick(index) => Some(index),
            Answer::Typed(..) | Answer::Other(..) => None,
        }
    }

    /// How many of the [scripted outcomes](Playthrough::set_outcomes) have been used.
    pub fn outcomes_used(&self) -> usize {
        self.state.outcomes_used
    }
}
