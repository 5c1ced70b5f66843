//! Works out each cell's [`Demand`], backwards from what decides the course of a story: conditions, and whatever can fail.
//!
//! Why it loses nothing: each step turns a demand on an expression into demands on its operands, such that operands
//! that are alike give results that are alike. Where no such rule is known, the operands are demanded exactly. At the
//! fixed point, two states whose cells are alike take the same branch, and are alike again after any instruction.
//!
//! The demands and the [slice](super::slice) grow together: an instruction is run if it stores what is demanded, a
//! branch is run if it decides whether such an instruction is, and then its condition is demanded.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::cells::Cell;
use super::demand::{Demand, Extent, Test};
use super::slice::{Slice, slice};
use super::walk::{Demands, Read, Walk};
use super::worklist::Worklist;
use super::{Facts, failures};
use crate::story::{
    Addr, Compiled, Control, EventKind, Id, List, Operand, Origin, Out, Outside, Scope, Slot, ThingId, VarId, Write,
};

/// A cell whose demand grows this often is in a circle of copies, and is demanded exactly.
const MOST_CHANGES: u32 = 32;
/// Each round takes time by the size of the story. After so many, nothing is passed over.
const MOST_ROUNDS: usize = 32;

pub(super) struct Dependence {
    /// Its reads are sorted.
    pub demands: Demands,
    pub may_fail: List<Addr, bool>,
    pub is_captured: List<Addr, bool>,
    pub peers: Vec<VarId>,
    pub slice: Slice,
}

impl Dependence {
    pub fn of_all(story: &Compiled, facts: &Facts) -> Self {
        let mut solver = Solver::new(story, facts, false);
        solver.run_the_rest();
        solver.finish()
    }

    pub fn of_slice(story: &Compiled, facts: &Facts, goals: &[Addr], is_watched: &List<Addr, bool>) -> Self {
        let mut solver = Solver::new(story, facts, true);
        for _ in 0..MOST_ROUNDS {
            let mut must_run = solver.must_run();
            goals.iter().for_each(|&goal| must_run[goal] = true);
            solver.found.slice = slice(story, facts, &must_run, is_watched);
            if !solver.run_the_rest() {
                return solver.finish();
            }
        }
        solver.found.slice.0.fill(None);
        solver.run_the_rest();
        solver.finish()
    }
}

struct Solver<'a> {
    story: &'a Compiled,
    facts: &'a Facts,
    found: Dependence,
    is_sliced: bool,
    /// Whether each instruction has made the demands that running it takes.
    is_run: List<Addr, bool>,
    changes: Vec<u32>,
    /// The variables that say who holds a thing, where nothing has yet asked about that thing.
    holders: Vec<(Addr, ThingId, VarId)>,
    /// Where each capture begins, by where it ends.
    captures: HashMap<Addr, Addr>,
}

impl<'a> Solver<'a> {
    fn new(story: &'a Compiled, facts: &'a Facts, is_sliced: bool) -> Self {
        let (cells, nowhere) = (facts.cells.len(), story.ops.0.iter().map(|_| false).collect::<List<_, _>>());
        let found = Dependence {
            demands: Demands {
                of_cells: vec![Demand::default(); cells],
                on_things: story.things.0.iter().map(|_| false).collect(),
                reads: Vec::new(),
                grown: Worklist::new(cells),
            },
            may_fail: nowhere.clone(),
            is_captured: nowhere.clone(),
            peers: Vec::new(),
            slice: story.ops.0.iter().map(|_| None).collect(),
        };
        let (changes, captures) = (vec![0; cells], captures(story));
        let mut solver =
            Self { story, facts, found, is_sliced, is_run: nowhere, changes, holders: Vec::new(), captures };
        for at in solver.reachable().filter(|&at| facts.proven.might_fail[at]) {
            solver.found.may_fail[at] = failures::demand_causes(&mut solver.walk(at, None));
        }
        solver.demand_what_doubles();
        solver.demand_what_leaves();
        solver.settle();
        solver
    }

    fn walk(&mut self, at: Addr, storing: Option<Cell>) -> Walk<'_, 'a> {
        Walk::new(self.story, self.facts, &mut self.found.demands, at, storing)
    }

    /// A text that is put together from two copies of its last value soon passes the limit of its length.
    fn demand_what_doubles(&mut self) {
        let story = self.story;
        let captures = self.captures.iter().filter(|&(&end, _)| self.facts.is_reachable[end]);
        let captures = captures.filter(|&(&end, _)| story.effects(end).variable().is_some());
        for (end, begin) in captures.map(|(&end, &begin)| (end, begin)).collect::<BTreeMap<_, _>>() {
            let Some(variable) = story.effects(end.next()).variable() else { continue };
            let operands = story.ops.within(begin..end).flat_map(|(at, _)| story.operands(at));
            let copies = operands.filter(
                |operand| matches!(*operand, Operand::Appended(expr) if story[expr].variable() == Some(variable)),
            );
            if copies.count() > 1 {
                self.capture(begin, end);
            }
        }
    }

    /// What a save carries over the [border](super::Border).
    fn demand_what_leaves(&mut self) {
        for (variable, demand) in &self.facts.border.demands {
            self.found.demands.of_cells[variable.index()].join(demand);
            self.found.demands.grown.push(variable.index());
        }
        for &(at, slot) in &self.facts.border.reads {
            self.found.demands.reads.push(Read { at, slot, is_carried: false });
            if let Slot::Thing(thing) = slot {
                self.found.demands.on_things[thing] = true;
            }
        }
    }

    fn reachable(&self) -> impl Iterator<Item = Addr> + use<'a> {
        self.facts.is_reachable.iter().filter(|(_, is_reachable)| **is_reachable).map(|(at, _)| at)
    }

    fn finish(mut self) -> Dependence {
        let (story, cells, found) = (self.story, &self.facts.cells, &mut self.found);
        found.demands.reads.sort_unstable();
        found.demands.reads.dedup_by_key(|read| (read.at, read.slot));
        for cell in (0..cells.len()).filter(|&cell| found.demands.of_cells[cell].extent.has_peers()) {
            let variable = || story.effects(*cells.writers[cell].first()?).variable();
            found.peers.extend(if cell < story.variables.len() { Some(VarId::new(cell)) } else { variable() });
        }
        self.found
    }

    /// The instructions that cannot be passed over, wherever they lead.
    fn must_run(&self) -> List<Addr, bool> {
        let (story, facts, found) = (self.story, self.facts, &self.found);
        let effects = || self.reachable().map(|at| story.effects(at));
        let may_skip = effects().any(|it| matches!(it.write, Write::SkipsTo(Some(_))));
        // Once Lua has seeded the generator, each draw decides the next.
        let may_seed = effects().filter_map(|it| it.script()).any(|script| story[script].is_built_in());
        let game_matters =
            facts.game.sets.iter().any(|(id, &is_set)| is_set && found.demands.of_cells[id.index()].matters());
        let must_run = |at: Addr| {
            let effects = story.effects(at);
            let changes_state = match effects.write {
                Write::Nothing | Write::Output(_) => false,
                Write::Variable(variable, origin) => {
                    matches!(origin, Origin::Typing)
                        || found.demands.of_cells[facts.cells.written(at, variable)].matters()
                }
                Write::Put(pair) | Write::Remove(pair) => found.demands.on_things[pair.thing],
                Write::Forget(_) | Write::Offer(_) | Write::Withhold(_) | Write::Seed | Write::SkipsTo(_) => true,
            };
            changes_state
                || self.is_run[at]
                || found.may_fail[at]
                || found.is_captured[at]
                || effects.script().is_some()
                || (may_skip && effects.event.is_some_and(|event| event != EventKind::Output))
                || (may_seed && effects.consults == Some(Outside::Chance))
                || (game_matters && story.hands_over(at))
        };
        story.ops.iter().map(|(at, _)| must_run(at)).collect()
    }

    /// Makes the demands of the instructions that have come into the slice. It tells whether there were any.
    fn run_the_rest(&mut self) -> bool {
        let new: Vec<Addr> =
            self.reachable().filter(|&at| !self.is_run[at] && self.found.slice[at].is_none()).collect();
        for &at in &new {
            // A plain return is in every slice, and must not count as a reason to call its routine.
            self.is_run[at] = self.story.effects(at).control != Control::Return;
            self.run(at);
        }
        self.settle();
        new.iter().any(|&at| self.is_run[at])
    }

    /// What running the instruction demands, even if nothing reads what it stores.
    fn run(&mut self, at: Addr) {
        let (story, facts, is_sliced) = (self.story, self.facts, self.is_sliced);
        let mut walk = Walk::new(story, facts, &mut self.found.demands, at, None);
        // What never fails in play must not fail on a value that a search has folded or forgotten.
        if !facts.proven.might_fail[at] {
            failures::demand_causes(&mut walk);
        }
        for operand in story.operands(at) {
            match operand {
                Operand::Condition(expr) => walk.expr(expr, &Demand::truth()),
                Operand::Whole(variable) => walk.variable(variable, &of_whole(story, facts, at, variable)),
                Operand::Holder(thing, variable) => self.holders.push((at, thing, variable)),
                Operand::Shown(_)
                | Operand::Stored(_)
                | Operand::Spelt(_)
                | Operand::Appended(_)
                | Operand::Seed(_)
                | Operand::Told(_)
                | Operand::Bound(_) => {}
            }
        }
        // The words of an option that cannot fail are not worked out.
        if is_sliced && story.effects(at).offered().is_some() && !self.found.may_fail[at] {
            return;
        }
        // A dead variable keeps a value that it could have. A dead temporary may not, and an operator might refuse that.
        for variable in story.slots_read(at).into_iter().filter_map(Slot::variable) {
            let is_scratch = matches!(story[variable].scope, Scope::Temporary | Scope::Local);
            if is_scratch && (is_sliced || facts.values[facts.cells.read(at, variable)].may_be_a_list()) {
                walk.variable(variable, &Demand::kind());
            }
        }
    }

    /// Carries the demands backwards, to their fixed point.
    fn settle(&mut self) {
        loop {
            while let Some(cell) = self.found.demands.grown.pop() {
                self.changes[cell] += 1;
                if self.changes[cell] > MOST_CHANGES {
                    self.found.demands.of_cells[cell].extent = Extent::Exact;
                }
                self.tell_writers(cell);
            }
            let due: Vec<_> =
                self.holders.extract_if(.., |(_, thing, _)| self.found.demands.on_things[*thing]).collect();
            for (at, _, variable) in due {
                self.walk(at, None).variable(variable, &Demand::exact());
            }
            self.share_among_peers();
            if self.found.demands.grown.is_empty() {
                return;
            }
        }
    }

    /// A value that may have to equal a peer must be tried at all that the peer is tested against.
    fn share_among_peers(&mut self) {
        let Demands { of_cells: demands, grown, .. } = &mut self.found.demands;
        let peers: Vec<Cell> = (0..demands.len()).filter(|&cell| demands[cell].extent.has_peers()).collect();
        let mut shared = Demand::default();
        for &cell in &peers {
            shared.join(&demands[cell]);
        }
        for cell in peers {
            if demands[cell] != shared {
                demands[cell] = shared.clone();
                grown.push(cell);
            }
        }
    }

    /// Hands a cell's demand on to what is stored in it.
    fn tell_writers(&mut self, cell: Cell) {
        let (story, facts, demand) = (self.story, self.facts, &self.found.demands.of_cells[cell]);
        // An exact cell hands on no thresholds, which ends any circle that shifts them.
        let demand = if demand.extent == Extent::Exact {
            let of_kinds = [Test::IsList, Test::IsNoList].into_iter().filter(|it| demand.tests.contains(it));
            Demand { extent: Extent::Exact, ..Demand::of(of_kinds) }
        } else {
            demand.clone()
        };
        // A text is a text, and true, whatever its parts.
        let needs_words = demand.extent != Extent::Tests || demand.tests.iter().any(|test| *test != Test::IsTrue);
        for &at in facts.cells.writers[cell].iter().filter(|&&at| facts.is_reachable[at]) {
            if needs_words && let Some(&begin) = self.captures.get(&at) {
                self.capture(begin, at);
            }
            let mut walk = self.walk(at, Some(cell));
            for operand in story.operands(at) {
                match operand {
                    Operand::Stored(expr) => walk.expr(expr, &demand),
                    Operand::Spelt(expr) if needs_words => walk.expr(expr, &Demand::exact()),
                    Operand::Bound(expr) => walk.expr(expr, &Demand::exact()),
                    Operand::Spelt(_)
                    | Operand::Appended(_)
                    | Operand::Seed(_)
                    | Operand::Told(_)
                    | Operand::Condition(_)
                    | Operand::Shown(_)
                    | Operand::Whole(_)
                    | Operand::Holder(..) => {}
                }
            }
        }
    }

    /// Demands all the output between these two instructions, that of the routines which they call included.
    fn capture(&mut self, begin: Addr, end: Addr) {
        let (story, mut pending, mut seen) = (self.story, vec![(begin, false)], foldhash::HashSet::default());
        if self.found.is_captured[end] {
            return;
        }
        while let Some((at, is_in_call)) = pending.pop() {
            if !seen.insert((at, is_in_call)) {
                continue;
            }
            // A recursion may come to the end and go on, with the outer capture still open.
            for &to in self.facts.successors(at).iter().filter(|_| at != end || is_in_call) {
                pending.push((to, is_in_call || (story.effects(at).is_call() && to != at.next())));
            }
            let is_output = matches!(story.effects(at).write, Write::Output(_)) || story.ends_a_capture(at);
            if is_output && !self.found.is_captured[at] {
                self.found.is_captured[at] = true;
                let mut walk = self.walk(at, None);
                story.operands(at).into_iter().filter_map(Operand::expr).for_each(|it| walk.expr(it, &Demand::exact()));
            }
        }
    }
}

/// A switch asks only which of its names a value is. That is worth spelling out where the game gives the value.
fn of_whole(story: &Compiled, facts: &Facts, at: Addr, variable: VarId) -> Demand {
    if let Control::Switch(_, table) = story.effects(at).control
        && facts.values[facts.cells.read(at, variable)].is_open
    {
        return Demand::of(story[table].keys().map(|&name| Test::IsText(story[name].clone())));
    }
    Demand::exact()
}

/// Captures nest in the code as they do in play.
fn captures(story: &Compiled) -> HashMap<Addr, Addr> {
    let (mut open, mut begins) = (Vec::new(), HashMap::default());
    for (at, effects) in story.all_effects() {
        if let Write::Output(Out::Capture) = effects.write {
            open.push(at);
        } else if story.ends_a_capture(at) {
            begins.extend(open.pop().map(|begin| (at, begin)));
        }
    }
    begins
}
