//! Runs a stretch of the story on a copy of the state, with no game there to notice.

use crate::machine::{Core, Random, Stop, step};
use crate::play::host::{Host, Live};
use crate::story::Compiled;

/// A load must be quick, whatever loops the story has.
const MOST_STEPS: usize = 1_000_000;

pub(super) struct Rehearsal<'a> {
    pub core: Core,
    story: &'a Compiled,
    host: Host,
    random: Random,
    steps: usize,
}

impl<'a> Rehearsal<'a> {
    pub fn new(story: &'a Compiled, core: Core, random: Random) -> Self {
        Self { core, story, host: Host::default(), random, steps: 0 }
    }

    /// Runs an instruction, and gives its event if it has one. `None` at a prompt, an ending or an error.
    pub fn step(&mut self) -> Option<Option<Stop>> {
        self.steps += 1;
        let mut world =
            Live { story: self.story, host: &mut self.host, random: &mut self.random, outcomes_used: &mut 0 };
        let stop = step(self.story, &mut self.core, &mut world).ok()?;
        (self.steps < MOST_STEPS && !matches!(stop, Some(Stop::Prompt | Stop::End))).then_some(stop)
    }

    /// Whether the story asked for a value that only a game could give.
    pub fn has_missed_the_game(&self) -> bool {
        !self.host.notices.is_empty()
    }
}
