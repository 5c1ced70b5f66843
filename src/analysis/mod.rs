//! What can be told of a story without playing it. Each result errs on the safe side, so a search may rely on it
//! to merge states: two states that differ only in what is forgotten or folded here play alike.

mod cells;
mod flow;
mod inputs;
mod live;
mod outcomes;
mod shapes;
mod uses;

pub(crate) use flow::Flow;
pub(crate) use inputs::{Input, inputs, mentioned, parts, touched, written};
pub(crate) use live::Live;
pub(crate) use outcomes::Outcomes;
pub(crate) use uses::Uses;

use foldhash::HashMap;

use self::cells::Cells;
use self::shapes::Shapes;
use self::uses::Demands;
use crate::story::{Addr, BlockId, Compiled, Id, Language, List, Op, ThingId, VarId};

pub(crate) use crate::story::Slot;

pub(crate) struct Analysis {
    pub flow: Flow,
    pub live: Live,
    /// The variables that the game is expected to set. Each is undecided until its first read that matters.
    pub is_the_games: List<VarId, bool>,
    cells: Cells,
    /// Where each test leads that always goes one way.
    foregone: HashMap<Addr, Addr>,
    demands: Demands,
}

impl Analysis {
    /// `again` holds the blocks at which the game may begin anew after an ending.
    pub fn new(story: &Compiled, again: &[BlockId]) -> Self {
        let flow = Flow::new(story, again);
        let cells = Cells::new(story, &flow);
        let is_the_games = games_variables(story);
        let shapes = shapes::of_cells(story, &cells, &is_the_games, !again.is_empty());
        let demands = Demands::new(story, &cells, &shapes);
        let foregone = foregone(story, Shapes::new(story, &cells, &shapes));
        let live = Live::new(story, &flow, &foregone, &demands.reads);
        Self { flow, live, is_the_games, cells, foregone, demands }
    }

    /// How the story depends on a variable that is no temporary.
    pub fn uses(&self, variable: VarId) -> &Uses {
        &self.demands.uses[variable.index()]
    }

    /// How the story depends on what this instruction stores in the variable, which may be a temporary.
    pub fn uses_of_stored(&self, at: Addr, variable: VarId) -> &Uses {
        &self.demands.uses[self.cells.written(at, variable)]
    }

    /// Whether any pair of the thing can decide anything.
    pub fn thing_matters(&self, thing: ThingId) -> bool {
        self.demands.things[thing]
    }

    /// What the instruction reads to some effect: to branch, to fail, or to store what matters. Not what it only shows.
    pub fn reads(&self, at: Addr) -> impl Iterator<Item = Slot> {
        let reads = &self.demands.reads;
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
        let mut pending: Vec<Addr> = from.into_iter().collect();
        while let Some(at) = pending.pop() {
            if at.index() >= runs.len() || std::mem::replace(&mut runs[at], true) {
                continue;
            }
            pending.extend(self.foregone.get(&at).map_or(self.flow.successors(at), std::slice::from_ref));
        }
        runs
    }
}

fn foregone(story: &Compiled, mut shapes: Shapes<'_>) -> HashMap<Addr, Addr> {
    let only_way = |(at, op): (Addr, &Op)| {
        let Op::JumpUnless(condition, to) = *op else { return None };
        let shape = shapes.at(at).of(condition);
        match (shape.may_be(true), shape.may_be(false)) {
            (true, false) => Some((at, at.next())),
            (false, true) => Some((at, to)),
            _ => None,
        }
    };
    story.ops.iter().filter_map(only_way).collect()
}

fn games_variables(story: &Compiled) -> List<VarId, bool> {
    let mut is_the_games: List<VarId, bool> = story
        .variables
        .0
        .iter()
        .map(|variable| variable.may_be_the_games && variable.initial == Default::default())
        .collect();
    for &op in &story.ops.0 {
        let in_lua = match op {
            Op::Run(script) if story[script].language == Language::Lua => story[script].variables.as_deref(),
            _ => None,
        };
        for variable in written(story, op).into_iter().chain(in_lua.into_iter().flatten().copied()) {
            is_the_games[variable] = false;
        }
    }
    is_the_games
}
