//! Symbolic model checking, for stories whose states are too many to list.
//!
//! The place in the code stays explicit. The rest of the state is bits, and a set of states a binary decision diagram.
//! Each module uses only those above it:
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`sets`], [`bitvector`], [`members`], [`term`], [`list_operators`], [`rays`], [`operators`] | sets of states, and values that depend on the state |
//! | [`field`], [`cuts`], [`capacity`], [`partners`], [`order`], [`encoding`] | where the graph has nodes, and which bits hold what |
//! | [`guards`], [`focus`], [`abstraction`] | which variables get no bits at all |
//! | [`graph`] | the transition system |
//! | [`state`], [`frames`], [`evaluate`], [`executor`], [`moves`], [`execute`] | symbolic execution from one node to the next |
//! | [`fold`], [`acceleration`], [`build`] | from that to the graph |
//! | [`fixpoint`], [`reach`] | the states that can be reached |
//! | [`paths`], [`replay`] | a way to some of them, tried on the machine |
//! | [`faults`], [`traps`], [`round`] | the findings |
//! | [`precision`], [`refine`] | from one round to the next |
//! | [`suspects`], [`unmet`], [`ways_out`] | the proofs on abstractions |
//!
//! The bits that a variable needs are guessed, so the search goes in rounds: if play outgrows them, the next has more.
//! [`search`] tracks every variable, and finds what there is. [`rule_out`] and [`always_gets_out`] track as few as they
//! can, and only show that there is no more than play has found.

mod abstraction;
mod acceleration;
mod bitvector;
mod build;
mod capacity;
mod cuts;
mod encoding;
mod evaluate;
mod execute;
mod executor;
mod faults;
mod field;
mod fixpoint;
mod focus;
mod fold;
mod frames;
mod graph;
mod guards;
mod list_operators;
mod members;
mod moves;
mod operators;
mod order;
mod partners;
mod paths;
mod precision;
mod rays;
mod reach;
mod refine;
mod replay;
mod round;
mod sets;
mod state;
mod suspects;
mod term;
#[cfg(test)]
mod tests;
mod traps;
mod unmet;
mod ways_out;

use std::rc::Rc;

use self::precision::Precision;
use self::sets::Sets;
pub(super) use self::unmet::Met;
use super::limits::Budget;
use super::survey::{Fatal, Question, Survey};
use crate::analysis::{Analysis, Proven};
use crate::story::Write;

/// A text or a fraction that is worked out from its own last value would be new in every round.
const MOST_NEW_SYMBOL_ROUNDS: usize = 8;
/// A round of about a quarter of a second.
const QUICK_ROUND: u64 = 10_000_000;

/// Whether it has a seed, or values of the game's that are listed or compared with each other.
fn cannot_be_tracked(question: &Question<'_>, analysis: &Analysis) -> bool {
    !analysis.peers().is_empty()
        || analysis.game.values.keys().any(|&variable| analysis.demand(variable).matters())
        || question.story.all_effects().any(|(at, it)| analysis.is_reachable[at] && matches!(it.write, Write::Seed))
}

fn for_abstractions<'a>(question: &'a Question<'a>, slice: &'a Analysis, budget: &Budget<'_>) -> Option<Precision<'a>> {
    (!question.needs_the_listing(slice) && budget.poll().is_ok()).then(|| Precision::new(question, slice, budget))?
}

/// Adds to what is `proven`, and tells whether there is no line, ending or fault left but those that play has `met`. The
/// slice must watch all that it has not.
pub(super) fn rule_out(
    question: &Question<'_>,
    slice: &Analysis,
    met: &Met,
    proven: &mut Proven,
    patience: u64,
    budget: &Budget<'_>,
) -> bool {
    for_abstractions(question, slice, budget)
        .is_some_and(|mut it| unmet::rule_out(&mut it, met, proven, patience, budget))
}

/// Whether it has proved that there is no endless loop or recursion, and no point of no return but the `known_traps`, if
/// it is asked about traps. It declines goals.
pub(super) fn always_gets_out(
    question: &Question<'_>,
    slice: &Analysis,
    known_traps: Option<&[Fatal]>,
    budget: &Budget<'_>,
) -> bool {
    let precision = for_abstractions(question, slice, budget).filter(|_| question.goals.is_empty());
    precision.is_some_and(|mut it| ways_out::prove(&mut it, known_traps, &slice.proven, budget))
}

/// `None` if it declines the story, or if the budget ran out before anything was known. Once that has run out,
/// `overtime` pays for telling what is.
pub(super) fn search<'q>(
    question: &'q Question<'q>,
    analysis: Rc<Analysis>,
    budget: &Budget<'_>,
    overtime: &Budget<'_>,
) -> Option<Survey<'q>> {
    if question.needs_the_listing(&analysis) || cannot_be_tracked(question, &analysis) || budget.poll().is_err() {
        return None;
    }
    let sets = Sets::new(budget);
    let mut precision = Precision::new(question, &analysis, budget)?;
    // The latest round that has outgrown its bits, and the survey of the latest that has not.
    let (mut outgrown, mut surveyed, mut new_symbol_rounds) = (None, None, 0);
    while new_symbol_rounds <= MOST_NEW_SYMBOL_ROUNDS {
        let (began, symbols) = (budget.work(), precision.symbols());
        let Some(round) = precision.round(&sets) else { break };
        if !round.is_closed {
            outgrown = outgrown.or(Some(round));
            break;
        }
        let is_quick = budget.work() - began < QUICK_ROUND;
        if precision.widen(&round, is_quick, &sets) | precision.unroll(&round, &sets) {
            new_symbol_rounds += usize::from(precision.symbols() > symbols);
            outgrown = Some(round);
            continue;
        }
        let (survey, is_blurred) = round.survey(question, &analysis, &sets, overtime);
        if budget.check().is_ok() || surveyed.is_none() {
            surveyed = Some(survey);
        }
        if !is_blurred || !precision.sharpen(is_quick) {
            break;
        }
    }
    surveyed.or_else(|| Some(outgrown?.survey(question, &analysis, &sets, overtime).0))
}
