//! Proves that play has found all that there is, on an [abstraction](super::abstraction) that is refined until it does.
//!
//! This search finds nothing itself. Where its graph has a line, an ending or a fault that play has not met, or a state
//! that is not sure to get out, it blames the guesses that decide so, and the next round tracks what they stood for.
//! Blame only steers: a wrong one costs time, and no proof rests on it.

use std::collections::BTreeSet;

use super::field::Place;
use super::graph::{Edge, EventKind, Graph};
use super::precision::Precision;
use super::reach::Reach;
use super::round::Round;
use super::sets::{Set, Sets};
use crate::analysis::Analysis;
use crate::check::limits::{Budget, Stopped};
use crate::source::Span;
use crate::story::{Addr, Compiled, List};

/// So often, a variable that outgrows its bits gets more. After that it is suspected of counting on for want of a bound
/// that is not tracked.
const FREE_WIDENINGS: usize = 2;
const MOST_WIDENINGS: usize = 12;
/// An abstraction that takes more work than this has gained little, and makes way for the exact search.
const LONGEST_ROUND: u64 = 200_000_000;

/// What play has met, besides the instructions that the slice no longer watches.
pub(in crate::check) struct Met {
    pub endings: Vec<Addr>,
    pub faults: BTreeSet<Span>,
}

pub(in crate::check) struct Proof {
    /// Whether there is no line, ending or fault but those that were met, and no trap to report.
    pub complete: bool,
    /// `false` only where it is proved never to.
    pub might_run: List<Addr, bool>,
}

/// The proof of the last round that came to its end.
pub(super) fn prove(mut precision: Precision<'_>, met: &Met, budget: &Budget<'_>) -> Option<Proof> {
    let (story, analysis) = (precision.question.story, precision.analysis);
    let (mut proof, mut widenings) = (None, 0);
    loop {
        let budget = budget.at_most(LONGEST_ROUND);
        let sets = &Sets::new(&budget);
        let Some(round) = precision.round(sets).filter(|round| round.is_closed) else { break };
        if widenings < FREE_WIDENINGS && precision.widen(&round, false, sets) {
            widenings += 1;
            continue;
        }
        let might_run = round.might_run(story, analysis, sets);
        let mut inquiry = Inquiry::new(&round, sets);
        let Ok(complete) = inquiry.settles(story, analysis, met) else { break };
        proof = Some(Proof { complete, might_run });
        if complete {
            break;
        }
        if precision.track_reads(inquiry.blamed) {
            widenings = 0;
        } else if widenings < MOST_WIDENINGS && (precision.widen(&round, false, sets) | precision.unroll(&round, sets))
        {
            widenings += 1;
        } else {
            break;
        }
    }
    proof
}

struct Inquiry<'a> {
    graph: &'a Graph,
    /// Each node's states that play may reach.
    possible: &'a [Set],
    sets: &'a Sets<'a>,
    /// The instructions that should not have had to do with untracked values.
    blamed: Vec<Addr>,
    /// The nodes whose guesses have been blamed for a loop, and are taken to fall well in looking for more to blame.
    is_excused: Vec<bool>,
}

impl<'a> Inquiry<'a> {
    fn new(round: &'a Round, sets: &'a Sets<'a>) -> Self {
        let (graph, possible) = (&round.graph, &round.reachable.possible);
        Self { graph, possible, sets, blamed: Vec::new(), is_excused: vec![false; possible.len()] }
    }

    fn settles(&mut self, story: &Compiled, analysis: &Analysis, met: &Met) -> Result<bool, Stopped> {
        let (graph, sets) = (self.graph, self.sets);
        let has_no_more = self.has_no_more(story, analysis, met)?;
        let stops = |node: usize| graph.nodes[node].states_with(|kind| kind.is_exit() || kind.is_open(), sets);
        let ends_its_turn = |node: usize| match &graph.nodes[node] {
            own if own.addr == Place::ENDED => Set::Full,
            own => sets.or(&own.prompts, &stops(node)),
        };
        let has_no_endless_loop = self.always_leads_to(ends_its_turn, |edge| !edge.step.is_input())?;
        // A story that never ends is told so once, and not for each of its options.
        let has_no_trap = (has_no_more && met.endings.is_empty()) || self.always_leads_to(stops, |_| true)?;
        sets.budget.check()?;
        Ok(has_no_more && has_no_endless_loop && has_no_trap)
    }

    /// Whether all that can happen has been met. If not, it blames the last guesses on the way to the rest.
    fn has_no_more(&mut self, story: &Compiled, analysis: &Analysis, met: &Met) -> Result<bool, Stopped> {
        let (graph, sets) = (self.graph, self.sets);
        let (mut unmet, mut has_no_more) = (vec![Set::Empty; graph.nodes.len()], true);
        for (node, event) in graph.events() {
            let is_met = match &event.kind {
                EventKind::Runs(all) => !all.iter().any(|&at| analysis.is_watched(at)),
                EventKind::Ends(at) => met.endings.contains(at),
                EventKind::Fails(at) | EventKind::MayFail(at) => met.faults.contains(&story.spans[*at]),
                EventKind::Open(_) => false,
            };
            if is_met || !sets.overlap(&event.when, &self.possible[node]) {
                continue;
            }
            has_no_more = false;
            if let EventKind::MayFail(at) = event.kind {
                self.blamed.push(at);
            } else {
                unmet[node] = sets.or(&unmet[node], &event.when);
            }
        }
        let reach = Reach::new(graph, sets);
        let (leading, _) = reach.surely_backward(self.possible, |node| unmet[node].clone(), |_| true, |_| false)?;
        for (node, states) in graph.nodes.iter().zip(&leading) {
            self.blamed.extend(node.guesses_in(states));
        }
        Ok(has_no_more)
    }

    /// Whether each state is sure to lead to a target. If not, it blames the guesses that may keep play in a loop: first
    /// those of the last such loop, since all that comes before it is in doubt for that alone.
    fn always_leads_to(
        &mut self,
        targets: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
    ) -> Result<bool, Stopped> {
        let (graph, reach) = (self.graph, Reach::new(self.graph, self.sets));
        let mut leading: Vec<Set> = (0..graph.nodes.len()).map(targets).collect();
        loop {
            let (is_excused, doubted);
            is_excused = |edge: &Edge| self.is_excused[edge.to];
            (leading, doubted) =
                reach.surely_backward(self.possible, |node| leading[node].clone(), &follows, is_excused)?;
            if doubted.iter().all(Set::is_empty) {
                return Ok(!self.is_excused.contains(&true));
            }
            let guesses = |node: usize| graph.nodes[node].guesses_in(&leading[node]);
            let is_to_blame = |&node: &usize| !self.is_excused[node] && !guesses(node).is_empty();
            let is_in_doubt =
                |edge: &Edge| follows(edge) && !doubted[edge.from].is_empty() && !doubted[edge.to].is_empty();
            let mut loops = graph.components(is_in_doubt).into_iter();
            let Some(last) = loops.find(|nodes| nodes.iter().any(is_to_blame)) else { return Ok(false) };
            for node in last.into_iter().filter(is_to_blame).collect::<Vec<_>>() {
                self.blamed.extend(guesses(node));
                self.is_excused[node] = true;
            }
            self.sets.budget.spend(graph.edges.len() as u64)?;
        }
    }
}
