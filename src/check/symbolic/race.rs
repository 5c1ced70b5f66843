//! Follows the edges of one loop of the story until they add nothing.
//!
//! The order in which they are followed decides whether the sets on the way stay small, and no order suits all stories.
//! So three run side by side, and the first to finish gives the answer.

use std::collections::BTreeSet;

use super::graph::{Direction, Edge};
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;

/// The last winner runs alone for this many steps, which settles most loops.
const HEAD_START: u64 = 1 << 20;
/// After that it gets this many times the share of each other.
const HANDICAP: u128 = 2;
/// Below this many nodes, the size of a runner's sets says nothing of its chances.
const SMALL_SETS: usize = 2048;
/// About a fifth of a second's work.
const STEPS_BETWEEN_COUNTS: u64 = 1 << 23;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tactic {
    /// Always the first edge that may add something, so that one part of the state takes all its values before the next
    /// part moves. It suits things that are carried about.
    Restart,
    /// Each edge of a node in turn, on all that the earlier ones have added. It suits shops, and menus of many topics.
    Chain,
    /// All edges on just the newest states. It suits stories in which time passes.
    Layers,
}

/// An edge, with its ends as indices into the loop's nodes.
pub(super) struct Link<'a> {
    pub edge: &'a Edge,
    pub from: usize,
    pub to: usize,
    pub is_shortcut: bool,
}

pub(super) struct Circuit<'a> {
    direction: Direction,
    /// Those that write the first parts of the state come first.
    links: Vec<Link<'a>>,
    leaving: Vec<Vec<usize>>,
    /// The states of each node that are of interest.
    bounds: Vec<Set>,
}

impl<'a> Circuit<'a> {
    pub fn new(direction: Direction, mut links: Vec<Link<'a>>, bounds: Vec<Set>) -> Self {
        links.sort_by_key(|link| (&link.edge.fields, !link.is_shortcut));
        let mut leaving = vec![Vec::new(); bounds.len()];
        links.iter().enumerate().for_each(|(index, link)| leaving[link.from].push(index));
        Self { direction, links, leaving, bounds }
    }

    fn leaving(&self, node: usize) -> impl DoubleEndedIterator<Item = &Link<'a>> {
        self.leaving[node].iter().map(|&index| &self.links[index])
    }
}

/// Gives each node's states with all that they lead to, or with some of that if the budget runs out.
pub(super) fn race(
    circuit: &Circuit<'_>,
    states: Vec<Set>,
    favourite: &mut Tactic,
    count: impl Fn(&[Set]),
    sets: &Sets<'_>,
) -> Vec<Set> {
    let mut runners = [Tactic::Restart, Tactic::Chain, Tactic::Layers].map(|tactic| Runner {
        due: (0..if tactic == Tactic::Restart { circuit.links.len() } else { states.len() }).collect(),
        work: if tactic == *favourite { 0 } else { HEAD_START },
        handicap: if tactic == *favourite { 1 } else { HANDICAP },
        states: states.clone(),
        fresh: states.clone(),
        node: 0,
        size: states.iter().map(Set::size).sum(),
        chained: Vec::new(),
        tactic,
        circuit,
        sets,
    });
    let mut counted = sets.steps();
    loop {
        // A runner whose sets swell is likely on the wrong track, so it gets less of the time.
        runners.sort_by_key(|runner| u128::from(runner.work) * runner.size.max(SMALL_SETS) as u128 * runner.handicap);
        let (runner, began) = (&mut runners[0], sets.steps());
        match runner.advance() {
            Ok(true) => runner.work += sets.steps() - began,
            Ok(false) | Err(_) => {
                *favourite = runner.tactic;
                return std::mem::take(&mut runner.states);
            }
        }
        if sets.steps() - counted > STEPS_BETWEEN_COUNTS {
            count(&runner.states);
            counted = sets.steps();
        }
    }
}

struct Runner<'a> {
    tactic: Tactic,
    circuit: &'a Circuit<'a>,
    sets: &'a Sets<'a>,
    states: Vec<Set>,
    /// The links that may add something; or but for [`Tactic::Restart`], the nodes that have fresh states.
    due: BTreeSet<usize>,
    fresh: Vec<Set>,
    /// The node that was last left, and for [`Tactic::Chain`] its links that are yet to be followed, the next last.
    node: usize,
    chained: Vec<&'a Link<'a>>,
    work: u64,
    handicap: u128,
    /// The nodes of its states' diagrams.
    size: usize,
}

impl Runner<'_> {
    /// It is `false` once nothing is left to add.
    fn advance(&mut self) -> Result<bool, Stopped> {
        let circuit = self.circuit;
        if self.tactic == Tactic::Restart {
            let Some(link) = self.due.pop_first().map(|index| &circuit.links[index]) else { return Ok(false) };
            if !self.add(link.to, self.follow(link, &self.states[link.from]))?.is_empty() {
                self.due.extend(&circuit.leaving[link.to]);
            }
            return Ok(true);
        }
        if let Some(link) = self.chained.pop() {
            let has_added = !self.add(link.to, self.follow(link, &self.states[link.from]))?.is_empty();
            self.due.extend(has_added.then_some(link.to));
            if has_added && link.to == link.from && !link.is_shortcut {
                self.chained.extend(circuit.leaving(link.from).filter(|link| link.is_shortcut));
            }
            return Ok(true);
        }
        // The nodes take turns, so that all the states of one day are together before the next begins.
        let next = match circuit.direction {
            Direction::Forward => self.due.range(self.node + 1..).next().or(self.due.first()),
            Direction::Backward => self.due.range(..self.node).next_back().or(self.due.last()),
        };
        let Some(&node) = next else { return Ok(false) };
        self.due.remove(&node);
        self.node = node;
        let fresh = std::mem::take(&mut self.fresh[node]);
        match self.tactic {
            Tactic::Chain => self.chained.extend(circuit.leaving(node).rev()),
            Tactic::Restart | Tactic::Layers => self.layer(node, &fresh)?,
        }
        Ok(true)
    }

    fn layer(&mut self, node: usize, fresh: &Set) -> Result<(), Stopped> {
        let mut found: Vec<_> = self.circuit.leaving(node).map(|link| (link.to, self.follow(link, fresh))).collect();
        found.sort_by_key(|(to, _)| *to);
        for found in found.chunk_by(|a, b| a.0 == b.0) {
            let to = found[0].0;
            let new = self.add(to, self.sets.any(found.iter().map(|(_, states)| states.clone())))?;
            self.fresh[to] = self.sets.or(&self.fresh[to], &new);
            self.due.extend((!new.is_empty()).then_some(to));
        }
        self.sets.check()
    }

    fn follow(&self, link: &Link<'_>, states: &Set) -> Set {
        let is_full = self.states[link.to] == self.circuit.bounds[link.to];
        if is_full { Set::Empty } else { link.edge.follow(states, self.circuit.direction, self.sets) }
    }

    /// Gives those that are new.
    fn add(&mut self, node: usize, found: Set) -> Result<Set, Stopped> {
        let sets = self.sets;
        let new = sets.minus(&sets.and(&found, &self.circuit.bounds[node]), &self.states[node]);
        let all = sets.or(&self.states[node], &new);
        sets.spend(1)?;
        self.size = self.size + all.size() - self.states[node].size();
        self.states[node] = all;
        Ok(new)
    }
}
