//! The states found so far, packed, each with the states that lead to it.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

pub(in crate::check) use super::table::NodeId;
use super::table::Table;
use crate::check::model::Kind;

const NONE: u32 = u32::MAX;
/// So many states are looked up together, so that the waits for memory overlap.
const BATCH: usize = 32;

pub(super) struct Node {
    /// Where its key ends.
    end: u32,
    /// The state that it was first reached from, which is on a shortest way to it.
    parent: NodeId,
    latest_edge: u32,
    pub kind: Kind,
    /// Not all of its moves have been tried, so it may lead anywhere.
    pub is_open: bool,
    /// One of its moves ends the story, or fails.
    pub stops: bool,
    pub ends: bool,
    /// It or one of its moves gets the player out, so it is no trap.
    pub gets_out: bool,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    keys: Vec<u8>,
    table: Table,
    hasher: RandomState,
    /// For each edge but those from parents: where it comes from, and the previous edge into the same state.
    edges: Vec<(NodeId, u32)>,
    waiting: Vec<Waiting>,
    waiting_keys: Vec<u8>,
}

/// A state that is yet to be looked up.
#[derive(Clone, Copy)]
struct Waiting {
    /// Where its key ends.
    end: usize,
    hash: u32,
    from: NodeId,
    gets_out: bool,
}

impl Graph {
    #[inline]
    pub fn key(&self, id: NodeId) -> &[u8] {
        let start = id.checked_sub(1).map_or(0, |before| self[before].end);
        &self.keys[start as usize..self[id].end as usize]
    }

    #[inline]
    fn hash(&self, key: &[u8]) -> u32 {
        (self.hasher.hash_one(key) >> 32) as u32
    }

    /// The state's id, and whether it is new.
    pub fn add(&mut self, key: &[u8], from: Option<NodeId>) -> (NodeId, bool) {
        self.catch_up();
        self.add_hashed(key, self.hash(key), from, false)
    }

    /// Adds the state by the next [`Graph::catch_up`]. Ids are given in the same order as without the wait.
    #[inline]
    pub fn add_soon(&mut self, key: &[u8], from: NodeId, gets_out: bool) {
        let hash = self.hash(key);
        self.waiting_keys.extend_from_slice(key);
        self.waiting.push(Waiting { end: self.waiting_keys.len(), hash, from, gets_out });
        if self.waiting.len() == BATCH {
            self.catch_up();
        }
    }

    pub fn catch_up(&mut self) {
        if self.waiting.is_empty() {
            return;
        }
        self.table.fetch(self.waiting.iter().map(|it| it.hash));
        let (mut keys, mut start) = (std::mem::take(&mut self.waiting_keys), 0);
        for index in 0..self.waiting.len() {
            let Waiting { end, hash, from, gets_out } = self.waiting[index];
            self.add_hashed(&keys[start..end], hash, Some(from), gets_out);
            start = end;
        }
        keys.clear();
        self.waiting.clear();
        self.waiting_keys = keys;
    }

    #[inline(always)]
    fn add_hashed(&mut self, key: &[u8], hash: u32, from: Option<NodeId>, gets_out: bool) -> (NodeId, bool) {
        let id = match self.table.find(hash, |id| self.key(id) == key) {
            Ok(id) => id,
            Err(place) => {
                let id = self.nodes.len() as NodeId;
                self.table.insert(place, hash, id);
                self.keys.extend_from_slice(key);
                self.nodes.push(Node {
                    end: self.keys.len() as u32,
                    parent: from.unwrap_or(NONE),
                    latest_edge: NONE,
                    kind: Kind::of(key),
                    is_open: true,
                    stops: false,
                    ends: false,
                    gets_out,
                });
                return (id, true);
            }
        };
        let node = &mut self.nodes[id as usize];
        if let Some(from) = from.filter(|&from| from != id && from != node.parent) {
            self.edges.push((from, node.latest_edge));
            node.latest_edge = self.edges.len() as u32 - 1;
        }
        (id, false)
    }

    pub fn find(&self, key: &[u8]) -> Option<NodeId> {
        self.table.find(self.hash(key), |id| self.key(id) == key).ok()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        Some(self.nodes[id as usize].parent).filter(|&parent| parent != NONE)
    }

    pub fn predecessors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let edge = |index: u32| self.edges.get(index as usize);
        let edges = std::iter::successors(edge(self.nodes[id as usize].latest_edge), move |&&(_, next)| edge(next));
        self.parent(id).into_iter().chain(edges.map(|&(from, _)| from))
    }

    /// Marks, besides those that are marked, each state that leads to one by edges that `passes` admits.
    pub fn spread(&self, marked: &mut [bool], passes: impl Fn(&Node, &Node) -> bool) {
        let mut pending = Vec::new();
        for seed in (0..self.nodes.len() as NodeId).rev() {
            if marked[seed as usize] {
                pending.push(seed);
            }
            while let Some(id) = pending.pop() {
                for before in self.predecessors(id) {
                    if !marked[before as usize] && passes(&self[before], &self[id]) {
                        marked[before as usize] = true;
                        // The sweep has yet to come to the earlier ones.
                        if before > seed {
                            pending.push(before);
                        }
                    }
                }
            }
        }
    }

    /// With room for the table to grow once more, and for the marks of the verdict.
    pub fn bytes(&self) -> usize {
        let keys = self.keys.len() + self.waiting_keys.capacity();
        keys + self.nodes.len() * (size_of::<Node>() + 4) + size_of_val(&*self.edges) + self.table.bytes()
    }

    /// Whether its 32-bit numbers are about to run out.
    pub fn is_full(&self) -> bool {
        self.keys.len().max(self.edges.len()) > (u32::MAX / 8 * 7) as usize
    }
}

impl std::ops::Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}

impl std::ops::IndexMut<NodeId> for Graph {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }
}
