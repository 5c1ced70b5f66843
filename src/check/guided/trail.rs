//! Ways to play, as the moves that make them up.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Guide;
use crate::check::limits::Budget;
use crate::check::model::{Landing, Move, Player, route};
use crate::check::survey::Route;
use crate::story::Addr;

/// What unpacking a state costs besides a unit for each byte, in instructions.
const WORK_OF_OPENING: u64 = 40;

#[derive(Clone)]
pub(super) struct Step {
    pub chosen: Move,
    /// The same for the same option, command or outcome in any state.
    pub name: u64,
    pub is_input: bool,
}

impl Step {
    /// One of the moves of the player's open state.
    pub fn of(player: &Player<'_>, index: usize) -> Self {
        let chosen = player.moves[index].clone();
        let is_input = matches!(chosen, Move::Pick(_) | Move::Other(_) | Move::Command(..) | Move::Type(_));
        Self { name: name(player, index), chosen, is_input }
    }
}

/// See [`Step::name`].
pub(super) fn name(player: &Player<'_>, index: usize) -> u64 {
    let (core, hasher) = (player.cursor.opened(), FixedState::default());
    let at: Addr = core.next;
    match &player.moves[index] {
        Move::GoOn => hasher.hash_one((0, at)),
        Move::Skip => hasher.hash_one((1, at)),
        Move::Begin(sequel) => hasher.hash_one((2, sequel.start, sequel.runs_setup, sequel.keeps_marks)),
        Move::Pick(index) => hasher.hash_one((3, core.pending[*index].choice)),
        Move::Other(to) => hasher.hash_one((4, to)),
        Move::Command(_, phrase) => hasher.hash_one((5, at, phrase)),
        Move::Decide(variable, value) => hasher.hash_one((6, variable, value)),
        Move::Type(value) | Move::Give(value) => hasher.hash_one((7, at, value)),
        Move::GiveAll(_) => hasher.hash_one((8, at)),
    }
}

/// A whole way, from the start with this index.
#[derive(Clone)]
pub(super) struct Trail {
    pub start: usize,
    pub steps: Vec<Step>,
}

impl Trail {
    pub fn inputs(&self) -> usize {
        inputs(&self.steps)
    }
}

pub(super) fn inputs(steps: &[Step]) -> usize {
    steps.iter().filter(|step| step.is_input).count()
}

/// A way in [`Trails`].
#[derive(Clone, Copy)]
pub(super) struct TrailId {
    start: u32,
    last: Option<u32>,
    inputs: u32,
    pub moves: u32,
}

/// Many ways, which share their beginnings.
#[derive(Default)]
pub(super) struct Trails(Vec<(Option<u32>, Step)>);

impl Trails {
    pub fn root(&self, start: usize) -> TrailId {
        TrailId { start: start as u32, last: None, inputs: 0, moves: 0 }
    }

    /// Moves the steps to the end of the way.
    pub fn extend(&mut self, trail: &mut TrailId, steps: &mut Vec<Step>) {
        for step in steps.drain(..) {
            (trail.inputs, trail.moves) = (trail.inputs + u32::from(step.is_input), trail.moves + 1);
            self.0.push((trail.last, step));
            trail.last = Some(self.0.len() as u32 - 1);
        }
    }

    /// Of the way, and then more steps.
    pub fn inputs(&self, trail: TrailId, more: &[Step]) -> usize {
        trail.inputs as usize + inputs(more)
    }

    /// The way as it is before each of its steps.
    pub fn beginnings(&self, trail: TrailId) -> Vec<TrailId> {
        let shorter = |it: &TrailId| {
            let (last, step) = &self.0[it.last? as usize];
            Some(TrailId { last: *last, inputs: it.inputs - u32::from(step.is_input), moves: it.moves - 1, ..*it })
        };
        let mut all: Vec<TrailId> = std::iter::successors(shorter(&trail), shorter).collect();
        all.reverse();
        all
    }

    pub fn whole(&self, trail: TrailId, more: &[Step]) -> Trail {
        let links = std::iter::successors(trail.last, |&link| self.0[link as usize].0);
        let mut steps: Vec<Step> = links.map(|link| self.0[link as usize].1.clone()).collect();
        steps.reverse();
        steps.extend_from_slice(more);
        Trail { start: trail.start as usize, steps }
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Option<u32>, Step)>()
    }
}

impl Guide<'_> {
    pub(super) fn open(&mut self, key: &[u8], budget: &Budget<'_>) {
        self.player.open(key);
        // Running out is for the next move to notice.
        _ = budget.spend(WORK_OF_OPENING + (key.len() + self.player.moves.len()) as u64);
    }

    /// Makes a move of the open state, and leaves the key at the state that it leads to.
    pub(super) fn repeat(&mut self, chosen: &Move, key: &mut Vec<u8>, budget: &Budget<'_>) -> Landing {
        self.player.moves.all.push(chosen.clone());
        let landing = self.player.play(self.player.moves.len() - 1, budget);
        if let Landing::State(_) = landing {
            key.clone_from(&self.player.key);
        }
        landing
    }

    /// Runs `play` with word of all that each move does. Nothing that it comes to counts as found.
    pub(super) fn traced<T>(&mut self, play: impl FnOnce(&mut Self) -> T) -> T {
        self.player.traces = true;
        let result = play(self);
        self.player.traces = false;
        result
    }

    /// The key before each step.
    pub(super) fn keys(&mut self, trail: &Trail, budget: &Budget<'_>) -> Option<Vec<Vec<u8>>> {
        let (mut key, mut keys) = (self.starts[trail.start].clone(), Vec::new());
        for step in &trail.steps {
            self.open(&key, budget);
            keys.push(key.clone());
            if let Landing::Cut = self.repeat(&step.chosen, &mut key, budget) {
                return None;
            }
        }
        Some(keys)
    }

    /// `None` if the budget runs out.
    pub(super) fn route(&mut self, trail: &Trail, budget: &Budget<'_>) -> Option<Route> {
        let (mut key, mut notes) = (self.starts[trail.start].clone(), Vec::new());
        self.traced(|this| {
            for step in &trail.steps {
                this.open(&key, budget);
                if let Landing::Cut = this.repeat(&step.chosen, &mut key, budget) {
                    return None;
                }
                notes.append(&mut this.player.notes);
            }
            let question = this.player.question;
            Some(route(question, &this.player.analysis, question.starts[trail.start], notes))
        })
    }
}
