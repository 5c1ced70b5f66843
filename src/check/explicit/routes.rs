//! From states back to what a player types. No move is kept, so each is found again by playing its state's moves.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::graph::{Kind, NodeId};
use super::player::{Landing, Note};
use super::{Explorer, Step};
use crate::check::survey::Route;
use crate::story::{Addr, List, Op, Value};

/// How many states around its end a tour looks through for something new.
const TOUR_HORIZON: usize = 5000;

impl Explorer<'_> {
    /// Plays the state's moves, traced, up to the first that `is_wanted`. The player is left just after it.
    pub(super) fn find_move(
        &mut self,
        from: NodeId,
        mut is_wanted: impl FnMut(&Self, usize, &Landing) -> bool,
    ) -> Option<Landing> {
        self.player.open(self.graph.key(from), self.graph[from].kind);
        self.player.traces = true;
        let mut found = None;
        while let Some((index, landing)) = self.player.play_next() {
            if is_wanted(self, index, &landing) {
                found = Some(landing);
                break;
            }
        }
        self.player.traces = false;
        found
    }

    /// The known state that the last move has led to.
    pub(super) fn landed_in(&self, landing: &Landing) -> Option<NodeId> {
        if let Landing::State(_) = landing { self.graph.find(&self.player.key) } else { None }
    }

    /// Adds the notes of a move from one state to another.
    pub(super) fn hop(&mut self, from: NodeId, to: NodeId, trail: &mut Trail) {
        self.find_move(from, |this, _, landing| {
            matches!(landing, Landing::State(_)) && this.player.key == this.graph.key(to)
        });
        trail.notes.append(&mut self.player.notes);
    }

    pub(super) fn trail_to(&mut self, id: NodeId) -> Trail {
        let mut path: Vec<NodeId> = std::iter::successors(Some(id), |&id| self.graph.parent(id)).collect();
        path.reverse();
        let mut trail = Trail { start: path[0], notes: Vec::new() };
        path.windows(2).for_each(|pair| self.hop(pair[0], pair[1], &mut trail));
        trail
    }

    pub(super) fn trail_through(&mut self, step: Step) -> (Trail, Option<Landing>) {
        let mut trail = self.trail_to(step.from);
        let landing = self.find_move(step.from, |_, index, _| index == step.index as usize);
        trail.notes.append(&mut self.player.notes);
        (trail, landing)
    }

    fn first_step_to(&self, targets: &[Addr]) -> Option<Step> {
        let step = |&at: &Addr| match self.player.story[at] {
            Op::End => self.endings.get(&at).copied().or(self.first_to_run[at]),
            _ => self.first_to_run[at],
        };
        targets.iter().filter_map(step).min()
    }

    /// A shortest route whose last turn runs one of these instructions, or for an ending, ends there.
    pub fn route_to(&mut self, targets: &[Addr]) -> Option<Route> {
        let (trail, _) = self.trail_through(self.first_step_to(targets)?);
        Some(self.route(trail))
    }

    /// A route that runs the target, then again and again the nearest of the `wanted`, and at last ends if it can.
    pub fn tour(
        &mut self,
        target: Addr,
        mut wanted: List<Addr, bool>,
        may_go_on: &mut dyn FnMut(usize) -> bool,
    ) -> Option<Route> {
        let step = self.first_to_run[target]?;
        let (mut trail, landing) = self.trail_through(step);
        let mut landing = landing.map(|landing| self.as_state(step.from, landing));
        let mut is_ending = false;
        while let Some(Landing::State(kind)) = landing.take().filter(|_| may_go_on(self.bytes())) {
            self.player.ran.iter().for_each(|&at| wanted[at] = false);
            if is_ending && kind == Kind::Ended {
                break;
            }
            let here = self.graph.add(&self.player.key, kind, None).0;
            let shows = |this: &Self, _: &Landing| this.player.ran.iter().any(|&at| wanted[at]);
            landing = self.walk_to_nearest(here, shows, &mut trail).or_else(|| {
                is_ending = true;
                let ends = |_: &Self, landing: &Landing| matches!(landing, Landing::End | Landing::State(Kind::Ended));
                (kind != Kind::Ended).then(|| self.walk_to_nearest(here, ends, &mut trail))?
            });
        }
        Some(self.route(trail))
    }

    /// Adds the way to the nearest wanted move that does not fail.
    fn walk_to_nearest(
        &mut self,
        here: NodeId,
        is_wanted: impl Fn(&Self, &Landing) -> bool,
        trail: &mut Trail,
    ) -> Option<Landing> {
        let (mut pending, mut came_from) = (VecDeque::from([here]), HashMap::from_iter([(here, here)]));
        let mut next = Vec::new();
        while let Some(from) = pending.pop_front().filter(|_| came_from.len() < TOUR_HORIZON) {
            let mut wanted_index = 0;
            let found = self.find_move(from, |this, index, landing| {
                if let Landing::State(kind) = landing {
                    next.push((this.player.key.clone(), *kind));
                }
                wanted_index = index;
                !matches!(landing, Landing::Fault(_)) && is_wanted(this, landing)
            });
            if found.is_some() {
                let mut path: Vec<NodeId> =
                    std::iter::successors(Some(from), |id| (*id != here).then(|| came_from[id])).collect();
                path.reverse();
                path.windows(2).for_each(|pair| self.hop(pair[0], pair[1], trail));
                let landing = self.find_move(from, |_, index, _| index == wanted_index);
                trail.notes.append(&mut self.player.notes);
                return landing.map(|landing| self.as_state(from, landing));
            }
            for (key, kind) in next.drain(..) {
                let id = self.graph.add(&key, kind, None).0;
                came_from.entry(id).or_insert_with(|| {
                    pending.push_back(id);
                    from
                });
            }
        }
        None
    }

    /// Spells out a move that has changed nothing as one to a state.
    pub(super) fn as_state(&mut self, from: NodeId, landing: Landing) -> Landing {
        let Landing::Same = landing else { return landing };
        self.player.key = self.graph.key(from).to_vec();
        Landing::State(self.graph[from].kind)
    }

    pub(super) fn route(&self, trail: Trail) -> Route {
        let (story, mut core) = (self.player.story, Default::default());
        super::cursor::unpack_place(self.graph.key(trail.start), &mut core);
        let start = self.player.question.starts.iter().find(|&&block| story[block].entry == core.next);
        let mut route = Route { start: start.copied().unwrap_or(story.start), ..Route::default() };
        // Where each variable that the game's code has set takes its outcome, and how many outcomes are needed.
        let (mut loosened, mut needed) = (HashMap::default(), 0);
        for note in trail.notes {
            match note {
                Note::Input(typed, _) => route.inputs.push(typed),
                Note::Begun(sequel) => route.sequels.push(sequel),
                Note::Outcome(outcome, any_would_do) => {
                    route.outcomes.push(outcome);
                    needed = if any_would_do { needed } else { route.outcomes.len() };
                }
                Note::Loosened(variable) => {
                    loosened.insert(variable, route.outcomes.len());
                    route.outcomes.push(Value::Null);
                }
                Note::Decided(variable, value) => match loosened.get(&variable) {
                    Some(&index) => (route.outcomes[index], needed) = (value, needed.max(index + 1)),
                    None => route.settings.extend((value != Value::Null).then_some((variable, value))),
                },
            }
        }
        route.outcomes.truncate(needed);
        route
    }
}

/// The notes of a way from a start.
pub(super) struct Trail {
    start: NodeId,
    notes: Vec<Note>,
}
