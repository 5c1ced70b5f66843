//! Tells apart the unrelated uses of one temporary. A cell is a variable, or a temporary between some writes and
//! the reads that they reach. A variable's cell has the variable's own index.

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::inputs::{mentioned, written};
use super::{Flow, Slot};
use crate::story::{Addr, Compiled, Id, Op, Scope, VarId};

pub(super) struct Cells {
    reads: HashMap<(Addr, VarId), usize>,
    writes: HashMap<Addr, (VarId, usize)>,
    /// The instructions that are sure to overwrite each cell.
    pub writers: Vec<Vec<Addr>>,
    /// The instructions that name each cell for reading.
    pub readers: Vec<Vec<Addr>>,
}

/// Stands for the moment between any return and any return point.
const RETURNING: Addr = Addr(u32::MAX);

impl Cells {
    pub fn new(story: &Compiled, flow: &Flow) -> Self {
        let mut all_reads = Vec::new();
        for (at, &op) in story.ops.iter() {
            let variable = |slot| if let Slot::Variable(variable) = slot { Some((at, variable)) } else { None };
            all_reads.extend(mentioned(story, op).into_iter().filter_map(variable));
        }
        let temporary_reads: Vec<_> =
            all_reads.iter().copied().filter(|&(_, variable)| story[variable].scope == Scope::Temporary).collect();
        let returns: Vec<Addr> = story.ops.iter().filter(|(_, op)| **op == Op::Return).map(|(at, _)| at).collect();

        let mut joined = UnionFind::new(temporary_reads.len());
        let (mut live_before, mut writes) = (HashMap::default(), HashMap::default());
        for (index, &(at, variable)) in temporary_reads.iter().enumerate() {
            let mut pending = vec![at];
            while let Some(at) = pending.pop() {
                if let Some(other) = live_before.insert((at, variable), index) {
                    joined.union(index, other);
                    continue;
                }
                for &before in if at == RETURNING { &returns } else { flow.predecessors(at) } {
                    match story[before] {
                        op if written(story, op) == Some(variable) => {
                            joined.union(index, writes.entry(before).or_insert((variable, index)).1);
                        }
                        Op::Call(_) if before.next() == at => pending.extend([before, RETURNING]),
                        // No temporary outlasts a prompt.
                        Op::Ask(_) if before.next() != at => {}
                        Op::Command(_) | Op::Read(_) | Op::End => {}
                        _ => pending.push(before),
                    }
                }
            }
        }

        let cell = |index| story.variables.len() + joined.find(index);
        let count = story.variables.len() + temporary_reads.len();
        let mut cells = Self {
            reads: temporary_reads.iter().enumerate().map(|(index, &read)| (read, cell(index))).collect(),
            writes: writes.into_iter().map(|(at, (variable, index))| (at, (variable, cell(index)))).collect(),
            writers: vec![Vec::new(); count],
            readers: vec![Vec::new(); count],
        };
        for (at, variable) in all_reads {
            let cell = cells.read(at, variable);
            cells.readers[cell].push(at);
        }
        for (at, variable) in story.ops.iter().filter_map(|(at, &op)| Some((at, written(story, op)?))) {
            let cell = cells.written(at, variable);
            cells.writers[cell].push(at);
        }
        cells
    }

    pub fn read(&self, at: Addr, variable: VarId) -> usize {
        self.reads.get(&(at, variable)).copied().unwrap_or(variable.index())
    }

    /// A temporary that nothing reads is written to the variable's own cell, which nothing reads either.
    pub fn written(&self, at: Addr, variable: VarId) -> usize {
        self.writes.get(&at).filter(|write| write.0 == variable).map_or(variable.index(), |write| write.1)
    }
}
