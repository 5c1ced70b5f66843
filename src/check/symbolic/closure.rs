//! Finds all the states that some states lead to, or that lead to them. Each loop of the story is finished before the next.

use petgraph::graph::{DiGraph, NodeIndex};

use super::graph::{Direction, Edge, Graph};
use super::race::{Circuit, Link, Tactic, race};
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;

pub(super) struct Closure<'a> {
    graph: &'a Graph,
    /// The groups of nodes that all lead to each other. None leads to an earlier one.
    circuits: Vec<Vec<usize>>,
    /// Each node's group, and its index there.
    homes: Vec<(usize, usize)>,
}

impl<'a> Closure<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut shape = DiGraph::<(), ()>::new();
        graph.nodes.iter().for_each(|_| _ = shape.add_node(()));
        shape.extend_with_edges(graph.edges.iter().map(|edge| (NodeIndex::new(edge.from), NodeIndex::new(edge.to))));
        let (mut circuits, mut homes) = (Vec::new(), vec![(0, 0); graph.nodes.len()]);
        for nodes in petgraph::algo::kosaraju_scc(&shape).into_iter().rev() {
            let mut nodes: Vec<usize> = nodes.into_iter().map(NodeIndex::index).collect();
            nodes.sort_unstable();
            nodes.iter().enumerate().for_each(|(index, &node)| homes[node] = (circuits.len(), index));
            circuits.push(nodes);
        }
        Self { graph, circuits, homes }
    }

    /// Adds to each node's states all that they lead to. If the budget runs out, what was added is still true.
    pub fn forward(&self, states: &mut [Set], follows: impl Fn(&Edge) -> bool, sets: &Sets<'_>) -> Result<(), Stopped> {
        sets.covered.set(0.0);
        self.close(Direction::Forward, states, &vec![Set::Full; states.len()], follows, sets)
    }

    /// Splits each node's states into those that lead to one of `ends`, and those that do not.
    pub fn backward(
        &self,
        states: &[Set],
        ends: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
        sets: &Sets<'_>,
    ) -> Result<(Vec<Set>, Vec<Set>), Stopped> {
        let mut leading: Vec<Set> = states.iter().enumerate().map(|(node, set)| sets.and(set, &ends(node))).collect();
        self.close(Direction::Backward, &mut leading, states, follows, sets)?;
        let rest = states.iter().zip(&leading).map(|(all, some)| sets.minus(all, some)).collect();
        sets.check().map(|()| (leading, rest))
    }

    fn close(
        &self,
        direction: Direction,
        states: &mut [Set],
        bounds: &[Set],
        follows: impl Fn(&Edge) -> bool,
        sets: &Sets<'_>,
    ) -> Result<(), Stopped> {
        let (graph, mut favourite) = (self.graph, Tactic::Restart);
        let mut circuits: Vec<&Vec<usize>> = self.circuits.iter().collect();
        if direction == Direction::Backward {
            circuits.reverse();
        }
        for nodes in circuits {
            let mut links = Vec::new();
            for &node in nodes {
                let shortcuts = graph.nodes[node].shortcuts.iter().map(|edge| (edge, true));
                let arriving = graph.leaving(node, direction.reversed()).map(|edge| (edge, false));
                for (edge, is_shortcut) in shortcuts.chain(arriving).filter(|(edge, _)| follows(edge)) {
                    let (source, _) = edge.ends(direction);
                    let ((circuit, from), (own, to)) = (self.homes[source], self.homes[node]);
                    if circuit == own {
                        links.push(Link { edge, from, to, is_shortcut });
                    } else if states[node] != bounds[node] {
                        let found = sets.and(&edge.follow(&states[source], direction, sets), &bounds[node]);
                        let all = sets.or(&states[node], &found);
                        states[node] = sets.spend(1).map(|()| all)?;
                    }
                }
            }
            let of_nodes = |all: &[Set]| -> Vec<Set> { nodes.iter().map(|&node| all[node].clone()).collect() };
            let earlier = sets.covered.get();
            let count = |states: &[Set]| {
                if direction == Direction::Forward {
                    let counts = nodes.iter().zip(states).map(|(&node, set)| graph.nodes[node].count(set, sets));
                    sets.covered.set((earlier + counts.sum::<f64>()).min(f64::MAX).max(sets.covered.get()));
                }
            };
            let closed =
                race(&Circuit::new(direction, links, of_nodes(bounds)), of_nodes(states), &mut favourite, count, sets);
            count(&closed);
            nodes.iter().zip(closed).for_each(|(&node, closed)| states[node] = closed);
            sets.check()?;
        }
        Ok(())
    }
}
