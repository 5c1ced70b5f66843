//! Abstract interpretation: for each instruction, the values, the range of numbers or the items that each variable may
//! have there. It knows nothing of how variables go together, so its time grows with the story and not with its states.
//!
//! Why that claims nothing false: each [operator](operators) gives every value that the machine's could, a
//! [condition](expressions) drops only values for which it fails, and the [stores](store) grow until no instruction adds
//! to them. As elsewhere, a counter is trusted not to be added to so often that it wraps round.
//!
//! A function is worked out anew for each set of bounds that it is called with. Where that comes to an end, so does the
//! recursion in play. Any other routine is worked out once, for all its callers.

mod bound;
mod digest;
mod expressions;
mod interpreter;
mod operators;
mod order;
mod routines;
mod store;
#[cfg(test)]
mod tests;
mod variables;

use self::bound::Bound;
pub(super) use self::digest::Digest;
use self::digest::Notes;
use self::interpreter::Interpreter;
use self::order::Order;
use self::routines::Routines;
use self::variables::Variables;
use super::limits::Budget;
use super::survey::Question;
use crate::analysis::{Analysis, Proven};
use crate::story::Addr;

/// `None` if it declines the story, or if the budget runs out.
pub(super) fn prove(question: &Question<'_>, analysis: &Analysis, budget: &Budget<'_>) -> Option<Proven> {
    digest(question, analysis, [], budget).map(|digest| digest.proven)
}

/// The same, with what it has learnt of the variables, and of these tests.
pub(super) fn digest(
    question: &Question<'_>,
    analysis: &Analysis,
    tests: impl IntoIterator<Item = Addr>,
    budget: &Budget<'_>,
) -> Option<Digest> {
    let story = question.story;
    if question.needs_the_listing(analysis) || !story.fallbacks.is_empty() {
        return None;
    }
    let (variables, order) = (Variables::new(question, analysis), Order::new(story, analysis));
    let routines = Routines::new(story, analysis, &variables, budget)?;
    let ever = story.variables.0.iter().map(|variable| Bound::of([variable.initial.clone()])).collect();
    let mut notes = Notes { ever, at_tests: tests.into_iter().map(|test| (test, None)).collect() };
    let proven =
        Interpreter::new(story, analysis, &variables, &routines, &order, &mut notes, budget).run(question.starts)?;
    Some(Digest { variables, notes, proven })
}
