//! Splits each temporary into its webs: the writes and reads that reach one another. A compiler reuses one temporary
//! for unrelated values, and analyses that ignore the order of instructions would mix them all up.
//!
//! A *cell* is a web, or a variable that is no temporary. A variable's cell has the variable's own index.

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::Flow;
use crate::story::{Addr, Compiled, Control, Id, Scope, Slot, VarId};

pub(super) type Cell = usize;

pub(super) struct Cells {
    web_read: HashMap<(Addr, VarId), Cell>,
    web_written: HashMap<Addr, Cell>,
    /// The instructions that are sure to overwrite each cell.
    pub writers: Vec<Vec<Addr>>,
    /// The instructions that name each cell for reading.
    pub readers: Vec<Vec<Addr>>,
}

/// Stands for the moment between any return and any return point.
const RETURNING: Addr = Addr(u32::MAX);

impl Cells {
    pub fn new(story: &Compiled, flow: &Flow) -> Self {
        let mut reads = Vec::new();
        for (at, _) in story.ops.iter() {
            reads.extend(story.slots_read(at).into_iter().filter_map(Slot::variable).map(|variable| (at, variable)));
        }
        let of_temporaries: Vec<_> =
            reads.iter().copied().filter(|&(_, id)| story[id].scope == Scope::Temporary).collect();
        let (webs, reached_writes) = join_reads(story, flow, &of_temporaries);

        let cell = |read: usize| story.variables.len() + webs.find(read);
        let count = story.variables.len() + of_temporaries.len();
        let mut cells = Self {
            web_read: of_temporaries.iter().enumerate().map(|(index, &read)| (read, cell(index))).collect(),
            web_written: reached_writes.into_iter().map(|(at, read)| (at, cell(read))).collect(),
            writers: vec![Vec::new(); count],
            readers: vec![Vec::new(); count],
        };
        for (at, variable) in reads {
            let cell = cells.read(at, variable);
            cells.readers[cell].push(at);
        }
        for (at, effects) in story.all_effects() {
            if let Some(variable) = effects.variable() {
                let cell = cells.written(at, variable);
                cells.writers[cell].push(at);
            }
        }
        cells
    }

    pub fn len(&self) -> usize {
        self.writers.len()
    }

    pub fn read(&self, at: Addr, variable: VarId) -> Cell {
        self.web_read.get(&(at, variable)).copied().unwrap_or(variable.index())
    }

    /// A temporary that nothing reads is written to the variable's own cell, which nothing reads either.
    pub fn written(&self, at: Addr, variable: VarId) -> Cell {
        self.web_written.get(&at).copied().unwrap_or(variable.index())
    }
}

/// Walks back from each read to its writes, and joins the reads whose walks meet. It gives a read for each write, too.
fn join_reads(story: &Compiled, flow: &Flow, reads: &[(Addr, VarId)]) -> (UnionFind<usize>, HashMap<Addr, usize>) {
    let returns: Vec<Addr> =
        story.all_effects().filter(|(_, it)| it.control == Control::Return).map(|it| it.0).collect();
    let mut webs = UnionFind::new(reads.len());
    let (mut walked, mut writes) = (HashMap::default(), HashMap::default());
    for (read, &(at, variable)) in reads.iter().enumerate() {
        let mut pending = vec![at];
        while let Some(at) = pending.pop() {
            if let Some(other) = walked.insert((at, variable), read) {
                webs.union(read, other);
                continue;
            }
            for &before in if at == RETURNING { &returns } else { flow.predecessors(at) } {
                let (effects, falls_through) = (story.effects(before), before.next() == at);
                if effects.variable() == Some(variable) {
                    webs.union(read, *writes.entry(before).or_insert(read));
                    continue;
                }
                match effects.control {
                    Control::Call(_) if falls_through => pending.extend([before, RETURNING]),
                    Control::Menu(_) if falls_through => pending.push(before),
                    // No temporary outlasts a prompt or an ending.
                    control if effects.is_prompt() || control == Control::End => {}
                    _ => pending.push(before),
                }
            }
        }
    }
    (webs, writes)
}
