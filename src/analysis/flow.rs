//! The control-flow graph. A call leads both into its routine and on to its return point, and no edge leads back out:
//! whoever follows these edges from a state adds the return points of the calls that are pending in it.

use crate::story::{Addr, BlockId, Compiled, Control, Id};

pub(crate) struct Flow {
    forward: Edges,
    backward: Edges,
}

impl Flow {
    /// `again` holds the blocks at which the game may begin anew after an ending.
    pub(super) fn new(story: &Compiled, again: &[BlockId]) -> Self {
        let (mut edges, mut targets) = (Vec::new(), Vec::new());
        // One ending stands for all in leading to the starts, so that the edges are not endings times starts.
        let mut first_end = None;
        for (at, effects) in story.all_effects() {
            story.for_each_successor(at, |to| targets.push(to));
            if effects.control == Control::End && !again.is_empty() {
                match first_end {
                    Some(first) => targets.push(first),
                    None => targets.extend(again.iter().map(|&block| story[block].entry)),
                }
                first_end = first_end.or(Some(at));
            }
            targets.sort_unstable();
            targets.dedup();
            edges.extend(targets.drain(..).filter(|to| to.index() < story.ops.len()).map(|to| (at, to)));
        }
        let forward = Edges::new(story.ops.len(), edges.iter().copied());
        Self { forward, backward: Edges::new(story.ops.len(), edges.iter().map(|&(from, to)| (to, from))) }
    }

    pub fn successors(&self, at: Addr) -> &[Addr] {
        self.forward.from(at)
    }

    pub fn predecessors(&self, at: Addr) -> &[Addr] {
        self.backward.from(at)
    }
}

/// Adjacency lists, as compressed sparse rows.
struct Edges {
    /// Where each instruction's targets start, and at last where they all end.
    starts: Vec<u32>,
    targets: Vec<Addr>,
}

impl Edges {
    fn new(count: usize, edges: impl ExactSizeIterator<Item = (Addr, Addr)> + DoubleEndedIterator + Clone) -> Self {
        // Each entry is first where its row ends, and moves to where it starts as the row is filled from the back.
        let mut starts = vec![0; count + 1];
        for (from, _) in edges.clone() {
            starts[from.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut targets = vec![Addr(0); edges.len()];
        for (from, to) in edges.rev() {
            starts[from.index()] -= 1;
            targets[starts[from.index()] as usize] = to;
        }
        Self { starts, targets }
    }

    fn from(&self, at: Addr) -> &[Addr] {
        &self.targets[self.starts[at.index()] as usize..self.starts[at.index() + 1] as usize]
    }
}
