//! Symbolic model checking, for stories whose states are too many to list.
//!
//! The place in the code stays explicit. The rest of the state is bits, and a set of states a binary decision diagram.
//! Each module uses only those above it:
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`sets`], [`bitvector`], [`members`], [`term`], [`list_operators`], [`rays`], [`operators`] | sets of states, and values that depend on the state |
//! | [`field`], [`cuts`], [`order`], [`capacity`], [`encoding`] | where the graph has nodes, and which bits hold what |
//! | [`graph`] | the transition system |
//! | [`state`], [`frames`], [`tail_calls`], [`evaluate`], [`executor`], [`moves`], [`execute`] | symbolic execution from one node to the next |
//! | [`fold`], [`acceleration`], [`build`] | from that to the graph |
//! | [`fixpoint`], [`reach`] | the states that can be reached |
//! | [`paths`], [`replay`] | a way to some of them, tried on the machine |
//! | [`faults`], [`traps`], [`round`] | the findings |
//!
//! The bits that a variable needs are guessed, so the search goes in rounds: if play outgrows them, the next has more.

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
mod paths;
mod rays;
mod reach;
mod replay;
mod round;
mod sets;
mod state;
mod tail_calls;
mod term;
#[cfg(test)]
mod tests;
mod traps;

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashSet;

use self::capacity::Capacity;
use self::cuts::Cuts;
use self::encoding::Layout;
use self::field::Field;
use self::graph::EventKind;
use self::order::Order;
use self::round::Round;
use self::sets::{MOST_BITS, Sets};
use self::state::Context;
use super::limits::Budget;
use super::survey::{Question, Survey};
use crate::analysis::Analysis;
use crate::story::{Holder, Language, List, VarId, Write};

/// A text or a fraction that is worked out from its own last value would be new in every round.
const MOST_NEW_SYMBOL_ROUNDS: usize = 8;
/// A round of about a quarter of a second.
const QUICK_ROUND: u64 = 10_000_000;
/// How far a recursion is unrolled at first, and at the most.
const FIRST_UNROLLING: usize = 4;
const LAST_UNROLLING: usize = 64;

/// Whether the story needs what only the listing can do: Lua, a skip, a seed, a start that takes arguments, or values of the game's that are listed or
/// compared with each other.
fn declines(question: &Question<'_>, analysis: &Analysis) -> bool {
    let story = question.story;
    let mut reachable = story.all_effects().filter(|&(at, _)| analysis.is_reachable[at]);
    question.starts.iter().any(|&start| question.needs_arguments(start))
        || !analysis.peers().is_empty()
        || analysis.game.values.keys().any(|&variable| analysis.demand(variable).matters())
        || reachable.any(|(_, effects)| {
            matches!(effects.write, Write::SkipsTo(Some(_)) | Write::Seed)
                || effects.script().is_some_and(|script| story[script].language == Language::Lua)
        })
}

/// `None` if it declines the story, or if the budget ran out before anything was known. Once that has run out,
/// `overtime` pays for telling what is.
pub(super) fn search<'q>(
    question: &'q Question<'q>,
    analysis: Rc<Analysis>,
    budget: &Budget<'_>,
    overtime: &Budget<'_>,
) -> Option<Survey<'q>> {
    let story = question.story;
    if declines(question, &analysis) || budget.poll().is_err() {
        return None;
    }
    let (cuts, sets) = (Cuts::new(story, &analysis.flow, question.goals), Sets::new(budget));
    let (order, capacities) = (Order::new(story, &analysis, &cuts), capacity::guess(story, &analysis, budget)?);
    let mut search =
        Search { question, analysis: &analysis, cuts, order, sets: &sets, capacities, unrolling: FIRST_UNROLLING };
    // The latest round that has outgrown its bits, and the survey of the latest that has not.
    let (mut outgrown, mut surveyed, mut new_symbol_rounds) = (None, None, 0);
    while new_symbol_rounds <= MOST_NEW_SYMBOL_ROUNDS {
        let (began, symbols) = (budget.work(), search.symbols());
        let Some(round) = search.round() else { break };
        if !round.is_closed {
            outgrown = outgrown.or(Some(round));
            break;
        }
        let is_quick = budget.work() - began < QUICK_ROUND;
        if search.make_room(&round, is_quick) {
            new_symbol_rounds += usize::from(search.symbols() > symbols);
            outgrown = Some(round);
            continue;
        }
        let (survey, is_blurred) = round.survey(question, &analysis, &sets, overtime);
        if budget.check().is_ok() || surveyed.is_none() {
            surveyed = Some(survey);
        }
        if !is_blurred || !search.sharpen(is_quick) {
            break;
        }
    }
    surveyed.or_else(|| Some(outgrown?.survey(question, &analysis, &sets, overtime).0))
}

struct Search<'a> {
    question: &'a Question<'a>,
    analysis: &'a Analysis,
    cuts: Cuts,
    order: Order,
    sets: &'a Sets<'a>,
    capacities: List<VarId, Capacity>,
    unrolling: usize,
}

impl Search<'_> {
    /// `None` if the graph has too many nodes or bits, or the budget runs out before it is built.
    fn round(&self) -> Option<Round> {
        let Search { question, analysis, sets, .. } = *self;
        let layout_of = |fields: BTreeSet<Field>| Layout::new(&self.capacities, self.order.sorted(fields));
        let layout = layout_of(self.likely_fields()?)?;
        let context = Context::new(question, analysis, &self.cuts, sets, layout, self.unrolling);
        let nodes = build::find_nodes(&context)?;
        let context = context.with_layout(layout_of(nodes.values().flat_map(build::varying).collect())?);
        let graph = build::build(&context, &nodes).ok()?;
        Some(Round::explore(graph, context.layout, question.goals, sets))
    }

    /// The variables and pairs that matter. Finding the nodes works on their diagrams too, so they need their order from
    /// the first. `None` if there are too many.
    fn likely_fields(&self) -> Option<BTreeSet<Field>> {
        let (story, analysis) = (self.question.story, self.analysis);
        let variables = story.variables.iter().map(|(id, _)| id).filter(|&id| analysis.demand(id).matters());
        let (mut fields, mut seen): (BTreeSet<_>, _) = (variables.map(Field::Variable).collect(), HashSet::default());
        for (_, effects) in story.all_effects() {
            let Write::Put(pair) = effects.write else { continue };
            if !analysis.thing_matters(pair.thing) || !seen.insert(pair) {
                continue;
            }
            let names = match pair.holder {
                Holder::Named(name) => vec![name],
                Holder::In(id) => self.capacities[id].symbols.iter().map(|symbol| symbol.name(story)).collect(),
            };
            fields.extend(names.into_iter().map(|name| Field::Pair(pair.thing, name)));
            if fields.len() > MOST_BITS {
                return None;
            }
        }
        Some(fields)
    }

    /// Makes room for what play has outgrown. It tells whether there is more now.
    fn make_room(&mut self, round: &Round, is_quick: bool) -> bool {
        let (capacities, unrolling) = (self.capacities.clone(), self.unrolling);
        for (_, kind) in round.open_events(self.sets) {
            match kind {
                EventKind::Outgrows(field, leaf) if let Some(variable) = field.variable() => {
                    self.capacities[variable].widen(leaf, &capacities[variable], is_quick)
                }
                EventKind::TooDeep => self.unrolling = (4 * unrolling).min(LAST_UNROLLING),
                EventKind::Runs(_)
                | EventKind::Ends(_)
                | EventKind::Fails(_)
                | EventKind::Outgrows(..)
                | EventKind::Vague
                | EventKind::Unknown => {}
            }
        }
        self.capacities != capacities || self.unrolling != unrolling
    }

    /// Moves all rays further out. It tells whether any has moved.
    fn sharpen(&mut self, is_quick: bool) -> bool {
        self.capacities.0.iter_mut().map(|capacity| capacity.sharpen(is_quick)).filter(|&moved| moved).count() > 0
    }

    fn symbols(&self) -> usize {
        self.capacities.0.iter().map(|capacity| capacity.symbols.len()).sum()
    }
}
