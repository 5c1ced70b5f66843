//! The control-flow graph. A call leads both into its routine and on to its return point, and no edge leads back out:
//! whoever follows these edges from a state adds the return points of the calls that are pending in it.

use super::Aim;
use crate::story::{Addr, Compiled, Control, Id, List, Write};

pub(crate) struct Flow {
    forward: Edges,
    backward: Edges,
    /// Where the game may begin anew, this ending stands for all, so that the edges are not endings times starts.
    pub first_end: Option<Addr>,
    /// The instructions that may run with no call pending.
    pub outside_calls: List<Addr, bool>,
}

impl Flow {
    pub(super) fn new(story: &Compiled, aim: &Aim<'_>) -> Self {
        let outside_calls = outside_calls(story, aim);
        let first_end = story.all_effects().find(|(_, effects)| effects.control == Control::End).map(|(at, _)| at);
        let (mut edges, mut targets) = (Vec::new(), Vec::new());
        for (at, effects) in story.all_effects() {
            story.for_each_successor(at, |to| targets.push(to));
            // A return goes straight on only with no call pending.
            if effects.control == Control::Return && !outside_calls[at] {
                targets.clear();
            }
            if effects.control == Control::End && aim.repeats {
                match first_end.filter(|&first| first != at) {
                    Some(first) => targets.push(first),
                    None => targets.extend(aim.starts.iter().map(|&block| story[block].entry)),
                }
            }
            targets.sort_unstable();
            targets.dedup();
            edges.extend(targets.drain(..).filter(|to| to.index() < story.ops.len()).map(|to| (at, to)));
        }
        let forward = Edges::new(story.ops.len(), edges.iter().copied());
        let backward = Edges::new(story.ops.len(), edges.iter().map(|&(from, to)| (to, from)));
        Self { forward, backward, first_end, outside_calls }
    }

    pub fn successors(&self, at: Addr) -> &[Addr] {
        self.forward.from(at)
    }

    pub fn predecessors(&self, at: Addr) -> &[Addr] {
        self.backward.from(at)
    }
}

fn outside_calls(story: &Compiled, aim: &Aim<'_>) -> List<Addr, bool> {
    let mut pending: Vec<Addr> = aim.starts.iter().map(|&block| story[block].entry).collect();
    pending.extend(&aim.border.outermost);
    for (at, effects) in story.all_effects() {
        if let Write::SkipsTo(Some(block)) = effects.write {
            pending.push(story[block].start);
        } else if let Control::ReturnTo(to) = effects.control {
            pending.push(to);
        } else if effects.control == Control::Unwind {
            pending.push(at.next());
        }
    }
    closure(story, pending, |at, pending| {
        if story.effects(at).is_call() {
            pending.push(at.next())
        } else {
            story.for_each_successor(at, |to| pending.push(to))
        }
    })
}

/// These instructions, and all that `follow` adds for them, again and again.
pub(super) fn closure(
    story: &Compiled,
    mut pending: Vec<Addr>,
    mut follow: impl FnMut(Addr, &mut Vec<Addr>),
) -> List<Addr, bool> {
    let mut found: List<Addr, bool> = story.ops.0.iter().map(|_| false).collect();
    while let Some(at) = pending.pop() {
        if found.0.get(at.index()) == Some(&false) {
            found[at] = true;
            follow(at, &mut pending);
        }
    }
    found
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
