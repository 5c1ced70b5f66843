//! What the states prove. A state whose moves were not all tried counts as leading anywhere.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use super::graph::NodeId;
use super::routes::{Trail, path_to};
use super::{Explorer, Step};
use crate::check::model::{Kind, Note, endless, place};
use crate::check::survey::{Fatal, MOST_WALKTHROUGHS, Route};
use crate::source::{Fault, Span};
use crate::story::{Addr, Control, Scope, ThingId, Value, VarId};

/// How many states are looked at to tell which variables multiply them.
const SAMPLED_STATES: usize = 2000;
/// After an incomplete search, which may be out of time, only so many states are asked for their fatal moves.
const MOST_BRINKS: usize = 20_000;

impl Explorer<'_> {
    pub fn endings(&self) -> Vec<Addr> {
        self.endings.keys().copied().collect()
    }

    pub fn fault_spans(&self) -> impl Iterator<Item = Span> {
        self.faults.values().map(|(fault, _)| fault.span)
    }

    fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.states() as NodeId
    }

    fn place(&self, id: NodeId) -> Addr {
        place(self.graph.key(id))
    }

    /// The route of a finding at this place. If the time does not suffice for it, the finding is dropped, and so the
    /// search is not complete. Past the first [`MOST_WALKTHROUGHS`] of a kind, an empty one stands in.
    fn route_for(&mut self, count: usize, at: Addr, trail: impl FnOnce(&mut Self) -> Option<Trail>) -> Option<Route> {
        if count >= MOST_WALKTHROUGHS {
            return Some(Route::default());
        }
        let route = trail(self).map(|trail| self.route(trail));
        if route.is_none() {
            self.doubts.insert(at);
        }
        route
    }

    /// The states within a turn from which no outcome leads to its end. No host is bound to skip.
    fn stuck(&self) -> Vec<bool> {
        let mut leaves: Vec<bool> =
            self.graph.nodes.iter().map(|node| !node.kind.is_within_a_turn() || node.stops || node.is_open).collect();
        self.graph.spread(&mut leaves, |_, to| to.kind != Kind::Skipped);
        leaves.into_iter().map(|leaves| !leaves).collect()
    }

    /// One for each place, the nearest first.
    pub fn faults(&mut self) -> Vec<(Fault, Route)> {
        let mut steps: Vec<(Fault, Step)> = self.faults.values().cloned().collect();
        steps.sort_by_key(|(_, step)| *step);
        let mut faults = Vec::new();
        for (fault, step) in steps {
            let route = self.route_for(faults.len(), self.place(step.from), |this| Some(this.trail_through(step)?.0));
            faults.extend(route.map(|route| (fault, route)));
        }

        let (mut stuck, mut known) = (self.stuck(), HashSet::default());
        for entry in self.ids() {
            // The first move from each state comes round to a loop.
            let (mut walk, mut next) = (Vec::new(), Some(entry));
            while let Some(id) = next.filter(|&id| stuck[id as usize]) {
                stuck[id as usize] = false;
                walk.push(id);
                next = self.find_move(id, |_, _, _| true).and_then(|landing| self.landed_in(&landing));
            }
            if next.is_none() {
                self.doubts.insert(self.place(entry));
            }
            let circle = walk.iter().skip_while(|&&id| Some(id) != next);
            if let Some(at) = circle.map(|&id| self.place(id)).max().filter(|&at| known.insert(at)) {
                let route = self.route_for(faults.len(), at, |this| this.trail_to(entry));
                faults.extend(route.map(|route| (endless(self.player.story, at), route)));
            }
        }
        faults
    }

    /// One for each point of no return, the nearest first.
    ///
    /// A state is *safe* if it leads to a way out. A *trap* is a prompt that is sure not to be. A state is *fatal* if it
    /// is a trap, or may lead to one before the next input. A *brink* is where an input leads from safety to that.
    pub fn traps(&mut self) -> Vec<(Fatal, Route)> {
        let (graph, any_stop_counts) = (&self.graph, self.player.question.goals.is_empty());
        let mut is_safe: Vec<bool> = self
            .stuck()
            .into_iter()
            .zip(&graph.nodes)
            .map(|(is_stuck, it)| it.gets_out || (is_stuck && any_stop_counts))
            .collect();
        graph.spread(&mut is_safe, |_, _| true);
        let mut may_be_safe: Vec<bool> =
            is_safe.iter().zip(&graph.nodes).map(|(safe, node)| safe | node.is_open).collect();
        graph.spread(&mut may_be_safe, |_, _| true);

        let is_trap = |id: NodeId| !may_be_safe[id as usize] && graph[id].kind == Kind::Prompt;
        let mut is_fatal: Vec<bool> = self.ids().map(is_trap).collect();
        graph.spread(&mut is_fatal, |from, _| from.kind.is_within_a_turn());
        let mut brinks: Vec<NodeId> = self
            .ids()
            .filter(|&id| is_fatal[id as usize])
            .flat_map(|id| graph.predecessors(id))
            .filter(|&id| {
                // A new conversation is a start of its own, however the last one ended.
                graph[id].kind == Kind::Ended || (graph[id].kind == Kind::Prompt && may_be_safe[id as usize])
            })
            .collect();
        brinks.extend((0..self.starts.len() as NodeId).filter(|&id| is_fatal[id as usize]));
        brinks.sort_unstable();
        brinks.dedup();

        let unsure = brinks.first().copied();
        brinks.retain(|&id| is_safe[id as usize] || graph[id].kind != Kind::Prompt);
        if graph.nodes.iter().any(|node| node.is_open) {
            brinks.truncate(MOST_BRINKS);
        }
        if let (true, Some(unsure)) = (brinks.is_empty(), unsure) {
            // The point of no return may lie earlier than this, so one move is enough to show the trap.
            return self.fatal_moves(&[unsure], &is_fatal).into_iter().take(1).collect();
        }
        self.fatal_moves(&brinks, &is_fatal)
    }

    fn fatal_moves(&mut self, brinks: &[NodeId], is_fatal: &[bool]) -> Vec<(Fatal, Route)> {
        let (mut traps, mut known) = (Vec::new(), HashSet::default());
        for &from in brinks {
            let mut fatal_moves = Vec::new();
            self.find_move(from, |this, index, landing| {
                let (input, case) = this.last_input();
                if input.is_none_or(|fatal| !known.contains(&(fatal, case)))
                    && let Some(to) = this.landed_in(landing).filter(|&to| is_fatal[to as usize])
                {
                    fatal_moves.push((index as u32, input, case, to));
                }
                false
            });
            if self.overtime.check().is_err() {
                self.doubts.insert(self.place(from));
                break;
            }
            for (index, input, case, to) in fatal_moves {
                let Some(rest) = self.way_to_trap(to, is_fatal, false).or_else(|| self.way_to_trap(to, is_fatal, true))
                else {
                    self.doubts.insert(self.place(from));
                    continue;
                };
                let trap = self.place(rest[rest.len() - 1]);
                let fatal = match input {
                    _ if rest.iter().any(|&id| self.graph[id].kind == Kind::Skipped) => Fatal::Skip(trap),
                    Some(input) => input,
                    None => Fatal::Start(trap),
                };
                if known.insert((fatal, case)) {
                    let route = self.route_for(traps.len(), trap, |this| {
                        let (mut trail, _) = this.trail_through(Step { order: 0, from, index })?;
                        this.follow(&rest, &mut trail).map(|()| trail)
                    });
                    traps.extend(route.map(|route| (fatal, route)));
                }
            }
        }
        traps
    }

    /// The input of the last move; and if that is a command with an answer of its own for each room, which one it got.
    fn last_input(&self) -> (Option<Fatal>, Option<Addr>) {
        let input = self
            .player
            .notes
            .iter()
            .find_map(|note| if let Note::Input(_, fatal) = note { Some(*fatal) } else { None });
        match self.player.ran[..] {
            [first, case, ..] if matches!(self.player.story.effects(first).control, Control::Switch(..)) => {
                (input, Some(case))
            }
            _ => (input, None),
        }
    }

    /// The states from this one to the prompt of a trap, within the turn.
    fn way_to_trap(&mut self, first: NodeId, is_fatal: &[bool], may_skip: bool) -> Option<Vec<NodeId>> {
        let (mut pending, mut came_from) = (VecDeque::from([first]), HashMap::from_iter([(first, first)]));
        while let Some(from) = pending.pop_front() {
            match self.graph[from].kind {
                Kind::Prompt => return Some(path_to(from, &came_from)),
                Kind::Skipped if !may_skip => continue,
                Kind::Skipped | Kind::Start | Kind::Fork | Kind::Pause | Kind::Ended => {}
            }
            self.find_move(from, |this, _, landing| {
                if let Some(to) =
                    this.landed_in(landing).filter(|&to| is_fatal[to as usize] && !came_from.contains_key(&to))
                {
                    came_from.insert(to, from);
                    pending.push_back(to);
                }
                false
            });
        }
        None
    }

    /// The writer's variables whose different values take the most room, the worst first.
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
        let size = |value: &Value| 1 + value.as_str().map_or(0, str::len);
        culprits.sort_by_cached_key(|id| (std::cmp::Reverse(values[id].iter().map(size).sum::<usize>()), *id));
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
