//! Builds the graph in two passes: constant propagation finds the nodes, and then each node's arrivals become edges.
//!
//! A field gets bits at a node only if it is live there and may have two values. That loses nothing: the first pass
//! follows every state that a node's bits can spell, reachable or not, so a field that it finds constant is so in play.

use std::collections::{BTreeMap, BTreeSet};

use super::acceleration::accelerate;
use super::encoding::Field;
use super::execute::{Halt, summarise};
use super::graph::{Direction, Edge, Event, EventKind, Graph, Node, Start, Step};
use super::sets::{Bit, Relation, Set};
use super::state::{Context, NodeFields, Place, State};
use super::term::{Leaf, MOST_CASES, Term};
use crate::check::model::Fold;
use crate::story::{BlockId, Scope, Value};

/// What an entry of a node's map takes, roughly.
const BYTES_PER_FIELD: usize = 64;

pub(super) fn build<'a>(context: &'a Context<'a>, starts: &[BlockId]) -> Result<Graph, Halt> {
    let Context { story, layout, sets, .. } = context;
    let places = find_nodes(context, starts)?;
    let indices: BTreeMap<&Place, usize> = places.keys().zip(0..).collect();
    let mut graph = Graph::default();
    for (from, (place, fields)) in places.iter().enumerate() {
        let (mut summary, mut edges) = (summarise(context, place, fields)?, Vec::<Edge>::new());
        for (step, place, state) in summary.arrivals {
            let (to, relation) = (indices[&place], relation(&state, &places[&place], &step, &mut summary.events));
            let is_idle = relation.pairs.is_empty() || (to == from && relation.quantified.is_empty());
            // Two outcomes that do the same need one edge. Each input has its own, since a trap is reported by its input.
            let is_alike =
                |it: &Edge| !step.is_input() && !it.step.is_input() && it.to == to && it.relation == relation;
            if !is_idle && !edges.last().is_some_and(is_alike) {
                let mut fields: Vec<Bit> = relation.written.iter().map(|&bit| layout.field_bits(bit).start).collect();
                fields.dedup();
                edges.push(Edge { from, to, step, relation, fields });
            }
            sets.budget.spend(fields.len() as u64)?;
        }
        let of_edges: usize = edges.iter().map(|edge| size_of::<Edge>() + 4 * edge.relation.quantified.len()).sum();
        let bytes = of_edges + fields.len() * BYTES_PER_FIELD + summary.events.len() * 2 * size_of::<Event>();
        graph.nodes.push(Node {
            addr: place.at(),
            bits: layout.bits_of(varying(fields)),
            prompts: sets.any(summary.prompts),
            events: summary.events,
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
    for &block in starts {
        let (place, none) = (Place(vec![story[block].entry]), NodeFields::new());
        let entering = relation(&State::new(context, &none), &places[&place], &Step::Silent, &mut Vec::new());
        graph.starts.push(Start { block, node: indices[&place], state: sets.image(&Set::Full, &entering) });
    }
    sets.budget.check()?;
    Ok(graph)
}

fn varying(fields: &NodeFields) -> impl Iterator<Item = Field> {
    fields.iter().filter(|(_, value)| value.is_none()).map(|(field, _)| *field)
}

/// Every place that play might come to, with what is known of the fields there.
fn find_nodes<'a>(context: &'a Context<'a>, starts: &[BlockId]) -> Result<BTreeMap<Place, NodeFields>, Halt> {
    let Context { story, sets, .. } = context;
    let mut due: BTreeSet<Place> = starts.iter().map(|&start| Place(vec![story[start].entry])).collect();
    let mut places: BTreeMap<_, _> = due.iter().map(|place| (place.clone(), NodeFields::new())).collect();
    let (held, mut entries) = (sets.budget.hold(0), 0);
    while let Some(place) = due.pop_first() {
        let fields = places[&place].clone();
        for (_, place, state) in summarise(context, &place, &fields)?.arrivals {
            let mut brought = NodeFields::new();
            for field in state.fields(..).into_iter().filter(|&field| context.is_live(&place, field)) {
                let is_written = state.written.contains_key(&field);
                let value = if is_written { stored(&state, field).uniform().cloned() } else { fields[&field].clone() };
                if value != Some(context.initial(field)) {
                    brought.insert(field, value);
                }
            }
            let before = places.get(&place);
            let joined = before.map(|before| agreed(before, &brought)).unwrap_or(brought);
            if before != Some(&joined) {
                entries += 2 + joined.len() - before.map_or(0, NodeFields::len);
                held.resize(entries * BYTES_PER_FIELD);
                places.insert(place.clone(), joined);
                due.insert(place);
            }
            sets.budget.spend(4 * fields.len() as u64)?;
        }
    }
    Ok(places)
}

/// What is known of a node that both lead to.
fn agreed(a: &NodeFields, b: &NodeFields) -> NodeFields {
    let value = |field| a.get(field).filter(|&value| Some(value) == b.get(field)).cloned().flatten();
    a.keys().chain(b.keys()).map(|field| (*field, value(field))).collect()
}

/// The field's value within the state's guard, [folded](Fold).
fn stored(state: &State<'_>, field: Field) -> Term {
    let Context { story, analysis, sets, .. } = state.context;
    let term = Term(state.get(field).within(&state.guard, sets).collect());
    let fold = match field {
        Field::Variable(variable) if story[variable].scope != Scope::Temporary => Fold::new(analysis.demand(variable)),
        _ => return term,
    };
    let (mut cases, folded) = (Vec::new(), |n: i64| Leaf::Constant(fold.integer(n).into()));
    for (mut when, leaf) in term.0 {
        let Leaf::Integer(number) = &leaf else {
            cases.push((when, if let Leaf::Constant(Value::Integer(n)) = leaf { folded(n) } else { leaf }));
            continue;
        };
        let over = fold.cap.map(|cap| (sets.minus(&when, &number.below(i128::from(cap) + 1, sets)), cap));
        let under = fold.floor.map(|floor| (sets.and(&when, &number.below(floor.into(), sets)), floor));
        for (past, limit) in over.into_iter().chain(under) {
            let values = if fold.period == 1 {
                Some(vec![(past.clone(), limit)])
            } else {
                number.values(&past, MOST_CASES, sets)
            };
            if let Some(values) = values {
                when = sets.minus(&when, &past);
                cases.extend(values.into_iter().map(|(when, n)| (when, folded(n))));
            }
        }
        cases.push((when, leaf));
    }
    Term::new(cases, sets)
}

/// What the state has done on its way to a node with these fields. Values that do not fit their bits become events.
fn relation(state: &State<'_>, target: &NodeFields, step: &Step, events: &mut Vec<Event>) -> Relation {
    let Context { layout, sets, .. } = state.context;
    let (mut guard, mut equations) = (state.guard.clone(), BTreeMap::new());
    for field in varying(target) {
        let had_bits = state.at_node.get(&field) == Some(&None);
        if had_bits && !state.written.contains_key(&field) {
            continue;
        }
        let (term, encoding) = (stored(state, field), layout.encoding(field));
        let (values, misfits) = match encoding {
            Some(encoding) => encoding.write(&term, sets),
            None => (Vec::new(), term.0.into_iter().filter(|case| case.1 != state.context.initial(field)).collect()),
        };
        for (when, leaf) in misfits {
            guard = sets.minus(&guard, &when);
            events.push(Event { when, step: step.clone(), kind: EventKind::Outgrows(field, leaf) });
        }
        for (bit, value) in encoding.into_iter().flat_map(|it| it.bits()).zip(values) {
            if !had_bits || sets.and(&state.guard, &sets.bit(bit)) != value {
                let value = if value == state.guard { Set::Full } else { value };
                equations.insert(bit, sets.agree(&sets.next_bit(bit), &value));
            }
        }
    }
    let written: Vec<Bit> = equations.keys().copied().collect();
    let mut quantified = layout.bits_of(varying(state.at_node).filter(|field| target.get(field) != Some(&None)));
    quantified.extend(&written);
    quantified.sort_unstable();
    Relation { pairs: sets.all([guard].into_iter().chain(equations.into_values())), written, quantified }
}
