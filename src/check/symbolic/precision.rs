//! How finely the next round sees the story: which variables it tracks, the values that each has bits for, and how far
//! it unrolls a recursion.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::abstraction::Abstraction;
use super::build;
use super::capacity::{self, Capacity};
use super::cuts::Cuts;
use super::encoding::Layout;
use super::field::Field;
use super::graph::Gap;
use super::order::Order;
use super::round::Round;
use super::sets::{MOST_BITS, Sets};
use super::state::Context;
use crate::analysis::Analysis;
use crate::check::limits::Budget;
use crate::check::survey::Question;
use crate::story::{Holder, List, Scope, Slot, VarId, Write};

/// How far a recursion is unrolled at first, and at the most.
const FIRST_UNROLLING: usize = 4;
const LAST_UNROLLING: usize = 64;
/// In an abstraction, a variable that outgrows these is likely to lack a bound that is not tracked. It spills instead.
const MOST_ABSTRACT_WIDENINGS: usize = 3;
const WIDEST_ABSTRACT_NUMBER: usize = 9;

pub(super) struct Precision<'a> {
    pub question: &'a Question<'a>,
    pub analysis: &'a Analysis,
    cuts: Cuts,
    order: Order,
    /// With none, every variable is tracked.
    pub abstraction: Option<Abstraction>,
    pub capacities: List<VarId, Capacity>,
    /// How often each has had to grow.
    widenings: List<VarId, usize>,
    unrolling: usize,
}

impl<'a> Precision<'a> {
    /// `None` if the budget runs out.
    pub fn new(question: &'a Question<'a>, analysis: &'a Analysis, budget: &Budget<'_>) -> Option<Self> {
        let story = question.story;
        let cuts = Cuts::new(story, &analysis.flow, question.goals);
        let (order, capacities) = (Order::new(story, analysis, &cuts), capacity::guess(story, analysis, budget)?);
        let widenings = capacities.0.iter().map(|_| 0).collect();
        Some(Self {
            question,
            analysis,
            cuts,
            order,
            abstraction: None,
            capacities,
            widenings,
            unrolling: FIRST_UNROLLING,
        })
    }

    /// `None` if the graph has too many nodes or bits, or the budget runs out before it is built.
    pub fn round<'s>(&'s self, sets: &'s Sets<'s>) -> Option<Round> {
        let Precision { question, analysis, unrolling, .. } = *self;
        let layout_of = |fields| Layout::new(&self.capacities, self.order.grouped(fields, &self.capacities));
        let layout = layout_of(self.likely_fields()?)?;
        let context = Context::new(question, analysis, &self.cuts, self.abstraction.as_ref(), sets, layout, unrolling);
        let nodes = build::find_nodes(&context)?;
        let context = context.with_layout(layout_of(nodes.values().flat_map(build::varying).collect())?);
        let graph = build::build(&context, &nodes).ok()?;
        Some(Round::explore(graph, context.layout, question.goals, sets))
    }

    /// The variables and pairs that matter. Finding the nodes works on their diagrams too, so they need their order from
    /// the first. `None` if there are too many.
    fn likely_fields(&self) -> Option<BTreeSet<Field>> {
        let (story, analysis) = (self.question.story, self.analysis);
        let is_tracked = |id| self.abstraction.as_ref().is_none_or(|it| it.tracked.has_anywhere(Slot::Variable(id)));
        let variables = story.variables.iter().map(|(id, _)| id);
        let may_matter = |id: VarId| story[id].scope == Scope::Temporary || analysis.demand(id).matters();
        let variables = variables.filter(|&id| may_matter(id) && is_tracked(id));
        let (mut fields, mut seen): (BTreeSet<_>, _) = (variables.map(Field::Variable).collect(), HashSet::default());
        for (_, effects) in story.all_effects() {
            let Write::Put(pair) = effects.write else { continue };
            if !analysis.thing_matters(pair.thing) || !seen.insert(pair) {
                continue;
            }
            let names = match pair.holder {
                Holder::Named(name) => vec![name],
                Holder::In(id) => self.capacities[id].symbols.iter().map(|symbol| symbol.name(story)).collect(),
            };
            fields.extend(names.into_iter().map(|name| Field::Pair(pair.thing, name)));
            if fields.len() > MOST_BITS {
                return None;
            }
        }
        Some(fields)
    }

    /// Makes room for the values that have not fitted in the round. It tells whether there is more now.
    pub fn widen(&mut self, round: &Round, is_quick: bool, sets: &Sets<'_>) -> bool {
        let (old, mut outgrown) = (self.capacities.clone(), HashSet::default());
        for (_, gap) in round.gaps(sets) {
            if let Gap::Outgrows(field, leaf) = gap
                && let Some(variable) = field.variable()
            {
                self.capacities[variable].widen(leaf, &old[variable], is_quick);
                outgrown.insert(variable);
            }
        }
        for (variable, old) in old.iter().filter(|_| self.abstraction.is_some()) {
            let capacity = &mut self.capacities[variable];
            self.widenings[variable] += usize::from(capacity != old);
            let is_wide = capacity.integer_bits() > old.integer_bits().max(WIDEST_ABSTRACT_NUMBER);
            if is_wide
                || (capacity != old && self.widenings[variable] > MOST_ABSTRACT_WIDENINGS)
                || (capacity == old && outgrown.contains(&variable))
            {
                capacity.clone_from(old);
                capacity.spill();
            }
        }
        self.capacities != old
    }

    /// Unrolls further, if the round has gone too deep. It tells whether it has.
    pub fn unroll(&mut self, round: &Round, sets: &Sets<'_>) -> bool {
        let old = self.unrolling;
        if round.gaps(sets).iter().any(|(_, gap)| matches!(gap, Gap::TooDeep)) {
            self.unrolling = (4 * old).min(LAST_UNROLLING);
        }
        self.unrolling != old
    }

    /// Moves all rays further out. It tells whether any has moved.
    pub fn sharpen(&mut self, is_quick: bool) -> bool {
        self.capacities.0.iter_mut().fold(false, |has_moved, capacity| capacity.sharpen(is_quick) | has_moved)
    }

    pub fn symbols(&self) -> usize {
        self.capacities.0.iter().map(|capacity| capacity.symbols.len()).sum()
    }
}
