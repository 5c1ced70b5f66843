//! Edges that go round a loop any number of times at once: to every room that is open, or up a counter to its top.

use std::collections::BTreeMap;

use super::graph::Edge;
use super::layout::Layout;
use super::sets::{Bit, Change, Set, Sets};

/// A larger relation would cost more to follow than the steps that it saves.
const LARGEST_SHORTCUT: usize = 8192;
/// A field with fewer bits has too few values to be worth it.
const FEWEST_BITS: usize = 3;

/// For each field, one that joins all the ways in which these edges of a node come back with nothing else changed.
pub(super) fn shortcuts(edges: &[Edge], layout: &Layout, sets: &Sets<'_>) -> Vec<Edge> {
    let mut loops: BTreeMap<_, Vec<&Edge>> = BTreeMap::new();
    for edge in edges.iter().filter(|edge| edge.from == edge.to && edge.step.is_input()) {
        edge.fields.iter().for_each(|field| loops.entry(*field).or_default().push(edge));
    }
    let shortcut = |(field, edges): (Bit, Vec<&Edge>)| {
        let bits: Vec<Bit> = Some(layout.field_bits(field)).filter(|bits| bits.len() >= FEWEST_BITS)?.collect();
        let once = sets.any(edges.iter().map(|edge| writing_only(&bits, &edge.change, sets)));
        let change = Change { relation: repeated(once, &bits, sets)?, written: bits.clone(), forgotten: bits };
        Some(Edge { change, step: edges[0].step.clone(), fields: vec![field], ..*edges[0] })
    };
    loops.into_iter().filter_map(shortcut).collect()
}

/// The part of the change that leaves all other bits alone, as a relation that writes just these.
fn writing_only(bits: &[Bit], change: &Change, sets: &Sets<'_>) -> Set {
    let without = |these: &[Bit], those: &[Bit]| -> Vec<Bit> {
        these.iter().copied().filter(|bit| those.binary_search(bit).is_err()).collect()
    };
    let alone = sets.where_kept(&change.relation, &without(&change.written, bits));
    sets.and(&alone, &sets.keeping(&without(bits, &change.written)))
}

/// Doubles the number of steps until that adds nothing, or too much. `None` if even two steps do.
fn repeated(mut relation: Set, bits: &[Bit], sets: &Sets<'_>) -> Option<Set> {
    let mut has_grown = false;
    while relation.size() <= LARGEST_SHORTCUT {
        let new = sets.minus(&sets.twice(&relation, bits), &relation);
        let longer = sets.or(&relation, &new);
        if new.is_empty() || longer.size() > LARGEST_SHORTCUT || sets.check().is_err() {
            break;
        }
        (relation, has_grown) = (longer, true);
    }
    has_grown.then_some(relation)
}
