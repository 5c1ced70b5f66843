//! The variable order, which decides how large the diagrams get, and nothing else.
//!
//! A diagram stays small if parts that depend on each other are near. So the parts are joined into a maximum spanning
//! tree by how often they are used together, and the order follows the tree. What bears on everything comes first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::capacity::Capacity;
use super::cuts::Cuts;
use super::field::Field;
use super::partners::Partners;
use crate::analysis::Analysis;
use crate::story::{
    Addr, Binary, ChoiceId, Compiled, Control, Expr, ExprId, List, Scope, Slot, Thing, ThingId, Value, VarId, Variable,
    Write,
};

/// How many of the parts that were used just before it a part is tied to.
const NEIGHBOURS: usize = 4;
const DEEPEST_FORM: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Variable(VarId),
    /// All pairs of this thing and its namesakes.
    Thing(ThingId),
    Pending(ChoiceId),
}

pub(super) struct Order {
    ranks: HashMap<Part, usize>,
    /// The first thing of each one's name. Being carried and lying in a room are two things, but of one object.
    namesakes: List<ThingId, ThingId>,
    partners: Partners,
}

impl Order {
    pub fn new(story: &Compiled, analysis: &Analysis, cuts: &Cuts) -> Order {
        let mut firsts = HashMap::default();
        let first = |(id, thing): (ThingId, &Thing)| match thing.mark {
            None => *firsts.entry((thing.unit, &story[thing.name])).or_insert(id),
            Some(_) => id,
        };
        let namesakes = story.things.iter().map(first).collect();
        // Of a format's own variables, the counters belong to single places. The rest, such as the room, belong to all.
        let leads = |variable: &Variable| match variable.scope {
            Scope::Temporary => true,
            Scope::Hidden => !matches!(variable.initial, Value::Integer(_) | Value::List(_)),
            Scope::Story | Scope::Local => false,
        };
        let leads: List<VarId, bool> = story.variables.0.iter().map(leads).collect();
        let mut ties = Ties::new(story, analysis, cuts, &namesakes, &leads);
        let mut parts: Vec<Part> =
            leads.iter().filter(|(_, leads)| **leads).map(|(id, _)| Part::Variable(id)).collect();
        parts.extend(ties.offers.remove(&None).unwrap_or_default());
        for index in ties.along_the_tree() {
            parts.push(ties.parts[index]);
            parts.extend(ties.offers.remove(&Some(index)).unwrap_or_default());
        }
        Order { ranks: parts.into_iter().zip(0..).collect(), namesakes, partners: Partners::new(story, analysis) }
    }

    /// The fields in their order. Those of a group are interleaved, where the first of them belongs.
    pub fn grouped(&self, fields: BTreeSet<Field>, capacities: &List<VarId, Capacity>) -> Vec<Vec<Field>> {
        let mut fields = Vec::from_iter(fields);
        fields.sort_by_cached_key(|&field| {
            let rank = |part| self.ranks.get(&part).copied();
            match field {
                Field::Variable(variable) | Field::Kept(.., variable) => (rank(Part::Variable(variable)), None, field),
                Field::Pair(thing, holder) => (rank(Part::Thing(self.namesakes[thing])), Some(holder), field),
                Field::Offered(offer) => (rank(Part::Pending(offer.choice)), None, field),
                Field::Guess(_) => (Some(usize::MAX), None, field),
            }
        });
        let (partners, mut indices, mut groups) = (self.partners.groups(capacities), HashMap::default(), Vec::new());
        for field in fields {
            let group = field.variable().and_then(|variable| partners[variable]);
            let index = group.map_or(groups.len(), |group| *indices.entry(group).or_insert(groups.len()));
            groups.resize(groups.len().max(index + 1), Vec::new());
            groups[index].push(field);
        }
        groups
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
    fn new(
        story: &Compiled,
        analysis: &Analysis,
        cuts: &Cuts,
        namesakes: &List<ThingId, ThingId>,
        leads: &List<VarId, bool>,
    ) -> Ties {
        let mut ties = Ties::default();
        // What each block has used last, and what each temporary was worked out from.
        let (mut recent, mut sources): (HashMap<Addr, Vec<usize>>, HashMap<VarId, Vec<usize>>) = Default::default();
        // The comparisons since the last option, and for each that has guarded one, that option's last part.
        let (mut comparisons, mut guarded) = (Vec::new(), HashMap::default());
        for (at, effects) in story.all_effects() {
            if let Control::Branch(condition, _) = effects.control {
                comparisons_in(story, condition, &mut comparisons);
            }
            let mut reads = Vec::new();
            for slot in analysis.reads(at) {
                match slot {
                    Slot::Variable(id) if leads[id] => {
                        reads.extend(sources.get(&id).into_iter().flatten().rev().take(NEIGHBOURS))
                    }
                    Slot::Variable(id) => reads.push(ties.index(Part::Variable(id))),
                    Slot::Thing(thing) => reads.push(ties.index(Part::Thing(namesakes[thing]))),
                }
            }
            reads.dedup();
            for count in 1..reads.len() {
                ties.tie(reads[count], &reads[..count], 1.0 / reads.len() as f64);
            }
            let stored = effects.variable().filter(|&id| analysis.demand_on_stored(at, id).matters());
            let target = match (stored, effects.write) {
                (Some(id), _) if leads[id] => {
                    if story[id].scope == Scope::Temporary {
                        sources.insert(id, reads);
                    }
                    continue;
                }
                (Some(id), _) => Some(ties.index(Part::Variable(id))),
                (None, Write::Put(pair) | Write::Remove(pair)) if analysis.thing_matters(pair.thing) => {
                    Some(ties.index(Part::Thing(namesakes[pair.thing])))
                }
                (None, _) => None,
            };
            let used = recent.entry(cuts.heads[at]).or_default();
            for part in reads.into_iter().chain(target) {
                used.retain(|&other| other != part);
                used.drain(..used.len().saturating_sub(NEIGHBOURS));
                used.push(part);
            }
            if let Some(part) = target {
                ties.tie(part, &used[..used.len() - 1], 1.0);
            }
            if let Control::Jump(to) = effects.control
                && !cuts.has(to)
            {
                let used = used.clone();
                recent.entry(cuts.heads[to]).or_insert(used);
            } else if let Some(choice) = effects.offered() {
                // An option's conditions bear on what picking it does.
                let conditions = std::mem::take(used);
                // Options that are open at the same moments compete for them.
                for (comparison, &part) in comparisons.drain(..).zip(conditions.last().into_iter().cycle()) {
                    if let Some(rival) = guarded.insert(comparison, part) {
                        ties.tie(part, &[rival], 1.0);
                    }
                }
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
        for (&(a, b), weight) in &self.weights {
            totals[a] += weight;
            totals[b] += weight;
        }
        // A part that is tied to everything says little of where another belongs.
        let pull = |(&(a, b), weight): (&(usize, usize), &f64)| (weight / f64::sqrt(totals[a] * totals[b]), a, b);
        let mut ties: Vec<_> = self.weights.iter().map(pull).collect();
        ties.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut trees, mut branches) = (UnionFind::new(count), vec![Vec::new(); count]);
        for (_, a, b) in ties {
            if trees.union(a, b) {
                branches[a].push(b);
                branches[b].push(a);
            }
        }

        let (mut roots, mut root_indices) = (Vec::new(), HashMap::default());
        for part in 0..count {
            let index = *root_indices.entry(trees.find(part)).or_insert(roots.len());
            if index == roots.len() {
                roots.push(part);
            } else if totals[part] > totals[roots[index]] {
                roots[index] = part;
            }
        }
        let mut sizes = vec![1; count];
        for part in preorder(&roots, &mut branches).into_iter().rev() {
            sizes[part] += branches[part].iter().map(|&branch| sizes[branch]).sum::<usize>();
            branches[part].sort_by_key(|&branch| Reverse((sizes[branch], branch)));
        }
        preorder(&roots, &mut branches)
    }
}

/// Adds the form of each test for equality that must hold for the condition to.
fn comparisons_in(story: &Compiled, condition: ExprId, found: &mut Vec<String>) {
    if let Expr::All(parts) = &story[condition] {
        parts.iter().for_each(|&part| comparisons_in(story, part, found));
    } else if let Expr::Binary(Binary::Equal | Binary::Same | Binary::Equivalent, ..) = story[condition] {
        found.extend(form(story, condition, DEEPEST_FORM));
    }
}

/// A text that is the same for small expressions that are written alike.
fn form(story: &Compiled, expr: ExprId, depth: usize) -> Option<String> {
    let of = |part| form(story, part, depth.checked_sub(1)?);
    match &story[expr] {
        leaf @ (Expr::Constant(_) | Expr::Variable(_)) => Some(format!("{leaf:?}")),
        Expr::Unary(operator, a) => Some(format!("{operator:?} {}", of(*a)?)),
        Expr::Binary(operator, a, b) => Some(format!("{operator:?} {} {}", of(*a)?, of(*b)?)),
        Expr::Has(_)
        | Expr::OptionCount
        | Expr::All(_)
        | Expr::Any(_)
        | Expr::If(..)
        | Expr::Case(..)
        | Expr::Apply(..) => None,
    }
}

/// Takes each part's last branch first. It also drops the branches that lead back towards a root.
fn preorder(roots: &[usize], branches: &mut [Vec<usize>]) -> Vec<usize> {
    let (mut due, mut order): (Vec<usize>, _) = (roots.iter().rev().copied().collect(), Vec::new());
    while let Some(part) = due.pop() {
        order.push(part);
        for branch in branches[part].clone() {
            branches[branch].retain(|&other| other != part);
            due.push(branch);
        }
    }
    order
}
