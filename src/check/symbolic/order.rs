//! The order of the state's parts, which decides how large the diagrams get.
//!
//! A diagram stays small if parts that depend on each other are near. So each part is put after the better-connected one
//! that it is most used with: a flag after the score that moves with it, and a score after the day.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::regions::Regions;
use crate::check::analysis::{Analysis, Slot, written};
use crate::story::{Addr, ChoiceId, Compiled, Holder, Op, Scope};

/// How many of the parts that were used just before it a part is tied to.
const NEIGHBOURS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    Slot(Slot),
    Pending(ChoiceId),
}

#[derive(Default)]
struct Ties {
    /// In the order of their first use.
    units: Vec<Unit>,
    indices: HashMap<Unit, usize>,
    /// For each unit, how strongly it is tied to others.
    weights: Vec<HashMap<usize, f64>>,
}

impl Ties {
    fn index(&mut self, unit: Unit) -> usize {
        *self.indices.entry(unit).or_insert_with(|| {
            self.units.push(unit);
            self.weights.push(HashMap::default());
            self.units.len() - 1
        })
    }

    /// Ties the unit to the last few, the latest most.
    fn tie(&mut self, unit: usize, recent: &[usize], strength: f64) {
        for (age, &other) in recent.iter().rev().take(NEIGHBOURS).enumerate().filter(|(_, other)| **other != unit) {
            for (a, b) in [(unit, other), (other, unit)] {
                *self.weights[a].entry(b).or_default() += strength / (1 + age) as f64;
            }
        }
    }
}

pub(super) fn order(story: &Compiled, analysis: &Analysis, regions: &Regions) -> Vec<Unit> {
    let (mut ties, mut places) = (Ties::default(), Vec::new());
    let mut recent: HashMap<Addr, Vec<usize>> = HashMap::default();
    let (mut offers, mut temporaries) = (Vec::new(), HashMap::<_, Vec<usize>>::default());
    let is_temporary = |slot| matches!(slot, Slot::Variable(variable) if story[variable].scope == Scope::Temporary);
    for (at, &op) in story.ops.iter() {
        // A temporary stands for what it was worked out from.
        let mut reads = Vec::new();
        for slot in analysis.reads(at) {
            match is_temporary(slot) {
                true => reads.extend(temporaries.get(&slot).into_iter().flatten().take(NEIGHBOURS)),
                false => reads.push(ties.index(Unit::Slot(slot))),
            }
        }
        let target = match op {
            Op::Put(pair) | Op::Remove(pair) if analysis.thing_matters(pair.thing) => {
                places.extend(if let Holder::In(variable) = pair.holder { Some(variable) } else { None });
                Some(Slot::Thing(pair.thing))
            }
            _ => written(story, op).filter(|&id| analysis.uses_of_stored(at, id).matters).map(Slot::Variable),
        };
        if let Op::Switch(variable, _) = op {
            places.push(variable);
        }
        (1..reads.len()).for_each(|index| ties.tie(reads[index], &reads[..index], 1.0 / reads.len() as f64));
        let used = recent.entry(regions.heads[at]).or_default();
        let mut note = |unit: usize| {
            used.retain(|&other| other != unit);
            used.drain(..used.len().saturating_sub(NEIGHBOURS));
            used.push(unit);
        };
        match target {
            Some(slot) if is_temporary(slot) => _ = temporaries.insert(slot, reads),
            Some(slot) => {
                let unit = ties.index(Unit::Slot(slot));
                reads.into_iter().chain([unit]).for_each(&mut note);
                ties.tie(unit, &used[..used.len() - 1], 1.0);
            }
            None => reads.into_iter().for_each(&mut note),
        }
        if let Op::Offer(choice) = op {
            // An option's conditions bear on what picking it does.
            let conditions = std::mem::take(used);
            offers.push((choice, conditions.last().copied()));
            recent.entry(story[choice].target).or_default().extend(conditions);
        }
    }

    let is_place: foldhash::HashSet<_> =
        places.into_iter().map(|variable| Unit::Slot(Slot::Variable(variable))).collect();
    let rank = |unit: usize| (is_place.contains(&ties.units[unit]), ties.weights[unit].len(), Reverse(unit));
    let mut followers: HashMap<Option<usize>, Vec<usize>> = HashMap::default();
    for (unit, weights) in ties.weights.iter().enumerate() {
        // What is tied to everything says little of where a part belongs.
        let pull = |other: usize| weights[&other] / (ties.weights[other].len() as f64).sqrt();
        let greater = weights.keys().copied().filter(|&other| rank(other) > rank(unit));
        let leader = greater.max_by(|&a, &b| pull(a).total_cmp(&pull(b)).then(b.cmp(&a)));
        followers.entry(leader).or_default().push(unit);
    }
    let mut pending_after: HashMap<Option<usize>, Vec<Unit>> = HashMap::default();
    offers.into_iter().for_each(|(choice, unit)| pending_after.entry(unit).or_default().push(Unit::Pending(choice)));

    let temporaries =
        story.variables.iter().map(|(id, _)| Slot::Variable(id)).filter(|slot| temporaries.contains_key(slot));
    let mut order: Vec<Unit> =
        temporaries.map(Unit::Slot).chain(pending_after.remove(&None).unwrap_or_default()).collect();
    let mut due = followers.remove(&None).unwrap_or_default();
    due.sort_by_key(|&unit| (is_place.contains(&ties.units[unit]), Reverse(unit)));
    while let Some(unit) = due.pop() {
        order.push(ties.units[unit]);
        order.extend(pending_after.remove(&Some(unit)).unwrap_or_default());
        due.extend(followers.remove(&Some(unit)).unwrap_or_default().into_iter().rev());
    }
    order
}
