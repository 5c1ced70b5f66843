//! Builds the graph in two passes: constant propagation finds the nodes, and then each node's arrivals become edges.
//!
//! A field gets bits at a node only if it is live there and may have two values. That loses nothing: the first pass
//! follows every state that a node's bits can spell, reachable or not, so a field that it finds constant is so in play.
//!
//! A routine that is told where to go on, as in `-> shop(-> street)`, gets nodes of its own for each such target, as it
//! would for each caller. That only sorts its states, and spares the graph a loop from every street to every other.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};

use super::acceleration::accelerate;
use super::encoding::Written;
use super::execute::summarise;
use super::executor::Arrival;
use super::field::{Field, Place};
use super::fold::folded;
use super::graph::{Direction, Edge, Event, EventKind, Gap, Graph, Node, Start, Step};
use super::sets::{Bit, Relation, Set};
use super::state::{Context, NodeFields, State};
use super::term::{Leaf, Missing};
use crate::check::limits::Stopped;
use crate::story::{NameId, Scope, Value};

/// What an entry of a node's map takes, roughly.
const BYTES_PER_FIELD: usize = 96;
/// Calls that never come back have no end of places, and each is a copy of the story.
const MOST_RECURSIVE_NODES: usize = 4096;

/// What tells a node from the others: its place, and the targets that locals hold there.
pub(super) type Key = (Place, Vec<(Field, NameId)>);
pub(super) type Nodes = BTreeMap<Key, NodeFields>;

/// The layout must have bits for all that is [`varying`] at the nodes.
pub(super) fn build<'a>(context: &'a Context<'a>, places: &Nodes) -> Result<Graph, Stopped> {
    let Context { story, question, layout, sets, .. } = context;
    let indices: BTreeMap<&Key, usize> = places.keys().zip(0..).collect();
    let mut graph = Graph::default();
    for (from, ((place, _), fields)) in places.iter().enumerate() {
        let (mut summary, mut edges) = (summarise(context, place, fields)?, Vec::<Edge>::new());
        for (step, key, state) in summary.arrivals.into_iter().flat_map(by_targets) {
            let (to, (whole, loose)) = (indices[&key], relation(&state, &places[&key], &step, &mut summary.events));
            let mut written: Vec<Bit> = whole.written.iter().map(|&bit| layout.encoding_at(bit).bits[0]).collect();
            written.sort_unstable();
            written.dedup();
            for (is_loose, pairs) in [(false, sets.minus(&whole.pairs, &loose)), (true, sets.and(&whole.pairs, &loose))]
            {
                if pairs.is_empty() || (to == from && whole.quantified.is_empty()) {
                    continue;
                }
                let relation = Relation { pairs, ..whole.clone() };
                // Two outcomes that do the same need one edge. Each input has its own, since a trap is told by its input.
                let is_alike = |it: &Edge| {
                    !it.step.is_input() && (it.to, it.is_loose) == (to, is_loose) && it.relation == relation
                };
                if step.is_input() || !edges.last().is_some_and(is_alike) {
                    edges.push(Edge { from, to, step: step.clone(), relation, is_loose, fields: written.clone() });
                }
            }
            sets.budget.spend(fields.len() as u64)?;
        }
        let of_edges: usize = edges.iter().map(|edge| size_of::<Edge>() + 4 * edge.relation.quantified.len()).sum();
        let bytes = of_edges + fields.len() * BYTES_PER_FIELD + summary.events.len() * 2 * size_of::<Event>();
        let mut continuations = Vec::new();
        for place in context.continuations(place, fields.keys().copied()) {
            continuations.extend(place.frames().iter().map(|frame| frame.next()).chain([context.in_flow(place.at())]));
        }
        graph.nodes.push(Node {
            addr: place.at(),
            continuations,
            bits: layout.bits_of(varying(fields)),
            prompts: sets.any(summary.prompts),
            events: summary.events,
            guesses: layout
                .bits_of((0..).take(summary.guesses.len()).map(Field::Guess))
                .into_iter()
                .zip(summary.guesses)
                .collect(),
            edges: Default::default(),
            accelerated: accelerate(&edges, layout, sets),
            _held: sets.budget.hold(bytes),
        });
        graph.edges.extend(edges);
    }
    for (index, edge) in graph.edges.iter().enumerate() {
        graph.nodes[edge.from].edges[Direction::Forward as usize].push(index);
        graph.nodes[edge.to].edges[Direction::Backward as usize].push(index);
    }
    for &block in question.starts {
        let (key, none) = ((Place(vec![story[block].entry]), Vec::new()), NodeFields::new());
        let (entering, _) = relation(&State::new(context, &none), &places[&key], &Step::Silent, &mut Vec::new());
        graph.starts.push(Start { block, node: indices[&key], state: sets.image(&Set::Full, &entering) });
    }
    sets.budget.check()?;
    Ok(graph)
}

pub(super) fn varying(fields: &NodeFields) -> impl Iterator<Item = Field> {
    fields.iter().filter(|(_, value)| value.is_none()).map(|(field, _)| *field)
}

/// Every place that play might come to, with what is known of the fields there. `None` if there are too many, or
/// the budget runs out.
pub(super) fn find_nodes<'a>(context: &'a Context<'a>) -> Option<Nodes> {
    let Context { story, question, sets, .. } = context;
    let mut due: BTreeSet<Key> =
        question.starts.iter().map(|&start| (Place(vec![story[start].entry]), Vec::new())).collect();
    let mut places: BTreeMap<_, _> = due.iter().map(|place| (place.clone(), NodeFields::new())).collect();
    let (held, mut entries, mut recursive, mut crowded) = (sets.budget.hold(0), 0, 0, 0);
    // In sweeps, or a hub would be worked out anew for each change that comes back to it.
    let mut next = due.first().cloned();
    while let Some(from) = next.and_then(|key| due.take(&key)) {
        let fields = places[&from].clone();
        context.lay_out_copies(varying(&fields))?;
        let summary = summarise(context, &from.0, &fields).ok()?;
        places.get_mut(&from)?.extend((0..).take(summary.guesses.len()).map(|index| (Field::Guess(index), None)));
        for (_, key, state) in summary.arrivals.into_iter().flat_map(by_targets) {
            let (place, mut brought) = (&key.0, NodeFields::new());
            let continuations = context.continuations(place, state.fields(Field::FIRST_OFFERED..));
            let is_live = |&field: &Field| {
                !context.is_ignored(field) && continuations.iter().any(|place| context.is_live(place, field))
            };
            for field in state.fields(..).into_iter().filter(is_live) {
                let is_written = state.written.contains_key(&field);
                let value = if is_written { folded(&state, field).uniform().cloned() } else { fields[&field].clone() };
                if value != Some(context.initial(field)) {
                    brought.insert(field, value);
                }
            }
            let before = places.get(&key);
            recursive += usize::from(before.is_none() && place.recursion(story) > 0);
            if recursive > MOST_RECURSIVE_NODES {
                return None;
            }
            let mut joined = before.map(|before| agreed(before, &brought)).unwrap_or(brought);
            if context.abstraction.is_some() {
                forget_untracked(context, place, &mut joined);
            }
            if before != Some(&joined) {
                entries += 2 + joined.len() - before.map_or(0, NodeFields::len);
                held.resize(entries * BYTES_PER_FIELD);
                places.insert(key.clone(), joined);
                due.insert(key);
            }
            sets.budget.spend(4 * fields.len() as u64).ok()?;
        }
        // A node that has passed through a join before that was cut now ends there.
        if due.is_empty() && crowded < context.crowded.borrow().len() {
            crowded = context.crowded.borrow().len();
            due.extend(places.keys().cloned());
        }
        next = due.range((Excluded(&from), Unbounded)).next().or(due.first()).cloned();
    }
    Some(places)
}

/// Splits an arrival among the nodes at its place.
fn by_targets<'a>((step, place, state): Arrival<'a>) -> Vec<(Step, Key, State<'a>)> {
    let context = state.context;
    let is_target = |(_, leaf): &&(Set, Leaf)| matches!(leaf, Leaf::Constant(Value::Target(_)));
    let is_local = |field: &Field| field.variable().is_some_and(|id| context.story[id].scope == Scope::Local);
    let mut fields: Vec<Field> = state.fields(..).into_iter().filter(is_local).collect();
    fields.retain(|&field| state.get(field).0.iter().any(|case| is_target(&case)));
    fields.sort_unstable();
    let mut parts = vec![(Vec::new(), state.clone())];
    for field in fields {
        let continuations = context.continuations(&place, state.fields(Field::FIRST_OFFERED..));
        if !continuations.iter().any(|place| context.is_live(place, field)) {
            continue;
        }
        let term = state.get(field);
        let others = context.sets.not(&context.sets.any(term.0.iter().filter(is_target).map(|(when, _)| when.clone())));
        for (targets, part) in std::mem::take(&mut parts) {
            for (when, leaf) in term.0.iter().filter(is_target) {
                let with_this = [&targets[..], &[(field, leaf.name(context.story))]].concat();
                parts.extend(part.within(when).map(|part| (with_this, part)));
            }
            parts.extend(part.within(&others).map(|part| (targets, part)));
        }
    }
    parts.into_iter().map(|(targets, part)| (step.clone(), (place.clone(), targets), part)).collect()
}

fn forget_untracked(context: &Context<'_>, place: &Place, fields: &mut NodeFields) {
    let continuations = context.continuations(place, fields.keys().copied());
    for (&field, value) in fields {
        if value.is_none() && !context.is_tracked(&continuations, field) {
            *value = Some(Leaf::Missing(Missing::Untracked));
        }
    }
}

/// What is known of a node that both lead to.
fn agreed(a: &NodeFields, b: &NodeFields) -> NodeFields {
    let value = |field| a.get(field).filter(|&value| Some(value) == b.get(field)).cloned().flatten();
    a.keys().chain(b.keys()).map(|field| (*field, value(field))).collect()
}

/// What the state has done on its way to a node with these fields, and the states in which that is loose.
/// Values that do not fit their bits become events.
fn relation(state: &State<'_>, target: &NodeFields, step: &Step, events: &mut Vec<Event>) -> (Relation, Set) {
    let Context { layout, sets, .. } = state.context;
    let (mut guard, mut all_loose) = (state.guard.clone(), Set::Empty);
    let (mut written, mut constraints) = (Vec::new(), Vec::new());
    for field in varying(target) {
        if let Field::Guess(_) = field {
            written.extend(layout.bits_of([field].into_iter()));
            all_loose = Set::Full;
            continue;
        }
        let had_bits = state.at_node.get(&field) == Some(&None);
        if had_bits && !state.written.contains_key(&field) {
            continue;
        }
        let Some(encoding) = layout.encoding(field) else { continue };
        let Written { bits, misfits, loose, landings } = encoding.write(&folded(state, field), sets);
        for (when, leaf) in misfits {
            guard = sets.minus(&guard, &when);
            events.push(Event { when, step: step.clone(), kind: EventKind::Open(Gap::Outgrows(field, leaf)) });
        }
        let mut equations = Vec::new();
        for (bit, value) in encoding.bits.iter().copied().zip(bits) {
            if !had_bits || !loose.is_empty() || sets.and(&state.guard, &sets.bit(bit)) != value {
                let value = if value == state.guard { Set::Full } else { value };
                equations.push(sets.agree(&sets.next_bit(bit), &value));
                written.push(bit);
            }
        }
        constraints.push((encoding.bits.first().copied(), sets.choose(&loose, &landings, &sets.all(equations))));
        all_loose = sets.or(&all_loose, &loose);
    }
    written.sort_unstable();
    let mut quantified = layout.bits_of(varying(state.at_node).filter(|field| target.get(field) != Some(&None)));
    quantified.extend(&written);
    quantified.sort_unstable();
    constraints.sort_by_key(|(bit, _)| *bit);
    let pairs = sets.all([guard].into_iter().chain(constraints.into_iter().map(|(_, constraint)| constraint)));
    (Relation { pairs, written, quantified }, all_loose)
}
