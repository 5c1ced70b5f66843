//! Builds the graph. A field gets bits at a node only if it may be read from there on and may have two values there.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Direction, Edge, Event, Graph, Happening, Node, Step};
use super::layout::Field;
use super::sets::{Bit, Change, Set};
use super::shortcuts::shortcuts;
use super::term::{Atom, MOST_CASES, Term};
use super::values::{Context, Known, Thread};
use super::walk::{Halt, Place, is_live, outline};
use crate::check::model::Fold;
use crate::story::{BlockId, Scope, Value, VarId};

/// What an entry of a node's map takes, roughly.
const BYTES_PER_FIELD: usize = 64;

pub(super) fn build<'a>(context: &'a Context<'a>, starts: &[BlockId]) -> Result<Graph, Halt> {
    let Context { story, layout, sets, .. } = context;
    let places = find_nodes(context, starts)?;
    let indices: BTreeMap<&Place, usize> = places.keys().zip(0..).collect();
    let mut graph = Graph { nodes: Vec::new(), edges: Vec::new(), starts: Vec::new() };
    for (from, (place, known)) in places.iter().enumerate() {
        let mut outline = outline(context, place, known)?;
        let first_edge = graph.edges.len();
        for (step, place, thread) in outline.arrivals {
            let change = change(&thread, &places[&place], &step, &mut outline.events);
            let (to, relation) = (indices[&place], &change.relation);
            let is_alike =
                |other: &Edge| !step.is_input() && !other.step.is_input() && other.to == to && other.change == change;
            let is_idle = relation.is_empty() || (to == from && change.forgotten.is_empty());
            if !is_idle && !graph.edges[first_edge..].last().is_some_and(is_alike) {
                let mut fields: Vec<Bit> = change.written.iter().map(|&bit| layout.field_bits(bit).start).collect();
                fields.dedup();
                graph.edges.push(Edge { from, to, step, change, fields });
            }
            sets.spend(known.len())?;
        }
        let shortcuts = shortcuts(&graph.edges[first_edge..], layout, sets);
        let mut bits: Vec<Bit> =
            varying(known).filter_map(|field| layout.code(field)).flat_map(|code| code.bits()).collect();
        bits.sort_unstable();
        let edges = graph.edges[first_edge..].iter().map(|edge| size_of::<Edge>() + 4 * edge.change.forgotten.len());
        let weight =
            edges.sum::<usize>() + known.len() * BYTES_PER_FIELD + outline.events.len() * 2 * size_of::<Event>();
        let (addr, prompts, events) = (place[place.len() - 1], sets.any(outline.prompts), outline.events);
        graph.nodes.push(Node {
            addr,
            bits,
            prompts,
            events,
            edges: Default::default(),
            shortcuts,
            _weight: sets.weigh(weight),
        });
    }
    for (index, edge) in graph.edges.iter().enumerate() {
        for direction in [Direction::Forward, Direction::Backward] {
            graph.nodes[edge.ends(direction).0].edges[direction as usize].push(index);
        }
    }
    for &start in starts {
        let (place, known) = (vec![story[start].entry], Known::new());
        let thread = Thread::new(context, &known);
        let only = sets.after(&Set::Full, &change(&thread, &places[&place], &Step::Silent, &mut Vec::new()));
        graph.starts.push((start, indices[&place], only));
    }
    Ok(sets.check().map(|()| graph)?)
}

fn varying(known: &Known) -> impl Iterator<Item = Field> {
    known.iter().filter(|(_, value)| value.is_none()).map(|(field, _)| *field)
}

/// Every place that play might come to, with what is known of the fields there.
fn find_nodes<'a>(context: &'a Context<'a>, starts: &[BlockId]) -> Result<BTreeMap<Place, Known>, Halt> {
    let Context { story, sets, .. } = context;
    let mut due: BTreeSet<Place> = starts.iter().map(|&start| vec![story[start].entry]).collect();
    let mut places: BTreeMap<Place, Known> = due.iter().map(|place| (place.clone(), Known::new())).collect();
    let mut weights = Vec::new();
    while let Some(place) = due.pop_first() {
        let known = places[&place].clone();
        for (_, place, thread) in outline(context, &place, &known)?.arrivals {
            let fields = thread.fields_from(Field::Variable(VarId(0))).filter(|&field| is_live(context, &place, field));
            let value = |field| match thread.written.contains_key(&field) {
                true => stored(&thread, field).constant().cloned(),
                false => known[&field].clone(),
            };
            let brought: Known = fields
                .map(|field| (field, value(field)))
                .filter(|(field, value)| *value != Some(context.initial(*field)))
                .collect();
            sets.spend(4 * known.len())?;
            let (joined, before) = match places.get(&place) {
                Some(before) => (agreed(before, &brought), Some(before)),
                None => (brought, None),
            };
            if before != Some(&joined) {
                weights.push(sets.weigh((2 + joined.len() - before.map_or(0, Known::len)) * BYTES_PER_FIELD));
                places.insert(place.clone(), joined);
                due.insert(place);
            }
        }
    }
    Ok(sets.check().map(|()| places)?)
}

/// What is known of a node that both lead to.
fn agreed(a: &Known, b: &Known) -> Known {
    let value = |field| a.get(field).filter(|&value| Some(value) == b.get(field)).cloned().flatten();
    a.keys().chain(b.keys()).map(|field| (*field, value(field))).collect()
}

/// The field's value in the thread's states, with a counter that has passed all that it is compared with folded back.
fn stored(thread: &Thread<'_>, field: Field) -> Term {
    let Context { story, analysis, sets, .. } = thread.context;
    let term = Term(thread.get(field).within(&thread.states, sets).collect());
    let Field::Variable(variable) = field else { return term };
    if story[variable].scope == Scope::Temporary {
        return term;
    }
    let folding = Fold::new(analysis.demand(variable));
    let fold = |n: i64| Atom::Known(folding.integer(n).into());
    let mut cases = Vec::new();
    for (mut when, atom) in term.0 {
        let Atom::Integer(word) = &atom else {
            cases.push((when, if let Atom::Known(Value::Integer(n)) = atom { fold(n) } else { atom }));
            continue;
        };
        let over = folding.cap.map(|cap| (cap, sets.minus(&when, &word.below(i128::from(cap) + 1, sets))));
        let under = folding.floor.map(|floor| (floor, sets.and(&when, &word.below(floor.into(), sets))));
        for (limit, past) in over.into_iter().chain(under) {
            let values = if folding.period == 1 {
                Some(vec![(past.clone(), limit)])
            } else {
                word.values(&past, MOST_CASES, sets)
            };
            when = if values.is_some() { sets.minus(&when, &past) } else { when };
            cases.extend(values.into_iter().flatten().map(|(when, n)| (when, fold(n))));
        }
        cases.push((when, atom));
    }
    Term::new(cases, sets)
}

/// What the thread does to the state on the way to a node. Values that do not fit their bits become events.
fn change(thread: &Thread<'_>, target: &Known, step: &Step, events: &mut Vec<Event>) -> Change {
    let Context { layout, sets, .. } = thread.context;
    let (mut parts, mut written) = (vec![(0, thread.states.clone())], Vec::new());
    for field in varying(target) {
        let had_bits = thread.known.get(&field) == Some(&None);
        if had_bits && !thread.written.contains_key(&field) {
            continue;
        }
        let term = stored(thread, field);
        let (bits, misfits) = match layout.code(field) {
            Some(code) => {
                let (values, misfits) = code.write(&term, sets);
                (code.bits().zip(values).collect(), misfits)
            }
            None => {
                (Vec::new(), Term(term.0.into_iter().filter(|case| case.1 != thread.context.initial(field)).collect()))
            }
        };
        for (when, atom) in misfits.0 {
            parts[0].1 = sets.minus(&parts[0].1, &when);
            events.push(Event { when, step: step.clone(), what: Happening::Outgrows(field, atom) });
        }
        for (bit, value) in bits {
            if !had_bits || sets.and(&thread.states, &sets.bit(bit)) != value {
                let value = if value == thread.states { Set::Full } else { value };
                parts.push((bit, sets.agree(&sets.next_bit(bit), &value)));
                written.push(bit);
            }
        }
    }
    let dropped = varying(thread.known).filter(|field| target.get(field) != Some(&None));
    let mut forgotten: Vec<Bit> = dropped.filter_map(|field| layout.code(field)).flat_map(|code| code.bits()).collect();
    forgotten.extend(&written);
    forgotten.sort_unstable();
    written.sort_unstable();
    parts.sort_by_key(|(bit, _)| *bit);
    Change { relation: sets.all(parts.into_iter().map(|(_, part)| part)), written, forgotten }
}
