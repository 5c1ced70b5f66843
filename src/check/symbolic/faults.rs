//! Reads the run-time errors and the endless loops off the reachable states.

use std::collections::BTreeMap;

use super::field::Place;
use super::graph::{Edge, EventKind, Graph, Step};
use super::paths::{Pathfinder, Target};
use super::reach::Reach;
use super::replay::Replayer;
use super::sets::{Set, Sets};
use crate::check::limits::{Budget, Stopped};
use crate::check::survey::{Route, Routes};
use crate::source::Fault;
use crate::story::{Addr, Compiled, Control};

/// Why there may be more findings than were given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    None,
    /// Loose edges lead to some that exact ones do not.
    Blurred,
    /// One did not replay.
    Unconfirmed,
}

/// A graph, with its reachable states.
pub(super) struct Explored<'q> {
    pub graph: Graph,
    /// All that may be reachable, unless the budget ran out first.
    pub possible: Option<Vec<Set>>,
    /// It has those that surely are.
    pub paths: Pathfinder,
    pub replayer: Replayer<'q>,
}

impl Explored<'_> {
    /// Those of the states in which something happens, by what `key` makes of it.
    fn targets<K: Ord>(
        &self,
        among: &[Set],
        key: impl Fn(&EventKind) -> Option<K>,
        sets: &Sets<'_>,
    ) -> BTreeMap<K, Vec<Target>> {
        let mut targets: BTreeMap<K, Vec<Target>> = BTreeMap::new();
        for (node, event) in self.graph.events() {
            let Some(key) = key(&event.kind) else { continue };
            let states = sets.and(&event.when, &among[node]);
            if !states.is_empty() {
                targets.entry(key).or_default().push(Target { node, states, step: event.step.clone() });
            }
        }
        targets
    }

    /// Each node's states that never come to a prompt or an end; and whether loose edges leave that open for others.
    pub fn endless(&self, sets: &Sets<'_>) -> Result<(Vec<Set>, bool), Stopped> {
        let Some(possible) = &self.possible else { return Ok((Vec::new(), false)) };
        let stops = |node: usize| match &self.graph.nodes[node] {
            node if node.addr == Place::ENDED => Set::Full,
            node => sets.or(&node.prompts, &node.states_with(|kind| kind.is_exit() || kind.is_open(), sets)),
        };
        let (reach, within_a_turn) = (Reach::new(&self.graph, sets), |edge: &Edge| !edge.step.is_input());
        let (_, endless) = reach.backward(possible, stops, within_a_turn)?;
        if !self.graph.has_loose_edges() {
            return Ok((endless, false));
        }
        let (_, doubted) = reach.surely_backward(possible, stops, within_a_turn, |_| false)?;
        let is_open = doubted.iter().zip(&endless).any(|(doubted, endless)| !sets.minus(doubted, endless).is_empty());
        Ok((endless, is_open))
    }

    /// Adds the run-time errors and the endless loops.
    pub fn faults(&mut self, faults: &mut Vec<(Fault, Route)>, sets: &Sets<'_>) -> Result<Doubt, Stopped> {
        let failing = |kind: &EventKind| if let EventKind::Fails(at) = kind { Some(*at) } else { None };
        let mut found: Vec<Vec<Target>> = self.targets(&self.paths.reachable, failing, sets).into_values().collect();
        let (endless, mut is_blurred) = self.endless(sets)?;
        is_blurred |=
            self.possible.as_ref().is_some_and(|states| self.targets(states, failing, sets).len() > found.len());
        for (node, states) in endless.iter().enumerate().filter(|(_, states)| !states.is_empty()) {
            match sets.and(states, &self.paths.reachable[node]) {
                Set::Empty => is_blurred = true,
                states @ (Set::Full | Set::Some(_)) => found.push(vec![Target { node, states, step: Step::Silent }]),
            }
        }
        let mut doubt = if is_blurred { Doubt::Blurred } else { Doubt::None };
        for targets in found {
            let path = self.paths.find(&targets, &self.graph, sets);
            match path.and_then(|path| self.replayer.play(path.start, &path.steps, sets.budget)) {
                Some((_, Err(fault))) if faults.iter().any(|(known, _)| is_same(known, &fault)) => {}
                Some((route, Err(fault))) => faults.push((fault, route)),
                _ => doubt = Doubt::Unconfirmed,
            }
            sets.budget.check()?;
        }
        sets.budget.check()?;
        Ok(doubt)
    }
}

/// A loop is reported at whichever of its jumps play is caught at, but its message names all of its lines.
fn is_same(a: &Fault, b: &Fault) -> bool {
    a.code == b.code && (a.span == b.span || (a.code == "endless-loop" && a.message == b.message))
}

impl Routes for Explored<'_> {
    fn to(&mut self, story: &Compiled, targets: &[Addr], budget: &Budget<'_>) -> Option<Route> {
        let sets = Sets::new(budget);
        // An `End` that only comes back from a visit is not the ending that is asked for.
        let is_target = |kind: &EventKind| match kind {
            EventKind::Runs(all) => {
                all.iter().any(|&at| targets.contains(&at) && story.effects(at).control != Control::End)
            }
            EventKind::Ends(at) => targets.contains(at),
            EventKind::Fails(_) | EventKind::MayFail(_) | EventKind::RuledOut | EventKind::Open(_) => false,
        };
        let targets = self.targets(&self.paths.reachable, |kind| is_target(kind).then_some(()), &sets).remove(&())?;
        let path = self.paths.find(&targets, &self.graph, &sets)?;
        Some(self.replayer.play(path.start, &path.steps, budget)?.0)
    }
}
