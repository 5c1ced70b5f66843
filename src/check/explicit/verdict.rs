//! What the states prove. A state whose moves were not all tried counts as leading anywhere.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use super::graph::{Kind, NodeId};
use super::player::{Note, endless};
use super::{Explorer, Step};
use crate::check::survey::MOST_WALKTHROUGHS;
use crate::check::survey::{Fatal, Route};
use crate::source::Fault;
use crate::story::{Addr, Op, Scope, ThingId, Value, VarId};

/// How many states are looked at to tell which variables multiply them.
const SAMPLED_STATES: usize = 2000;
/// After an incomplete search, which may be out of time, only so many states are asked for their fatal moves.
const MOST_BRINKS: usize = 20_000;

impl Explorer<'_> {
    pub fn endings(&self) -> Vec<Addr> {
        self.endings.keys().copied().collect()
    }

    fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.states() as NodeId
    }

    fn place(&self, id: NodeId) -> Addr {
        let mut core = Default::default();
        super::cursor::unpack_place(self.graph.key(id), &mut core);
        core.next
    }

    /// The states within a turn from which no outcome leads to its end.
    fn stuck(&self) -> Vec<bool> {
        let mut leaves: Vec<bool> =
            self.graph.nodes.iter().map(|node| !node.kind.is_within_a_turn() || node.stops || node.is_open).collect();
        self.graph.spread(&mut leaves, |_| true);
        leaves.into_iter().map(|leaves| !leaves).collect()
    }

    /// One for each place, the nearest first. Only the first [`MOST_WALKTHROUGHS`] have their true routes.
    pub fn faults(&mut self) -> Vec<(Fault, Route)> {
        let mut steps: Vec<(Fault, Step)> = self.faults.values().cloned().collect();
        steps.sort_by_key(|(_, step)| *step);
        let mut faults = Vec::new();
        for (fault, step) in steps {
            let trail = (faults.len() < MOST_WALKTHROUGHS).then(|| self.trail_through(step).0);
            faults.push((fault, trail.map(|trail| self.route(trail)).unwrap_or_default()));
        }

        let (mut stuck, mut known) = (self.stuck(), HashSet::default());
        for entry in self.ids() {
            // Any one move from each state comes round to a loop.
            let (mut walk, mut next) = (Vec::new(), Some(entry));
            while let Some(id) = next.filter(|&id| std::mem::take(&mut stuck[id as usize])) {
                walk.push(id);
                next = self.find_move(id, |_, _, _| true).and_then(|landing| self.landed_in(&landing));
            }
            let circle = walk.iter().skip_while(|&&id| Some(id) != next);
            if let Some(at) = circle.map(|&id| self.place(id)).max().filter(|&at| known.insert(at)) {
                let trail = (faults.len() < MOST_WALKTHROUGHS).then(|| self.trail_to(entry));
                faults.push((endless(self.player.story, at), trail.map(|trail| self.route(trail)).unwrap_or_default()));
            }
        }
        faults
    }

    /// One for each point of no return, the nearest first, with routes as for [`Explorer::faults`].
    pub fn traps(&mut self) -> Vec<(Fatal, Route)> {
        let any_stop_counts = self.player.question.goals.is_empty();
        let mut is_safe = self.stuck();
        is_safe
            .iter_mut()
            .zip(&self.graph.nodes)
            .for_each(|(safe, node)| *safe = node.gets_out || (*safe && any_stop_counts));
        self.graph.spread(&mut is_safe, |_| true);
        let mut may_be_safe: Vec<bool> =
            is_safe.iter().zip(&self.graph.nodes).map(|(safe, node)| safe | node.is_open).collect();
        self.graph.spread(&mut may_be_safe, |_| true);

        // The traps, and the states within a turn that lead to one.
        let is_trap = |id: NodeId| !may_be_safe[id as usize] && self.graph[id].kind == Kind::Prompt;
        let mut is_fatal: Vec<bool> = self.ids().map(is_trap).collect();
        self.graph.spread(&mut is_fatal, |node| node.kind.is_within_a_turn());
        let mut is_brink = vec![false; self.states()];
        for id in self.ids().filter(|&id| is_fatal[id as usize]) {
            for before in self.graph.predecessors(id) {
                // A new conversation is a start of its own, however the last one ended.
                let kind = self.graph[before].kind;
                is_brink[before as usize] |=
                    kind == Kind::Ended || (kind == Kind::Prompt && may_be_safe[before as usize]);
            }
        }

        let starts =
            self.ids().take_while(|&id| self.graph[id].kind == Kind::Start).filter(|&id| is_fatal[id as usize]);
        let mut brinks: Vec<NodeId> =
            starts
                .chain(self.ids().filter(|&id| {
                    is_brink[id as usize] && (is_safe[id as usize] || self.graph[id].kind == Kind::Ended)
                }))
                .collect();
        let mut most = usize::MAX;
        if self.graph.nodes.iter().any(|node| node.is_open) {
            brinks.truncate(MOST_BRINKS);
            if brinks.is_empty() {
                // The point of no return may lie earlier than these, so one is enough to show the trap.
                (brinks, most) = (self.ids().filter(|&id| is_brink[id as usize]).take(1).collect(), 1);
            }
        }
        let mut traps = self.fatal_moves(&brinks, &is_fatal);
        traps.truncate(most);
        traps
    }

    fn fatal_moves(&mut self, brinks: &[NodeId], is_fatal: &[bool]) -> Vec<(Fatal, Route)> {
        let (mut traps, mut known) = (Vec::new(), HashSet::default());
        for &from in brinks {
            let mut fatal_moves = Vec::new();
            self.find_move(from, |this, index, landing| {
                let input = this
                    .player
                    .notes
                    .iter()
                    .find_map(|note| if let Note::Input(_, fatal) = note { Some(*fatal) } else { None });
                // One command may have an answer of its own for each room.
                let case = match this.player.ran[..] {
                    [first, case, ..] if matches!(this.player.story[first], Op::Switch(..)) => Some(case),
                    _ => None,
                };
                if input.is_none_or(|fatal| !known.contains(&(fatal, case))) {
                    let to = this.landed_in(landing).filter(|&to| is_fatal[to as usize]);
                    fatal_moves.extend(to.map(|to| (index as u32, input, case, to)));
                }
                false
            });
            for (index, input, case, to) in fatal_moves {
                let rest = self.way_to_trap(to, is_fatal);
                let fatal = input.unwrap_or_else(|| Fatal::Start(self.place(rest[rest.len() - 1])));
                if !known.insert((fatal, case)) {
                    continue;
                }
                let route = (traps.len() < MOST_WALKTHROUGHS).then(|| {
                    let (mut trail, _) = self.trail_through(Step { order: 0, from, index });
                    rest.windows(2).for_each(|pair| self.hop(pair[0], pair[1], &mut trail));
                    self.route(trail)
                });
                traps.push((fatal, route.unwrap_or_default()));
            }
        }
        traps
    }

    /// The states from this one to the prompt of a trap, within the turn.
    fn way_to_trap(&mut self, first: NodeId, is_fatal: &[bool]) -> Vec<NodeId> {
        let (mut pending, mut came_from) = (VecDeque::from([first]), HashMap::from_iter([(first, first)]));
        let mut last = first;
        while let Some(from) = pending.pop_front() {
            last = from;
            if self.graph[from].kind == Kind::Prompt {
                break;
            }
            self.find_move(from, |this, _, landing| {
                let to = this.landed_in(landing).filter(|&to| is_fatal[to as usize] && !came_from.contains_key(&to));
                came_from.extend(to.map(|to| (to, from)));
                pending.extend(to);
                false
            });
        }
        let mut way: Vec<NodeId> =
            std::iter::successors(Some(last), |id| (*id != first).then(|| came_from[id])).collect();
        way.reverse();
        way
    }

    /// The writer's variables that take the most values, the worst first.
    pub fn culprits(&mut self) -> Vec<VarId> {
        let mut values: HashMap<VarId, HashSet<Value>> = HashMap::default();
        for id in self.sampled() {
            let cursor = &mut self.player.cursor;
            cursor.unpack(self.graph.key(id));
            for variable in cursor.touched().filter(|&variable| self.player.story[variable].scope == Scope::Story) {
                values.entry(variable).or_default().insert(cursor.core.store.values[variable].clone());
            }
        }
        let mut culprits: Vec<VarId> = values.keys().copied().collect();
        culprits.sort_by_key(|variable| (std::cmp::Reverse(values[variable].len()), *variable));
        culprits
    }

    /// The marks and things that differ between states, the most varied first.
    pub fn varying_things(&mut self) -> Vec<ThingId> {
        let (mut pairs, mut samples) = (HashMap::<_, usize>::default(), 0);
        for id in self.sampled() {
            self.player.cursor.unpack(self.graph.key(id));
            self.player.cursor.core.pairs.iter().for_each(|&pair| *pairs.entry(pair).or_default() += 1);
            samples += 1;
        }
        let mut spread = BTreeMap::<ThingId, usize>::new();
        pairs
            .into_iter()
            .for_each(|((thing, _), count)| *spread.entry(thing).or_default() += count.min(samples - count));
        let mut things: Vec<ThingId> = spread.keys().copied().filter(|thing| spread[thing] > 0).collect();
        things.sort_by_key(|thing| std::cmp::Reverse(spread[thing]));
        things
    }

    fn sampled(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.ids().step_by(self.states().div_ceil(SAMPLED_STATES).max(1))
    }
}
