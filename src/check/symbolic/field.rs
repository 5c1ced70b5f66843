//! The parts of a state. The place in the code stays explicit, and each of the rest is a field.

use crate::story::{Addr, ChoiceId, Compiled, Control, NameId, Slot, ThingId, VarId};

/// A part of the state that has one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Field {
    /// How one of a node's branches on an untracked value goes.
    Guess(u32),
    Variable(VarId),
    /// Whether the pair is in the set.
    Pair(ThingId, NameId),
    /// The value that a local gets back from the frame at this depth: of the place, or of an option.
    Kept(Option<Offer>, u32, VarId),
    /// Whether the option has been offered.
    Offered(Offer),
}

impl Field {
    pub const FIRST_PAIR: Field = Field::Pair(ThingId(0), NameId(0));
    pub const FIRST_KEPT: Field = Field::Kept(None, 0, VarId(0));
    pub const FIRST_OFFERED: Field =
        Field::Offered(Offer { choice: ChoiceId(0), standing: Standing::Pending, repeat: 0, calls: 0 });

    /// What of the story's it is, or is a copy of.
    pub fn slot(self) -> Option<Slot> {
        if let Field::Pair(thing, _) = self { Some(Slot::Thing(thing)) } else { self.variable().map(Slot::Variable) }
    }

    /// The variable whose values it takes.
    pub fn variable(self) -> Option<VarId> {
        match self {
            Field::Variable(variable) | Field::Kept(.., variable) => Some(variable),
            Field::Guess(_) | Field::Pair(..) | Field::Offered(_) => None,
        }
    }
}

/// One way in which a menu may have an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Offer {
    pub choice: ChoiceId,
    pub standing: Standing,
    /// How many of the menu's options before it have the same choice and standing.
    pub repeat: u32,
    /// The number of the list of calls that it goes back to.
    pub calls: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Standing {
    Pending,
    /// The first that is withheld.
    Fallback,
    /// A later one, which only adds to the count of options.
    Withheld,
}

/// The frames, and then the next instruction. A frame is a pending call, or a fork whose thread is running.
/// A fork is followed by its thread's own copy of the calls before it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place(pub Vec<Addr>);

impl Place {
    /// Stands for the moment after an ending, when the game may begin anew.
    pub const ENDED: Addr = Addr(u32::MAX);

    pub fn new(frames: &[Addr], at: Addr) -> Self {
        Place([frames, &[at]].concat())
    }

    pub fn at(&self) -> Addr {
        self.0[self.0.len() - 1]
    }

    pub fn frames(&self) -> &[Addr] {
        &self.0[..self.0.len() - 1]
    }

    /// The depth at which the running thread's calls begin.
    pub fn base(&self, story: &Compiled) -> usize {
        self.frames().iter().rposition(|&frame| is_fork(story, frame)).map_or(0, |depth| depth + 1)
    }

    /// The same frames, and another instruction.
    pub fn moved(&self, to: Addr) -> Self {
        Place::new(self.frames(), to)
    }

    pub fn next(&self) -> Self {
        self.moved(self.at().next())
    }

    /// How many of its frames are recursive: forks that recur, and calls that recur in the running thread.
    pub fn recursion(&self, story: &Compiled) -> usize {
        let (earlier, calls) = self.frames().split_at(self.base(story));
        let mut frames: Vec<Addr> = earlier.iter().filter(|&&it| is_fork(story, it)).chain(calls).copied().collect();
        let count = frames.len();
        frames.sort_unstable();
        frames.dedup();
        count - frames.len()
    }
}

pub(super) fn is_fork(story: &Compiled, frame: Addr) -> bool {
    matches!(story.effects(frame).control, Control::Fork(_))
}
