//! The story as a symbolic transition system. A node is a place in the code, and an edge a relation on the other state.

use petgraph::graph::{DiGraph, NodeIndex};

use super::field::{Field, Place};
use super::sets::{Bit, Relation, Set, Sets};
use super::term::Leaf;
use crate::check::limits::Held;
use crate::check::model::Move;
use crate::check::survey::{Fatal, Sequel};
use crate::story::{Addr, BlockId, ChoiceId};

/// The one thing on an edge that the state does not decide.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Silent,
    /// An option, with how many of the same choice stand before it.
    Pick(ChoiceId, u32),
    /// Any other answer of the player.
    Input(Fatal, Move),
    /// A say of chance or the game.
    Outcome(Move),
    Begin(Sequel),
}

impl Step {
    pub fn is_silent(&self) -> bool {
        matches!(self, Step::Silent)
    }

    /// Whether it begins a turn.
    pub fn is_input(&self) -> bool {
        matches!(self, Step::Pick(..) | Step::Input(..) | Step::Begin(_))
    }
}

pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub step: Step,
    pub relation: Relation,
    /// Whether it leads to several states, of which play may take only one: see [`super::rays`] and [`super::abstraction`].
    pub is_loose: bool,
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
    /// Whether it fails depends on an untracked value. The graph goes on as if it did not.
    MayFail(Addr),
    /// It comes to what play never does, so no real state is among these.
    RuledOut,
    /// Play goes on in ways that the graph lacks.
    Open(Gap),
}

/// Why the graph does not go on.
pub(super) enum Gap {
    /// The field gets a value that its bits cannot hold.
    Outgrows(Field, Leaf),
    /// A recursion, or a loop that offers one choice again and again, goes further than it is unrolled.
    TooDeep,
    /// It takes the value of a counter that has passed its bits.
    Vague,
    /// There are more cases or outcomes than can be tried, or something that this search does not read.
    Unknown,
}

impl EventKind {
    pub fn is_open(&self) -> bool {
        matches!(self, EventKind::Open(_))
    }

    pub fn is_ruled_out(&self) -> bool {
        matches!(self, EventKind::RuledOut)
    }

    pub fn is_exit(&self) -> bool {
        matches!(self, EventKind::Ends(_) | EventKind::Fails(_))
    }
}

pub(super) struct Node {
    pub addr: Addr,
    /// Where play may go on from: here, after each frame, and at each option.
    pub continuations: Vec<Addr>,
    /// The bits that tell its states apart, sorted.
    pub bits: Vec<Bit>,
    /// The states that come to a prompt without passing another node or a draw.
    pub prompts: Set,
    pub events: Vec<Event>,
    /// The bit of each guess that it makes, and the branch that follows it.
    pub guesses: Vec<(Bit, Place)>,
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

    /// The branches whose guesses decide whether a state is one of these.
    pub fn guesses_in(&self, states: &Set) -> Vec<Place> {
        let deciding = self.guesses.iter().filter(|(bit, _)| states.depends_on(*bit));
        deciding.map(|(_, place)| place.clone()).collect()
    }

    /// The branches whose guess alone may make one of these states one of those.
    pub fn guesses_between(&self, these: &Set, those: &Set, sets: &Sets<'_>) -> Vec<Place> {
        let freeing = |bit: Bit| Relation { pairs: Set::Full, written: Vec::new(), quantified: vec![bit] };
        let decides = |bit: Bit| these.depends_on(bit) && sets.overlap(&sets.image(these, &freeing(bit)), those);
        let deciding = self.guesses.iter().filter(|(bit, _)| decides(*bit));
        deciding.map(|(_, place)| place.clone()).collect()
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

    /// The states that it takes to these, wherever among `all` it lands.
    pub fn sure_preimage(&self, states: &Set, all: &Set, sets: &Sets<'_>) -> Set {
        let may_hit = sets.preimage(states, &self.relation);
        if may_hit.is_empty() {
            return may_hit;
        }
        sets.minus(&may_hit, &sets.preimage(&sets.minus(all, states), &self.relation))
    }
}

impl Graph {
    pub fn has_loose_edges(&self) -> bool {
        self.edges.iter().any(|edge| edge.is_loose)
    }

    pub fn leaving(&self, node: usize, direction: Direction) -> impl Iterator<Item = &Edge> {
        self.nodes[node].edges[direction as usize].iter().map(|&edge| &self.edges[edge])
    }

    /// The strongly connected components that these of its edges make. None leads to a later one.
    pub fn components(&self, has: impl Fn(&Edge) -> bool) -> Vec<Vec<usize>> {
        let mut skeleton = DiGraph::<(), ()>::new();
        self.nodes.iter().for_each(|_| _ = skeleton.add_node(()));
        skeleton.extend_with_edges(
            self.edges.iter().filter(|edge| has(edge)).map(|edge| (edge.from as u32, edge.to as u32)),
        );
        let components = petgraph::algo::kosaraju_scc(&skeleton).into_iter();
        components.map(|nodes| nodes.into_iter().map(NodeIndex::index).collect()).collect()
    }

    /// Every event, with its node.
    pub fn events(&self) -> impl Iterator<Item = (usize, &Event)> {
        self.nodes.iter().enumerate().flat_map(|(index, node)| node.events.iter().map(move |event| (index, event)))
    }
}
