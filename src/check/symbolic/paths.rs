//! Finds a path with the fewest inputs, by spreading from the starts and from the targets until the two meet.
//!
//! One of the two is usually far cheaper, and which one depends on the story, so the cheaper one goes next.
//! Where both grow too large, the spread from the targets goes on with a part of its states.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::graph::{Direction, Graph, Step};
use super::sets::{Bit, Set, Sets};
use crate::check::limits::Stopped;
use crate::story::BlockId;

/// How many steps the search for a shortest path may take, about two seconds' worth, and once that is used up.
const STEPS_FOR_THE_SHORTEST: [u64; 2] = [60_000_000, 4_000_000];
/// After that, only a part of the rim with so many nodes is followed.
const NARROW_RIM: usize = 512;

/// Some states of a node, and a last step to take from them.
#[derive(Clone)]
pub(super) struct Target {
    pub node: usize,
    pub states: Set,
    pub step: Step,
}

/// A node, and the bits that are set in one of its states.
pub(super) type State = (usize, Vec<Bit>);

pub(super) struct Path {
    pub start: BlockId,
    /// The target's own step is the last.
    pub steps: Vec<Step>,
    /// Which target it reaches, and in which state.
    pub target: usize,
    pub end: State,
}

/// States that were found together.
struct Ring {
    /// How many inputs away they are.
    distance: usize,
    /// Each state has a neighbour in a ring of a lower number, unless the spread began with it.
    number: usize,
    states: Set,
}

/// The states around some first ones, by their distance.
pub(super) struct Spread {
    direction: Direction,
    rings: HashMap<usize, Vec<Ring>>,
    ring_count: usize,
    seen: HashMap<usize, Set>,
    /// The states at the greatest distance so far.
    rim: BTreeMap<usize, Set>,
    /// What was cut from the rim, to go on from if the rest comes to nothing.
    set_aside: Vec<(usize, Set)>,
    has_resumed: bool,
    /// How many distances are done.
    depth: usize,
    /// The work that the last of them took.
    cost: u64,
}

impl Spread {
    pub fn new(direction: Direction) -> Self {
        let (rings, seen, rim) = Default::default();
        Self {
            direction,
            rings,
            ring_count: 0,
            seen,
            rim,
            set_aside: Vec::new(),
            has_resumed: false,
            depth: 0,
            cost: 0,
        }
    }

    /// The states of the node that it has come to.
    pub fn seen(&self, node: usize) -> Set {
        self.seen.get(&node).cloned().unwrap_or_default()
    }

    /// Adds the next distance: these states, those one input from the rim, and all that need no further input.
    /// It keeps within the `reachable` states. After an error it is of no more use.
    pub fn widen(
        &mut self,
        first: impl IntoIterator<Item = (usize, Set)>,
        graph: &Graph,
        reachable: &[Set],
        sets: &Sets<'_>,
    ) -> Result<(), Stopped> {
        let (began, direction) = (sets.steps(), self.direction);
        let mut due: BTreeMap<usize, Vec<Set>> = BTreeMap::new();
        let follow = |due: &mut BTreeMap<usize, Vec<Set>>, node, states: &Set, by_input| {
            for edge in graph.leaving(node, direction).filter(|edge| edge.step.is_input() == by_input) {
                due.entry(edge.ends(direction).1).or_default().push(edge.follow(states, direction, sets));
            }
        };
        first.into_iter().for_each(|(node, states)| due.entry(node).or_default().push(states));
        std::mem::take(&mut self.rim).iter().for_each(|(&node, states)| follow(&mut due, node, states, true));
        while let Some((node, found)) = if direction == Direction::Forward { due.pop_first() } else { due.pop_last() } {
            let states = sets.minus(&sets.and(&sets.any(found), &reachable[node]), &self.seen(node));
            sets.spend(1)?;
            if !states.is_empty() {
                follow(&mut due, node, &states, false);
                for all in [self.seen.entry(node).or_default(), self.rim.entry(node).or_default()] {
                    *all = sets.or(all, &states);
                }
                self.rings.entry(node).or_default().push(Ring {
                    distance: self.depth,
                    number: self.ring_count,
                    states,
                });
                self.ring_count += 1;
            }
        }
        (self.depth, self.cost) = (self.depth + 1, sets.steps() - began);
        sets.check()
    }

    /// Cuts the rim down to the states that are most like a start, which has few bits set.
    fn narrow(&mut self, graph: &Graph, sets: &Sets<'_>) {
        for (&node, states) in &mut self.rim {
            let all = states.clone();
            for &bit in graph.nodes[node].bits.iter().rev() {
                let fewer = if states.size() > NARROW_RIM { sets.minus(states, &sets.bit(bit)) } else { break };
                *states = if fewer.is_empty() { states.clone() } else { fewer };
            }
            self.set_aside.extend((all != *states).then(|| (node, sets.minus(&all, states))));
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
    pub fn trace(&self, mut state: State, graph: &Graph, sets: &Sets<'_>) -> Option<(Vec<Step>, State)> {
        let (back, mut steps) = (self.direction.reversed(), Vec::new());
        let mut ring = self.rings(state.0).iter().find(|ring| ring.states.contains(&state.1))?;
        loop {
            let only = sets.only(&state.1, &graph.nodes[state.0].bits);
            let earlier = graph.leaving(state.0, back).find_map(|edge| {
                let (_, node) = edge.ends(back);
                let mut rings = self.rings_before(node, ring, edge.step.is_input().into()).iter().peekable();
                let neighbours = rings.peek().map(|_| edge.follow(&only, back, sets))?;
                rings.find_map(|ring| Some((&edge.step, ring, (node, sets.and(&neighbours, &ring.states).pick()?))))
            });
            sets.check().ok()?;
            let Some((step, earlier, neighbour)) = earlier else { return Some((steps, state)) };
            steps.push(step.clone());
            (ring, state) = (earlier, neighbour);
        }
    }

    /// Of the states of the other's rim, one that is nearest to where this began, with its distance.
    fn nearest(&self, other: &Spread, sets: &Sets<'_>) -> Option<(usize, State)> {
        let meetings = other.rim.iter().filter(|&(&node, states)| sets.meet(states, &self.seen(node)));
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
    from_starts: Spread,
    /// The steps that all its searches have taken.
    work: u64,
}

impl Pathfinder {
    pub fn new(reachable: Vec<Set>) -> Self {
        Self { reachable, from_starts: Spread::new(Direction::Forward), work: 0 }
    }

    /// `None` if there is no path, or the budget is spent.
    pub fn find(&mut self, targets: &[Target], graph: &Graph, sets: &Sets<'_>) -> Option<Path> {
        let mut to_targets = Spread::new(Direction::Backward);
        let began = sets.steps();
        let deadline = began + STEPS_FOR_THE_SHORTEST[0].saturating_sub(self.work).max(STEPS_FOR_THE_SHORTEST[1]);
        let meeting = self.meet(&mut to_targets, targets, deadline, graph, sets);
        self.work += sets.steps() - began;
        let Ok(meeting) = meeting else {
            self.from_starts = Spread::new(Direction::Forward);
            return None;
        };
        let meeting = meeting?;
        let (mut steps, (node, state)) = self.from_starts.trace(meeting.clone(), graph, sets)?;
        let (start, ..) = *graph.starts.iter().find(|(_, at, only)| *at == node && only.contains(&state))?;
        let (rest, end) = to_targets.trace(meeting, graph, sets)?;
        let reached = targets.iter().enumerate().filter(|(_, it)| it.node == end.0 && it.states.contains(&end.1));
        let (target, Target { step, .. }) = reached.min_by_key(|(_, it)| it.step.is_input())?;
        steps.reverse();
        steps.extend(rest.into_iter().chain([step.clone()]));
        Some(Path { start, steps, target, end })
    }

    /// A state on a shortest path; or on a short one, if that is not found within the deadline's steps.
    fn meet(
        &mut self,
        to_targets: &mut Spread,
        targets: &[Target],
        deadline: u64,
        graph: &Graph,
        sets: &Sets<'_>,
    ) -> Result<Option<State>, Stopped> {
        let (from_starts, reachable) = (&mut self.from_starts, &self.reachable);
        if from_starts.depth == 0 {
            from_starts.widen(
                graph.starts.iter().map(|(_, node, only)| (*node, only.clone())),
                graph,
                reachable,
                sets,
            )?;
        }
        // A target whose step is an input lies at distance 1, so only then can the first meeting be trusted.
        let mut best = None;
        for distance in 0..2 {
            let first = targets.iter().filter(|target| usize::from(target.step.is_input()) == distance);
            to_targets.widen(first.map(|target| (target.node, target.states.clone())), graph, reachable, sets)?;
            let meeting = from_starts.nearest(to_targets, sets).map(|(rest, state)| (distance + rest, state));
            best = best.into_iter().chain(meeting).min();
        }
        while best.is_none() && !from_starts.rim.is_empty() && !to_targets.rim.is_empty() {
            let is_late = sets.steps() > deadline;
            if is_late {
                to_targets.narrow(graph, sets);
            }
            let (near, far) = match from_starts.cost <= to_targets.cost && !is_late {
                true => (&mut *from_starts, &*to_targets),
                false => (&mut *to_targets, &*from_starts),
            };
            near.widen([], graph, reachable, sets)?;
            best = far.nearest(near, sets);
            if to_targets.rim.is_empty() {
                to_targets.rim.extend(to_targets.set_aside.pop());
                to_targets.has_resumed = true;
            }
        }
        sets.check().map(|()| best.map(|(_, state)| state))
    }
}
