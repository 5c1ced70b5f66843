//! The story as a graph: its nodes are places in the code, each with the states that may be there, and its edges change states.

use std::sync::Arc;

use super::layout::Field;
use super::sets::{Bit, Change, Set, Sets};
use super::term::Atom;
use crate::check::limits::Held;
use crate::check::survey::{Fatal, Sequel};
use crate::story::{Addr, BlockId, Value, VarId};

/// The one thing on an edge that the state does not decide.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    Silent,
    /// With what to type, unless it is an option or an answer that is none of them.
    Input(Fatal, Option<Arc<str>>),
    /// What chance or the game answers to this instruction.
    Outcome(Addr, Value),
    /// The value that one of the game's variables turns out to have.
    Setting(VarId, Value),
    Begin(Sequel),
}

impl Step {
    /// Whether it begins a turn.
    pub fn is_input(&self) -> bool {
        matches!(self, Step::Input(..) | Step::Begin(_))
    }
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub step: Step,
    pub change: Change,
    /// The first bit of each field that it writes, sorted.
    pub fields: Vec<Bit>,
}

/// What happens on the way from a node to the next ones.
pub(super) enum Happening {
    Runs(Vec<Addr>),
    Ends(Addr),
    Fails(Addr),
    /// The field gets a value that its bits cannot hold. What follows is not known.
    Outgrows(Field, Atom),
    /// There are more cases or outcomes than can be tried. What follows is not known.
    Unknown,
}

impl Happening {
    /// Whether what follows it is not known.
    pub fn is_open(&self) -> bool {
        matches!(self, Happening::Outgrows(..) | Happening::Unknown)
    }

    /// Whether no edge goes on from it.
    pub fn stops(&self) -> bool {
        !matches!(self, Happening::Runs(_))
    }
}

pub(super) struct Event {
    /// The node's states in which it happens, if the step is taken.
    pub when: Set,
    pub step: Step,
    pub what: Happening,
}

pub(super) struct Node {
    pub addr: Addr,
    /// The bits that tell its states apart, sorted.
    pub bits: Vec<Bit>,
    /// The states that lead to a prompt without passing another node or a draw.
    pub prompts: Set,
    pub events: Vec<Event>,
    /// The edges that leave it and those that arrive at it, by [`Direction`].
    pub edges: [Vec<usize>; 2],
    /// Each stands for any number of inputs that come back here, so they are no part of a path.
    pub shortcuts: Vec<Edge>,
    pub _weight: Held,
}

impl Node {
    /// How many of these states are at a prompt.
    pub fn count(&self, states: &Set, sets: &Sets<'_>) -> f64 {
        let count = sets.and(states, &self.prompts).count(&self.bits);
        sets.check().map_or(0.0, |()| count)
    }
}

/// Nodes are in the order of the code.
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Each start, with its node and its one state.
    pub starts: Vec<(BlockId, usize, Set)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

impl Direction {
    pub fn reversed(self) -> Direction {
        if self == Direction::Forward { Direction::Backward } else { Direction::Forward }
    }
}

impl Edge {
    /// The node that following it leaves, and the one that it reaches.
    pub fn ends(&self, direction: Direction) -> (usize, usize) {
        if direction == Direction::Forward { (self.from, self.to) } else { (self.to, self.from) }
    }

    pub fn follow(&self, states: &Set, direction: Direction, sets: &Sets<'_>) -> Set {
        match direction {
            Direction::Forward => sets.after(states, &self.change),
            Direction::Backward => sets.before(states, &self.change),
        }
    }
}

impl Graph {
    pub fn leaving(&self, node: usize, direction: Direction) -> impl Iterator<Item = &Edge> {
        self.nodes[node].edges[direction as usize].iter().map(|&edge| &self.edges[edge])
    }

    /// Every event, with its node.
    pub fn events(&self) -> impl Iterator<Item = (usize, &Event)> {
        self.nodes.iter().enumerate().flat_map(|(index, node)| node.events.iter().map(move |event| (index, event)))
    }
}
