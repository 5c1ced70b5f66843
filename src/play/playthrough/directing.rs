//! How a game directs its conversations: beginning one, skipping ahead, and waiting.

use super::Playthrough;
use crate::play::Error;
use crate::play::state::Moment;
use crate::source::names::nfc;
use crate::story::{self, Addr, Op, Opening, Value, VarId};

/// How to [begin](Playthrough::begin_with) a conversation.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Begin {
    init: Option<bool>,
    keep_marks: bool,
    actor: Option<String>,
    arguments: Vec<Value>,
}

impl Begin {
    /// Whether the file's `init` runs first. Left unsaid, it runs only the first time that the file is entered.
    pub fn init(self, runs: bool) -> Self {
        Self { init: Some(runs), ..self }
    }

    /// Keeps the `once` and `showonce` marks of the file's last conversation.
    pub fn keep_marks(self) -> Self {
        Self { keep_marks: true, ..self }
    }

    /// The arguments of an ink knot or stitch that has parameters.
    pub fn arguments(self, arguments: impl IntoIterator<Item = Value>) -> Self {
        Self { arguments: arguments.into_iter().collect(), ..self }
    }

    /// Who picks the options, in this conversation and in later ones.
    pub fn actor(self, name: &str) -> Self {
        Self { actor: Some(nfc(name).into_owned()), ..self }
    }
}

impl Playthrough {
    /// Begins a conversation, or any other part of the story, at `NAME` in the main file, `FILE` or `FILE#NAME`.
    /// Whatever was going on stops; variables and lasting marks stay.
    pub fn begin(&mut self, target: &str) -> Result<(), Error> {
        self.begin_with(target, Begin::default())
    }

    /// As [`Playthrough::begin`], with a say in how.
    pub fn begin_with(&mut self, target: &str, how: Begin) -> Result<(), Error> {
        let block = self.callable(target, false, &how.arguments)?;
        self.pass(block, &how.arguments);
        if self.state.moment == Moment::Ended {
            self.hand_over();
        }
        let (story, core) = (&*self.story.compiled, &mut self.state.core);
        for (variable, value) in (Opening { runs_setup: how.init, keeps_marks: how.keep_marks }).settings() {
            core.store.values[variable] = value;
        }
        if let Some(actor) = how.actor {
            core.store.values[VarId::FIRST_ACTOR] = actor.into();
        }
        core.abandon();
        self.go(story[block].entry, Moment::Entering(block));
        Ok(())
    }

    /// Skips ahead to the label that `override` has named. It is `false`, and nothing changes, if there is none.
    pub fn skip(&mut self) -> bool {
        let Some(block) = self.state.core.skips_to.filter(|_| self.state.moment != Moment::Ended) else { return false };
        self.go(self.story.compiled[block].start, Moment::Starting(block));
        true
    }

    fn go(&mut self, to: Addr, moment: Moment) {
        let state = &mut self.state;
        (state.core.next, state.core.skips_to, state.moment) = (to, None, moment);
        state.core.drop_options();
        state.recap.clear();
        self.new_turn();
    }

    /// After a [`Cue::WaitWhile`](crate::Cue::WaitWhile), evaluates its code. At any other time it is `false`.
    pub fn still_waiting(&mut self) -> Result<bool, Error> {
        let (story, resume) = (&*self.story.compiled, self.state.core.next);
        if self.state.moment != Moment::AfterEvent || self.failure.is_some() {
            return Ok(false);
        }
        let cue = Addr(resume.0 - 1);
        let Op::Cue(id) = story[cue] else { return Ok(false) };
        let story::Cue::WaitWhile { test, result, .. } = story[id] else { return Ok(false) };
        self.state.core.calls.push(cue);
        self.state.core.next = test;
        // A game may poll in every frame for as long as it likes.
        self.guard.new_turn();
        while self.state.core.next != resume {
            self.drive(Some(resume), |_| {})?;
        }
        Ok(self.state.core.store.values[result].is_true())
    }
}
