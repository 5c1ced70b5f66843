//! Loop acceleration: edges that go round any number of times at once, to every open room or up a counter to its top.
//!
//! Each is a part of the transitive closure of a node's own edges, and stands beside them. So it changes how soon a
//! state is found, and never which.

use std::collections::BTreeMap;

use super::encoding::Layout;
use super::graph::Edge;
use super::sets::{Bit, Relation, Set, Sets};

/// A larger relation would cost more to follow than the steps that it saves.
const LARGEST_RELATION: usize = 8192;
/// A field with fewer bits has too few values to be worth it.
const FEWEST_BITS: usize = 3;

/// For each field, an edge that joins all the ways in which these edges of a node come back with nothing else changed.
pub(super) fn accelerate(edges: &[Edge], layout: &Layout, sets: &Sets<'_>) -> Vec<Edge> {
    let mut loops: BTreeMap<Bit, Vec<&Edge>> = BTreeMap::new();
    for edge in edges.iter().filter(|edge| edge.from == edge.to && !edge.is_loose && edge.step.is_input()) {
        for &field in edge.fields.iter().filter(|&&field| layout.encoding_at(field).bits.len() >= FEWEST_BITS) {
            loops.entry(field).or_default().push(edge);
        }
    }
    let accelerated = |(field, edges): (Bit, Vec<&Edge>)| {
        let bits = layout.encoding_at(field).bits.clone();
        let once = sets.any(edges.iter().map(|edge| writing_only(&bits, &edge.relation, sets)));
        let relation = Relation { pairs: squared(once, &bits, sets)?, written: bits.clone(), quantified: bits };
        Some(Edge { relation, step: edges[0].step.clone(), fields: vec![field], ..*edges[0] })
    };
    loops.into_iter().filter_map(accelerated).collect()
}

/// The part of the relation that leaves all other bits alone, as one that writes just these.
fn writing_only(bits: &[Bit], relation: &Relation, sets: &Sets<'_>) -> Set {
    let without = |these: &[Bit], those: &[Bit]| -> Vec<Bit> {
        these.iter().copied().filter(|bit| those.binary_search(bit).is_err()).collect()
    };
    let alone = sets.where_kept(&relation.pairs, &without(&relation.written, bits));
    sets.and(&alone, &sets.identity(&without(bits, &relation.written)))
}

/// Iterative squaring: doubles the number of steps until that adds nothing, or too much. `None` if even two steps do.
fn squared(mut pairs: Set, bits: &[Bit], sets: &Sets<'_>) -> Option<Set> {
    let mut has_grown = false;
    while pairs.size() <= LARGEST_RELATION {
        let new = sets.minus(&sets.twice(&pairs, bits), &pairs);
        let longer = sets.or(&pairs, &new);
        if new.is_empty() || longer.size() > LARGEST_RELATION || sets.budget.check().is_err() {
            break;
        }
        (pairs, has_grown) = (longer, true);
    }
    has_grown.then_some(pairs)
}
