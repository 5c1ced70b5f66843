//! The states found so far, packed, each with the states that lead to it.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::check::model::Kind;

pub(in crate::check) type NodeId = u32;

const NONE: u32 = u32::MAX;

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
    /// Each state with its key's hash, so that the table can grow without a look at any key.
    table: HashTable<(u32, NodeId)>,
    hasher: RandomState,
    /// For each edge but those from parents: where it comes from, and the previous edge into the same state.
    edges: Vec<(NodeId, u32)>,
}

/// The table takes a bucket from the lowest bits, and a tag from the highest.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[inline]
fn key_of<'a>(keys: &'a [u8], nodes: &[Node], id: NodeId) -> &'a [u8] {
    let start = id.checked_sub(1).map_or(0, |before| nodes[before as usize].end);
    &keys[start as usize..nodes[id as usize].end as usize]
}

impl Graph {
    pub fn key(&self, id: NodeId) -> &[u8] {
        key_of(&self.keys, &self.nodes, id)
    }

    /// The state's id, and whether it is new.
    #[inline]
    pub fn add(&mut self, key: &[u8], from: Option<NodeId>) -> (NodeId, bool) {
        let Self { nodes, keys, table, hasher, edges } = self;
        let hash = hasher.hash_one(key) as u32;
        let is_it = |&(own, id): &(u32, NodeId)| own == hash && key_of(keys, nodes, id) == key;
        let id = match table.entry(widened(hash), is_it, |&(hash, _)| widened(hash)) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(free) => {
                let id = free.insert((hash, nodes.len() as NodeId)).get().1;
                keys.extend_from_slice(key);
                let (end, parent, kind) = (keys.len() as u32, from.unwrap_or(NONE), Kind::of(key));
                nodes.push(Node {
                    end,
                    parent,
                    latest_edge: NONE,
                    kind,
                    is_open: true,
                    stops: false,
                    ends: false,
                    gets_out: false,
                });
                return (id, true);
            }
        };
        let node = &mut nodes[id as usize];
        if let Some(from) = from.filter(|&from| from != id && from != node.parent) {
            edges.push((from, node.latest_edge));
            node.latest_edge = edges.len() as u32 - 1;
        }
        (id, false)
    }

    pub fn find(&self, key: &[u8]) -> Option<NodeId> {
        let hash = self.hasher.hash_one(key) as u32;
        self.table.find(widened(hash), |&(own, id)| own == hash && self.key(id) == key).map(|&(_, id)| id)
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
        let table = self.table.allocation_size();
        let growth = if self.table.len() > self.table.capacity() / 16 * 15 { 2 * table } else { 0 };
        self.keys.len() + self.nodes.len() * (size_of::<Node>() + 4) + size_of_val(&*self.edges) + table + growth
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
