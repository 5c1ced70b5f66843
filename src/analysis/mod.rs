//! What can be told of a story without playing it. Each result errs on the safe side, so a search may rely on it to
//! merge states: two states that differ only in what is dead, or in values that are alike, play alike.
//!
//! | Step | Gives |
//! | --- | --- |
//! | [`flow`] | the control-flow graph |
//! | [`game`] | the variables that the game sets |
//! | [`cells`] | the places that hold values, with each temporary split into its webs |
//! | [`ranges`] | forwards: the [values](ValueSet) that each cell may have |
//! | [`dependence`] | backwards: [how much](Demand) of each cell's value play depends on, and the [`slice`] that it needs |
//! | [`live`] | backwards: where play depends on it |
//! | [`frames`] | the pending calls that it does not depend on |
//! | [`proven`] | what a search has ruled out since, which narrows the flow of a later slice |
//!
//! Two things are taken on trust: a number from the game is below a billion, and 0 or above a billionth; and no number
//! or text is added to so often that it outgrows its limit.

mod bits;
mod border;
mod cells;
mod demand;
mod dependence;
mod failures;
mod flow;
mod frames;
mod game;
mod interval;
mod live;
mod operators;
mod proven;
mod ranges;
mod size;
mod slice;
mod values;
mod walk;
mod worklist;

use std::ops::Deref;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

pub(crate) use self::border::Border;
use self::cells::Cells;
pub(crate) use self::demand::{Demand, Extent, Test};
use self::dependence::Dependence;
pub(crate) use self::flow::Flow;
pub(crate) use self::frames::{Calls, Frame};
use self::game::Game;
pub(crate) use self::interval::Interval;
pub(crate) use self::live::{Live, is_plain};
pub(crate) use self::proven::Proven;
use self::ranges::Evaluator;
pub(crate) use self::values::{Kinds, ValueSet};
use crate::story::{Addr, BlockId, Compiled, Control, ExprId, Id, List, Slot, ThingId, VarId};

/// How the story is played.
pub(crate) struct Aim<'a> {
    pub starts: &'a [BlockId],
    /// Whether the game may begin at a start again after an ending.
    pub repeats: bool,
    pub has_game: bool,
    pub border: &'a Border,
}

impl Aim<'_> {
    fn entries(&self, story: &Compiled) -> HashSet<Addr> {
        self.starts.iter().map(|&block| story[block].entry).chain(self.border.entries.iter().copied()).collect()
    }
}

/// What holds whatever a search is after.
#[derive(Clone)]
pub(crate) struct Facts {
    pub flow: Rc<Flow>,
    pub game: Rc<Game>,
    pub proven: Proven,
    /// `false` only where no way leads from a start.
    pub is_reachable: List<Addr, bool>,
    border: Border,
    entries: HashSet<Addr>,
    cells: Rc<Cells>,
    values: Rc<[ValueSet]>,
    /// The ways that are left to each branch or switch that never takes some others.
    narrowed: HashMap<Addr, Vec<Addr>>,
}

/// The facts, and what one search depends on.
pub(crate) struct Analysis {
    facts: Rc<Facts>,
    pub live: Live,
    dependence: Dependence,
    is_watched: List<Addr, bool>,
}

impl Facts {
    pub fn new(story: &Compiled, aim: &Aim<'_>) -> Self {
        let (flow, game, entries) =
            (Rc::new(Flow::new(story, aim)), Rc::new(Game::new(story, aim)), aim.entries(story));
        let cells = Rc::new(Cells::new(story, &flow, &entries));
        let (values, proven) = (ranges::of_cells(story, aim, &flow, &cells, &game).into(), Proven::nothing(story));
        let (border, is_reachable, narrowed) = (aim.border.clone(), List::default(), HashMap::default());
        let mut facts = Self { flow, game, proven, is_reachable, border, entries, cells, values, narrowed };
        facts.narrowed = story.ops.iter().filter_map(|(at, _)| Some((at, facts.ways_left(story, at)?))).collect();
        facts.is_reachable = facts.might_run(story, facts.entries.iter().copied());
        facts
    }

    /// The same, without the ways that are proved never to be taken.
    fn knowing(&self, story: &Compiled, proven: &Proven) -> Self {
        let mut facts = Self { proven: proven.clone(), ..self.clone() };
        for (at, _) in
            story.all_effects().filter(|(_, it)| matches!(it.control, Control::Branch(..) | Control::Switch(..)))
        {
            let ways: Vec<Addr> = self.successors(at).iter().copied().filter(|&to| proven.might_go(at, to)).collect();
            if !ways.is_empty() && ways.len() < self.successors(at).len() {
                facts.narrowed.insert(at, ways);
            }
        }
        facts.is_reachable = facts.might_run(story, self.entries.iter().copied());
        facts
    }

    /// All that a variable which is no temporary may ever hold.
    pub fn values_of(&self, variable: VarId) -> &ValueSet {
        &self.values[variable.index()]
    }

    /// Whether this arithmetic in 32 bits may wrap round, short of endless counting.
    pub fn may_wrap(&self, story: &Compiled, at: Addr, expr: ExprId) -> bool {
        self.evaluator(story, at).of(expr).may_wrap()
    }

    /// All that may run between a call of the routine and its return, if it is a function.
    pub fn function_body(&self, story: &Compiled, routine: Addr) -> Option<Vec<Addr>> {
        let (mut body, mut seen, mut done) = (vec![routine], HashSet::from_iter([routine]), 0);
        while let Some(&at) = body.get(done) {
            let effects = Some(story.effects(at)).filter(|&it| is_plain(it) && !it.is_prompt())?;
            body.extend(
                self.successors(at).iter().filter(|&&to| effects.control != Control::Return && seen.insert(to)),
            );
            done += 1;
        }
        Some(body)
    }

    /// Where the instruction may lead, if its values rule out some ways.
    fn ways_left(&self, story: &Compiled, at: Addr) -> Option<Vec<Addr>> {
        let Control::Switch(variable, table) = story.effects(at).control else {
            return self.only_way(story, at).map(|way| vec![way]);
        };
        let values = self.values[self.cells.read(at, variable)].listed().filter(|values| !values.is_empty())?;
        let taken: Vec<Addr> =
            values.iter().map(|value| story[table].get(&story.name_of(value)).copied().unwrap_or(at.next())).collect();
        Some(self.flow.successors(at).iter().copied().filter(|way| taken.contains(way)).collect())
    }

    /// Where the instruction leads, if it is a branch that always goes one way.
    fn only_way(&self, story: &Compiled, at: Addr) -> Option<Addr> {
        if let Control::Branch(condition, otherwise) = story.effects(at).control {
            let condition = self.evaluator(story, at).of(condition);
            let way = if condition.may_be(true) { at.next() } else { otherwise };
            return (condition.may_be(true) != condition.may_be(false) && way.index() < story.ops.len()).then_some(way);
        }
        // Only the writer's own fallback is a way apart from the game's answer. Without one, a value can be scripted.
        let call = story.host_call(at)?;
        match (call.has_fallback, call.unbound?) {
            (true, _) if self.game.exists => None,
            (false, _) if call.result.is_some() => Some(at.next()),
            (_, unbound) => Some(unbound),
        }
    }

    fn evaluator<'a>(&'a self, story: &'a Compiled, at: Addr) -> Evaluator<'a> {
        Evaluator::new(story, &self.cells, &self.values, at)
    }

    /// As [`Flow::successors`], but for the ways that a branch never takes.
    pub fn successors(&self, at: Addr) -> &[Addr] {
        self.narrowed.get(&at).map_or(self.flow.successors(at), Vec::as_slice)
    }

    /// As [`Flow::predecessors`], but for the ways that a branch never takes.
    fn predecessors(&self, at: Addr) -> impl Iterator<Item = Addr> {
        let leads_here = move |before: &Addr| self.narrowed.get(before).is_none_or(|ways| ways.contains(&at));
        self.flow.predecessors(at).iter().copied().filter(leads_here)
    }

    /// Every instruction that might run once play is at one of these. Its pending calls' return points must be among them.
    pub fn might_run(&self, story: &Compiled, from: impl IntoIterator<Item = Addr>) -> List<Addr, bool> {
        flow::closure(story, from.into_iter().collect(), |at, pending| pending.extend(self.successors(at)))
    }

    /// The instructions that may have stored what this one reads in the variable.
    pub fn writers(&self, at: Addr, variable: VarId) -> &[Addr] {
        &self.cells.writers[self.cells.read(at, variable)]
    }
}

impl Deref for Analysis {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

impl Analysis {
    /// For a search that runs every instruction.
    pub fn new(story: &Compiled, aim: &Aim<'_>) -> Self {
        let facts = Rc::new(Facts::new(story, aim));
        let dependence = Dependence::of_all(story, &facts);
        Self::with(story, facts, dependence, story.ops.0.iter().map(|_| true).collect())
    }

    /// For a search that follows [`Analysis::passes_to`]. It runs the `goals`, and learns whether play comes to each
    /// instruction that `is_watched`.
    pub fn sliced(
        &self,
        story: &Compiled,
        goals: &[Addr],
        is_watched: List<Addr, bool>,
        proven: Option<&Proven>,
    ) -> Self {
        let facts = proven.map_or_else(|| self.facts.clone(), |proven| Rc::new(self.facts.knowing(story, proven)));
        let dependence = Dependence::of_slice(story, &facts, goals, &is_watched);
        Self::with(story, facts, dependence, is_watched)
    }

    fn with(story: &Compiled, facts: Rc<Facts>, dependence: Dependence, is_watched: List<Addr, bool>) -> Self {
        let live = Live::new(story, &facts, &dependence.demands.reads);
        Self { facts, live, dependence, is_watched }
    }

    /// Where each slot is live, by only some of the reads.
    pub fn live_for(&self, story: &Compiled, counts: impl Fn(Addr, Slot) -> bool) -> Live {
        let reads: Vec<_> =
            self.dependence.demands.reads.iter().copied().filter(|read| counts(read.at, read.slot)).collect();
        Live::new(story, self, &reads)
    }

    /// Whether a search must learn if play comes to the instruction.
    pub fn is_watched(&self, at: Addr) -> bool {
        self.is_watched[at]
    }

    /// Where to go on, if the instruction lies outside the slice and so must not be run.
    pub fn passes_to(&self, at: Addr) -> Option<Addr> {
        self.dependence.slice[at]
    }

    /// These instructions, and those that play may run where a search passes over one of them.
    pub fn with_what_is_passed(&self, story: &Compiled, reached: &List<Addr, bool>) -> List<Addr, bool> {
        let reached = reached.iter().filter(|(_, is_reached)| **is_reached).map(|(at, _)| at);
        flow::closure(story, reached.collect(), |at, pending| {
            if self.passes_to(at).is_some() {
                pending.extend(self.successors(at));
            }
        })
    }

    /// How play depends on a variable that is no temporary.
    pub fn demand(&self, variable: VarId) -> &Demand {
        &self.dependence.demands.of_cells[variable.index()]
    }

    /// How play depends on what this instruction stores in the variable, which may be a temporary.
    pub fn demand_on_stored(&self, at: Addr, variable: VarId) -> &Demand {
        &self.dependence.demands.of_cells[self.cells.written(at, variable)]
    }

    /// Whether any pair of the thing can decide anything.
    pub fn thing_matters(&self, thing: ThingId) -> bool {
        self.dependence.demands.on_things[thing]
    }

    /// Whether working out the instruction's expressions may fail.
    pub fn may_fail(&self, at: Addr) -> bool {
        self.dependence.may_fail[at]
    }

    /// Whether what the instruction does to the output may end up in a text that play depends on.
    pub fn is_captured(&self, at: Addr) -> bool {
        self.dependence.is_captured[at]
    }

    /// The variables that may hold a value from the game which is compared with another such.
    pub fn peers(&self) -> &[VarId] {
        &self.dependence.peers
    }

    /// What the instruction reads to some effect: to branch, to fail, or to store what matters. Not what it only shows.
    pub fn reads(&self, at: Addr) -> impl Iterator<Item = Slot> {
        let reads = &self.dependence.demands.reads;
        let from = reads.partition_point(|read| read.at < at);
        reads[from..].iter().take_while(move |read| read.at == at).map(|read| read.slot)
    }
}
