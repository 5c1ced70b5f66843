//! The order in which instructions are looked at. Any gives a true result, and this one a close one soon.

use std::collections::BTreeSet;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::analysis::Analysis;
use crate::story::{Addr, Compiled, Id, List};

/// An instruction's strongly connected component, and its place in reverse postorder.
type Rank = (u32, u32);

pub(super) struct Order {
    pub ranks: List<Addr, Rank>,
    /// Whether each instruction lies on a loop that enters no routine.
    pub loops: List<Addr, bool>,
}

impl Order {
    pub fn new(story: &Compiled, analysis: &Analysis) -> Self {
        let graph = |enters_calls: bool| {
            let mut code = DiGraph::<(), ()>::new();
            story.ops.iter().for_each(|_| _ = code.add_node(()));
            for (at, effects) in story.all_effects() {
                let ways =
                    analysis.successors(at).iter().filter(|&&to| enters_calls || !effects.is_call() || to == at.next());
                code.extend_with_edges(ways.map(|to| (at.0, to.0)));
            }
            code
        };
        let (code, address) = (graph(true), |node: NodeIndex| Addr::new(node.index()));
        let (mut ranks, mut later): (List<Addr, Rank>, _) = (story.ops.0.iter().map(|_| (0, 0)).collect(), u32::MAX);
        let mut search = DfsPostOrder::empty(&code);
        for root in code.node_indices() {
            search.move_to(root);
            while let Some(node) = search.next(&code) {
                (ranks[address(node)].1, later) = (later, later - 1);
            }
        }
        for (component, nodes) in (0..).zip(petgraph::algo::kosaraju_scc(&code).into_iter().rev()) {
            nodes.into_iter().for_each(|node| ranks[address(node)].0 = component);
        }
        let mut loops: List<Addr, bool> =
            story.ops.iter().map(|(at, _)| analysis.successors(at).contains(&at)).collect();
        for nodes in petgraph::algo::kosaraju_scc(&graph(false)).into_iter().filter(|nodes| nodes.len() > 1) {
            nodes.into_iter().for_each(|node| loops[address(node)] = true);
        }
        Self { ranks, loops }
    }
}

/// The instructions that are yet to be looked at. A component is swept until it is settled, and then the next that is due.
/// An earlier one waits, or each chapter that changes a shared routine would send the search back to the first.
#[derive(Default)]
pub(super) struct Due {
    all: BTreeSet<(Rank, Addr)>,
    last: (Rank, Addr),
}

impl Due {
    pub fn push(&mut self, at: Addr, order: &Order) {
        self.all.insert((order.ranks[at], at));
    }

    pub fn pop(&mut self) -> Option<Addr> {
        let component = self.last.0.0;
        let further = self.all.range(self.last..).find(|&&it| it != self.last).filter(|it| it.0.0 == component);
        let anew = || self.all.range(((component, 0), Addr(0))..).next().or(self.all.first());
        self.last = *further.or_else(anew)?;
        self.all.take(&self.last).map(|(_, at)| at)
    }
}
