//! Localisation: a variable or a mark gets bits only on its way to the few instructions that are to read it exactly. Elsewhere it
//! is known if it is a constant, and [untracked](super::term::Missing::Untracked) if not. So is what the game sets, and
//! each draw once there is a seed.
//!
//! Why that claims nothing false: an untracked value stands for every value. A branch on one follows a *guess*, a bit
//! that is set anew in both ways on each arrival at its node, and an instruction that can fail on one is taken to.
//! So the graph has every run of the story, and what it cannot reach is never reached. A state that leads to an ending
//! however the guesses fall does so in play, where the real values are one way for them to fall.
//!
//! A function's call of itself may be *opaque*: it is taken to run all of the function, and to store anything.

use std::rc::Rc;

use foldhash::HashMap;

use super::focus::{Focus, Sources};
use crate::analysis::{Live, Proven};
use crate::story::{Addr, List};

pub(super) struct Abstraction {
    /// Where each slot is live for the exact readers.
    pub tracked: Live,
    /// If so, chance is not free, and no outcome of a draw can be counted on.
    pub is_seeded: bool,
    /// The recursive functions that may be opaque, by their starts.
    pub opaque: HashMap<Addr, Opaque>,
    /// `false` where an earlier round has proved that play never comes.
    pub might_run: List<Addr, bool>,
}

pub(super) struct Opaque {
    pub body: Rc<[Addr]>,
    /// If so, it is opaque only where it is given an untracked value.
    pub has_exact_reader: bool,
}

impl Abstraction {
    /// A recursion that is not proved to end is opaque only if the abstraction need not show that turns end.
    pub fn new(sources: &Sources<'_>, focus: &Focus, proven: &Proven, shows_that_turns_end: bool) -> Self {
        let (story, analysis) = (sources.story, sources.analysis);
        let may_be_opaque = |start: &Addr| !shows_that_turns_end || proven.ending_recursions.contains(start);
        let opaque =
            sources.recursive_functions.iter().filter(|(start, _)| may_be_opaque(start)).map(|(&start, body)| {
                (
                    start,
                    Opaque {
                        body: body.clone(),
                        has_exact_reader: focus.reads.iter().any(|(at, _)| body.contains(at)),
                    },
                )
            });
        Self {
            tracked: analysis.live_for(story, |at, slot| focus.reads.contains(&(at, slot))),
            is_seeded: sources.is_seeded,
            opaque: opaque.collect(),
            might_run: proven.might_run.clone(),
        }
    }
}
