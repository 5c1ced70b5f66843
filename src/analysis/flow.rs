//! Which instruction may follow which. A call leads both into its subroutine and on to its return point,
//! and no edge leads back out: whoever follows these edges adds the return points of the calls that are pending.

use crate::story::{Addr, BlockId, Compiled, Id, Op};

pub(crate) struct Flow {
    forward: Edges,
    backward: Edges,
}

impl Flow {
    pub(super) fn new(story: &Compiled, again: &[BlockId]) -> Self {
        let (mut edges, mut targets) = (Vec::new(), Vec::new());
        // One ending stands for all in leading to the starts, so that the edges are not endings times starts.
        let mut first_end = None;
        for (at, &op) in story.ops.iter() {
            successors(story, at, &mut targets);
            if op == Op::End && !again.is_empty() {
                match *first_end.get_or_insert(at) {
                    first if first == at => targets.extend(again.iter().map(|&block| story[block].entry)),
                    first => targets.push(first),
                }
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

fn successors(story: &Compiled, at: Addr, found: &mut Vec<Addr>) {
    match story[at] {
        Op::End | Op::Broken(_) => return,
        Op::Jump(to) => return found.push(to),
        Op::Command(commands) => {
            let commands = &story[commands];
            found.extend(commands.phrases.iter().map(|phrase| phrase.target));
            return found.extend(commands.again.iter().map(|(_, to)| *to).chain([commands.otherwise]));
        }
        Op::JumpUnless(_, to) | Op::Call(to) | Op::Visit(to) => found.push(to),
        Op::Switch(_, table) => found.extend(story[table].values()),
        Op::SkipsTo(block) => found.extend(block.map(|block| story[block].start)),
        Op::Ask(menu) => {
            found.extend(story.choices.within(story[menu].choices.clone()).map(|(_, choice)| choice.target));
            found.extend(story[menu].otherwise);
        }
        // With no call pending, even a return goes straight on.
        Op::Return
        | Op::Say(_)
        | Op::Compose(..)
        | Op::Echo(_)
        | Op::Cue(_)
        | Op::Set(..)
        | Op::Put(_)
        | Op::Remove(_)
        | Op::Forget(_)
        | Op::Draw(..)
        | Op::CallHost(_)
        | Op::Run(_)
        | Op::Unwind { .. }
        | Op::Offer(_)
        | Op::Read(_) => {}
    }
    found.push(at.next());
}

struct Edges {
    /// Where each instruction's targets start, and at last where they all end.
    starts: Vec<u32>,
    targets: Vec<Addr>,
}

impl Edges {
    fn new(count: usize, edges: impl Iterator<Item = (Addr, Addr)> + Clone) -> Self {
        let mut starts = vec![0; count + 2];
        edges.clone().for_each(|(from, _)| starts[from.index() + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut targets = vec![Addr(0); starts[count + 1] as usize];
        for (from, to) in edges {
            targets[starts[from.index() + 1] as usize] = to;
            starts[from.index() + 1] += 1;
        }
        Self { starts, targets }
    }

    fn from(&self, at: Addr) -> &[Addr] {
        &self.targets[self.starts[at.index()] as usize..self.starts[at.index() + 1] as usize]
    }
}
