//! Localisation: a variable or a mark gets bits only on its way to the few instructions that are to read it exactly. Elsewhere it
//! is known if it is a constant, and [untracked](super::term::Missing::Untracked) if not. So is what the game sets, and
//! each draw once there is a seed.
//!
//! Why that claims nothing false: an untracked value stands for every value. A branch on one follows a *guess*, a bit
//! that is set anew in both ways on each arrival at its node, and an instruction that can fail on one is taken to.
//! So the graph has every run of the story, and what it cannot reach is never reached. A state that leads to an ending
//! however the guesses fall does so in play, where the real values are one way for them to fall.

use petgraph::graph::DiGraph;

use crate::analysis::{Analysis, Live};
use crate::story::{Addr, Compiled, Control, Effects, Id, List, Operand, Slot, VarId, Write};

pub(super) struct Abstraction {
    is_exact_reader: List<Addr, bool>,
    /// Where each slot is live for those.
    pub tracked: Live,
    /// If so, chance is not free, and no outcome of a draw can be counted on.
    pub is_seeded: bool,
}

impl Abstraction {
    /// Tracks only what no guess can stand in for: names that are looked up, and whatever ends a recursion.
    pub fn coarsest(story: &Compiled, analysis: &Analysis) -> Self {
        let run =
            || story.all_effects().filter(|&(at, _)| analysis.is_reachable[at] && analysis.passes_to(at).is_none());
        let looks_up = |at| story.operands(at).into_iter().any(|it| Operand::variable(it).is_some());
        let recurs = in_recursions(story, analysis);
        let needed = run().filter(|&(at, Effects { control, .. })| {
            (recurs[at] && matches!(control, Control::Branch(..)))
                || matches!(control, Control::Command(_))
                || looks_up(at)
        });
        let is_exact_reader = story.ops.0.iter().map(|_| false).collect();
        let mut abstraction = Self {
            tracked: analysis.live_for(story, &is_exact_reader),
            is_exact_reader,
            is_seeded: run().any(|(_, effects)| matches!(effects.write, Write::Seed)),
        };
        abstraction.track_reads(needed.map(|(at, _)| at).collect(), story, analysis);
        abstraction
    }

    /// Tracks what these instructions read, and all that is worked into that. It tells whether any of it is new.
    pub fn track_reads(&mut self, mut readers: Vec<Addr>, story: &Compiled, analysis: &Analysis) -> bool {
        let calls = story.all_effects().filter(|(_, effects)| effects.is_call());
        let (return_points, mut has_grown): (Vec<Addr>, _) = (calls.map(|(at, _)| at.next()).collect(), false);
        loop {
            readers.retain(|&at| !self.is_exact_reader[at] && analysis.reads(at).next().is_some());
            if readers.is_empty() {
                return has_grown;
            }
            readers.drain(..).for_each(|at| self.is_exact_reader[at] = true);
            (self.tracked, has_grown) = (analysis.live_for(story, &self.is_exact_reader), true);
            let is_handed_back: List<VarId, bool> = story
                .variables
                .iter()
                .map(|(id, _)| self.tracked.has_at_any(&return_points, Slot::Variable(id)))
                .collect();
            for (at, effects) in story.all_effects() {
                let is_needed = |id| is_handed_back[id] || self.tracked.has(at.next(), Slot::Variable(id));
                readers.extend(effects.variable().is_some_and(is_needed).then_some(at));
            }
        }
    }
}

/// The instructions that lie on a cycle through a call or a fork, with no input on the way.
fn in_recursions(story: &Compiled, analysis: &Analysis) -> List<Addr, bool> {
    let mut code = DiGraph::<(), ()>::new();
    story.ops.iter().for_each(|_| _ = code.add_node(()));
    for (at, effects) in story.all_effects().filter(|(_, effects)| effects.control != Control::End) {
        let takes_input = effects.is_prompt() || effects.offered().is_some();
        let ways = analysis.successors(at).iter().filter(|&&to| !takes_input || to == at.next());
        code.extend_with_edges(ways.map(|to| (at.0, to.0)));
    }
    let mut recurs: List<Addr, bool> = story.ops.0.iter().map(|_| false).collect();
    for component in petgraph::algo::kosaraju_scc(&code) {
        let mut members: Vec<Addr> = component.into_iter().map(|node| Addr::new(node.index())).collect();
        members.sort_unstable();
        let comes_back = |&at: &Addr| matches!(story.effects(at).control, Control::Call(to) | Control::Fork(to) if members.binary_search(&to).is_ok());
        if members.iter().any(comes_back) {
            members.iter().for_each(|&at| recurs[at] = true);
        }
    }
    recurs
}
