//! One search, at one [precision](super::precision).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::encoding::Layout;
use super::faults::{Doubt, Explored};
use super::graph::{EventKind, Gap, Graph};
use super::paths::Pathfinder;
use super::reach::{Reach, Reachable};
use super::replay::Replayer;
use super::sets::{Set, Sets};
use super::traps;
use crate::analysis::Analysis;
use crate::check::limits::Budget;
use crate::check::survey::{Question, Survey};
use crate::story::{Addr, Compiled, List, Scope, VarId};

pub(super) struct Round {
    pub graph: Graph,
    layout: Layout,
    pub reachable: Reachable,
    /// What play can reach without passing a goal.
    before_goals: Reachable,
    /// Whether the budget lasted until nothing more was reachable.
    pub is_closed: bool,
}

impl Round {
    pub fn explore(graph: Graph, layout: Layout, goals: &[Addr], sets: &Sets<'_>) -> Self {
        let (reach, mut reachable) = (Reach::new(&graph, sets), Reachable::starts(&graph));
        reach.forward(&mut reachable, |edge| !goals.contains(&graph.nodes[edge.from].addr));
        let before_goals = reachable.clone();
        if !goals.is_empty() {
            reach.forward(&mut reachable, |_| true);
        }
        Self { graph, layout, reachable, before_goals, is_closed: sets.budget.check().is_ok() }
    }

    /// The gaps that play may come to, each with its node.
    pub fn gaps(&self, sets: &Sets<'_>) -> Vec<(usize, &Gap)> {
        let mut gaps = Vec::new();
        for (node, event) in self.graph.events() {
            if let EventKind::Open(gap) = &event.kind
                && sets.overlap(&event.when, &self.reachable.possible[node])
            {
                gaps.push((node, gap));
            }
        }
        gaps
    }

    /// For each instruction, `false` only if it is proved never to run.
    pub fn might_run(&self, story: &Compiled, analysis: &Analysis, sets: &Sets<'_>) -> List<Addr, bool> {
        let (may_reach, _) = self.observe(story, &self.reachable.possible, sets);
        let beyond = self.gaps(sets).into_iter().flat_map(|(node, _)| self.graph.nodes[node].continuations.clone());
        let (passed, beyond) = (analysis.with_what_is_passed(story, &may_reach), analysis.might_run(story, beyond));
        let is_proof = self.is_closed && sets.budget.check().is_ok();
        passed.0.iter().zip(&beyond.0).map(|(passed, beyond)| passed | beyond | !is_proof).collect()
    }

    /// What it has found, and whether wider ranges might settle more. Once the budget of `sets` has run out, `overtime`
    /// pays for telling what is known.
    pub fn survey<'q>(
        self,
        question: &'q Question<'q>,
        analysis: &Rc<Analysis>,
        sets: &Sets<'_>,
        overtime: &Budget<'_>,
    ) -> (Survey<'q>, bool) {
        let (story, late) = (question.story, &Sets::new(overtime));
        let gaps = self.gaps(late);
        let (reached, endings) = self.observe(story, &self.reachable.sure, late);
        let (may_reach, may_end) = self.observe(story, &self.reachable.possible, late);
        let might_run = self.might_run(story, analysis, late);
        let is_vague = gaps.iter().any(|(_, gap)| matches!(gap, Gap::Vague));
        let is_blurred = is_vague || (&reached, &endings) != (&may_reach, &may_end);
        let (is_whole, culprits) = (gaps.is_empty(), self.culprits(story, &gaps));

        let Round { graph, reachable: Reachable { sure, possible, count }, before_goals, is_closed, .. } = self;
        let (paths, replayer) = (Pathfinder::new(sure), Replayer::new(question, analysis.clone()));
        let mut explored = Explored { graph, possible: is_closed.then_some(possible), paths, replayer };
        let (mut faults, mut traps) = (Vec::new(), Vec::new());
        let doubts = [
            explored.faults(&mut faults, if sets.budget.check().is_ok() { sets } else { late }),
            traps::find(question, &mut explored, &before_goals, &mut traps, sets),
        ];
        let complete = is_whole && !is_blurred && doubts == [Ok(Doubt::None); 2] && overtime.check().is_ok();
        let (endings, routes) = (endings.into_iter().collect(), Box::new(explored));
        let survey = Survey { complete, states: count, reached, might_run, endings, faults, traps, culprits, routes };
        (survey, is_blurred || doubts.contains(&Ok(Doubt::Blurred)))
    }

    /// The instructions that these states run, and those at which they end the story.
    fn observe(&self, story: &Compiled, states: &[Set], sets: &Sets<'_>) -> (List<Addr, bool>, BTreeSet<Addr>) {
        let (mut reached, mut endings): (List<Addr, bool>, _) =
            (story.ops.0.iter().map(|_| false).collect(), BTreeSet::new());
        for (node, event) in self.graph.events() {
            let happens = || sets.overlap(&event.when, &states[node]) && sets.budget.check().is_ok();
            match event.kind {
                EventKind::Runs(ref all) if all.iter().any(|&at| !reached[at]) && happens() => {
                    all.iter().for_each(|&at| reached[at] = true)
                }
                EventKind::Ends(at) if !endings.contains(&at) && happens() => _ = endings.insert(at),
                EventKind::Runs(_)
                | EventKind::Ends(_)
                | EventKind::Fails(_)
                | EventKind::MayFail(_)
                | EventKind::RuledOut
                | EventKind::Open(_) => {}
            }
        }
        (reached, endings)
    }

    /// The writer's variables that have outgrown their bits, and then those that take the most nodes of the diagrams.
    fn culprits(&self, story: &Compiled, gaps: &[(usize, &Gap)]) -> Vec<VarId> {
        let mut ranks: BTreeMap<VarId, (bool, usize)> = BTreeMap::new();
        for (_, gap) in gaps {
            if let Gap::Outgrows(field, _) = gap {
                ranks.extend(field.variable().map(|variable| (variable, (true, 0))));
            }
        }
        for bit in self.reachable.possible.iter().flat_map(Set::tested_bits) {
            if let Some(variable) = self.layout.field_of(bit).variable() {
                ranks.entry(variable).or_default().1 += 1;
            }
        }
        let mut culprits: Vec<VarId> = ranks.keys().copied().filter(|&id| story[id].scope == Scope::Story).collect();
        culprits.sort_by_key(|variable| Reverse(ranks[variable]));
        culprits
    }
}
