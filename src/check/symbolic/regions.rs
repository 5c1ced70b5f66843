//! Where the code is cut into the stretches between the graph's nodes.
//!
//! Fewer nodes make the search quicker, but code that several edges pass through is worked out once for each of them.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use crate::analysis::Flow;
use crate::story::{Addr, Compiled, Id, List, Op};

/// How many edges may pass through the same code.
const MOST_COPIES: usize = 16;
/// Any number of edges may pass through so few instructions on the way to a cut.
const LONGEST_SHARED_TAIL: usize = 24;

pub(super) struct Regions {
    /// Each instruction ranks after all that lead to it without an input, a call or a loop.
    ranks: List<Addr, u32>,
    is_cut: List<Addr, bool>,
    /// The first instruction of each one's region: a loop's head, a join, an input's target or a subroutine.
    pub heads: List<Addr, Addr>,
}

/// Where play may go from the instruction without an input or a call.
fn onward(story: &Compiled, flow: &Flow, at: Addr) -> impl Iterator<Item = Addr> {
    flow.successors(at).iter().copied().filter(move |&to| goes_on(story, at, to))
}

fn goes_on(story: &Compiled, from: Addr, to: Addr) -> bool {
    match story[from] {
        Op::Command(_) | Op::Read(_) | Op::End => false,
        Op::Ask(_) | Op::Call(_) | Op::Visit(_) => to == from.next(),
        _ => true,
    }
}

fn in_order(story: &Compiled, flow: &Flow) -> Vec<Addr> {
    let mut code = DiGraph::<(), ()>::new();
    story.ops.iter().for_each(|_| _ = code.add_node(()));
    for (at, _) in story.ops.iter() {
        code.extend_with_edges(
            onward(story, flow, at).map(|to| (NodeIndex::new(at.index()), NodeIndex::new(to.index()))),
        );
    }
    let (mut search, mut order) = (DfsPostOrder::empty(&code), Vec::new());
    for root in code.node_indices() {
        search.move_to(root);
        order.extend(std::iter::from_fn(|| search.next(&code)).map(|node| Addr::new(node.index())));
    }
    order.reverse();
    order
}

impl Regions {
    pub fn new(story: &Compiled, flow: &Flow, goals: &[Addr]) -> Self {
        let order = in_order(story, flow);
        let (mut ranks, mut is_cut): (List<Addr, u32>, List<Addr, bool>) =
            (order.iter().map(|_| 0).collect(), order.iter().map(|_| false).collect());
        order.iter().zip(0..).for_each(|(&at, rank)| ranks[at] = rank);
        goals.iter().for_each(|&goal| is_cut[goal] = true);

        let mut heads: List<Addr, Addr> = story.ops.iter().map(|(at, _)| at).collect();
        // Each join, with the regions and prompts that lead to it.
        let mut joins = Vec::new();
        for &at in &order {
            let mut sources = Vec::new();
            for &before in flow.predecessors(at) {
                match story[before] {
                    Op::Ask(_) | Op::Command(_) | Op::Read(_) => sources.push(Err(before)),
                    _ if !goes_on(story, before, at) => {}
                    _ => sources.push(Ok(heads[before])),
                }
                is_cut[at] |= goes_on(story, before, at) && ranks[before] >= ranks[at];
            }
            sources.sort_unstable();
            sources.dedup();
            match sources[..] {
                _ if is_cut[at] => {}
                [Ok(head)] => heads[at] = head,
                [] | [Err(_)] => {}
                _ => joins.push((at, sources)),
            }
        }

        // A menu's options are many edges, so the last join before it is always cut.
        let mut leads_to_menu: List<Addr, bool> = order.iter().map(|_| false).collect();
        let mut later_joins = joins.iter().rev().peekable();
        for &at in order.iter().rev() {
            leads_to_menu[at] = matches!(story[at], Op::Offer(_) | Op::Ask(_) | Op::Command(_))
                || onward(story, flow, at).any(|to| leads_to_menu[to] && !is_cut[to]);
            is_cut[at] |= later_joins.next_if(|join| join.0 == at).is_some() && leads_to_menu[at];
        }
        let mut regions = Regions { ranks, is_cut, heads };
        let mut copies: List<Addr, usize> = story.ops.iter().map(|_| 1).collect();
        for (at, sources) in joins {
            let count = sources.iter().map(|source| source.map_or(1, |head| copies[head])).sum::<usize>();
            regions.is_cut[at] |= count > MOST_COPIES && !regions.is_short(story, flow, at);
            copies[at] = if regions.is_cut[at] { 1 } else { count.min(MOST_COPIES + 1) };
        }
        regions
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

    pub fn cuts(&self, at: Addr) -> bool {
        self.is_cut.0.get(at.index()) == Some(&true)
    }

    /// Without a loop or an input, play comes to places in the order of this.
    pub fn rank(&self, place: &[Addr]) -> Vec<u32> {
        place.iter().map(|at| self.ranks.0.get(at.index()).copied().unwrap_or(u32::MAX)).collect()
    }
}
