//! The search on sets of states, for stories whose states are too many to list.
//!
//! The place in the code stays explicit, and the rest of the state is bits. [`walk`] runs the code between two places on
//! all states at once, [`build`] makes a graph of that, [`closure`] finds what play can reach, and [`verdict`] reads the
//! findings off it. The bits that a number needs are guessed, and the search begins again if it outgrows them.

mod branch;
mod build;
mod closure;
mod domain;
mod graph;
mod layout;
mod order;
mod paths;
mod race;
mod regions;
mod replay;
mod sets;
mod shortcuts;
mod term;
#[cfg(test)]
mod tests;
mod values;
mod verdict;
mod walk;
mod word;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use self::closure::Closure;
use self::domain::Domain;
use self::graph::{Graph, Happening};
use self::layout::{Field, Layout};
use self::order::Order;
use self::paths::Pathfinder;
use self::regions::Regions;
use self::sets::{Set, Sets};
use self::term::Atom;
use self::values::Context;
use self::verdict::{Explored, NoRoutes};
use self::walk::Halt;
use super::limits::Budget;
use super::survey::{Question, Survey};
use crate::analysis::Analysis;
use crate::story::{Addr, Compiled, List, Scope, VarId};

/// A text or a fraction that is worked out from its own last value would be new in every round.
const MOST_NEW_VALUE_ROUNDS: usize = 6;
/// A round of about a quarter of a second.
const QUICK_ROUND: u64 = 10_000_000;

/// One search, within one guess of the domains.
struct Round {
    explored: Explored,
    layout: Layout,
    /// With goals, the states that play can reach before any of them.
    before_goals: Option<Vec<Set>>,
    /// Whether the budget lasted.
    is_finished: bool,
    states: f64,
}

/// `None` if the story needs what only the explicit search can do, or if the budget ran out before anything was known.
pub(super) fn search(
    question: &Question<'_>,
    analysis: &Analysis,
    budget: &Budget<'_>,
    overtime: &Budget<'_>,
) -> Option<Survey> {
    let Question { story, starts, goals, repeats } = *question;
    let again = if repeats { starts } else { &[] };
    let regions = Regions::new(story, &analysis.flow, goals);
    let order = Order::new(story, analysis, &regions);
    let mut domains = domain::guess(story, analysis);
    let sets = Sets::new(budget);

    let (mut last, mut outgrown, mut new_value_rounds) = (None, Vec::new(), 0);
    loop {
        let (began, layout) = (sets.steps(), Layout::new(story, analysis, &order, &domains)?);
        let context = Context {
            story,
            analysis,
            again,
            regions: &regions,
            layout: &layout,
            sets: &sets,
            readings: Default::default(),
        };
        let graph = match build::build(&context, starts) {
            Ok(graph) => graph,
            Err(Halt::Spent) => break,
            Err(Halt::Unsuited) => return None,
        };
        let round = Round::explore(graph, layout, goals, &sets);
        if !round.is_finished {
            last = last.or(Some(round));
            break;
        }
        let before = domains.clone();
        outgrown = last.insert(round).widen(&mut domains, sets.steps() - began < QUICK_ROUND, &sets)?;
        new_value_rounds += usize::from(domains.0.iter().zip(&before.0).any(|(new, old)| new.listed != old.listed));
        if new_value_rounds > MOST_NEW_VALUE_ROUNDS {
            return None;
        }
        if domains == before {
            break;
        }
    }
    Some(last?.survey(question, outgrown, &sets, overtime))
}

impl Round {
    fn explore(graph: Graph, layout: Layout, goals: &[Addr], sets: &Sets<'_>) -> Round {
        let (closure, mut states) = (Closure::new(&graph), vec![Set::Empty; graph.nodes.len()]);
        graph.starts.iter().for_each(|(_, node, only)| states[*node] = only.clone());
        let before_goals = (!goals.is_empty()).then(|| {
            _ = closure.forward(&mut states, |edge| !goals.contains(&graph.nodes[edge.from].addr), sets);
            states.clone()
        });
        let is_finished = closure.forward(&mut states, |_| true, sets).is_ok();
        let explored = Explored { graph, paths: Pathfinder::new(states) };
        Round { explored, layout, before_goals, is_finished, states: sets.covered.get() }
    }

    /// Makes room for the values that did not fit, and gives the variables that had them.
    fn widen(&self, domains: &mut List<VarId, Domain>, is_quick: bool, sets: &Sets<'_>) -> Option<Vec<VarId>> {
        let mut misfits: BTreeMap<VarId, Vec<Atom>> = BTreeMap::new();
        for (node, event) in self.explored.graph.events() {
            if let Happening::Outgrows(field, atom) = &event.what
                && sets.meet(&event.when, &self.explored.paths.reachable[node])
            {
                let Field::Variable(variable) = *field else { return None };
                misfits.entry(variable).or_default().push(atom.clone());
            }
        }
        misfits.iter().for_each(|(&variable, atoms)| domains[variable].widen(atoms, is_quick));
        Some(misfits.into_keys().collect())
    }

    fn survey(
        mut self,
        question: &Question<'_>,
        outgrown: Vec<VarId>,
        sets: &Sets<'_>,
        overtime: &Budget<'_>,
    ) -> Survey {
        let Question { story, goals, .. } = *question;
        let mut survey = Survey {
            complete: false,
            states: self.states,
            reached: story.ops.0.iter().map(|_| false).collect(),
            endings: Vec::new(),
            faults: Vec::new(),
            traps: Vec::new(),
            culprits: Vec::new(),
            routes: Box::new(NoRoutes),
        };
        let explored = &mut self.explored;
        let outcome = explored.observe(story, &mut survey, sets).and_then(|all_replay| {
            let is_open = !explored.targets(|what| what.is_open().then_some(()), sets).is_empty();
            let traps_replay = explored.traps(story, goals, self.before_goals.take(), &mut survey.traps, sets)?;
            Ok(all_replay && traps_replay && !is_open)
        });
        if outcome.is_err() {
            _ = explored.observe(story, &mut survey, &Sets::new(overtime));
        }
        survey.complete = matches!(outcome, Ok(true));
        let culprits = if survey.complete { Vec::new() } else { self.culprits(story, outgrown) };
        Survey { culprits, routes: Box::new(self.explored), ..survey }
    }

    /// The variables that have outgrown their bits, and then those that take the most nodes of the diagrams.
    fn culprits(&self, story: &Compiled, mut outgrown: Vec<VarId>) -> Vec<VarId> {
        let mut nodes: BTreeMap<VarId, usize> = BTreeMap::new();
        for bit in self.explored.paths.reachable.iter().flat_map(Set::tested_bits) {
            if let Field::Variable(variable) = self.layout.fields[usize::from(bit)] {
                *nodes.entry(variable).or_default() += 1;
            }
        }
        let mut others: Vec<VarId> = nodes.keys().copied().filter(|variable| !outgrown.contains(variable)).collect();
        others.sort_by_key(|variable| Reverse(nodes[variable]));
        outgrown.extend(others);
        outgrown.retain(|&variable| story[variable].scope == Scope::Story);
        outgrown
    }
}
