//! The cut points: the instructions at which the graph has nodes.
//!
//! Any choice gives the same states, since execution also stops wherever it goes round a loop. Fewer nodes make the
//! search quicker, but code that several edges pass through is worked out once for each of them.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::analysis::Flow;
use crate::story::{Addr, Compiled, Control, Id, List};

/// How many edges may pass through the same code.
const MOST_COPIES: usize = 16;
/// Any number of edges may pass through so few instructions on the way to a cut.
const LONGEST_SHARED_TAIL: usize = 24;

pub(super) struct Cuts {
    /// In reverse postorder: each instruction ranks after all that lead to it without an input, a call or a loop.
    ranks: List<Addr, u32>,
    is_cut: List<Addr, bool>,
    /// The first instruction of each one's extended basic block: a loop's head, a join, an input's target or a routine.
    pub heads: List<Addr, Addr>,
}

/// Whether play takes this edge of the flow without an input or a call.
fn is_straight(story: &Compiled, from: Addr, to: Addr) -> bool {
    let effects = story.effects(from);
    if effects.is_call()
        || effects.offered().is_some()
        || matches!(effects.control, Control::Menu(_) | Control::Fork(_))
    {
        return to == from.next();
    }
    !effects.is_prompt() && effects.control != Control::End
}

fn onward(story: &Compiled, flow: &Flow, at: Addr) -> impl Iterator<Item = Addr> {
    flow.successors(at).iter().copied().filter(move |&to| is_straight(story, at, to))
}

fn reverse_postorder(story: &Compiled, flow: &Flow) -> Vec<Addr> {
    let mut code = DiGraph::<(), ()>::new();
    story.ops.iter().for_each(|_| _ = code.add_node(()));
    code.extend_with_edges(story.ops.iter().flat_map(|(at, _)| onward(story, flow, at).map(move |to| (at.0, to.0))));
    let (mut search, mut order) = (DfsPostOrder::empty(&code), Vec::new());
    for root in code.node_indices() {
        search.move_to(root);
        order.extend(std::iter::from_fn(|| search.next(&code)).map(|node: NodeIndex| Addr::new(node.index())));
    }
    order.reverse();
    order
}

impl Cuts {
    pub fn new(story: &Compiled, flow: &Flow, goals: &[Addr]) -> Self {
        let order = reverse_postorder(story, flow);
        let heads = story.ops.iter().map(|(at, _)| at).collect();
        let mut cuts =
            Cuts { ranks: order.iter().map(|_| 0).collect(), is_cut: order.iter().map(|_| false).collect(), heads };
        order.iter().zip(0..).for_each(|(&at, rank)| cuts.ranks[at] = rank);
        goals.iter().for_each(|&goal| cuts.is_cut[goal] = true);
        let joins = cuts.cut_loops(story, flow, &order);

        // A menu's options are many edges, so the last join before it is always cut.
        let mut leads_to_menu: List<Addr, bool> = order.iter().map(|_| false).collect();
        let mut later_joins = joins.iter().map(|join| join.0).rev().peekable();
        for &at in order.iter().rev() {
            let effects = story.effects(at);
            leads_to_menu[at] = effects.offered().is_some()
                || matches!(effects.control, Control::Menu(_) | Control::Command(_))
                || onward(story, flow, at).any(|to| leads_to_menu[to] && !cuts.is_cut[to]);
            cuts.is_cut[at] |= later_joins.next_if_eq(&at).is_some() && leads_to_menu[at];
        }

        let mut copies: List<Addr, usize> = order.iter().map(|_| 1).collect();
        for (at, sources) in joins {
            let count: usize = sources.iter().map(|source| source.map_or(1, |head| copies[head])).sum();
            cuts.is_cut[at] |= count > MOST_COPIES && !cuts.is_short(story, flow, at);
            copies[at] = if cuts.is_cut[at] { 1 } else { count.min(MOST_COPIES + 1) };
        }
        cuts
    }

    /// Cuts the heads of loops. It gives each other join, with the heads that lead to it, and `None` for each prompt.
    fn cut_loops(&mut self, story: &Compiled, flow: &Flow, order: &[Addr]) -> Vec<(Addr, Vec<Option<Addr>>)> {
        let mut joins = Vec::new();
        for &at in order {
            let (mut sources, mut prompts) = (Vec::new(), 0);
            for &before in flow.predecessors(at) {
                let is_straight = is_straight(story, before, at);
                self.is_cut[at] |= is_straight && self.ranks[before] >= self.ranks[at];
                if story.effects(before).is_prompt() {
                    prompts += 1;
                } else if is_straight {
                    sources.push(Some(self.heads[before]));
                }
            }
            sources.sort_unstable();
            sources.dedup();
            sources.extend(std::iter::repeat_n(None, prompts));
            match sources[..] {
                _ if self.is_cut[at] => {}
                [Some(head)] => self.heads[at] = head,
                [] | [None] => {}
                _ => joins.push((at, sources)),
            }
        }
        joins
    }

    /// Whether all ways from here come to a cut soon.
    fn is_short(&self, story: &Compiled, flow: &Flow, from: Addr) -> bool {
        let mut passed = vec![from];
        for index in 0..LONGEST_SHARED_TAIL {
            let Some(&at) = passed.get(index) else { return true };
            let later = onward(story, flow, at).filter(|&to| !self.is_cut[to] && !passed.contains(&to));
            passed.extend(later.take(LONGEST_SHARED_TAIL).collect::<Vec<_>>());
        }
        false
    }

    pub fn has(&self, at: Addr) -> bool {
        self.is_cut.0.get(at.index()) == Some(&true)
    }

    /// Without a loop or an input, play comes to places in the order of this.
    pub fn rank(&self, place: &[Addr]) -> Vec<u32> {
        place.iter().map(|at| self.ranks.0.get(at.index()).copied().unwrap_or(u32::MAX)).collect()
    }
}
