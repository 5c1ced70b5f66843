//! Chooses what an [abstraction](super::abstraction) tracks. That only steers: a poor choice costs time, and no proof
//! rests on it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use petgraph::graph::DiGraph;

use super::capacity::Capacity;
use super::field::Place;
use crate::analysis::Analysis;
use crate::check::limits::Budget;
use crate::story::{Addr, Compiled, Control, Id, List, Operand, Scope, Slot, VarId, Write};

/// How far a local is followed back from one read, and through how many calls.
const MOST_STEPS_BACK: usize = 4096;
const DEEPEST_CALL: usize = 6;
/// A focus may grow by half at a time, or by this many bits.
const LEAST_GROWTH: usize = 4;

/// The reads that are to be exact, and all their slots.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Focus {
    pub reads: BTreeSet<(Addr, Slot)>,
    pub slots: BTreeSet<Slot>,
}

impl Focus {
    pub fn add(&mut self, other: &Focus) {
        self.reads.extend(&other.reads);
        self.slots.extend(&other.slots);
    }
}

/// Where values come from.
pub(super) struct Sources<'a> {
    pub story: &'a Compiled,
    pub analysis: &'a Analysis,
    budget: &'a Budget<'a>,
    pub is_seeded: bool,
    /// Those that only store values and print, by their starts.
    pub recursive_functions: BTreeMap<Addr, Rc<[Addr]>>,
    /// The branches of each recursion, and the recursion that each instruction is a part of.
    recursions: Vec<Vec<Addr>>,
    recursion_of: HashMap<Addr, usize>,
    writers: HashMap<Slot, Vec<Addr>>,
    bits: List<VarId, usize>,
    known: RefCell<BTreeMap<(Place, Slot), Rc<Focus>>>,
}

impl<'a> Sources<'a> {
    pub fn new(
        story: &'a Compiled,
        analysis: &'a Analysis,
        capacities: &List<VarId, Capacity>,
        budget: &'a Budget<'a>,
    ) -> Self {
        let run =
            || story.all_effects().filter(|&(at, _)| analysis.is_reachable[at] && analysis.passes_to(at).is_none());
        let mut writers: HashMap<Slot, Vec<Addr>> = HashMap::default();
        for (at, effects) in run() {
            let thing = if let Write::Put(pair) | Write::Remove(pair) = effects.write {
                Some(Slot::Thing(pair.thing))
            } else {
                None
            };
            effects
                .variable()
                .map(Slot::Variable)
                .or(thing)
                .into_iter()
                .for_each(|slot| writers.entry(slot).or_default().push(at));
        }
        let (mut recursions, mut recursion_of, mut recursive_functions) =
            (Vec::new(), HashMap::default(), BTreeMap::new());
        for members in in_recursions(story, analysis) {
            recursion_of.extend(members.iter().map(|&at| (at, recursions.len())));
            recursions.push(
                members
                    .iter()
                    .copied()
                    .filter(|&at| matches!(story.effects(at).control, Control::Branch(..)))
                    .collect(),
            );
            for &at in &members {
                let only_stores = |&at: &Addr| {
                    let effects = story.effects(at);
                    effects.script().is_none()
                        && matches!(effects.write, Write::Nothing | Write::Variable(..) | Write::Output(_))
                };
                if let Control::Call(start) = story.effects(at).control
                    && members.binary_search(&start).is_ok()
                    && budget.spend(members.len() as u64).is_ok()
                    && let Some(body) = analysis.function_body(story, start).filter(|body| body.iter().all(only_stores))
                {
                    recursive_functions.insert(start, body.into());
                }
            }
        }
        // A local is soon forgotten, and a counter that goes both ways takes long to reach its ends.
        let bits = capacities.iter().map(|(id, capacity)| match story[id].scope {
            Scope::Temporary => 0,
            Scope::Local => capacity.bits().div_ceil(2),
            Scope::Story | Scope::Hidden => capacity.bits(),
        });
        let is_seeded = run().any(|(_, effects)| matches!(effects.write, Write::Seed));
        let (bits, known) = (bits.collect(), RefCell::default());
        Self { story, analysis, budget, is_seeded, recursive_functions, recursions, recursion_of, writers, bits, known }
    }

    /// What no guess can stand in for: names that are looked up, and whatever ends a recursion that `must_unroll`.
    pub fn least(&self, must_unroll: impl Fn(Addr) -> bool) -> Focus {
        let (story, analysis, mut focus) = (self.story, self.analysis, Focus::default());
        for (at, effects) in
            story.all_effects().filter(|&(at, _)| analysis.is_reachable[at] && analysis.passes_to(at).is_none())
        {
            let comes_round =
                |to: Addr| self.recursion_of.get(&at).is_some_and(|own| self.recursion_of.get(&to) == Some(own));
            let recurs = matches!(effects.control, Control::Call(to) | Control::Fork(to)
                if comes_round(to) && (!self.recursive_functions.contains_key(&to) || must_unroll(to)));
            let looks_up = story.operands(at).into_iter().any(|it| Operand::variable(it).is_some());
            if recurs || looks_up || matches!(effects.control, Control::Command(_)) {
                focus.add(&self.of(&Place(vec![at])));
            }
        }
        focus
    }

    /// The instructions that set what the focus tracks, locals aside.
    pub fn lasting_writers(&self, focus: &Focus) -> impl Iterator<Item = Addr> {
        focus.slots.iter().filter(|&&slot| self.is_lasting(slot)).flat_map(|&slot| self.writers_of(slot)).copied()
    }

    fn writers_of(&self, slot: Slot) -> &[Addr] {
        self.writers.get(&slot).map_or(&[], Vec::as_slice)
    }

    fn is_lasting(&self, slot: Slot) -> bool {
        slot.variable().is_none_or(|id| matches!(self.story[id].scope, Scope::Story | Scope::Hidden))
    }

    /// Roughly how many bits these take.
    pub fn cost<'s>(&self, slots: impl IntoIterator<Item = &'s Slot>) -> usize {
        slots.into_iter().map(|slot| slot.variable().map_or(1, |id| self.bits[id])).sum()
    }

    /// Tracks the likeliest and cheapest of the suspects, but for the first few to `skip`, and then others as long as they
    /// add little. A suspect's `remoteness` counts as so many bits.
    pub fn grow(&self, focus: &mut Focus, suspects: &BTreeSet<Place>, remoteness: impl Fn(Addr) -> usize, skip: usize) {
        let added = |focus: &Focus, more: &Focus| self.cost(more.slots.difference(&focus.slots));
        // One part of a condition is often enough to rule it out.
        let reads = suspects.iter().flat_map(|place| self.analysis.reads(place.at()).map(move |slot| (place, slot)));
        let mut ranked: Vec<_> =
            reads.map(|(place, slot)| (remoteness(place.at()), self.of_read(place, slot))).collect();
        ranked.retain(|(_, it)| !it.reads.is_subset(&focus.reads));
        ranked.sort_by_cached_key(|(remoteness, it)| remoteness + added(focus, it));
        let farthest = ranked.first().map_or(0, |first| first.0);
        let mut candidates: Vec<Rc<Focus>> = ranked.into_iter().filter(|it| it.0 <= farthest).map(|it| it.1).collect();
        _ = self.budget.spend(candidates.iter().map(|it| (it.slots.len() + it.reads.len()) as u64).sum());
        let mut skipped = Focus::default();
        for _ in 0..skip {
            let Some(next) = candidates.iter().find(|it| added(&skipped, it) > 0) else { break };
            skipped.add(next);
            if candidates.iter().any(|it| added(&skipped, it) > 0) {
                candidates.retain(|it| added(&skipped, it) > 0);
            }
        }
        let least = candidates.first().map_or(0, |first| added(focus, first));
        let mut room = least.max(LEAST_GROWTH).max(self.cost(&focus.slots) / 2);
        for candidate in candidates {
            if let Some(left) = room.checked_sub(added(focus, &candidate)) {
                focus.add(&candidate);
                room = left;
            }
        }
    }

    /// What it takes to read exactly at this place.
    pub fn of(&self, place: &Place) -> Focus {
        let mut focus = Focus::default();
        for reader in self.with_its_recursion(place) {
            self.analysis.reads(reader.at()).for_each(|slot| focus.add(&self.of_read(&reader, slot)));
        }
        focus
    }

    /// A recursion that is not opaque must be followed to its end, so its branches go with each of its instructions.
    fn with_its_recursion(&self, place: &Place) -> Vec<Place> {
        let branches =
            self.recursion_of.get(&place.at()).into_iter().flat_map(|&recursion| &self.recursions[recursion]);
        branches.map(|&at| place.moved(at)).chain([place.clone()]).collect()
    }

    fn of_read(&self, place: &Place, slot: Slot) -> Rc<Focus> {
        let key = (place.clone(), slot);
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        let (mut focus, mut pending, mut seen) = (Focus::default(), vec![key.clone()], BTreeSet::new());
        while let Some((reader, slot)) = pending.pop().filter(|_| self.budget.spend(4).is_ok()) {
            let mut setters = self.with_its_recursion(&reader);
            setters.pop();
            focus.reads.insert((reader.at(), slot));
            match (slot.variable().filter(|_| !self.is_lasting(slot)), focus.slots.insert(slot)) {
                (Some(local), _) => self.setters(local, &reader, &mut setters),
                (None, true) => setters.extend(self.writers_of(slot).iter().map(|&at| Place(vec![at]))),
                (None, false) => {}
            }
            for setter in setters.into_iter().filter(|setter| seen.insert(setter.clone())) {
                pending.extend(self.analysis.reads(setter.at()).map(|slot| (setter.clone(), slot)));
            }
        }
        self.known.borrow_mut().entry(key).or_insert(Rc::new(focus)).clone()
    }

    /// Whether all that the instruction reads is exact.
    pub fn is_exact(&self, at: Addr, focus: &Focus) -> bool {
        self.analysis.reads(at).all(|slot| focus.reads.contains(&(at, slot)))
    }

    /// Adds the instructions that may have set the local, and the branches of each function whose result it is. Calls
    /// are told apart, or a function such as `clamp` would tie all scores together.
    fn setters(&self, local: VarId, reader: &Place, found: &mut Vec<Place>) {
        let Sources { story, analysis, .. } = self;
        let (mut pending, mut seen) = (vec![reader.clone()], HashSet::default());
        while let Some(place) = pending.pop().filter(|_| seen.len() < MOST_STEPS_BACK) {
            if !seen.insert(place.0.clone()) || self.budget.spend(4).is_err() {
                continue;
            }
            for &before in analysis.flow.predecessors(place.at()).iter().filter(|&&it| analysis.is_reachable[it]) {
                let effects = story.effects(before);
                let (Control::Call(start) | Control::Fork(start)) = effects.control else {
                    if effects.variable() == Some(local) { &mut *found } else { &mut pending }
                        .push(place.moved(before));
                    continue;
                };
                if start == place.at() {
                    match place.frames().last() {
                        None => pending.push(place.moved(before)),
                        Some(&call) => pending.extend((call == before).then(|| Place(place.frames().to_vec()))),
                    }
                    continue;
                }
                let is_kept = effects.keeps.is_some_and(|locals| story[locals].contains(&local));
                let body = analysis.function_body(story, start).filter(|_| !is_kept).unwrap_or_default();
                _ = self.budget.spend(body.len() as u64);
                if !body.iter().any(|&at| story.effects(at).variable() == Some(local)) {
                    pending.push(place.moved(before));
                } else if place.0.len() <= DEEPEST_CALL && !place.frames().contains(&before) {
                    let decides = |&at: &Addr| {
                        story.effects(at).variable() == Some(local)
                            || matches!(story.effects(at).control, Control::Branch(..))
                    };
                    let frames = [place.frames(), &[before]].concat();
                    found.extend(body.into_iter().filter(decides).map(|at| Place::new(&frames, at)));
                }
            }
        }
    }
}

/// The instructions of each cycle through a call or a fork, with no input on the way. They are sorted.
fn in_recursions(story: &Compiled, analysis: &Analysis) -> Vec<Vec<Addr>> {
    let mut code = DiGraph::<(), ()>::new();
    story.ops.iter().for_each(|_| _ = code.add_node(()));
    for (at, effects) in story.all_effects().filter(|&(at, it)| it.control != Control::End && analysis.is_reachable[at])
    {
        let takes_input = effects.is_prompt() || effects.offered().is_some();
        let ways = analysis.successors(at).iter().filter(|&&to| !takes_input || to == at.next());
        code.extend_with_edges(ways.map(|to| (at.0, to.0)));
    }
    let mut recursions = Vec::new();
    for component in petgraph::algo::kosaraju_scc(&code) {
        let mut members: Vec<Addr> = component.into_iter().map(|node| Addr::new(node.index())).collect();
        members.sort_unstable();
        let comes_back = |&at: &Addr| matches!(story.effects(at).control, Control::Call(to) | Control::Fork(to) if members.binary_search(&to).is_ok());
        if members.iter().any(comes_back) {
            recursions.push(members);
        }
    }
    recursions
}
