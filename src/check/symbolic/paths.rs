//! Finds a path with the fewest inputs, by breadth-first search from the starts and from the targets until the two meet.
//!
//! One of the two is usually far cheaper, and which one depends on the story, so the cheaper one goes next. Where both
//! grow too large, the search from the targets goes on with a part of its frontier, and the path may be longer.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::graph::{Direction, Graph, Step};
use super::sets::{Bit, Set, Sets};
use crate::check::limits::Stopped;
use crate::story::BlockId;

/// What the searches for shortest paths may take in all, about two seconds; and what each may take beyond that.
const WORK_FOR_ALL: u64 = 60_000_000;
const WORK_FOR_EACH: u64 = 4_000_000;
/// After that, only a part of the frontier with so many nodes is followed.
const NARROW_FRONTIER: usize = 512;

/// Some states of a node, and a last step to take from them.
#[derive(Clone)]
pub(super) struct Target {
    pub node: usize,
    pub states: Set,
    pub step: Step,
}

/// A node, and the bits that are set in one of its states.
pub(super) type Point = (usize, Vec<Bit>);

pub(super) struct Path {
    pub start: BlockId,
    /// The target's own step is the last.
    pub steps: Vec<Step>,
    /// Which target it reaches, and in which state.
    pub target: usize,
    pub end: Point,
}

/// States that were found together.
struct Ring {
    /// How many inputs away they are.
    distance: usize,
    /// Each state has a neighbour in a ring of a lower number, unless the search began with it.
    number: usize,
    states: Set,
}

/// The onion rings of a breadth-first search: the states around some first ones, by their distance.
#[derive(Default)]
pub(super) struct Rings {
    direction: Direction,
    rings: HashMap<usize, Vec<Ring>>,
    ring_count: usize,
    seen: HashMap<usize, Set>,
    /// The states at the greatest distance so far.
    frontier: BTreeMap<usize, Set>,
    /// What was cut from the frontier, to go on from if the rest comes to nothing.
    set_aside: Vec<(usize, Set)>,
    has_resumed: bool,
    /// How many distances are done.
    depth: usize,
    /// The work that the last of them took.
    cost: u64,
}

impl Rings {
    pub fn new(direction: Direction) -> Self {
        Self { direction, ..Self::default() }
    }

    /// The states of the node that it has come to.
    pub fn seen(&self, node: usize) -> Set {
        self.seen.get(&node).cloned().unwrap_or_default()
    }

    /// Adds the next distance: these states, those one input from the frontier, and all that need no further input.
    /// It keeps within the `reachable` states. After an error it is of no more use.
    pub fn grow(
        &mut self,
        first: impl IntoIterator<Item = (usize, Set)>,
        graph: &Graph,
        reachable: &[Set],
        sets: &Sets<'_>,
    ) -> Result<(), Stopped> {
        let (began, direction) = (sets.budget.work(), self.direction);
        let mut due: BTreeMap<usize, Vec<Set>> = BTreeMap::new();
        let follow = |due: &mut BTreeMap<usize, Vec<Set>>, node, states: &Set, by_input| {
            for edge in graph.leaving(node, direction).filter(|edge| !edge.is_loose && edge.step.is_input() == by_input)
            {
                due.entry(edge.ends(direction).1).or_default().push(edge.image(states, direction, sets));
            }
        };
        first.into_iter().for_each(|(node, states)| due.entry(node).or_default().push(states));
        std::mem::take(&mut self.frontier).iter().for_each(|(&node, states)| follow(&mut due, node, states, true));
        while let Some((node, found)) = if direction == Direction::Forward { due.pop_first() } else { due.pop_last() } {
            let states = sets.minus(&sets.and(&sets.any(found), &reachable[node]), &self.seen(node));
            sets.budget.spend(1)?;
            if !states.is_empty() {
                follow(&mut due, node, &states, false);
                for all in [self.seen.entry(node).or_default(), self.frontier.entry(node).or_default()] {
                    *all = sets.or(all, &states);
                }
                let ring = Ring { distance: self.depth, number: self.ring_count, states };
                self.rings.entry(node).or_default().push(ring);
                self.ring_count += 1;
            }
        }
        (self.depth, self.cost) = (self.depth + 1, sets.budget.work() - began);
        sets.budget.check()
    }

    /// Cuts the frontier down to the states that are most like a start, which has few bits set.
    fn narrow(&mut self, graph: &Graph, sets: &Sets<'_>) {
        for (&node, states) in &mut self.frontier {
            let all = states.clone();
            for &bit in graph.nodes[node].bits.iter().rev() {
                if states.size() <= NARROW_FRONTIER {
                    break;
                }
                let fewer = sets.minus(states, &sets.bit(bit));
                if !fewer.is_empty() {
                    *states = fewer;
                }
            }
            if all != *states {
                self.set_aside.push((node, sets.minus(&all, states)));
            }
        }
    }

    fn rings(&self, node: usize) -> &[Ring] {
        self.rings.get(&node).map_or(&[], |rings| rings)
    }

    /// The node's rings from before this one that may hold a neighbour of its states, by a step that costs so many inputs.
    fn rings_before(&self, node: usize, ring: &Ring, cost: usize) -> &[Ring] {
        let rings = self.rings(node);
        let from = rings.partition_point(|other| !self.has_resumed && other.distance + cost < ring.distance);
        let to = rings.partition_point(|other| other.number < ring.number && other.distance + cost <= ring.distance);
        &rings[from.min(to)..to]
    }

    /// The steps from a state that it has come to, to one that it began with; and that state.
    pub fn trace(&self, mut state: Point, graph: &Graph, sets: &Sets<'_>) -> Option<(Vec<Step>, Point)> {
        let (back, mut steps) = (self.direction.reversed(), Vec::new());
        let mut ring = self.rings(state.0).iter().find(|ring| ring.states.contains(&state.1))?;
        loop {
            let only = sets.only(&state.1, &graph.nodes[state.0].bits);
            let earlier = graph.leaving(state.0, back).filter(|edge| !edge.is_loose).find_map(|edge| {
                let (_, node) = edge.ends(back);
                let mut rings = self.rings_before(node, ring, edge.step.is_input().into()).iter().peekable();
                let neighbours = rings.peek().map(|_| edge.image(&only, back, sets))?;
                rings.find_map(|ring| Some((&edge.step, ring, (node, sets.and(&neighbours, &ring.states).pick()?))))
            });
            sets.budget.check().ok()?;
            let Some((step, earlier, neighbour)) = earlier else { return Some((steps, state)) };
            steps.push(step.clone());
            (ring, state) = (earlier, neighbour);
        }
    }

    /// Of the states of the other's frontier, one that is nearest to where this began, with its distance.
    fn nearest(&self, other: &Rings, sets: &Sets<'_>) -> Option<(usize, Point)> {
        let meetings = other.frontier.iter().filter(|&(&node, states)| sets.overlap(states, &self.seen(node)));
        let nearest = meetings.filter_map(|(&node, states)| {
            self.rings(node)
                .iter()
                .find_map(|ring| Some((ring.distance, (node, sets.and(states, &ring.states).pick()?))))
        });
        nearest.min()
    }
}

/// Keeps what it has found around the starts for the next path.
pub(super) struct Pathfinder {
    pub reachable: Vec<Set>,
    from_starts: Rings,
    /// The work that all its searches have taken.
    work: u64,
}

impl Pathfinder {
    pub fn new(reachable: Vec<Set>) -> Self {
        Self { reachable, from_starts: Rings::new(Direction::Forward), work: 0 }
    }

    /// `None` if there is no path, or the budget is spent.
    pub fn find(&mut self, targets: &[Target], graph: &Graph, sets: &Sets<'_>) -> Option<Path> {
        let mut to_targets = Rings::new(Direction::Backward);
        let began = sets.budget.work();
        let deadline = began + WORK_FOR_ALL.saturating_sub(self.work).max(WORK_FOR_EACH);
        let meeting = self.meet(&mut to_targets, targets, deadline, graph, sets);
        self.work += sets.budget.work() - began;
        let Ok(meeting) = meeting else {
            self.from_starts = Rings::new(Direction::Forward);
            return None;
        };
        let meeting = meeting?;
        let (mut steps, (node, state)) = self.from_starts.trace(meeting.clone(), graph, sets)?;
        let start = graph.starts.iter().find(|start| start.node == node && start.state.contains(&state))?.block;
        let (rest, end) = to_targets.trace(meeting, graph, sets)?;
        let reached = targets.iter().enumerate().filter(|(_, it)| it.node == end.0 && it.states.contains(&end.1));
        let (target, Target { step, .. }) = reached.min_by_key(|(_, it)| it.step.is_input())?;
        steps.reverse();
        steps.extend(rest.into_iter().chain([step.clone()]));
        Some(Path { start, steps, target, end })
    }

    /// A state on a shortest path; or on a short one, if that is not found by the deadline, which is in work.
    fn meet(
        &mut self,
        to_targets: &mut Rings,
        targets: &[Target],
        deadline: u64,
        graph: &Graph,
        sets: &Sets<'_>,
    ) -> Result<Option<Point>, Stopped> {
        let (from_starts, reachable) = (&mut self.from_starts, &self.reachable);
        if from_starts.depth == 0 {
            let starts = graph.starts.iter().map(|start| (start.node, start.state.clone()));
            from_starts.grow(starts, graph, reachable, sets)?;
        }
        // A target whose step is an input lies at distance 1, so only then can the first meeting be trusted.
        let mut best = None;
        for distance in 0..2 {
            let first = targets.iter().filter(|target| usize::from(target.step.is_input()) == distance);
            to_targets.grow(first.map(|target| (target.node, target.states.clone())), graph, reachable, sets)?;
            let meeting = from_starts.nearest(to_targets, sets).map(|(rest, state)| (distance + rest, state));
            best = best.into_iter().chain(meeting).min();
        }
        while best.is_none() && !from_starts.frontier.is_empty() && !to_targets.frontier.is_empty() {
            let is_late = sets.budget.work() > deadline;
            if is_late {
                to_targets.narrow(graph, sets);
            }
            let goes_forward = from_starts.cost <= to_targets.cost && !is_late;
            let (near, far) =
                if goes_forward { (&mut *from_starts, &*to_targets) } else { (&mut *to_targets, &*from_starts) };
            near.grow([], graph, reachable, sets)?;
            best = far.nearest(near, sets);
            if to_targets.frontier.is_empty() {
                to_targets.frontier.extend(to_targets.set_aside.pop());
                to_targets.has_resumed = true;
            }
        }
        sets.budget.check().map(|()| best.map(|(_, state)| state))
    }
}
