//! Finds all the states that some states lead to, or that lead to them.
//!
//! It always follows the first edge that may still add something, in a fixed order. So one part of the state takes all
//! its values before the next part moves, and the sets stay near to products, which have small diagrams.

use std::collections::BTreeSet;

use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::{Direction, Edge, Graph};
use super::sets::{Set, Sets, Spent};

/// About a fifth of a second's work.
const STEPS_BETWEEN_COUNTS: u64 = 1 << 23;

pub(super) struct Closure<'a> {
    graph: &'a Graph,
    /// The edges, in the order in which each direction tries them.
    orders: [Vec<&'a Edge>; 2],
}

impl<'a> Closure<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut shape = DiGraph::<(), ()>::new();
        graph.nodes.iter().for_each(|_| _ = shape.add_node(()));
        shape.extend_with_edges(graph.edges.iter().map(|edge| (NodeIndex::new(edge.from), NodeIndex::new(edge.to))));
        // Each loop of the story is finished before what follows it is begun.
        let mut parts = vec![0; graph.nodes.len()];
        for (index, part) in petgraph::algo::kosaraju_scc(&shape).iter().rev().enumerate() {
            part.iter().for_each(|node| parts[node.index()] = index as isize);
        }
        let orders = [(Direction::Forward, 1), (Direction::Backward, -1)].map(|(direction, sign)| {
            let edges = graph.edges.iter().map(|edge| (edge, &edge.change.written[..]));
            let mut order: Vec<_> =
                graph.shortcuts.iter().map(|edge| (edge, &edge.change.written[..1])).chain(edges).collect();
            order.sort_by_key(|&(edge, written)| {
                let (from, to) = edge.ends(direction);
                (sign * parts[from], parts[from] != parts[to], written, sign * from as isize)
            });
            order.into_iter().map(|(edge, _)| edge).collect()
        });
        Self { graph, orders }
    }

    /// Adds to each node's states all that they lead to. If the budget runs out, what was added is still true.
    pub fn forward(&self, states: &mut [Set], follows: impl Fn(&Edge) -> bool, sets: &Sets<'_>) -> Result<(), Spent> {
        let mut counted = sets.steps();
        self.saturate(Direction::Forward, states, follows, |edge, states| {
            if sets.steps() - counted > STEPS_BETWEEN_COUNTS {
                sets.covered.set(self.graph.count(states, sets));
                counted = sets.steps();
            }
            let (known, found) = (&states[edge.to], edge.follow(&states[edge.from], Direction::Forward, sets));
            let new = sets.minus(&found, known);
            let all = (!new.is_empty()).then(|| sets.or(known, &new));
            sets.spend(1).map(|()| all)
        })
    }

    /// Splits each node's states into those that lead to one of `ends`, and those that do not.
    pub fn backward(
        &self,
        states: &[Set],
        ends: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
        sets: &Sets<'_>,
    ) -> Result<(Vec<Set>, Vec<Set>), Spent> {
        let mut leading: Vec<Set> = states.iter().enumerate().map(|(node, set)| sets.and(set, &ends(node))).collect();
        let mut rest: Vec<Set> = states.iter().zip(&leading).map(|(all, some)| sets.minus(all, some)).collect();
        self.saturate(Direction::Backward, &mut leading, follows, |edge, leading| {
            if rest[edge.from].is_empty() {
                return Ok(None);
            }
            let new = sets.and(&edge.follow(&leading[edge.to], Direction::Backward, sets), &rest[edge.from]);
            rest[edge.from] = sets.minus(&rest[edge.from], &new);
            let all = (!new.is_empty()).then(|| sets.or(&leading[edge.from], &new));
            sets.spend(1).map(|()| all)
        })?;
        sets.check().map(|()| (leading, rest))
    }

    /// `grow` gives the states of the node that the edge reaches, if it has added any.
    fn saturate(
        &self,
        direction: Direction,
        states: &mut [Set],
        follows: impl Fn(&Edge) -> bool,
        mut grow: impl FnMut(&Edge, &[Set]) -> Result<Option<Set>, Spent>,
    ) -> Result<(), Spent> {
        let order = &self.orders[direction as usize];
        let mut leaving = vec![Vec::new(); states.len()];
        for (rank, edge) in order.iter().enumerate().filter(|(_, edge)| follows(edge)) {
            leaving[edge.ends(direction).0].push(rank);
        }
        let occupied = leaving.iter().zip(&*states).filter(|(_, states)| !states.is_empty());
        let mut due: BTreeSet<usize> = occupied.flat_map(|(ranks, _)| ranks).copied().collect();
        while let Some(rank) = due.pop_first() {
            let edge = order[rank];
            if let Some(grown) = grow(edge, states)? {
                let (_, node) = edge.ends(direction);
                states[node] = grown;
                due.extend(&leaving[node]);
            }
        }
        Ok(())
    }
}
