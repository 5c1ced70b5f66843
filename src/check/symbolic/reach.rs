//! Reachability, forwards and backwards. The components are taken in topological order, so each is closed once.

use super::fixpoint::{Component, Link, Strategy};
use super::graph::{Direction, Edge, Graph};
use super::sets::{Set, Sets};
use crate::check::limits::Stopped;

/// Each node's states that play can reach.
#[derive(Clone)]
pub(super) struct Reachable {
    /// By exact edges.
    pub sure: Vec<Set>,
    /// By loose ones too.
    pub possible: Vec<Set>,
    /// How many of the sure ones are at a prompt.
    pub count: f64,
}

impl Reachable {
    pub fn starts(graph: &Graph) -> Self {
        let mut sure = vec![Set::Empty; graph.nodes.len()];
        graph.starts.iter().for_each(|start| sure[start.node] = start.state.clone());
        Self { possible: sure.clone(), sure, count: 0.0 }
    }
}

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
        let (mut components, mut homes) = (Vec::new(), vec![(0, 0); graph.nodes.len()]);
        for mut nodes in graph.components(|_| true).into_iter().rev() {
            nodes.sort_unstable();
            for (index, &node) in nodes.iter().enumerate() {
                homes[node] = (components.len(), index);
            }
            components.push(nodes);
        }
        Self { graph, sets, components, homes }
    }

    /// Adds all that the states lead to. If the budget runs out, what was added to the sure ones is still reachable.
    pub fn forward(&self, reachable: &mut Reachable, follows: impl Fn(&Edge) -> bool) {
        let Reachable { sure, possible, count } = reachable;
        let everything = vec![Set::Full; sure.len()];
        *count = self.close(Direction::Forward, sure, &everything, |edge| !edge.is_loose && follows(edge), |_| false);
        possible.clone_from(sure);
        if self.graph.has_loose_edges() {
            self.close(Direction::Forward, possible, &everything, follows, |_| false);
        }
    }

    /// Splits each node's states into those that may lead to one of the `targets`, and those that do not.
    pub fn backward(
        &self,
        states: &[Set],
        targets: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
    ) -> Result<(Vec<Set>, Vec<Set>), Stopped> {
        self.surely_backward(states, targets, follows, |_| true)
    }

    /// As [`Reach::backward`], but a loose edge that is not excused counts only where all the states that it may land in
    /// lead to a target.
    pub fn surely_backward(
        &self,
        states: &[Set],
        targets: impl Fn(usize) -> Set,
        follows: impl Fn(&Edge) -> bool,
        is_excused: impl Fn(&Edge) -> bool,
    ) -> Result<(Vec<Set>, Vec<Set>), Stopped> {
        let sets = self.sets;
        let mut leading: Vec<Set> = (0..).zip(states).map(|(node, all)| sets.and(all, &targets(node))).collect();
        self.close(Direction::Backward, &mut leading, states, follows, |edge| edge.is_loose && !is_excused(edge));
        let rest = states.iter().zip(&leading).map(|(all, some)| sets.minus(all, some)).collect();
        sets.budget.check()?;
        Ok((leading, rest))
    }

    /// Going forwards, it gives the number of states at a prompt.
    fn close(
        &self,
        direction: Direction,
        states: &mut [Set],
        bounds: &[Set],
        follows: impl Fn(&Edge) -> bool,
        must_be_sure: impl Fn(&Edge) -> bool,
    ) -> f64 {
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
                    let link = Link { edge, from, to, is_accelerated, must_be_sure: must_be_sure(edge) };
                    if component == own {
                        links.push(link);
                    } else if states[node] != bounds[node] {
                        let found =
                            sets.and(&link.image(&states[source], &bounds[source], direction, sets), &bounds[node]);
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
