//! The named parts of a story. Every instruction and line lies in one, and saves are keyed by them.

use std::ops::Range;

use foldhash::HashSet;

use super::{Addr, BlockId, Compiled, Id, LineId, List, Str, VarId};
use crate::source::{FileId, Span};

/// A block, label, narrative or room. Its instructions run up to the next block's first.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    /// The file that was compiled, which differs from the span's where that file imports others.
    pub unit: FileId,
    /// Unique in its unit, but for a label that is defined twice.
    pub name: Str,
    pub kind: BlockKind,
    /// Its name where it is defined.
    pub span: Span,
    /// Its first instruction, where links within its file arrive.
    pub start: Addr,
    /// Where play arrives from another file or from the host. The same as `start`, unless entering takes more.
    pub entry: Addr,
    pub first_line: LineId,
    /// The block of which it is a hidden copy.
    pub original: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BlockKind {
    Passage,
    Room {
        position: Option<[i64; 3]>,
    },
    /// Code that the writer gave no name to jump to. Its name must still survive edits.
    Hidden,
}

/// What a game may ask of a block, besides beginning there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signature {
    /// Where its arguments are put before its entry.
    pub parameters: Box<[VarId]>,
    /// Whether its entry is called, and returns.
    pub is_function: bool,
    /// Where a function leaves its value.
    pub result: Option<VarId>,
    /// Counts how often play has come here.
    pub visits: Option<VarId>,
    pub tags: Vec<String>,
}

/// An exit, for the map: the instructions do not show from which room a command leads to which.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    pub from: BlockId,
    pub to: Addr,
    pub name: Str,
}

impl Compiled {
    pub fn block_at(&self, addr: Addr) -> BlockId {
        BlockId::new(self.blocks.0.partition_point(|block| block.start <= addr).saturating_sub(1))
    }

    pub fn block_of_line(&self, line: LineId) -> BlockId {
        BlockId::new(self.blocks.0.partition_point(|block| block.first_line <= line).saturating_sub(1))
    }

    pub fn ops_of(&self, block: BlockId) -> Range<Addr> {
        self[block].start..self.blocks.0.get(block.index() + 1).map_or(self.ops.next_id(), |next| next.start)
    }

    /// Whether play may come to each block, given the instructions that may run.
    pub fn entered_blocks(&self, might_run: &List<Addr, bool>) -> List<BlockId, bool> {
        let runs = |block: BlockId| {
            might_run.0.get(self[block].start.index()) != Some(&false)
                || might_run.within(self.ops_of(block)).any(|(_, &runs)| runs)
        };
        // A block may be run as a hidden copy, and a function without words may be worked out in place of a call.
        let copied: HashSet<_> = self.blocks.iter().filter_map(|(id, it)| it.original.filter(|_| runs(id))).collect();
        let is_a_formula = |block: BlockId| {
            let is_wordless = self.lines.within(self.lines_of(block)).all(|(_, line)| line.is_stock());
            is_wordless && self.signatures.get(&block).is_some_and(|signature| signature.is_function)
        };
        self.blocks.iter().map(|(id, _)| runs(id) || copied.contains(&id) || is_a_formula(id)).collect()
    }

    pub fn lines_of(&self, block: BlockId) -> Range<LineId> {
        let next = self.blocks.0.get(block.index() + 1);
        self[block].first_line..next.map_or(self.lines.next_id(), |next| next.first_line)
    }

    /// `FILE#NAME`.
    pub fn block_path(&self, block: BlockId) -> String {
        [&self.sources[self[block].unit].name, "#", &self[self[block].name]].concat()
    }
}
