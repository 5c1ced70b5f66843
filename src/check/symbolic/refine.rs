//! What the two proofs on [abstractions](super::abstraction) share. Neither finds anything itself.
//!
//! Each makes many *attempts*. An attempt begins by tracking next to nothing, and after each round that fails, tracks a
//! little more. The one that has cost least so far goes next, so a question that is too hard starves no other.

use super::abstraction::Abstraction;
use super::focus::{Focus, Sources};
use super::precision::Precision;
use super::round::Round;
use super::sets::Sets;
use crate::analysis::Proven;
use crate::check::limits::{Budget, Stopped};

/// What an attempt's round may take at first, or else so many times what a round on the least focus does. Whenever that
/// is too little, the attempt gets so many times as much.
const FIRST_ALLOWANCE: u64 = 6_000_000;
const GROWTH: u64 = 4;
const LAST_ALLOWANCE: u64 = 800_000_000;

#[derive(Clone)]
pub(super) struct Attempt {
    pub focus: Focus,
    /// Whether it tracks all that it suspects at once.
    pub is_greedy: bool,
    pub spent: u64,
    allowance: Option<u64>,
}

/// How a round has gone.
pub(super) enum Outcome<T> {
    Done(T),
    /// It is worth another, with more room or more work.
    Again,
    Hopeless,
}

impl Attempt {
    pub fn new(focus: Focus) -> Self {
        Self { focus, is_greedy: false, spent: 0, allowance: None }
    }

    pub fn greedy(&self) -> Self {
        Self { is_greedy: true, ..self.clone() }
    }

    /// Searches its abstraction, and has `inquire` look at the result.
    pub fn round<T>(
        &mut self,
        precision: &mut Precision<'_>,
        abstraction: Abstraction,
        is_alone: bool,
        budget: &Budget<'_>,
        inquire: impl FnOnce(&Round, &Sets<'_>) -> Result<T, Stopped>,
    ) -> Outcome<T> {
        let (began, own) =
            (budget.work(), budget.at_most(self.allowance.filter(|_| !is_alone).unwrap_or(LAST_ALLOWANCE)));
        let sets = &Sets::new(&own);
        _ = own.spend(4 * precision.question.story.ops.len() as u64);
        precision.abstraction = Some(abstraction);
        let outcome = match precision.round(sets).filter(|round| round.is_closed) {
            Some(round) if precision.widen(&round, false, sets) | precision.unroll(&round, sets) => {
                Some(Outcome::Again)
            }
            Some(round) => inquire(&round, sets).ok().map(Outcome::Done),
            None => None,
        };
        let work = budget.work() - began;
        self.spent += work;
        let allowance = self.allowance.get_or_insert(FIRST_ALLOWANCE.max(GROWTH * work));
        outcome.unwrap_or_else(|| {
            *allowance *= GROWTH;
            // It is to wait for the others to have had as much.
            self.spent = self.spent.max(*allowance / 2);
            if own.check() == Err(Stopped::Work) && *allowance <= LAST_ALLOWANCE {
                Outcome::Again
            } else {
                Outcome::Hopeless
            }
        })
    }

    /// The lesser goes first.
    pub fn rank(&self, sources: &Sources<'_>) -> (u64, usize) {
        (self.spent, sources.cost(&self.focus.slots))
    }

    pub fn abstraction(&self, sources: &Sources<'_>, proven: &Proven, shows_that_turns_end: bool) -> Abstraction {
        Abstraction::new(sources, &self.focus, proven, shows_that_turns_end)
    }
}
