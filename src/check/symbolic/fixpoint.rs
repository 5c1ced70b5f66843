//! Follows the edges of one strongly connected component until they add no state.
//!
//! Every order of following them gives the same sets in the end. It decides only whether the diagrams on the way stay
//! small, and no order suits all stories. So three strategies take turns, and the first to finish gives the answer.

use std::collections::BTreeSet;

use super::graph::{Direction, Edge};
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;

/// The last winner runs alone for this much work, which settles most components.
const HEAD_START: u64 = 1 << 20;
/// After that it gets this many times the share of each other.
const FAVOUR: u128 = 2;
/// Below this many nodes, the size of a strategy's diagrams says nothing of its chances.
const SMALL_DIAGRAMS: usize = 2048;
/// About a fifth of a second.
const WORK_BETWEEN_REPORTS: u64 = 1 << 23;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    /// Always the first edge that may add something, so that one field takes all its values before the next one moves.
    /// It suits things that are carried about.
    Saturation,
    /// Each edge of a node in turn, on all that the earlier ones have added. It suits shops, and menus of many topics.
    Chaining,
    /// All edges on just the frontier. It suits stories in which time passes.
    BreadthFirst,
}

/// An edge in the direction of the search, with its ends as indices into the component's nodes.
pub(super) struct Link<'a> {
    pub edge: &'a Edge,
    pub from: usize,
    pub to: usize,
    pub is_accelerated: bool,
    /// Whether it is followed backwards only from all its landings at once.
    pub must_be_sure: bool,
}

impl Link<'_> {
    /// `bounds` are all the states of the node that it leaves.
    pub fn image(&self, states: &Set, bounds: &Set, direction: Direction, sets: &Sets<'_>) -> Set {
        if self.must_be_sure {
            self.edge.sure_preimage(states, bounds, sets)
        } else {
            self.edge.image(states, direction, sets)
        }
    }
}

pub(super) struct Component<'a> {
    direction: Direction,
    /// Those that write the first fields of the state come first.
    links: Vec<Link<'a>>,
    /// For each node, indices into `links`.
    leaving: Vec<Vec<usize>>,
    /// The states of each node that the search keeps within.
    bounds: Vec<Set>,
}

impl<'a> Component<'a> {
    pub fn new(direction: Direction, mut links: Vec<Link<'a>>, bounds: Vec<Set>) -> Self {
        links.sort_by_key(|link| (&link.edge.fields, !link.is_accelerated));
        let mut leaving = vec![Vec::new(); bounds.len()];
        for (index, link) in links.iter().enumerate() {
            leaving[link.from].push(index);
        }
        Self { direction, links, leaving, bounds }
    }

    fn leaving(&self, node: usize) -> impl DoubleEndedIterator<Item = &Link<'a>> {
        self.leaving[node].iter().map(|&index| &self.links[index])
    }

    /// Gives each node's states with all that they lead to, or with some of that if the budget runs out.
    pub fn close(&self, states: &[Set], winner: &mut Strategy, report: impl Fn(&[Set]), sets: &Sets<'_>) -> Vec<Set> {
        let mut runs = [Strategy::Saturation, Strategy::Chaining, Strategy::BreadthFirst].map(|strategy| Run {
            strategy,
            component: self,
            sets,
            states: states.to_vec(),
            due: (0..if strategy == Strategy::Saturation { self.links.len() } else { states.len() }).collect(),
            frontier: states.to_vec(),
            last_node: 0,
            chain: Vec::new(),
            work: if strategy == *winner { 0 } else { HEAD_START },
            size: states.iter().map(Set::size).sum(),
        });
        let mut reported = sets.budget.work();
        loop {
            // A run whose diagrams swell is likely on the wrong track, so it gets less of the time.
            runs.sort_by_key(|run| {
                let handicap = if run.strategy == *winner { 1 } else { FAVOUR };
                u128::from(run.work) * run.size.max(SMALL_DIAGRAMS) as u128 * handicap
            });
            let (run, began) = (&mut runs[0], sets.budget.work());
            if run.is_finished() || run.advance().is_err() {
                *winner = run.strategy;
                return std::mem::take(&mut run.states);
            }
            run.work += sets.budget.work() - began;
            if sets.budget.work() - reported > WORK_BETWEEN_REPORTS {
                report(&run.states);
                reported = sets.budget.work();
            }
        }
    }
}

/// One strategy, on its own copy of the states.
struct Run<'a> {
    strategy: Strategy,
    component: &'a Component<'a>,
    sets: &'a Sets<'a>,
    states: Vec<Set>,
    /// For saturation, the links that may add something. For the others, the nodes that have new states.
    due: BTreeSet<usize>,
    /// For breadth first, those new states.
    frontier: Vec<Set>,
    last_node: usize,
    /// For chaining, the last node's links that are yet to be followed, the next last.
    chain: Vec<&'a Link<'a>>,
    work: u64,
    /// The nodes of its states' diagrams.
    size: usize,
}

impl Run<'_> {
    fn is_finished(&self) -> bool {
        self.due.is_empty() && self.chain.is_empty()
    }

    fn advance(&mut self) -> Result<(), Stopped> {
        let component = self.component;
        match self.strategy {
            Strategy::Saturation => {
                if let Some(link) = self.due.pop_first().map(|index| &component.links[index])
                    && self.follow(link)?
                {
                    self.due.extend(&component.leaving[link.to]);
                }
            }
            Strategy::Chaining if let Some(link) = self.chain.pop() => {
                if self.follow(link)? {
                    self.due.insert(link.to);
                    if link.to == link.from && !link.is_accelerated {
                        self.chain.extend(component.leaving(link.from).filter(|link| link.is_accelerated));
                    }
                }
            }
            Strategy::Chaining => self.chain = component.leaving(self.next_node()).rev().collect(),
            Strategy::BreadthFirst => self.next_layer()?,
        }
        Ok(())
    }

    /// The nodes take turns, so that all the states of one day are together before the next begins.
    fn next_node(&mut self) -> usize {
        let next = match self.component.direction {
            Direction::Forward => self.due.range(self.last_node + 1..).next().or(self.due.first()),
            Direction::Backward => self.due.range(..self.last_node).next_back().or(self.due.last()),
        };
        self.last_node = next.copied().unwrap_or(0);
        self.due.remove(&self.last_node);
        self.last_node
    }

    fn next_layer(&mut self) -> Result<(), Stopped> {
        let node = self.next_node();
        let frontier = std::mem::take(&mut self.frontier[node]);
        let mut images: Vec<_> =
            self.component.leaving(node).map(|link| (link.to, self.image(link, &frontier))).collect();
        images.sort_by_key(|(to, _)| *to);
        for images in images.chunk_by(|a, b| a.0 == b.0) {
            let to = images[0].0;
            let new = self.add(to, &self.sets.any(images.iter().map(|(_, states)| states.clone())))?;
            if !new.is_empty() {
                self.frontier[to] = self.sets.or(&self.frontier[to], &new);
                self.due.insert(to);
            }
        }
        self.sets.budget.check()
    }

    /// Follows the link from all the states so far, and tells whether that added any.
    fn follow(&mut self, link: &Link<'_>) -> Result<bool, Stopped> {
        Ok(!self.add(link.to, &self.image(link, &self.states[link.from]))?.is_empty())
    }

    fn image(&self, link: &Link<'_>, states: &Set) -> Set {
        let Component { bounds, direction, .. } = self.component;
        if self.states[link.to] == bounds[link.to] || states.is_empty() {
            return Set::Empty;
        }
        // Some of the landings may have been found before the frontier.
        let states = if link.must_be_sure { &self.states[link.from] } else { states };
        link.image(states, &bounds[link.from], *direction, self.sets)
    }

    /// Gives those that are new.
    fn add(&mut self, node: usize, found: &Set) -> Result<Set, Stopped> {
        let sets = self.sets;
        let new = sets.minus(&sets.and(found, &self.component.bounds[node]), &self.states[node]);
        let all = sets.or(&self.states[node], &new);
        sets.budget.spend(1)?;
        self.size = self.size + all.size() - self.states[node].size();
        self.states[node] = all;
        Ok(new)
    }
}
