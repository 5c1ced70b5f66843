//! The branches that play must pass in one way to come to an instruction.

use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::analysis::Analysis;
use crate::check::survey::Question;
use crate::story::{Addr, Control, Id, List};

/// For each instruction, the nearest such branch.
pub(super) struct Guards(List<Addr, Option<Addr>>);

impl Guards {
    pub fn new(question: &Question<'_>, analysis: &Analysis) -> Self {
        let (story, mut code) = (question.story, DiGraph::<(), ()>::new());
        story.ops.iter().for_each(|_| _ = code.add_node(()));
        let root = code.add_node(());
        code.extend_with_edges(question.starts.iter().map(|&start| (root.index() as u32, story[start].entry.0)));
        for (at, effects) in story.all_effects() {
            // An option is reached from its offer, since that is what its condition guards.
            let is_picked = |to: Addr| matches!(effects.control, Control::Menu(menu) if to != at.next() && story[menu].otherwise != Some(to));
            let ways = analysis.successors(at).iter().copied().filter(|&to| !is_picked(to));
            code.extend_with_edges(
                ways.chain(effects.offered().map(|choice| story[choice].target)).map(|to| (at.0, to.0)),
            );
        }
        let (dominators, mut nearest) = (simple_fast(&code, root), vec![None; code.node_count()]);
        // Breadth first, so that each instruction comes after its dominator.
        let mut search = petgraph::visit::Bfs::new(&code, root);
        while let Some(node) = search.next(&code) {
            let Some(above) = dominators.immediate_dominator(node).filter(|&above| above != root) else { continue };
            let [at, branch] = [node, above].map(|it: NodeIndex| Addr::new(it.index()));
            let is_choice = matches!(story.effects(branch).control, Control::Branch(..))
                && analysis.successors(branch).len() > 1
                && analysis.flow.predecessors(at) == [branch];
            nearest[node.index()] = if is_choice { Some(branch) } else { nearest[above.index()] };
        }
        Self(nearest.into_iter().collect())
    }

    /// The nearest first.
    pub fn of(&self, at: Addr) -> impl Iterator<Item = Addr> {
        std::iter::successors(self.0[at], |&guard| self.0[guard])
    }
}
