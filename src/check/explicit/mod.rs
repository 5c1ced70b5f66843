//! The search that lists states one by one, nearest first, by playing every move on the real machine.

mod cursor;
mod graph;
mod moves;
mod player;
mod routes;
mod verdict;
mod world;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashMap;

use self::graph::{Graph, Kind, NodeId};
use self::player::{Landing, Player};
use super::limits::{Budget, Held};
use super::survey::Question;
use crate::analysis::Analysis;
use crate::source::{Fault, Span};
use crate::story::{Addr, Id, List};

/// How much work is done between two questions to the budget: about a millisecond's.
const WORK_BETWEEN_ASKING: u64 = 50_000;

/// One move: how many inputs are behind once it is made, its state, and its index there. Nearer ones sort first.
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
    /// In instructions, with a charge for each move.
    pub work: Option<u64>,
    /// Once a goal is reached; or with no goals, an ending.
    pub way_out: bool,
}

pub(super) struct Explorer<'a> {
    player: Player<'a>,
    graph: Graph,
    /// The states within a turn. They come before the next prompt, since they cost no input.
    forks: VecDeque<NodeId>,
    /// All prompts before this have been tried.
    next_prompt: NodeId,
    tried: u32,
    first_to_run: List<Addr, Option<Step>>,
    endings: BTreeMap<Addr, Step>,
    faults: HashMap<(Span, &'static str), (Fault, Step)>,
    has_won: bool,
    held: Option<Held>,
    /// The instructions whose outcomes could only be sampled.
    pub doubts: BTreeSet<Addr>,
}

impl<'a> Explorer<'a> {
    pub fn new(question: &'a Question<'a>, analysis: &'a Analysis) -> Self {
        let (mut player, mut graph, mut forks) = (Player::new(question, analysis), Graph::default(), VecDeque::new());
        for &start in question.starts {
            player.pack_start(start);
            if let (id, true) = graph.add(&player.key, Kind::Start, None) {
                forks.push_back(id);
            }
        }
        Self {
            player,
            graph,
            forks,
            next_prompt: 0,
            tried: 0,
            first_to_run: question.story.ops.0.iter().map(|_| None).collect(),
            endings: BTreeMap::new(),
            faults: HashMap::default(),
            has_won: false,
            held: None,
            doubts: BTreeSet::new(),
        }
    }

    /// Lets the host skip ahead, which no route can repeat.
    pub fn with_skips(mut self) -> Self {
        self.player.skips = true;
        self
    }

    pub fn states(&self) -> usize {
        self.graph.nodes.len()
    }

    pub fn bytes(&self) -> usize {
        self.graph.bytes() + self.player.cursor.bytes() + self.player.analysis.live.bytes()
    }

    pub fn reached(&self) -> &List<Addr, bool> {
        &self.player.reached
    }

    pub fn has_way_out(&self) -> bool {
        if self.player.question.goals.is_empty() { !self.endings.is_empty() } else { self.has_won }
    }

    /// Goes on from where it last stopped. It is `true` once no state is left to try.
    pub fn explore(&mut self, budget: &Budget<'_>, until: Until) -> bool {
        let mut asked_at = self.player.work;
        while let Some(from) = self.next_to_try() {
            let is_enough = until.states.is_some_and(|most| self.states() > most)
                || until.work.is_some_and(|most| self.player.work > most)
                || (until.way_out && self.has_way_out());
            if is_enough || self.graph.is_full() {
                return false;
            }
            self.player.open(self.graph.key(from), self.graph[from].kind);
            while let Some((index, landing)) = self.player.play_next() {
                self.record(Step { order: self.tried, from, index: index as u32 }, landing);
                if self.player.work - asked_at > WORK_BETWEEN_ASKING {
                    self.held = Some(budget.hold(self.bytes()));
                    budget.note_states(self.states() as f64);
                    if budget.spend(self.player.work - std::mem::replace(&mut asked_at, self.player.work)).is_err() {
                        return false;
                    }
                }
            }
            self.graph[from].is_open = self.player.doubt.is_some();
            self.doubts.extend(self.player.doubt);
            self.tried += 1;
            if self.graph[from].kind.is_within_a_turn() { _ = self.forks.pop_front() } else { self.next_prompt += 1 }
        }
        true
    }

    fn next_to_try(&mut self) -> Option<NodeId> {
        self.forks.front().copied().or_else(|| {
            while self.graph.nodes.get(self.next_prompt as usize)?.kind.is_within_a_turn() {
                self.next_prompt += 1;
            }
            Some(self.next_prompt)
        })
    }

    #[inline]
    fn record(&mut self, step: Step, landing: Landing) {
        let (player, from) = (&self.player, step.from);
        player.ran.iter().for_each(|&at| self.first_to_run[at] = Some(step));
        let (has_won, stops) = (
            player.cursor.has_won,
            !matches!(landing, Landing::Same | Landing::State(Kind::Fork | Kind::Pause | Kind::Prompt)),
        );
        self.has_won |= has_won;
        let node = &mut self.graph[from];
        node.stops |= stops;
        node.gets_out |= has_won || (stops && player.question.goals.is_empty());
        if let Landing::End | Landing::State(Kind::Ended) = landing {
            self.endings.entry(player.cursor.core.next).or_insert(step);
        }
        match landing {
            Landing::State(kind) => {
                let (id, is_new) = self.graph.add(&player.key, kind, Some(from));
                if is_new {
                    self.graph[id].gets_out = has_won;
                    self.forks.extend(kind.is_within_a_turn().then_some(id));
                }
            }
            Landing::Fault(fault) => _ = self.faults.entry((fault.span, fault.code)).or_insert((*fault, step)),
            Landing::Same | Landing::End => {}
        }
    }

    /// Every instruction that has run, or that might from a state whose moves have not all been tried.
    pub fn might_run(&self) -> List<Addr, bool> {
        let story = self.player.story;
        let (mut is_source, mut core) = (vec![false; story.ops.len() + 1], Default::default());
        for id in (0..self.states() as NodeId).filter(|&id| self.graph[id].is_open) {
            cursor::unpack_place(self.graph.key(id), &mut core);
            let returns = core.calls.iter().map(|call| call.next());
            let skip = core.skips_to.map(|block| story[block].start);
            returns.chain(skip).chain([core.next]).for_each(|at| is_source[at.index()] = true);
        }
        let sources = (0..story.ops.len()).filter(|&index| is_source[index]).map(Addr::new);
        let might = self.player.analysis.might_run(story, sources);
        might.0.iter().zip(&self.player.reached.0).map(|(might, has)| might | has).collect()
    }
}
