//! Undo, restart and saves: the ways in which a playthrough's state is replaced.

use super::Playthrough;
use crate::machine::Random;
use crate::play::state::{Moment, State};
use crate::play::{Event, SaveError, save};
use crate::story::{Scope, Variable};

impl Playthrough {
    /// The lines and headings since the last answer, at most 40. Show them again after a load or an undo.
    pub fn recap(&self) -> impl Iterator<Item = Event<'_>> {
        self.state.recap.iter().map(|said| said.event(&self.story.compiled))
    }

    /// Whether [`Playthrough::undo`] has anything to take back.
    pub fn can_undo(&self) -> bool {
        self.history.latest().is_some()
    }

    /// Goes back to the prompt before the last answer, load or restart, up to 128 times. `false` if there is none.
    pub fn undo(&mut self) -> bool {
        self.history.pop().map(|state| self.replace(state)).is_some()
    }

    /// Starts the story afresh. What is bound stays bound, and undo can take it back.
    pub fn restart(&mut self) {
        self.leave_for(State::new(&self.story.compiled, self.seed.map_or_else(Random::unpredictable, Random)));
    }

    /// As [`Playthrough::restart`], with the draws of this seed.
    pub fn restart_with_seed(&mut self, seed: u64) {
        self.leave_for(State::new(&self.story.compiled, Random(seed)));
    }

    /// The playthrough as JSON, which every later release will open. After an error, it holds the last prompt.
    pub fn save(&self) -> String {
        let story = &*self.story.compiled;
        match (&self.failure, self.history.latest().filter(|_| self.turn_is_undoable)) {
            (None, _) => save::write(story, &self.state),
            (Some(_), Some(last_prompt)) => save::write(story, last_prompt),
            (Some(_), None) => save::write(story, &State { moment: Moment::Ended, ..self.state.clone() }),
        }
    }

    /// Goes on from a save, even if the story was edited since. The result says what could not be carried over.
    pub fn restore(&mut self, save: &str) -> Result<Vec<String>, SaveError> {
        let (mut state, losses) = save::read(&self.story.compiled, save)?;
        state.outcomes_used = self.state.outcomes_used;
        self.leave_for(state);
        Ok(save::describe(&losses))
    }

    fn leave_for(&mut self, state: State) {
        let (now, then) = (&self.state.core, &state.core);
        let lasts = |variable: &Variable| matches!(variable.scope, Scope::Story | Scope::Hidden);
        let values = now.store.values.0.iter().zip(&then.store.values.0);
        let moves = now.next != then.next
            || now.pairs != then.pairs
            || now.store.others != then.store.others
            || self.story.compiled.variables.0.iter().zip(values).any(|(it, (a, b))| a != b && lasts(it));
        if self.is_asking() && (moves || self.state.random != state.random || self.state.recap != state.recap) {
            self.history.push(&mut self.state);
        }
        self.replace(state);
    }

    pub(crate) fn replace(&mut self, state: State) {
        let is_set = |state: &State, part: usize| state.stage.get(part).unwrap_or(&state.music).is_some();
        for (part, untold) in self.untold.iter_mut().enumerate() {
            *untold |= is_set(&self.state, part) || is_set(&state, part);
        }
        self.state = state;
        self.new_turn();
    }
}
