//! The states from which later walks set out.
//!
//! They are kept in niches: one for each place at which play rests or draws, with a fair sample of the states that came there,
//! and one for each variable, with the states that last gave it a new value. A niche is picked before a state is, so a
//! part of the story with countless states does not crowd out one with few. Two more kinds are set out from only once:
//! the states in which an untried move was passed by, and those that are [novel](super::novelty).

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::manner::Dice;
use super::novelty::Novelty;
use super::trail::{Step, TrailId, Trails};
use crate::check::model::{Kind, Player, place};
use crate::story::{Addr, Scope, Value, VarId};

const SEEDS_IN_A_NICHE: usize = 8;
/// Past so many values, only a number that is higher or lower than any before is new.
const MOST_VALUES: usize = 200;
/// No walk sets out from further than this, since the way there must be given and played.
const MOST_MOVES: usize = 20_000;
/// A draw may have any number of outcomes, so one place is come back to only so often.
const MOST_DEFERRALS: u32 = 40;
/// Of so many places, the one that has been set out from least is picked.
const RIVALS: usize = 4;
/// A turn may draw many times, so the state at a draw is looked at only the first so many times that play comes there.
const MOST_LOOKS_AT_A_DRAW: usize = 300;
const MOST_NOVEL: usize = 20_000;
/// A story that leaves its tunnels by a divert piles up calls, and each makes every later move dearer. A state with more
/// than these is kept only for a find or a variable's new value, or where its place has too few.
const MOST_CALLS: usize = 24;

/// Where a walk sets out from. If there is no such state, the next kind stands in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    /// Somewhere along a way that has come near to opening a [gate](super::hunt).
    NearMiss,
    Deferred,
    Novel,
    Niche,
    Start,
}

#[derive(Clone)]
pub(super) struct Seed {
    pub key: Vec<u8>,
    pub trail: TrailId,
    /// How many instructions its turn has taken so far.
    pub turn_steps: u64,
}

impl Seed {
    pub fn at_start(key: Vec<u8>, trail: TrailId) -> Self {
        Self { key, trail, turn_steps: 0 }
    }
}

#[derive(Default)]
struct Place {
    seeds: Vec<Seed>,
    arrivals: usize,
    /// How many walks have set out from here since something was last found here.
    walks: u32,
    deferrals: u32,
}

/// What has been seen of a variable, or of the things and marks as a whole.
#[derive(Default)]
struct Values {
    /// The latest last.
    seeds: VecDeque<Seed>,
    hashes: HashSet<u64>,
    extremes: Option<(f64, f64)>,
}

impl Values {
    fn is_new(&mut self, value: &Value) -> bool {
        let mut is_new = self.hashes.len() < MOST_VALUES && self.hashes.insert(FixedState::default().hash_one(value));
        if let Some(size) = size(value) {
            let (low, high) = self.extremes.unwrap_or((size, size));
            is_new |= size < low || size > high;
            self.extremes = Some((low.min(size), high.max(size)));
        }
        is_new
    }
}

fn size(value: &Value) -> Option<f64> {
    if let Value::List(list) = value { Some(list.len() as f64) } else { value.number().ok() }
}

#[derive(Default)]
pub(super) struct Archive {
    pub trails: Trails,
    places: Vec<Place>,
    place_indices: HashMap<Addr, usize>,
    values: Vec<Values>,
    value_indices: HashMap<Option<VarId>, usize>,
    /// States with a move that had never been made, and was passed by.
    deferred: Vec<Seed>,
    novel: Vec<Seed>,
    novelty: Novelty,
    /// Of the longest key so far.
    key_bytes: usize,
}

impl Archive {
    /// Keeps a state to come back to. It is `here` but for its trail, which lacks the `steps`.
    pub fn defer(&mut self, here: &mut Seed, steps: &mut Vec<Step>) {
        let place = niche(&mut self.places, &mut self.place_indices, place(&here.key));
        if place.deferrals < MOST_DEFERRALS && here.trail.moves as usize + steps.len() <= MOST_MOVES {
            place.deferrals += 1;
            self.trails.extend(&mut here.trail, steps);
            self.deferred.push(here.clone());
        }
    }

    /// `None` stands for a start.
    pub fn take(&mut self, origin: Origin, dice: &mut Dice) -> Option<Seed> {
        match origin {
            Origin::Deferred if self.deferred.is_empty() => self.take(Origin::Novel, dice),
            Origin::Deferred => Some(self.deferred.swap_remove(dice.below(self.deferred.len()))),
            Origin::Novel if self.novel.is_empty() => self.take(Origin::Niche, dice),
            Origin::Novel => {
                // Of two, the one at the rarer place.
                let [a, b] = [(); 2].map(|()| dice.below(self.novel.len()));
                let arrivals = |it: usize| self.places[self.place_indices[&place(&self.novel[it].key)]].arrivals;
                let index = if arrivals(a) <= arrivals(b) { a } else { b };
                Some(self.novel.swap_remove(index))
            }
            Origin::Niche | Origin::NearMiss => self.pick(dice).cloned(),
            Origin::Start => None,
        }
    }

    fn pick(&mut self, dice: &mut Dice) -> Option<&Seed> {
        if !self.values.is_empty() && dice.below(2) == 0 {
            let seeds = &self.values[dice.below(self.values.len())].seeds;
            return if seeds.is_empty() || dice.below(2) == 0 {
                seeds.back()
            } else {
                seeds.get(dice.below(seeds.len()))
            };
        }
        let rivals = (0..RIVALS.min(self.places.len())).map(|_| dice.below(self.places.len()));
        let index = rivals.min_by_key(|&index| self.places[index].walks)?;
        let place = &mut self.places[index];
        place.walks += 1;
        place.seeds.get(dice.below(place.seeds.len().max(1)))
    }

    /// Keeps the state that the player has just come to, if it is worth it. `has_found` says that the move did
    /// something new. The state is `here` but for its trail, which lacks the `steps`.
    pub fn consider(
        &mut self,
        player: &Player<'_>,
        kind: Kind,
        has_found: bool,
        (here, steps): (&mut Seed, &mut Vec<Step>),
        dice: &mut Dice,
    ) {
        if here.trail.moves as usize + steps.len() > MOST_MOVES {
            return;
        }
        self.key_bytes = self.key_bytes.max(here.key.len());
        let Self { trails, places, place_indices, values, value_indices, novel, novelty, .. } = self;
        let mut seed = || {
            trails.extend(&mut here.trail, steps);
            here.clone()
        };

        let is_light = player.cursor.core.calls.len() <= MOST_CALLS;
        let place = niche(places, place_indices, place(&player.key));
        place.arrivals += 1;
        if has_found {
            place.walks = 0;
        }
        if place.seeds.len() < SEEDS_IN_A_NICHE {
            place.seeds.push(seed());
        } else if has_found || (is_light && dice.below(place.arrivals) < SEEDS_IN_A_NICHE) {
            place.seeds[dice.below(SEEDS_IN_A_NICHE)] = seed();
        }

        let (story, core) = (player.story, &player.cursor.core);
        let matters = |&id: &VarId| {
            matches!(story[id].scope, Scope::Story | Scope::Hidden) && player.analysis.demand(id).matters()
        };
        let variables = || player.cursor.touched().filter(matters).map(|id| (id, &core.store.values[id]));
        let is_routine = kind.is_within_a_turn() && !has_found;
        if novel.len() < MOST_NOVEL
            && (is_light || has_found)
            && (!is_routine || place.arrivals < MOST_LOOKS_AT_A_DRAW)
            && variables().filter(|&(id, value)| novelty.is_new(core.next, id, value)).count() > 0
        {
            novel.push(seed());
        }
        if is_routine {
            return;
        }
        let held = Value::Integer(core.pairs.len() as i64);
        for (variable, value) in variables().map(|(id, value)| (Some(id), value)).chain([(None, &held)]) {
            let values = niche(values, value_indices, variable);
            if values.is_new(value) {
                values.seeds.push_back(seed());
                if values.seeds.len() > SEEDS_IN_A_NICHE {
                    values.seeds.pop_front();
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let seeds = (self.places.len() + self.values.len()) * SEEDS_IN_A_NICHE + self.deferred.len() + self.novel.len();
        self.trails.bytes() + self.novelty.bytes() + seeds * (size_of::<Seed>() + self.key_bytes)
    }
}

fn niche<'a, K: std::hash::Hash + Eq, T: Default>(
    niches: &'a mut Vec<T>,
    indices: &mut HashMap<K, usize>,
    key: K,
) -> &'a mut T {
    let index = *indices.entry(key).or_insert(niches.len());
    niches.resize_with(indices.len(), T::default);
    &mut niches[index]
}
