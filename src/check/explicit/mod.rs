//! Explicit-state model checking: a breadth-first search that lists the states one by one.
//!
//! States within a turn cost no input, so they come before the next prompt. States that the host has skipped to come last
//! of all, so a route skips only where it must.

mod graph;
mod routes;
mod states;
mod table;
mod verdict;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use foldhash::HashMap;

use self::graph::Graph;
pub(super) use self::graph::NodeId;
use super::limits::{Budget, Held};
use super::model::{Kind, Landing, Player, endless};
use super::survey::Question;
use crate::analysis::Analysis;
use crate::machine::MOST_STEPS;
use crate::source::{Fault, Span};
use crate::story::{Addr, List, Outside, Write};

const WORK_BETWEEN_ACCOUNTS: u64 = 1024;

/// One move: how many states were tried before its own, that state, and its index there. Nearer ones sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    order: u32,
    from: NodeId,
    index: u32,
}

/// When the search may stop although states are left.
#[derive(Clone, Copy, Default)]
pub(super) struct Until {
    pub states: Option<usize>,
    /// Once a goal is reached; or with no goals, an ending.
    pub way_out: bool,
}

pub(super) struct Explorer<'a> {
    player: Player<'a>,
    graph: Graph,
    /// The origin of each of the first states, and the state of each origin that there was time for.
    starts: Vec<usize>,
    roots: Vec<Option<NodeId>>,
    frontier: Frontier,
    tried: u32,
    first_to_run: List<Addr, Option<Step>>,
    endings: BTreeMap<Addr, Step>,
    faults: HashMap<(Span, &'static str), (Fault, Step)>,
    has_won: bool,
    /// What finding routes may spend.
    overtime: Budget<'a>,
    held: Held,
    /// The work at which that is next brought up to date.
    next_account: u64,
    /// The instructions at which not all that can happen was tried.
    pub doubts: BTreeSet<Addr>,
}

/// The states that are yet to be tried.
#[derive(Default)]
struct Frontier {
    /// Each with the steps that its turn has taken so far.
    within_turns: VecDeque<(NodeId, u32)>,
    /// Prompts are tried in the order of their ids, and all before this have been.
    next_prompt: NodeId,
    skipped_to: VecDeque<NodeId>,
}

impl<'a> Explorer<'a> {
    pub fn new(question: &'a Question<'a>, analysis: Rc<Analysis>, budget: &Budget<'a>) -> Self {
        let mut explorer = Self {
            player: Player::new(question, analysis),
            graph: Graph::default(),
            starts: Vec::new(),
            roots: Vec::new(),
            frontier: Frontier::default(),
            tried: 0,
            first_to_run: question.story.ops.0.iter().map(|_| None).collect(),
            endings: BTreeMap::new(),
            faults: HashMap::default(),
            has_won: false,
            overtime: budget.overtime(),
            held: budget.hold(0),
            next_account: 0,
            doubts: BTreeSet::new(),
        };
        for origin in 0..question.origins() {
            let key = match question.saves {
                None => Some(explorer.player.start(question.starts[origin])),
                Some(_) if origin > 0 && budget.poll().is_err() => break,
                Some(_) => explorer.player.resume(origin),
            };
            let root = key.map(|key| explorer.graph.add(key, None));
            if let Some((id, true)) = root {
                explorer.frontier.within_turns.push_back((id, 0));
                explorer.starts.push(origin);
            }
            explorer.roots.push(root.map(|(id, _)| id));
            explorer.held.resize(explorer.graph.bytes());
        }
        explorer
    }

    pub fn states(&self) -> usize {
        self.graph.nodes.len()
    }

    pub fn bytes(&self) -> usize {
        let frontier = 8 * self.frontier.within_turns.capacity();
        self.graph.bytes() + frontier + self.player.cursor.bytes() + self.player.analysis.live.bytes()
    }

    /// The instructions that are known to run. Those that were passed over on the way may be missing.
    pub fn reached(&self) -> &List<Addr, bool> {
        &self.player.reached
    }

    pub fn has_way_out(&self) -> bool {
        if self.player.question.goals.is_empty() { !self.endings.is_empty() } else { self.has_won }
    }

    /// Goes on from where it last stopped. It is `true` once no state is left to try.
    pub fn explore(&mut self, budget: &Budget<'_>, until: Until) -> bool {
        while let Some((from, steps)) = self.next_to_try() {
            let is_enough =
                until.states.is_some_and(|most| self.states() > most) || (until.way_out && self.has_way_out());
            if is_enough || self.graph.is_full() || !self.try_state(from, steps, budget) {
                self.graph.catch_up();
                self.give_account(budget);
                return false;
            }
            self.tried += 1;
            match self.graph[from].kind.is_within_a_turn() {
                true => _ = self.frontier.within_turns.pop_front(),
                false => self.frontier.next_prompt += 1,
            }
        }
        self.give_account(budget);
        // All outcomes of each draw were tried, but a seed may rule out the very ones that lead to an ending.
        let (story, analysis) = (self.player.story, &self.player.analysis);
        let decides = |at: Addr| self.player.reached[at] && analysis.passes_to(at).is_none();
        if story.all_effects().any(|(at, effects)| effects.consults == Some(Outside::Chance) && decides(at)) {
            self.doubts.extend(self.player.seeded_at);
        }
        true
    }

    fn give_account(&mut self, budget: &Budget<'_>) {
        self.held.resize(self.bytes());
        budget.note_states(self.states() as f64);
        self.next_account = budget.work() + WORK_BETWEEN_ACCOUNTS;
    }

    fn next_to_try(&mut self) -> Option<(NodeId, u32)> {
        let frontier = &mut self.frontier;
        if frontier.within_turns.is_empty() {
            loop {
                if frontier.next_prompt as usize == self.graph.nodes.len() {
                    self.graph.catch_up();
                }
                let Some(node) = self.graph.nodes.get(frontier.next_prompt as usize) else { break };
                if !node.kind.is_within_a_turn() {
                    return Some((frontier.next_prompt, 0));
                }
                frontier.next_prompt += 1;
            }
            frontier.within_turns.extend(frontier.skipped_to.drain(..).map(|id| (id, 0)));
        }
        frontier.within_turns.front().copied()
    }

    /// Plays each move of the state, unless the budget runs out first.
    fn try_state(&mut self, from: NodeId, steps: u32, budget: &Budget<'_>) -> bool {
        self.player.open(self.graph.key(from));
        let mut index = 0;
        while index < self.player.moves.len() {
            if budget.work() >= self.next_account {
                self.give_account(budget);
            }
            let step = Step { order: self.tried, from, index: index as u32 };
            let landing = self.player.play(index, budget);
            self.player.ran.iter().for_each(|&at| self.first_to_run[at] = Some(step));
            if let Landing::Cut = landing {
                return false;
            }
            self.record(step, landing, u64::from(steps) + self.player.steps);
            index += 1;
        }
        self.graph[from].is_open = self.player.moves.doubt.is_some();
        self.doubts.extend(self.player.moves.doubt);
        true
    }

    #[inline]
    fn record(&mut self, step: Step, mut landing: Landing, steps: u64) {
        let (story, at, has_won) = (self.player.story, self.player.cursor.core.next, self.player.cursor.has_won);
        // Play gives up on so long a turn. A shorter way to the same state would have gone further, if there is one.
        if steps > MOST_STEPS && matches!(landing, Landing::State(Kind::Fork | Kind::Pause)) && self.is_new_state() {
            landing = Landing::Fault(Box::new(endless(story, at)));
            self.player.moves.doubt = Some(at);
        }
        let is_ending = matches!(landing, Landing::End | Landing::State(Kind::Ended));
        let stops = is_ending || matches!(landing, Landing::Fault(_));
        let node = &mut self.graph[step.from];
        node.stops |= stops;
        node.ends |= is_ending;
        node.gets_out |= has_won || (stops && self.player.question.goals.is_empty());
        self.has_won |= has_won;
        if is_ending {
            self.endings.entry(at).or_insert(step);
        }
        match landing {
            Landing::State(Kind::Prompt | Kind::Ended) => self.graph.add_soon(&self.player.key, step.from, has_won),
            Landing::State(kind) => {
                let (id, true) = self.graph.add(&self.player.key, Some(step.from)) else { return };
                self.graph[id].gets_out = has_won;
                match kind == Kind::Skipped {
                    true => self.frontier.skipped_to.push_back(id),
                    false => self.frontier.within_turns.push_back((id, steps as u32)),
                }
            }
            Landing::Fault(fault) => _ = self.faults.entry((fault.span, fault.code)).or_insert((*fault, step)),
            Landing::Same | Landing::End | Landing::Cut => {}
        }
    }

    fn is_new_state(&self) -> bool {
        self.graph.find(&self.player.key).is_none()
    }

    /// Every instruction that has run, or that might from a state whose moves have not all been tried.
    pub fn might_run(&mut self) -> List<Addr, bool> {
        let (story, analysis) = (self.player.story, self.player.analysis.clone());
        let mut sources = foldhash::HashSet::default();
        for id in (0..self.states() as NodeId).filter(|&id| self.graph[id].is_open) {
            if self.overtime.spend(8).is_err() {
                return analysis.is_reachable.clone();
            }
            sources.extend(self.player.cursor.continuations_of(self.graph.key(id)));
        }
        // A label to skip to gets the benefit of the doubt, even if no event comes at which a host could skip.
        for (_, effects) in story.all_effects().filter(|&(at, _)| self.player.reached[at]) {
            if let Write::SkipsTo(Some(block)) = effects.write
                && !self.player.reached[story[block].start]
            {
                sources.insert(story[block].start);
            }
        }
        let ahead = analysis.might_run(story, sources);
        let behind = analysis.with_what_is_passed(story, &self.player.reached);
        ahead.0.iter().zip(&behind.0).map(|(ahead, behind)| ahead | behind).collect()
    }
}
