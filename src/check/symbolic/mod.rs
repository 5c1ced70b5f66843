//! Symbolic model checking, for stories whose states are too many to list.
//!
//! The place in the code stays explicit. The rest of the state is bits, and a set of states a binary decision diagram.
//! Each module uses only those above it:
//!
//! | Modules | Job |
//! | --- | --- |
//! | [`sets`], [`bitvector`], [`members`], [`term`], [`list_operators`], [`operators`] | sets of states, and values that depend on the state |
//! | [`field`], [`cuts`], [`order`], [`capacity`], [`encoding`] | where the graph has nodes, and which bits hold what |
//! | [`graph`] | the transition system |
//! | [`state`], [`frames`], [`evaluate`], [`executor`], [`moves`], [`execute`] | symbolic execution from one node to the next |
//! | [`fold`], [`acceleration`], [`build`] | from that to the graph |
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
use std::rc::Rc;

use self::capacity::Capacity;
use self::cuts::Cuts;
use self::encoding::Layout;
use self::faults::Explored;
use self::field::Field;
use self::graph::{EventKind, Graph};
use self::order::Order;
use self::paths::Pathfinder;
use self::reach::Reach;
use self::replay::Replayer;
use self::sets::{Set, Sets};
use self::state::Context;
use super::limits::{Budget, Stopped};
use super::survey::{Question, Survey};
use crate::analysis::Analysis;
use crate::story::{Addr, Compiled, Language, List, Scope, VarId, Write};

/// A text or a fraction that is worked out from its own last value would be new in every round.
const MOST_NEW_SYMBOL_ROUNDS: usize = 8;
/// A round of about a quarter of a second.
const QUICK_ROUND: u64 = 10_000_000;
/// How far a recursion is unrolled at first, and at the most.
const FIRST_UNROLLING: usize = 4;
const LAST_UNROLLING: usize = 64;

/// Whether the story needs what only the listing can do: Lua, a skip, a seed, or values of the game's that are listed or
/// compared with each other.
pub(super) fn declines(story: &Compiled, analysis: &Analysis) -> bool {
    let mut reachable = story.all_effects().filter(|&(at, _)| analysis.is_reachable[at]);
    !analysis.peers().is_empty()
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
    let lacks_arguments = question.starts.iter().any(|&start| question.needs_arguments(start));
    if lacks_arguments || declines(story, &analysis) || budget.poll().is_err() {
        return None;
    }
    let (cuts, sets) = (Cuts::new(story, &analysis.flow, question.goals), Sets::new(budget));
    let (order, capacities) = (Order::new(story, &analysis, &cuts), capacity::guess(story, &analysis));
    let mut search =
        Search { question, analysis: &analysis, cuts, order, sets: &sets, capacities, unrolling: FIRST_UNROLLING };
    let (mut last, mut new_symbol_rounds) = (None, 0);
    while new_symbol_rounds <= MOST_NEW_SYMBOL_ROUNDS {
        let began = budget.work();
        let Ok(Some(mut round)) = search.round() else { break };
        if budget.check().is_err() {
            last = last.or(Some(round));
            break;
        }
        let before = (search.capacities.clone(), search.unrolling);
        round.outgrown = search.refine(&round, budget.work() - began < QUICK_ROUND);
        new_symbol_rounds +=
            usize::from(round.outgrown.iter().any(|&id| search.capacities[id].symbols != before.0[id].symbols));
        last = Some(round);
        if (&search.capacities, search.unrolling) == (&before.0, before.1) {
            break;
        }
    }
    Some(last?.survey(question, &analysis, &sets, overtime))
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

/// What one guess of the capacities has come to.
struct Round {
    graph: Graph,
    layout: Layout,
    reachable: Vec<Set>,
    /// Whether the budget lasted until nothing more was reachable.
    is_closed: bool,
    /// With goals, the states that play can reach before any of them.
    before_goals: Option<Vec<Set>>,
    states: f64,
    outgrown: BTreeSet<VarId>,
}

impl Search<'_> {
    /// `None` if the graph has too many nodes or bits.
    fn round(&self) -> Result<Option<Round>, Stopped> {
        let Search { question, analysis, sets, .. } = *self;
        let layout_of = |fields: BTreeSet<Field>| Layout::new(&self.capacities, self.order.sorted(fields));
        let variables = question.story.variables.iter().map(|(id, _)| id).filter(|&id| analysis.demand(id).matters());
        let Some(layout) = layout_of(variables.map(Field::Variable).collect()) else { return Ok(None) };
        let context = Context::new(question, analysis, &self.cuts, sets, layout, self.unrolling);
        let Some(nodes) = build::find_nodes(&context)? else { return Ok(None) };
        let Some(layout) = layout_of(nodes.values().flat_map(build::varying).collect()) else { return Ok(None) };
        let context = context.with_layout(layout);
        let graph = build::build(&context, &nodes)?;

        let (reach, mut reachable) = (Reach::new(&graph, sets), vec![Set::Empty; graph.nodes.len()]);
        for start in &graph.starts {
            reachable[start.node] = start.state.clone();
        }
        let mut before_goals = None;
        if !question.goals.is_empty() {
            reach.forward(&mut reachable, |edge| !question.goals.contains(&graph.nodes[edge.from].addr));
            before_goals = Some(reachable.clone());
        }
        let (states, is_closed) = (reach.forward(&mut reachable, |_| true), sets.budget.check().is_ok());
        let (layout, outgrown) = (context.layout, BTreeSet::new());
        Ok(Some(Round { graph, layout, reachable, is_closed, before_goals, states, outgrown }))
    }

    /// Makes room for what play has outgrown, and gives the variables among that.
    fn refine(&mut self, round: &Round, is_quick: bool) -> BTreeSet<VarId> {
        let (capacities, unrolling, mut outgrown) = (self.capacities.clone(), self.unrolling, BTreeSet::new());
        for (node, event) in round.graph.events() {
            if !event.kind.is_open() || !self.sets.overlap(&event.when, &round.reachable[node]) {
                continue;
            }
            match &event.kind {
                EventKind::Outgrows(field, leaf) if let Some(variable) = field.variable() => {
                    self.capacities[variable].widen(leaf, &capacities[variable], is_quick);
                    outgrown.insert(variable);
                }
                EventKind::TooDeep => self.unrolling = (4 * unrolling).min(LAST_UNROLLING),
                _ => {}
            }
        }
        outgrown
    }
}

impl Round {
    fn survey<'q>(
        self,
        question: &'q Question<'q>,
        analysis: &Rc<Analysis>,
        sets: &Sets<'_>,
        overtime: &Budget<'_>,
    ) -> Survey<'q> {
        let (story, culprits) = (question.story, self.culprits(question.story));
        let (paths, replayer) = (Pathfinder::new(self.reachable), Replayer::new(question, analysis.clone()));
        let mut explored = Explored { graph: self.graph, paths, replayer };
        let (mut reached, mut endings) = (story.ops.0.iter().map(|_| false).collect(), BTreeSet::new());
        let (mut faults, mut traps) = (Vec::new(), Vec::new());

        let late = Sets::new(overtime);
        explored.observe(&mut reached, &mut endings, &late);
        let open = explored.targets(|kind| kind.is_open().then_some(()), &late).remove(&()).unwrap_or_default();
        let mut might_run: List<Addr, bool> = story.ops.0.iter().map(|_| true).collect();
        if self.is_closed && overtime.check().is_ok() {
            let beyond = open.iter().flat_map(|target| explored.graph.nodes[target.node].continuations.iter().copied());
            let (passed, beyond) = (analysis.with_what_is_passed(story, &reached), analysis.might_run(story, beyond));
            might_run = passed.0.iter().zip(&beyond.0).map(|(passed, beyond)| passed | beyond).collect();
        }

        let faults_replay =
            explored.faults(&mut faults, if sets.budget.check().is_ok() { sets } else { &late }) == Ok(true);
        let traps_replay = traps::find(question, &mut explored, self.before_goals, &mut traps, sets) == Ok(true);
        let complete = open.is_empty() && faults_replay && traps_replay && overtime.check().is_ok();
        let (states, endings) = (self.states, endings.into_iter().collect());
        Survey { complete, states, reached, might_run, endings, faults, traps, culprits, routes: Box::new(explored) }
    }

    /// The writer's variables that have outgrown their bits, and then those that take the most nodes of the diagrams.
    fn culprits(&self, story: &Compiled) -> Vec<VarId> {
        let mut nodes: BTreeMap<VarId, usize> = self.outgrown.iter().map(|&variable| (variable, 0)).collect();
        for bit in self.reachable.iter().flat_map(Set::tested_bits) {
            if let Some(variable) = self.layout.field_of(bit).variable() {
                *nodes.entry(variable).or_default() += 1;
            }
        }
        let mut culprits: Vec<VarId> = nodes.keys().copied().filter(|&id| story[id].scope == Scope::Story).collect();
        culprits.sort_by_key(|variable| Reverse((self.outgrown.contains(variable), nodes[variable])));
        culprits
    }
}
