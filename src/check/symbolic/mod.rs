//! Symbolic model checking, for stories whose states are too many to list.
//!
//! The place in the code stays explicit. The rest of the state is bits, and a set of states a binary decision diagram.
//! Each module uses only those above it:
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`sets`], [`bitvector`], [`members`], [`term`], [`list_operators`], [`rays`], [`operators`] | sets of states, and values that depend on the state |
//! | [`field`], [`cuts`], [`capacity`], [`partners`], [`order`], [`encoding`] | where the graph has nodes, and which bits hold what |
//! | [`abstraction`] | which variables get no bits at all |
//! | [`graph`] | the transition system |
//! | [`state`], [`frames`], [`evaluate`], [`executor`], [`moves`], [`execute`] | symbolic execution from one node to the next |
//! | [`fold`], [`acceleration`], [`build`] | from that to the graph |
//! | [`fixpoint`], [`reach`] | the states that can be reached |
//! | [`paths`], [`replay`] | a way to some of them, tried on the machine |
//! | [`faults`], [`traps`], [`round`] | the findings |
//! | [`precision`], [`refine`] | from one round to the next |
//!
//! The bits that a variable needs are guessed, so the search goes in rounds: if play outgrows them, the next has more.
//! [`search`] tracks every variable, and finds what there is. [`prove`] tracks as few as it can, and only shows that
//! there is no more than play has found.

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
mod fold;
mod frames;
mod graph;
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
mod term;
#[cfg(test)]
mod tests;
mod traps;

use std::rc::Rc;

use self::abstraction::Abstraction;
use self::precision::Precision;
pub(super) use self::refine::{Met, Proof};
use self::sets::Sets;
use super::limits::Budget;
use super::survey::{Question, Survey};
use crate::analysis::Analysis;
use crate::story::{Effects, Write};

/// A text or a fraction that is worked out from its own last value would be new in every round.
const MOST_NEW_SYMBOL_ROUNDS: usize = 8;
/// A round of about a quarter of a second.
const QUICK_ROUND: u64 = 10_000_000;

fn may_run(question: &Question<'_>, analysis: &Analysis, is_such: impl Fn(Effects) -> bool) -> bool {
    question.story.all_effects().any(|(at, effects)| analysis.is_reachable[at] && is_such(effects))
}

/// Whether it has what only the listing reads: saves, a start that takes arguments, a skip, or Lua.
fn needs_the_listing(question: &Question<'_>, analysis: &Analysis) -> bool {
    let runs_a_script = |effects: Effects| effects.script().is_some_and(|it| question.story[it].is_built_in());
    question.saves.is_some()
        || question.starts.iter().any(|&start| question.needs_arguments(start))
        || may_run(question, analysis, |effects| {
            matches!(effects.write, Write::SkipsTo(Some(_))) || runs_a_script(effects)
        })
}

/// Whether it has a seed, or values of the game's that are listed or compared with each other.
fn cannot_be_tracked(question: &Question<'_>, analysis: &Analysis) -> bool {
    !analysis.peers().is_empty()
        || analysis.game.values.keys().any(|&variable| analysis.demand(variable).matters())
        || may_run(question, analysis, |effects| matches!(effects.write, Write::Seed))
}

/// The slice must watch all that has not been `met`. `None` if it declines the story or there are goals, or if the
/// budget ran out before anything was proved.
pub(super) fn prove(question: &Question<'_>, slice: &Analysis, met: &Met, budget: &Budget<'_>) -> Option<Proof> {
    if needs_the_listing(question, slice) || !question.goals.is_empty() || budget.poll().is_err() {
        return None;
    }
    let abstraction = Abstraction::coarsest(question.story, slice);
    refine::prove(Precision::new(question, slice, Some(abstraction), budget)?, met, budget)
}

/// `None` if it declines the story, or if the budget ran out before anything was known. Once that has run out,
/// `overtime` pays for telling what is.
pub(super) fn search<'q>(
    question: &'q Question<'q>,
    analysis: Rc<Analysis>,
    budget: &Budget<'_>,
    overtime: &Budget<'_>,
) -> Option<Survey<'q>> {
    if needs_the_listing(question, &analysis) || cannot_be_tracked(question, &analysis) || budget.poll().is_err() {
        return None;
    }
    let sets = Sets::new(budget);
    let mut precision = Precision::new(question, &analysis, None, budget)?;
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
