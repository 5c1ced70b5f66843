//! Symbolic model checking, for stories whose states are too many to list.
//!
//! The place in the code stays explicit. The rest of the state is bits, and a set of states a binary decision diagram.
//! Each module uses only those above it:
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`sets`], [`bitvector`], [`term`], [`operators`] | sets of states, and values that depend on the state |
//! | [`cuts`], [`order`], [`capacity`], [`encoding`] | where the graph has nodes, and which bits hold what |
//! | [`graph`] | the transition system |
//! | [`state`], [`evaluate`], [`executor`], [`moves`], [`execute`] | symbolic execution from one node to the next |
//! | [`acceleration`], [`build`] | from that to the graph |
//! | [`fixpoint`], [`reach`] | the states that can be reached |
//! | [`paths`], [`replay`] | a way to some of them, tried on the machine |
//! | [`faults`], [`traps`] | the findings |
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
mod fixpoint;
mod graph;
mod moves;
mod operators;
mod order;
mod paths;
mod reach;
mod replay;
mod sets;
mod state;
mod term;
#[cfg(test)]
mod tests;
mod traps;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use self::cuts::Cuts;
use self::encoding::{Field, Layout};
use self::execute::Halt;
use self::faults::Explored;
use self::graph::{EventKind, Graph};
use self::order::Order;
use self::paths::Pathfinder;
use self::reach::Reach;
use self::sets::{Set, Sets};
use self::state::Context;
use super::limits::Budget;
use super::survey::{Question, Survey};
use crate::analysis::Analysis;
use crate::story::{Addr, Compiled, Scope, VarId};

/// A text or a fraction that is worked out from its own last value would be new in every round.
const MOST_NEW_SYMBOL_ROUNDS: usize = 6;
/// A round of about a quarter of a second.
const QUICK_ROUND: u64 = 10_000_000;

/// One search, within one guess of the capacities.
struct Round {
    explored: Explored,
    layout: Layout,
    /// With goals, the states that play can reach before any of them.
    before_goals: Option<Vec<Set>>,
    states: f64,
}

/// `None` if the story needs what only the explicit search can do, or if the budget ran out before anything was known.
/// Once it has, `overtime` pays for telling what is.
pub(super) fn search(
    question: &Question<'_>,
    analysis: &Analysis,
    budget: &Budget<'_>,
    overtime: &Budget<'_>,
) -> Option<Survey> {
    let Question { story, starts, goals, repeats, .. } = *question;
    let again = if repeats { starts } else { &[] };
    let (cuts, sets) = (&Cuts::new(story, &analysis.flow, goals), &Sets::new(budget));
    let order = Order::new(story, analysis, cuts);
    let mut capacities = capacity::guess(story, analysis);

    let (mut last, mut outgrown, mut new_symbol_rounds) = (None, BTreeSet::new(), 0);
    loop {
        let (began, layout) = (budget.work(), Layout::new(story, analysis, &order, &capacities)?);
        let context = Context { story, analysis, again, cuts, layout: &layout, sets, readings: Default::default() };
        let round = match build::build(&context, starts) {
            Ok(graph) => Round::explore(graph, layout, goals, sets),
            Err(Halt::Stopped) => break,
            Err(Halt::Declined) => return None,
        };
        if budget.check().is_err() {
            last = last.or(Some(round));
            break;
        }
        let (Explored { graph, paths }, before) = (&last.insert(round).explored, capacities.clone());
        outgrown.clear();
        for (node, event) in graph.events() {
            if let EventKind::Outgrows(field, leaf) = &event.kind
                && sets.overlap(&event.when, &paths.reachable[node])
            {
                let Field::Variable(variable) = *field else { return None };
                capacities[variable].widen(leaf, &before[variable], budget.work() - began < QUICK_ROUND);
                outgrown.insert(variable);
            }
        }
        new_symbol_rounds += usize::from(outgrown.iter().any(|&id| capacities[id].symbols != before[id].symbols));
        if new_symbol_rounds > MOST_NEW_SYMBOL_ROUNDS {
            return None;
        }
        if capacities == before {
            break;
        }
    }
    Some(last?.survey(question, &outgrown, sets, overtime))
}

impl Round {
    fn explore(graph: Graph, layout: Layout, goals: &[Addr], sets: &Sets<'_>) -> Round {
        let (reach, mut reachable) = (Reach::new(&graph, sets), vec![Set::Empty; graph.nodes.len()]);
        for start in &graph.starts {
            reachable[start.node] = start.state.clone();
        }
        let mut before_goals = None;
        if !goals.is_empty() {
            reach.forward(&mut reachable, |edge| !goals.contains(&graph.nodes[edge.from].addr));
            before_goals = Some(reachable.clone());
        }
        let states = reach.forward(&mut reachable, |_| true);
        Round { explored: Explored { graph, paths: Pathfinder::new(reachable) }, layout, before_goals, states }
    }

    fn survey(
        mut self,
        question: &Question<'_>,
        outgrown: &BTreeSet<VarId>,
        sets: &Sets<'_>,
        overtime: &Budget<'_>,
    ) -> Survey {
        let (story, explored) = (question.story, &mut self.explored);
        let (mut reached, mut endings) = (story.ops.0.iter().map(|_| false).collect(), BTreeSet::new());
        let (mut faults, mut traps) = (Vec::new(), Vec::new());
        explored.observe(&mut reached, &mut endings, sets);
        let is_closed = explored.targets(|kind| kind.is_open().then_some(()), sets).is_empty();
        let faults_replay = explored.faults(story, &mut faults, sets) == Ok(true);
        let traps_replay = traps::find(question, explored, self.before_goals.take(), &mut traps, sets) == Ok(true);
        if sets.budget.check().is_err() {
            let sets = Sets::new(overtime);
            explored.observe(&mut reached, &mut endings, &sets);
            _ = explored.faults(story, &mut faults, &sets);
        }
        let complete = is_closed && faults_replay && traps_replay;
        let culprits = if complete { Vec::new() } else { self.culprits(story, outgrown) };
        let (states, endings) = (self.states, endings.into_iter().collect());
        Survey { complete, states, reached, endings, faults, traps, culprits, routes: Box::new(self.explored) }
    }

    /// The writer's variables that have outgrown their bits, and then those that take the most nodes of the diagrams.
    fn culprits(&self, story: &Compiled, outgrown: &BTreeSet<VarId>) -> Vec<VarId> {
        let mut nodes: BTreeMap<VarId, usize> = outgrown.iter().map(|&variable| (variable, 0)).collect();
        for bit in self.explored.paths.reachable.iter().flat_map(Set::tested_bits) {
            if let Field::Variable(variable) = self.layout.fields[usize::from(bit)] {
                *nodes.entry(variable).or_default() += 1;
            }
        }
        let mut culprits: Vec<VarId> = nodes.keys().copied().filter(|&id| story[id].scope == Scope::Story).collect();
        culprits.sort_by_key(|variable| Reverse((outgrown.contains(variable), nodes[variable])));
        culprits
    }
}
