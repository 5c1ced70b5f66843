//! The states one by one, for a question that is asked of each.

use petgraph::unionfind::UnionFind;

use super::Explorer;
use super::graph::{Node, NodeId};
use crate::check::model::{Kind, place};
use crate::check::survey::Route;
use crate::machine::Core;
use crate::story::{Addr, VarId};

impl Explorer<'_> {
    /// Those from this id on, the nearest first.
    pub fn prompts(&self, from: usize) -> Vec<NodeId> {
        (from as NodeId..self.states() as NodeId).filter(|&id| self.graph[id].kind == Kind::Prompt).collect()
    }

    /// The state; and whether the game's value of a variable is yet to be decided in it.
    pub fn look_at(&mut self, id: NodeId) -> (&Core, impl Fn(VarId) -> bool) {
        self.player.cursor.unpack(self.graph.key(id));
        let cursor = &self.player.cursor;
        (&cursor.core, |variable| cursor.undecided[variable])
    }

    pub fn route_to_state(&mut self, id: NodeId) -> Option<Route> {
        self.trail_to(id).map(|trail| self.route(trail))
    }

    /// The state of each of the question's origins. The list is short if the budget ran out.
    pub fn roots(&self) -> &[Option<NodeId>] {
        &self.roots
    }

    pub fn has_won_at(&mut self, id: NodeId) -> bool {
        self.player.cursor.unpack(self.graph.key(id));
        self.player.cursor.has_won
    }

    /// For each state, whether it leads to a goal, or with none to an ending. An error is no way out here.
    /// A state whose moves were not all tried counts as doing so if the answer is to be `hopeful`.
    pub fn leads_out(&self, hopeful: bool) -> Vec<bool> {
        let is_out = |node: &Node| if self.player.question.goals.is_empty() { node.ends } else { node.gets_out };
        let mut leads_out: Vec<bool> =
            self.graph.nodes.iter().map(|node| is_out(node) || (hopeful && node.is_open)).collect();
        self.graph.spread(&mut leads_out, |_, _| true);
        leads_out
    }

    /// A number for each state. Those that are marked share one if they lead to each other, or stand at the same place.
    pub fn regions(&self, is_marked: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let (mut regions, mut first_at) = (UnionFind::new(self.states()), foldhash::HashMap::<Addr, NodeId>::default());
        for id in (0..self.states() as NodeId).filter(|&id| is_marked(id)) {
            regions.union(id, *first_at.entry(place(self.graph.key(id))).or_insert(id));
            for before in self.graph.predecessors(id).filter(|&before| is_marked(before)) {
                regions.union(id, before);
            }
        }
        regions.into_labeling()
    }
}
