//! Proves that every turn comes to an end, and that the player can always get out but for the traps that are known.
//!
//! Where a state is not sure to, the guesses that may keep play in its loop are suspected. One of them is often enough,
//! so several [attempts](super::refine) each begin with another.

use std::collections::BTreeSet;

use super::field::Place;
use super::focus::Sources;
use super::graph::{Edge, EventKind, Graph};
use super::precision::Precision;
use super::reach::Reach;
use super::refine::{Attempt, Outcome};
use super::round::Round;
use super::sets::{Set, Sets};
use super::traps;
use crate::analysis::Proven;
use crate::check::limits::{Budget, Stopped};
use crate::check::survey::Fatal;

/// How many attempts pick among the suspects, besides the one that takes them all.
const THRIFTY_ATTEMPTS: usize = 3;

/// With no `known_traps`, it is only asked whether turns end.
pub(super) fn prove(
    precision: &mut Precision<'_>,
    known_traps: Option<&[Fatal]>,
    proven: &Proven,
    budget: &Budget<'_>,
) -> bool {
    let sources = Sources::new(precision.question.story, precision.analysis, &precision.capacities, budget);
    let mut attempts = vec![Attempt::new(sources.least(|start| !proven.ending_recursions.contains(&start)))];
    let mut tried = foldhash::HashSet::default();
    while budget.poll().is_ok() {
        attempts.sort_by_cached_key(|attempt| std::cmp::Reverse(attempt.rank(&sources)));
        let Some(mut attempt) = attempts.pop() else { break };
        let abstraction = attempt.abstraction(&sources, proven, true);
        match attempt.round(precision, abstraction, attempts.is_empty(), budget, |round, sets| {
            Inquiry::new(round, sets).doubts(known_traps)
        }) {
            Outcome::Done(None) => return true,
            Outcome::Done(Some(loops)) => {
                let mut next = vec![(attempt.clone(), 0)];
                if tried.is_empty() {
                    next.extend(
                        (1..THRIFTY_ATTEMPTS).map(|skip| (attempt.clone(), skip)).chain([(attempt.greedy(), 0)]),
                    );
                }
                tried.insert(attempt.focus);
                for (mut attempt, skip) in next {
                    let before = attempt.focus.clone();
                    for suspects in &loops {
                        let mut own = before.clone();
                        match attempt.is_greedy {
                            true => suspects.iter().for_each(|place| own.add(&sources.of(place))),
                            false => sources.grow(&mut own, suspects, |_| 0, skip),
                        }
                        attempt.focus.add(&own);
                    }
                    attempts.extend(tried.insert(attempt.focus.clone()).then_some(attempt));
                }
            }
            Outcome::Again => attempts.push(attempt),
            Outcome::Hopeless => {}
        }
    }
    false
}

struct Inquiry<'a> {
    graph: &'a Graph,
    reach: Reach<'a>,
    /// Each node's states that play may reach.
    possible: &'a [Set],
    sets: &'a Sets<'a>,
    /// For each loop that play may be kept in, the guesses that may do so.
    loops: Vec<BTreeSet<Place>>,
    /// The nodes whose guesses are suspected, and are taken to fall well in looking for more to suspect.
    is_excused: Vec<bool>,
}

impl<'a> Inquiry<'a> {
    fn new(round: &'a Round, sets: &'a Sets<'a>) -> Self {
        let (graph, possible) = (&round.graph, &round.reachable.possible);
        let (reach, is_excused) = (Reach::new(graph, sets), vec![false; possible.len()]);
        Self { graph, reach, possible, sets, loops: Vec::new(), is_excused }
    }

    /// `None` if there are none. Else the suspects of each loop.
    fn doubts(mut self, known_traps: Option<&[Fatal]>) -> Result<Option<Vec<BTreeSet<Place>>>, Stopped> {
        let (graph, sets) = (self.graph, self.sets);
        let stops = |node: usize| {
            graph.nodes[node].states_with(|kind| kind.is_exit() || kind.is_open() || kind.is_ruled_out(), sets)
        };
        let ends_its_turn = |node: usize| match &graph.nodes[node] {
            own if own.addr == Place::ENDED => Set::Full,
            own => sets.or(&own.prompts, &stops(node)),
        };
        let gaps =
            graph.events().filter(|(node, it)| it.kind.is_open() && sets.overlap(&it.when, &self.possible[*node]));
        self.loops.extend(gaps.map(|(node, event)| graph.nodes[node].guesses_in(&event.when).into_iter().collect()));
        let mut is_proved = self.loops.is_empty();
        is_proved &= self.always_leads_to(ends_its_turn, |edge| !edge.step.is_input(), |_| Ok(false))?;
        if let Some(known) = known_traps {
            let possible = self.possible;
            let is_told =
                |doubted: &[Set]| Ok(!known.is_empty() && traps::are_all_among(known, graph, possible, doubted, sets)?);
            is_proved &= self.always_leads_to(stops, |_| true, is_told)?;
        }
        sets.budget.check()?;
        Ok((!is_proved).then_some(self.loops))
    }

    /// Whether each state is sure to lead to a target, or those in doubt are `harmless`. If not, it suspects first the
    /// guesses of the last loop in doubt, since all that comes before it is in doubt for that alone.
    fn always_leads_to(
        &mut self,
        targets: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
        harmless: impl Fn(&[Set]) -> Result<bool, Stopped>,
    ) -> Result<bool, Stopped> {
        let graph = self.graph;
        let mut leading: Vec<Set> = (0..graph.nodes.len()).map(targets).collect();
        loop {
            let (is_excused, doubted);
            is_excused = |edge: &Edge| self.is_excused[edge.to];
            (leading, doubted) =
                self.reach.surely_backward(self.possible, |node| leading[node].clone(), &follows, is_excused)?;
            if doubted.iter().all(Set::is_empty) || harmless(&doubted)? {
                return Ok(!self.is_excused.contains(&true));
            }
            let guesses = |node: usize| {
                let (own, sets) = (&graph.nodes[node], self.sets);
                let real = sets.minus(&leading[node], &own.states_with(EventKind::is_ruled_out, sets));
                own.guesses_between(&real, &doubted[node], sets)
            };
            let is_suspect = |&node: &usize| !self.is_excused[node] && !guesses(node).is_empty();
            let is_in_doubt =
                |edge: &Edge| follows(edge) && !doubted[edge.from].is_empty() && !doubted[edge.to].is_empty();
            let mut loops = graph.components(is_in_doubt).into_iter();
            let Some(last) = loops.find(|nodes| nodes.iter().any(is_suspect)) else { return Ok(false) };
            let nodes: Vec<usize> = last.into_iter().filter(is_suspect).collect();
            self.loops.push(nodes.iter().flat_map(|&node| guesses(node)).collect());
            nodes.into_iter().for_each(|node| self.is_excused[node] = true);
            self.sets.budget.spend(graph.edges.len() as u64)?;
        }
    }
}
