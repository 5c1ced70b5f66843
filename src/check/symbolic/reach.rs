//! Reachability, forwards and backwards. The components are taken in topological order, so each is closed once.

use petgraph::graph::{DiGraph, NodeIndex};

use super::fixpoint::{Component, Link, Strategy};
use super::graph::{Direction, Edge, Graph};
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;

pub(super) struct Reach<'a> {
    graph: &'a Graph,
    sets: &'a Sets<'a>,
    /// The nodes of each strongly connected component. None leads to an earlier one.
    components: Vec<Vec<usize>>,
    /// Each node's component, and its index there.
    homes: Vec<(usize, usize)>,
}

impl<'a> Reach<'a> {
    pub fn new(graph: &'a Graph, sets: &'a Sets<'a>) -> Self {
        let mut skeleton = DiGraph::<(), ()>::new();
        graph.nodes.iter().for_each(|_| _ = skeleton.add_node(()));
        skeleton.extend_with_edges(graph.edges.iter().map(|edge| (edge.from as u32, edge.to as u32)));
        let (mut components, mut homes) = (Vec::new(), vec![(0, 0); graph.nodes.len()]);
        for nodes in petgraph::algo::kosaraju_scc(&skeleton).into_iter().rev() {
            let mut nodes: Vec<usize> = nodes.into_iter().map(NodeIndex::index).collect();
            nodes.sort_unstable();
            for (index, &node) in nodes.iter().enumerate() {
                homes[node] = (components.len(), index);
            }
            components.push(nodes);
        }
        Self { graph, sets, components, homes }
    }

    /// Adds to each node's states all that they lead to, and gives how many are then at a prompt.
    /// If the budget runs out, what was added is still reachable.
    pub fn forward(&self, states: &mut [Set], follows: impl Fn(&Edge) -> bool) -> f64 {
        self.close(Direction::Forward, states, &vec![Set::Full; states.len()], follows)
    }

    /// Splits each node's states into those that lead to one of the `targets`, and those that do not.
    pub fn backward(
        &self,
        states: &[Set],
        targets: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
    ) -> Result<(Vec<Set>, Vec<Set>), Stopped> {
        let sets = self.sets;
        let mut leading: Vec<Set> = (0..).zip(states).map(|(node, all)| sets.and(all, &targets(node))).collect();
        self.close(Direction::Backward, &mut leading, states, follows);
        let rest = states.iter().zip(&leading).map(|(all, some)| sets.minus(all, some)).collect();
        sets.budget.check()?;
        Ok((leading, rest))
    }

    fn close(&self, direction: Direction, states: &mut [Set], bounds: &[Set], follows: impl Fn(&Edge) -> bool) -> f64 {
        let Reach { graph, sets, .. } = *self;
        let mut components: Vec<&Vec<usize>> = self.components.iter().collect();
        if direction == Direction::Backward {
            components.reverse();
        }
        let (mut winner, mut count) = (Strategy::Saturation, 0.0);
        for nodes in components {
            // Edges from earlier components are followed once, here. The rest go to the fixpoint.
            let mut links = Vec::new();
            for &node in nodes {
                let accelerated = graph.nodes[node].accelerated.iter().map(|edge| (edge, true));
                let arriving = graph.leaving(node, direction.reversed()).map(|edge| (edge, false));
                for (edge, is_accelerated) in accelerated.chain(arriving).filter(|(edge, _)| follows(edge)) {
                    let (source, _) = edge.ends(direction);
                    let ((component, from), (own, to)) = (self.homes[source], self.homes[node]);
                    if component == own {
                        links.push(Link { edge, from, to, is_accelerated });
                    } else if states[node] != bounds[node] {
                        let found = sets.and(&edge.image(&states[source], direction, sets), &bounds[node]);
                        let all = sets.or(&states[node], &found);
                        let Ok(()) = sets.budget.spend(1) else { return count };
                        states[node] = all;
                    }
                }
            }
            let count_with = |states: &[Set]| {
                let counted = nodes.iter().zip(states).filter(|_| direction == Direction::Forward);
                let own: f64 = counted.map(|(&node, states)| graph.nodes[node].count(states, sets)).sum();
                sets.budget.note_states(f64::min(count + own, f64::MAX));
                f64::min(count + own, f64::MAX)
            };
            let of_nodes = |all: &[Set]| -> Vec<Set> { nodes.iter().map(|&node| all[node].clone()).collect() };
            let component = Component::new(direction, links, of_nodes(bounds));
            let closed = component.close(&of_nodes(states), &mut winner, |states| _ = count_with(states), sets);
            count = count_with(&closed);
            for (&node, closed) in nodes.iter().zip(closed) {
                states[node] = closed;
            }
        }
        count
    }
}
