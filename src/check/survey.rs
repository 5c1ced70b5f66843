//! What a search is asked, and what it answers. The explicit and the symbolic search both speak this,
//! and the findings are made from it alone.

use std::rc::Rc;

use super::limits::Budget;
use crate::machine::Core;
use crate::play::state::State;
use crate::source::Fault;
use crate::story::{Addr, BlockId, ChoiceId, Compiled, List, Opening, Value, VarId};

/// Each walkthrough is worked out and replayed, so no more than these are given of one kind of finding.
pub(super) const MOST_WALKTHROUGHS: usize = 500;

pub(super) struct Question<'a> {
    pub story: &'a Compiled,
    /// The blocks that play may be entered at.
    pub starts: &'a [BlockId],
    /// If there are any, only running one of these instructions counts as getting out; else any ending or fault does.
    pub goals: &'a [Addr],
    /// Whether the game may begin at a start again after an ending, with or without the setup and the marks.
    pub repeats: bool,
    /// If not, nothing answers a call but its fallback, and nothing sets a variable but the story.
    pub has_game: bool,
    /// If given, play sets out from these, and the starts are only for beginning anew.
    pub saves: Option<&'a dyn Saves>,
}

/// Saves that have been loaded into the story.
pub(super) trait Saves {
    fn count(&self) -> usize;

    /// A state that plays like the one that the load gives, and those of the game's variables whose values it knows.
    /// `None` if the save is refused.
    fn sketch(&self, index: usize) -> Option<(Core, Vec<VarId>)>;

    /// The very state that the load gives.
    fn state(&self, index: usize) -> Option<State>;
}

impl Question<'_> {
    /// How many starts, or else saves, play sets out from.
    pub fn origins(&self) -> usize {
        self.saves.map_or(self.starts.len(), Saves::count)
    }
}

/// A way to play from a start, which a [`Playthrough`](crate::Playthrough) can replay.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Route {
    pub start: BlockId,
    /// The save that it sets out from instead, and its index.
    pub save: Option<(usize, Rc<State>)>,
    /// What the player types. An option is its number.
    pub inputs: Vec<String>,
    /// For [`Playthrough::set_outcomes`](crate::Playthrough::set_outcomes).
    pub outcomes: Vec<Value>,
    /// The game's variables that the route depends on.
    pub settings: Vec<(VarId, Value)>,
    /// What the game does in mid-play.
    pub acts: Vec<crate::GameAct>,
    /// How the game begins anew after each ending on the way.
    pub sequels: Vec<Sequel>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sequel {
    pub start: BlockId,
    /// Whether the file's setup runs even if it has run before.
    pub runs_setup: bool,
    pub keeps_marks: bool,
}

impl Sequel {
    /// Every way to begin anew at the block.
    pub fn all(start: BlockId) -> [Sequel; 4] {
        [0, 1, 2, 3].map(|way| Sequel { start, runs_setup: way & 1 == 1, keeps_marks: way & 2 == 2 })
    }

    /// How the host tells the story of it.
    pub fn settings(self) -> [(VarId, Value); 2] {
        Opening { runs_setup: self.runs_setup.then_some(true), keeps_marks: self.keeps_marks }.settings()
    }
}

/// The input after which no way out is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Fatal {
    Option(ChoiceId),
    /// The prompt, and the index of its phrase.
    Phrase(Addr, u32),
    /// Typed text at this prompt, or an answer that is none of its options.
    Other(Addr),
    /// No input: this first prompt is already a trap, under the route's outcomes.
    Start(Addr),
    /// No input: the host skips ahead, and so comes to this prompt.
    Skip(Addr),
}

pub(super) struct Survey<'q> {
    /// Whether every state was covered. If not, all that is listed is still true, but more may exist.
    pub complete: bool,
    pub states: f64,
    /// Whether each instruction was found to run.
    pub reached: List<Addr, bool>,
    /// `false` only where it is proved never to.
    pub might_run: List<Addr, bool>,
    /// The instructions at which the story can end.
    pub endings: Vec<Addr>,
    /// Run-time errors, followed broken links and endless loops, one for each place.
    pub faults: Vec<(Fault, Route)>,
    /// One for each point of no return. The route's last input is that one.
    pub traps: Vec<(Fatal, Route)>,
    /// If it is not complete: the variables that multiply the states, the worst first.
    pub culprits: Vec<VarId>,
    pub routes: Box<dyn Routes + 'q>,
}

pub(super) trait Routes {
    /// A route whose last turn runs one of these instructions (for an ending: ends there).
    /// It is a shortest one unless that takes long to find, or takes a counter far past its tests and back.
    fn to(&mut self, story: &Compiled, targets: &[Addr], budget: &Budget<'_>) -> Option<Route>;
}
