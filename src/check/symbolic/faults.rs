//! Reads off the reachable states what runs, what ends the story and what fails.

use std::collections::{BTreeMap, BTreeSet};

use super::field::Place;
use super::graph::{EventKind, Graph, Step};
use super::paths::{Pathfinder, Target};
use super::reach::Reach;
use super::replay::Replayer;
use super::sets::{Set, Sets};
use crate::check::limits::{Budget, Stopped};
use crate::check::survey::{Route, Routes};
use crate::source::Fault;
use crate::story::{Addr, Compiled, Control, List};

/// A graph, with those of its states that are known to be reachable.
pub(super) struct Explored<'q> {
    pub graph: Graph,
    pub paths: Pathfinder,
    pub replayer: Replayer<'q>,
}

impl Explored<'_> {
    /// Marks the instructions that run, and adds the endings.
    pub fn observe(&self, reached: &mut List<Addr, bool>, endings: &mut BTreeSet<Addr>, sets: &Sets<'_>) {
        for (node, event) in self.graph.events() {
            let happens = || sets.overlap(&event.when, &self.paths.reachable[node]) && sets.budget.check().is_ok();
            match event.kind {
                EventKind::Runs(ref all) if all.iter().any(|&at| !reached[at]) && happens() => {
                    all.iter().for_each(|&at| reached[at] = true)
                }
                EventKind::Ends(at) if !endings.contains(&at) && happens() => _ = endings.insert(at),
                _ => {}
            }
        }
    }

    /// The reachable states in which something happens, by what `key` makes of it.
    pub fn targets<K: Ord>(&self, key: impl Fn(&EventKind) -> Option<K>, sets: &Sets<'_>) -> BTreeMap<K, Vec<Target>> {
        let mut targets: BTreeMap<K, Vec<Target>> = BTreeMap::new();
        for (node, event) in self.graph.events() {
            let Some(key) = key(&event.kind) else { continue };
            let states = sets.and(&event.when, &self.paths.reachable[node]);
            if !states.is_empty() {
                targets.entry(key).or_default().push(Target { node, states, step: event.step.clone() });
            }
        }
        targets
    }

    /// Each node's states that never come to a prompt or an end.
    pub fn endless(&self, sets: &Sets<'_>) -> Result<Vec<Set>, Stopped> {
        let stops = |node: usize| {
            let node = &self.graph.nodes[node];
            if node.addr == Place::ENDED {
                return Set::Full;
            }
            sets.or(&node.prompts, &node.states_with(|kind| !matches!(kind, EventKind::Runs(_)), sets))
        };
        Ok(Reach::new(&self.graph, sets).backward(&self.paths.reachable, stops, |edge| !edge.step.is_input())?.1)
    }

    /// Adds the run-time errors and the endless loops. It is `false` if one of them did not replay.
    pub fn faults(&mut self, faults: &mut Vec<(Fault, Route)>, sets: &Sets<'_>) -> Result<bool, Stopped> {
        let errors = self.targets(|kind| if let EventKind::Fails(at) = kind { Some(*at) } else { None }, sets);
        let endless = self.endless(sets)?.into_iter().enumerate().filter(|(_, states)| !states.is_empty());
        let loops = endless.map(|(node, states)| vec![Target { node, states, step: Step::Silent }]);
        let mut all_replay = true;
        for targets in errors.into_values().chain(loops) {
            let path = self.paths.find(&targets, &self.graph, sets);
            match path.and_then(|path| self.replayer.play(path.start, &path.steps, sets.budget)) {
                Some((_, Err(fault))) if faults.iter().any(|(known, _)| is_same(known, &fault)) => {}
                Some((route, Err(fault))) => faults.push((fault, route)),
                _ => all_replay = false,
            }
            sets.budget.check()?;
        }
        Ok(all_replay)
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
            _ => false,
        };
        let targets = self.targets(|kind| is_target(kind).then_some(()), &sets).remove(&())?;
        let path = self.paths.find(&targets, &self.graph, &sets)?;
        Some(self.replayer.play(path.start, &path.steps, budget)?.0)
    }
}
