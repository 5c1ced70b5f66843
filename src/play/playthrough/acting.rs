//! Plays the part of a game whose [acts](GameAct) are scripted.

use super::Playthrough;
use crate::machine::{Core, Stop};
use crate::play::Error;
use crate::play::acts::{Acts, Deed, GameAct};
use crate::play::host::Live;

impl Playthrough {
    /// Scripts what the game does from now on, as a walkthrough's `--game` does. An undo does not take its count back.
    pub fn set_game_acts(&mut self, acts: impl IntoIterator<Item = GameAct>) {
        self.host.acts = Acts { all: acts.into_iter().collect(), ..Acts::default() };
        self.set_what_is_due();
    }

    /// The game has control once more.
    pub(super) fn hand_over(&mut self) {
        self.host.acts.handovers += 1;
        self.set_what_is_due();
    }

    fn set_what_is_due(&mut self) {
        for deed in self.host.acts.at(self.host.acts.handovers) {
            if let Deed::Sets(name, value) = deed {
                self.state.core.store.set(&self.story.compiled, name, value.clone());
            }
        }
    }

    /// As [`Playthrough::drive`], one instruction at a time.
    #[cold]
    pub(super) fn drive_with_acts(&mut self, watch: &mut dyn FnMut(&Core)) -> Result<Stop, Error> {
        let story = self.story.compiled.clone();
        loop {
            if std::mem::take(&mut self.host.acts.is_skipping) {
                self.state.core.skip(&story);
                self.state.recap.clear();
                self.new_turn();
            }
            let (at, state) = (self.state.core.next, &mut self.state);
            watch(&state.core);
            let (random, outcomes_used) = (&mut state.random, &mut state.outcomes_used);
            let mut world = Live { story: &story, host: &mut self.host, random, outcomes_used };
            let stop = match self.guard.step(&story, &mut state.core, &mut world) {
                Ok(stop) => stop,
                Err(fault) => {
                    return Err(Error::Story(self.failure.insert(Box::new(story.diagnostic(*fault))).clone()));
                }
            };
            // An instruction that has only let a line out runs again.
            if story.hands_over(at) && self.state.core.next != at {
                self.hand_over();
                self.guard.disturb();
            }
            let (Some(stop), acts) = (stop, &mut self.host.acts) else { continue };
            if stop != Stop::End && self.state.core.skips_to.is_some() {
                acts.skips += 1;
                acts.is_skipping = acts.all.contains(&GameAct { when: acts.skips, deed: Deed::Skips });
            }
            if !(acts.is_skipping && stop == Stop::Prompt) {
                return Ok(stop);
            }
        }
    }
}
