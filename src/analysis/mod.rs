//! What can be told of a story without playing it. Each result errs on the safe side, so a search may rely on it to
//! merge states: two states that differ only in what is dead, or in values that are alike, play alike.
//!
//! | Step | Gives |
//! | --- | --- |
//! | [`flow`] | the control-flow graph |
//! | [`cells`] | the places that hold values, with each temporary split into its webs |
//! | [`ranges`] | forwards: the [values](ValueSet) that each cell may have |
//! | [`dependence`] | backwards: [how much](Demand) of each cell's value play depends on |
//! | [`live`] | backwards: where play depends on it |
//!
//! Two things are taken on trust: a number from the game is below a billion, and nothing is counted up so often that it
//! overflows.

mod bits;
mod cells;
mod demand;
mod dependence;
mod flow;
mod interval;
mod live;
mod ranges;
mod values;
mod worklist;

use foldhash::HashMap;

use self::cells::Cells;
pub(crate) use self::demand::{Demand, Extent, Test};
use self::dependence::Dependence;
pub(crate) use self::flow::Flow;
pub(crate) use self::interval::Interval;
pub(crate) use self::live::Live;
use self::ranges::Evaluator;
pub(crate) use self::values::ValueSet;
use crate::story::{Addr, BlockId, Compiled, Control, Id, Language, List, Slot, ThingId, Value, VarId};

pub(crate) struct Analysis {
    pub flow: Flow,
    pub live: Live,
    /// The variables that the game is expected to set. Each is undecided until its first read that matters.
    pub is_the_games: List<VarId, bool>,
    cells: Cells,
    /// Where each branch leads whose condition is constant.
    foregone: HashMap<Addr, Addr>,
    dependence: Dependence,
}

impl Analysis {
    /// `again` holds the blocks at which the game may begin anew after an ending.
    pub fn new(story: &Compiled, again: &[BlockId]) -> Self {
        let flow = Flow::new(story, again);
        let cells = Cells::new(story, &flow);
        let is_the_games = games_variables(story);
        let values = ranges::of_cells(story, &cells, &is_the_games, !again.is_empty());
        let dependence = Dependence::new(story, &cells, &values);
        let foregone = foregone_branches(story, &cells, &values);
        let live = Live::new(story, &flow, &foregone, &dependence.reads);
        Self { flow, live, is_the_games, cells, foregone, dependence }
    }

    /// How play depends on a variable that is no temporary.
    pub fn demand(&self, variable: VarId) -> &Demand {
        &self.dependence.of_cells[variable.index()]
    }

    /// How play depends on what this instruction stores in the variable, which may be a temporary.
    pub fn demand_on_stored(&self, at: Addr, variable: VarId) -> &Demand {
        &self.dependence.of_cells[self.cells.written(at, variable)]
    }

    /// Whether any pair of the thing can decide anything.
    pub fn thing_matters(&self, thing: ThingId) -> bool {
        self.dependence.on_things[thing]
    }

    /// What the instruction reads to some effect: to branch, to fail, or to store what matters. Not what it only shows.
    pub fn reads(&self, at: Addr) -> impl Iterator<Item = Slot> {
        let reads = &self.dependence.reads;
        let from = reads.partition_point(|read| read.at < at);
        reads[from..].iter().take_while(move |read| read.at == at).map(|read| read.slot)
    }

    /// The instructions that may have stored what this one reads in the variable.
    pub fn writers(&self, at: Addr, variable: VarId) -> &[Addr] {
        &self.cells.writers[self.cells.read(at, variable)]
    }

    /// Every instruction that might run once play is at one of these. Its pending calls' return points must be among them.
    pub fn might_run(&self, story: &Compiled, from: impl IntoIterator<Item = Addr>) -> List<Addr, bool> {
        let mut runs: List<Addr, bool> = story.ops.0.iter().map(|_| false).collect();
        let mut pending: Vec<Addr> = from.into_iter().filter(|at| at.index() < runs.len()).collect();
        while let Some(at) = pending.pop() {
            if !runs[at] {
                runs[at] = true;
                pending.extend(self.foregone.get(&at).map_or(self.flow.successors(at), std::slice::from_ref));
            }
        }
        runs
    }
}

fn foregone_branches(story: &Compiled, cells: &Cells, values: &[ValueSet]) -> HashMap<Addr, Addr> {
    let mut only_ways = HashMap::default();
    for (at, effects) in story.all_effects() {
        let Control::Branch(condition, otherwise) = effects.control else { continue };
        let condition = Evaluator::new(story, cells, values, at).of(condition);
        if condition.may_be(true) != condition.may_be(false) {
            only_ways.insert(at, if condition.may_be(true) { at.next() } else { otherwise });
        }
    }
    only_ways
}

/// Those that a format says may be the game's, and that nothing in the story sets.
fn games_variables(story: &Compiled) -> List<VarId, bool> {
    let mut is_the_games: List<VarId, bool> =
        story.variables.0.iter().map(|it| it.may_be_the_games && it.initial == Value::Null).collect();
    for (_, effects) in story.all_effects() {
        let lua = effects.script().map(|script| &story[script]).filter(|script| script.language == Language::Lua);
        for &variable in effects.variable().iter().chain(lua.iter().flat_map(|it| it.variables.iter().flatten())) {
            is_the_games[variable] = false;
        }
    }
    is_the_games
}
