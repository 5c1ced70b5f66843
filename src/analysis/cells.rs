//! Splits each temporary into its webs: the writes and reads that reach one another. A compiler reuses one temporary
//! for unrelated values, and analyses that ignore the order of instructions would mix them all up.
//!
//! A *cell* is a web, or a variable that is no temporary. A variable's cell has the variable's own index.

use foldhash::{HashMap, HashSet};
use petgraph::unionfind::UnionFind;

use super::Flow;
use crate::story::{Addr, Compiled, Control, Id, Scope, Slot, VarId};

pub(super) type Cell = usize;

pub(super) struct Cells {
    web_read: HashMap<(Addr, VarId), Cell>,
    web_written: HashMap<Addr, Cell>,
    routines: Routines,
    /// The webs that play may read straight from a start, with nothing in them.
    pub unset: Vec<Cell>,
    /// The instructions that are sure to overwrite each cell.
    pub writers: Vec<Vec<Addr>>,
    /// The instructions that name each cell for reading.
    pub readers: Vec<Vec<Addr>>,
}

/// How far back from its reads a local is followed to see that it has been set.
const MOST_STEPS_BACK: usize = 4096;

impl Cells {
    pub fn new(story: &Compiled, flow: &Flow, entries: &HashSet<Addr>) -> Self {
        let mut reads = Vec::new();
        for (at, _) in story.ops.iter() {
            reads.extend(story.slots_read(at).into_iter().filter_map(Slot::variable).map(|variable| (at, variable)));
        }
        let of_temporaries: Vec<_> =
            reads.iter().copied().filter(|&(_, id)| story[id].scope == Scope::Temporary).collect();
        let routines = Routines::new(story, flow);
        let Webs { of_reads: webs, writes: reached_writes, unset } =
            join_reads(story, flow, &routines, entries, &of_temporaries);

        let cell = |read: usize| story.variables.len() + webs.find(read);
        let count = story.variables.len() + of_temporaries.len();
        let mut cells = Self {
            web_read: of_temporaries.iter().enumerate().map(|(index, &read)| (read, cell(index))).collect(),
            web_written: reached_writes.into_iter().map(|(at, read)| (at, cell(read))).collect(),
            routines,
            unset: unset.into_iter().map(cell).collect(),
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

    /// Whether play may come from a start to a read of the variable without setting it.
    pub fn may_be_read_unset(&self, story: &Compiled, flow: &Flow, entries: &HashSet<Addr>, variable: VarId) -> bool {
        let (mut pending, mut seen) = (self.readers[variable.index()].clone(), HashSet::default());
        let setters: HashSet<usize> = self.writers[variable.index()].iter().map(|&at| self.routines.of(at)).collect();
        while let Some(at) = pending.pop() {
            if entries.contains(&at) || seen.len() > MOST_STEPS_BACK {
                return true;
            }
            for before in flow.predecessors(at) {
                let effects = story.effects(*before);
                // What the ended call has kept comes back, whatever was set since.
                if effects.control == Control::ReturnTo(at) {
                    return true;
                }
                // A routine may set the variable for its caller, as it does its result.
                let is_kept = effects.keeps.is_some_and(|locals| story[locals].contains(&variable));
                let earlier = if let Control::Call(to) = effects.control
                    && to != at
                    && !is_kept
                    && setters.contains(&self.routines.of(to))
                {
                    self.routines.returns(self.routines.of(to))
                } else if effects.variable() == Some(variable) {
                    &[]
                } else {
                    std::slice::from_ref(before)
                };
                pending.extend(earlier.iter().filter(|&&at| seen.insert(at)));
            }
        }
        false
    }

    /// A temporary that nothing reads is written to the variable's own cell, which nothing reads either.
    pub fn written(&self, at: Addr, variable: VarId) -> Cell {
        self.web_written.get(&at).copied().unwrap_or(variable.index())
    }
}

/// A web is named by the index of any of its reads.
struct Webs {
    of_reads: UnionFind<usize>,
    writes: HashMap<Addr, usize>,
    unset: Vec<usize>,
}

/// Walks back from each read to its writes, and joins the reads whose walks meet.
fn join_reads(
    story: &Compiled,
    flow: &Flow,
    routines: &Routines,
    entries: &HashSet<Addr>,
    reads: &[(Addr, VarId)],
) -> Webs {
    let (mut webs, mut unset) = (UnionFind::new(reads.len()), Vec::new());
    let (mut walked, mut writes, mut entered) = (HashMap::default(), HashMap::default(), HashMap::default());
    for (read, &(at, variable)) in reads.iter().enumerate() {
        let mut pending = vec![at];
        while let Some(at) = pending.pop() {
            if let Some(other) = walked.insert((at, variable), read) {
                webs.union(read, other);
                continue;
            }
            if entries.contains(&at) {
                unset.push(read);
            }
            for &before in flow.predecessors(at) {
                let (effects, falls_through) = (story.effects(before), before.next() == at);
                let is_answered =
                    effects.is_prompt() && !(falls_through && matches!(effects.control, Control::Menu(_)));
                if effects.variable() == Some(variable) {
                    webs.union(read, *writes.entry(before).or_insert(read));
                } else if let Control::Call(to) = effects.control
                    && to != at
                {
                    let routine = routines.of(to);
                    match entered.insert((routine, variable), read) {
                        Some(other) => _ = webs.union(read, other),
                        None => pending.extend(routines.returns(routine)),
                    }
                } else if !is_answered && effects.control != Control::End {
                    // No temporary outlasts a prompt or an ending.
                    pending.push(before);
                }
            }
        }
    }
    Webs { of_reads: webs, writes, unset }
}

/// A routine is the instructions that lead to one another without entering a call.
struct Routines {
    members: UnionFind<usize>,
    returns: HashMap<usize, Vec<Addr>>,
}

impl Routines {
    fn new(story: &Compiled, flow: &Flow) -> Self {
        let mut members = UnionFind::new(story.ops.len() + 1);
        for (at, effects) in story.all_effects() {
            for &to in flow.successors(at).iter().filter(|&&to| !effects.is_call() || to == at.next()) {
                members.union(at.index(), to.index());
            }
        }
        let mut returns: HashMap<usize, Vec<Addr>> = HashMap::default();
        for (at, _) in story.all_effects().filter(|(_, effects)| effects.control == Control::Return) {
            returns.entry(members.find_mut(at.index())).or_default().push(at);
        }
        Self { members, returns }
    }

    fn of(&self, at: Addr) -> usize {
        self.members.find(at.index())
    }

    fn returns(&self, routine: usize) -> &[Addr] {
        self.returns.get(&routine).map_or(&[], Vec::as_slice)
    }
}
