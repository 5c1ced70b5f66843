//! The story as a symbolic transition system. A node is a place in the code, and an edge a relation on the other state.

use std::sync::Arc;

use super::encoding::Field;
use super::sets::{Bit, Relation, Set, Sets};
use super::term::Leaf;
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
    pub relation: Relation,
    /// The first bit of each field that it writes, sorted.
    pub fields: Vec<Bit>,
}

/// What happens on the way from a node to the next ones.
pub(super) struct Event {
    /// The node's states in which it happens, if the step is taken.
    pub when: Set,
    pub step: Step,
    pub kind: EventKind,
}

pub(super) enum EventKind {
    Runs(Vec<Addr>),
    Ends(Addr),
    Fails(Addr),
    /// The field gets a value that its bits cannot hold.
    Outgrows(Field, Leaf),
    /// There are more cases or outcomes than can be tried.
    Unknown,
}

impl EventKind {
    /// Whether play goes on from it in ways that the graph lacks.
    pub fn is_open(&self) -> bool {
        matches!(self, EventKind::Outgrows(..) | EventKind::Unknown)
    }
}

pub(super) struct Node {
    pub addr: Addr,
    /// The bits that tell its states apart, sorted.
    pub bits: Vec<Bit>,
    /// The states that come to a prompt without passing another node or a draw.
    pub prompts: Set,
    pub events: Vec<Event>,
    /// The edges that leave it and those that arrive at it, by [`Direction`].
    pub edges: [Vec<usize>; 2],
    /// Each stands for any number of inputs that come back here, so they are no part of a path.
    pub accelerated: Vec<Edge>,
    pub _held: Held,
}

impl Node {
    /// How many of these states are at a prompt.
    pub fn count(&self, states: &Set, sets: &Sets<'_>) -> f64 {
        let count = sets.and(states, &self.prompts).count(&self.bits);
        sets.budget.check().map_or(0.0, |()| count)
    }

    /// The states in which one of these things can happen.
    pub fn states_with(&self, is_wanted: impl Fn(&EventKind) -> bool, sets: &Sets<'_>) -> Set {
        sets.any(self.events.iter().filter(|event| is_wanted(&event.kind)).map(|event| event.when.clone()))
    }
}

pub(super) struct Start {
    pub block: BlockId,
    pub node: usize,
    /// A set of one state.
    pub state: Set,
}

/// Nodes are in the order of the code.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub starts: Vec<Start>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Direction {
    #[default]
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

    pub fn image(&self, states: &Set, direction: Direction, sets: &Sets<'_>) -> Set {
        match direction {
            Direction::Forward => sets.image(states, &self.relation),
            Direction::Backward => sets.preimage(states, &self.relation),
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
