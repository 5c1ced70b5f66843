//! The order of the state's parts, which decides how large the diagrams get.
//!
//! A diagram stays small if parts that depend on each other are near. So the parts are joined into a tree by their strongest
//! ties, and the order follows the tree. A format's own variables, such as the room, bear on everything and come first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::regions::Regions;
use crate::analysis::Analysis;
use crate::story::{Addr, ChoiceId, Compiled, List, Op, Scope, Slot, ThingId, VarId};

/// How many of the parts that were used just before it a part is tied to.
const NEIGHBOURS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Variable(VarId),
    /// All pairs of this thing and its namesakes.
    Thing(ThingId),
    Pending(ChoiceId),
}

pub(super) struct Order {
    pub parts: Vec<Part>,
    /// The first thing of each one's name. Being carried and lying in a room are two things, but of one object.
    pub namesakes: List<ThingId, ThingId>,
}

impl Order {
    pub fn new(story: &Compiled, analysis: &Analysis, regions: &Regions) -> Order {
        let mut firsts = HashMap::default();
        let first = |(id, thing): (ThingId, &crate::story::Thing)| match thing.mark {
            None => *firsts.entry((thing.unit, &story[thing.name])).or_insert(id),
            Some(_) => id,
        };
        let namesakes = story.things.iter().map(first).collect();
        let mut ties = Ties::new(story, analysis, regions, &namesakes);
        let own = story.variables.iter().filter(|(_, variable)| variable.scope != Scope::Story);
        let mut parts: Vec<Part> = own.map(|(id, _)| Part::Variable(id)).collect();
        parts.extend(ties.offers.remove(&None).unwrap_or_default());
        for index in ties.along_the_tree() {
            parts.push(ties.parts[index]);
            parts.extend(ties.offers.remove(&Some(index)).unwrap_or_default());
        }
        Order { parts, namesakes }
    }
}

#[derive(Default)]
struct Ties {
    /// In the order of their first use.
    parts: Vec<Part>,
    indices: HashMap<Part, usize>,
    /// By two indices, the lower first.
    weights: BTreeMap<(usize, usize), f64>,
    /// The options, by the last part that their conditions read.
    offers: HashMap<Option<usize>, Vec<Part>>,
}

impl Ties {
    fn new(story: &Compiled, analysis: &Analysis, regions: &Regions, namesakes: &List<ThingId, ThingId>) -> Ties {
        let mut ties = Ties::default();
        // What each region has used last, and what each temporary was worked out from.
        let (mut recent, mut sources): (HashMap<Addr, Vec<usize>>, HashMap<VarId, Vec<usize>>) = Default::default();
        for (at, &op) in story.ops.iter() {
            let mut index = |slot| match slot {
                Slot::Variable(id) if story[id].scope != Scope::Story => Err(id),
                Slot::Variable(id) => Ok(ties.index(Part::Variable(id))),
                Slot::Thing(thing) => Ok(ties.index(Part::Thing(namesakes[thing]))),
            };
            let mut reads = Vec::new();
            for read in analysis.reads(at).map(&mut index) {
                match read {
                    Ok(part) => reads.push(part),
                    Err(own) => reads.extend(sources.get(&own).into_iter().flatten().rev().take(NEIGHBOURS)),
                }
            }
            reads.dedup();
            let target = match op {
                Op::Put(pair) | Op::Remove(pair) if analysis.thing_matters(pair.thing) => Some(Slot::Thing(pair.thing)),
                _ => story
                    .effects(at)
                    .variable()
                    .filter(|&id| analysis.demand_on_stored(at, id).matters())
                    .map(Slot::Variable),
            };
            let (target, used) = (target.map(index), recent.entry(regions.heads[at]).or_default());
            (1..reads.len()).for_each(|count| ties.tie(reads[count], &reads[..count], 1.0 / reads.len() as f64));
            if let Some(Err(own)) = target {
                sources.extend((story[own].scope == Scope::Temporary).then_some((own, reads)));
                continue;
            }
            for part in reads.into_iter().chain(target.and_then(Result::ok)) {
                used.retain(|&other| other != part);
                used.drain(..used.len().saturating_sub(NEIGHBOURS));
                used.push(part);
            }
            if let Some(Ok(part)) = target {
                ties.tie(part, &used[..used.len() - 1], 1.0);
            }
            if let Op::Jump(to) = op
                && !regions.cuts(to)
            {
                let used = used.clone();
                recent.entry(regions.heads[to]).or_insert(used);
            } else if let Op::Offer(choice) = op {
                // An option's conditions bear on what picking it does.
                let conditions = std::mem::take(used);
                ties.offers.entry(conditions.last().copied()).or_default().push(Part::Pending(choice));
                recent.entry(story[choice].target).or_default().extend(conditions);
            }
        }
        ties
    }

    fn index(&mut self, part: Part) -> usize {
        *self.indices.entry(part).or_insert_with(|| {
            self.parts.push(part);
            self.parts.len() - 1
        })
    }

    /// Ties the part to the last few, the latest most.
    fn tie(&mut self, part: usize, recent: &[usize], strength: f64) {
        for (age, &other) in recent.iter().rev().take(NEIGHBOURS).enumerate().filter(|(_, other)| **other != part) {
            *self.weights.entry((part.min(other), part.max(other))).or_default() += strength / (1 + age) as f64;
        }
    }

    /// The parts' indices. Each tree begins at its most tied part, and takes its small branches first.
    fn along_the_tree(&self) -> Vec<usize> {
        let count = self.parts.len();
        let mut totals = vec![0.0; count];
        self.weights.iter().for_each(|(&(a, b), weight)| [a, b].into_iter().for_each(|part| totals[part] += weight));
        // A part that is tied to everything says little of where another belongs.
        let pull = |(&(a, b), weight): (&(usize, usize), &f64)| (weight / f64::sqrt(totals[a] * totals[b]), a, b);
        let mut ties: Vec<_> = self.weights.iter().map(pull).collect();
        ties.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut trees, mut branches) = (UnionFind::new(count), vec![Vec::new(); count]);
        for (_, a, b) in ties.into_iter().filter(|&(_, a, b)| trees.union(a, b)) {
            branches[a].push(b);
            branches[b].push(a);
        }

        let (mut roots, mut root_of) = (Vec::new(), HashMap::default());
        for part in 0..count {
            let root = *root_of.entry(trees.find(part)).or_insert(roots.len());
            roots.extend((root == roots.len()).then_some(part));
            roots[root] = if totals[part] > totals[roots[root]] { part } else { roots[root] };
        }
        let walk = |branches: &mut [Vec<usize>]| {
            let (mut due, mut order): (Vec<usize>, _) = (roots.iter().rev().copied().collect(), Vec::new());
            while let Some(part) = due.pop() {
                order.push(part);
                for branch in branches[part].clone() {
                    branches[branch].retain(|&other| other != part);
                    due.push(branch);
                }
            }
            order
        };
        let mut sizes = vec![1; count];
        for part in walk(&mut branches).into_iter().rev() {
            sizes[part] += branches[part].iter().map(|&branch| sizes[branch]).sum::<usize>();
            branches[part].sort_by_key(|&branch| Reverse((sizes[branch], branch)));
        }
        walk(&mut branches)
    }
}
