//! From states back to what a player types. No move is kept, so each is found again by playing its state's moves.
//! That takes time, so each method here gives `None` if the time runs out.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::graph::NodeId;
use super::{Explorer, Step};
use crate::check::model::{Kind, Landing, Note, route_from};
use crate::check::survey::Route;
use crate::story::{Addr, Control, List};

/// How many states around its end a tour looks through for something new.
const TOUR_HORIZON: usize = 5000;

/// The notes of a way from a start.
pub(super) struct Trail {
    start: NodeId,
    notes: Vec<Note>,
}

impl Explorer<'_> {
    /// Plays the state's moves, traced, up to the first that `is_wanted`. The player is left just after it.
    pub(super) fn find_move(
        &mut self,
        from: NodeId,
        mut is_wanted: impl FnMut(&Self, usize, &Landing) -> bool,
    ) -> Option<Landing> {
        self.player.open(self.graph.key(from));
        for index in 0.. {
            let landing = self.play_traced(from, index)?;
            if is_wanted(self, index, &landing) {
                return Some(landing);
            }
        }
        None
    }

    /// `None` if the open state has no such move.
    fn play_traced(&mut self, from: NodeId, index: usize) -> Option<Landing> {
        self.player.moves.get(index)?;
        self.player.traces = true;
        let landing = self.player.play(index, &self.overtime);
        self.player.traces = false;
        match landing {
            Landing::Cut => None,
            Landing::Same => {
                self.player.key = self.graph.key(from).to_vec();
                Some(Landing::State(self.graph[from].kind))
            }
            Landing::State(_) | Landing::End | Landing::Fault(_) => Some(landing),
        }
    }

    /// The known state that the last move has led to.
    pub(super) fn landed_in(&self, landing: &Landing) -> Option<NodeId> {
        if let Landing::State(_) = landing { self.graph.find(&self.player.key) } else { None }
    }

    /// Adds the moves from each of these states to the next.
    pub(super) fn follow(&mut self, path: &[NodeId], trail: &mut Trail) -> Option<()> {
        for pair in path.windows(2) {
            let arrives = |this: &Self, _, landing: &Landing| {
                matches!(landing, Landing::State(_)) && this.player.key == this.graph.key(pair[1])
            };
            self.find_move(pair[0], arrives)?;
            trail.notes.append(&mut self.player.notes);
        }
        Some(())
    }

    /// Adds one move. Those that Lua's draws add are listed only once the earlier ones have been played.
    fn take(&mut self, from: NodeId, index: usize, trail: &mut Trail) -> Option<Landing> {
        self.player.open(self.graph.key(from));
        let landing = match index < self.player.moves.len() {
            true => self.play_traced(from, index),
            false => self.find_move(from, |_, played, _| played == index),
        };
        trail.notes.append(&mut self.player.notes);
        landing
    }

    pub(super) fn trail_to(&mut self, id: NodeId) -> Option<Trail> {
        let mut path: Vec<NodeId> = std::iter::successors(Some(id), |&id| self.graph.parent(id)).collect();
        path.reverse();
        let mut trail = Trail { start: path[0], notes: Vec::new() };
        self.follow(&path, &mut trail).map(|()| trail)
    }

    pub(super) fn trail_through(&mut self, step: Step) -> Option<(Trail, Landing)> {
        let mut trail = self.trail_to(step.from)?;
        let landing = self.take(step.from, step.index as usize, &mut trail)?;
        Some((trail, landing))
    }

    pub(super) fn route(&self, trail: Trail) -> Route {
        route_from(self.player.question, &self.player.analysis, self.starts[trail.start as usize], trail.notes)
    }

    /// A shortest route whose last turn runs one of these instructions, or for an ending, ends there.
    pub fn route_to(&mut self, targets: &[Addr]) -> Option<Route> {
        let first_step = |&at: &Addr| {
            let is_end = self.player.story.effects(at).control == Control::End;
            self.endings.get(&at).copied().filter(|_| is_end).or(self.first_to_run[at])
        };
        let (trail, _) = self.trail_through(targets.iter().filter_map(first_step).min()?)?;
        Some(self.route(trail))
    }

    /// A route that runs the target, then again and again the nearest of the `wanted`, and at last ends if it can.
    pub fn tour(&mut self, target: Addr, mut wanted: List<Addr, bool>) -> Option<Route> {
        let (mut trail, mut landing) = self.trail_through(self.first_to_run[target]?)?;
        let mut is_ending = false;
        while let Landing::State(kind) = landing {
            self.player.ran.iter().for_each(|&at| wanted[at] = false);
            if is_ending && kind == Kind::Ended {
                break;
            }
            let here = self.graph.add(&self.player.key, None).0;
            let shows = |this: &Self, _: &Landing| this.player.ran.iter().any(|&at| wanted[at]);
            let ends = |_: &Self, landing: &Landing| matches!(landing, Landing::End | Landing::State(Kind::Ended));
            let mut next = self.walk_to_nearest(here, shows, &mut trail);
            if next.is_none() && kind != Kind::Ended {
                is_ending = true;
                next = self.walk_to_nearest(here, ends, &mut trail);
            }
            let Some(next) = next else { break };
            landing = next;
        }
        Some(self.route(trail))
    }

    /// Adds the way to the nearest wanted move that neither fails nor skips.
    fn walk_to_nearest(
        &mut self,
        here: NodeId,
        is_wanted: impl Fn(&Self, &Landing) -> bool,
        trail: &mut Trail,
    ) -> Option<Landing> {
        let (mut pending, mut came_from) = (VecDeque::from([here]), HashMap::from_iter([(here, here)]));
        let (mut keys, mut last_index) = (Vec::new(), 0);
        while let Some(from) = pending.pop_front().filter(|_| came_from.len() < TOUR_HORIZON) {
            let found = self.find_move(from, |this, index, landing| {
                if matches!(landing, Landing::State(kind) if *kind != Kind::Skipped) {
                    keys.push(this.player.key.clone());
                }
                last_index = index;
                !matches!(landing, Landing::Fault(_)) && is_wanted(this, landing)
            });
            if found.is_some() {
                self.follow(&path_to(from, &came_from), trail)?;
                return self.take(from, last_index, trail);
            }
            for key in keys.drain(..) {
                let id = self.graph.add(&key, None).0;
                came_from.entry(id).or_insert_with(|| {
                    pending.push_back(id);
                    from
                });
            }
        }
        None
    }
}

/// The way to `last` from the state that is noted as coming from itself.
pub(super) fn path_to(last: NodeId, came_from: &HashMap<NodeId, NodeId>) -> Vec<NodeId> {
    let before = |id: &NodeId| Some(came_from[id]).filter(|before| before != id);
    let mut path: Vec<NodeId> = std::iter::successors(Some(last), before).collect();
    path.reverse();
    path
}
