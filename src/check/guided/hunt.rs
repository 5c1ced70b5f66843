//! Seeks what chance alone would not: a score that must be high, or many things that must hold at once.
//!
//! A *gate* is a condition that has only ever come out one way. For each, the way that came nearest to opening it is
//! kept. A hunt plays that way again with one small change, and keeps the change unless it does worse.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::Guide;
use super::archive::Seed;
use super::manner::Dice;
use super::trail::{Step, Trail, TrailId, name};
use crate::check::limits::Budget;
use crate::check::model::Player;
use crate::story::Addr;

/// So many hunts in a row are for one gate, since each change of gate costs a replay.
const HUNTS_IN_A_ROW: u32 = 12;
/// A way that is only as near as the best takes its place once in so many times. That leads across level ground.
const DRIFT: usize = 3;
/// A gate with no slope is hunted so many times less often, and one that an earlier guide has opened twice over. Those
/// with no slope are many, so they also wait for the others to have had a head start.
const HANDICAP: u32 = 3;
const HEAD_START: u32 = 400;
/// No way is kept that has more moves, or that has piled up more calls, since each makes every later move dearer.
const LONGEST_WAY: usize = 4000;
const MOST_CALLS: usize = 100;
/// No more of a state's moves are looked up.
const MOST_MOVES: usize = 256;
const MOST_LEADS: usize = 64;

struct Miss {
    distance: f64,
    trail: TrailId,
    /// Since it last came nearer.
    hunts: u32,
    /// Whether any other distance has been seen. If not, there is little to go by.
    has_slope: bool,
}

#[derive(Default)]
pub(super) struct Hunts {
    nearest: BTreeMap<Addr, Miss>,
    /// The gate that is being hunted, and for how many more walks.
    quarry: Option<(Addr, u32)>,
    /// Its way, with the state before each step.
    replayed: Option<(Rc<Moves>, Vec<Seed>)>,
    /// The ways that an earlier guide has left, each to be played once.
    leads: Vec<Trail>,
    /// The gates that it has not opened either. With no such guide, that is all.
    unopened: Option<HashSet<Addr>>,
}

/// The moves of a way, to be looked up by name.
struct Moves {
    positions: HashMap<u64, Vec<usize>>,
    count: usize,
}

impl Moves {
    fn of(steps: &[Step]) -> Rc<Self> {
        let mut positions: HashMap<u64, Vec<usize>> = HashMap::default();
        steps.iter().zip(0..).for_each(|(step, position)| positions.entry(step.name).or_default().push(position));
        Rc::new(Self { positions, count: steps.len() })
    }
}

/// Has a walk keep as close as it can to an earlier way.
pub(super) struct Script {
    moves: Rc<Moves>,
    next: usize,
    /// How many moves are left to the walk's own manner first.
    free: usize,
}

impl Script {
    /// Of the open state's moves, the one that the way makes soonest.
    pub fn choose(&mut self, player: &Player<'_>, is_within_a_turn: bool) -> Option<usize> {
        if let Some(fewer) = self.free.checked_sub(1) {
            self.free = fewer;
            return None;
        }
        let soonest = |index: usize| {
            let positions = self.moves.positions.get(&name(player, index))?;
            Some((*positions.get(positions.partition_point(|&it| it < self.next))?, index))
        };
        let (position, index) = (0..player.moves.len().min(MOST_MOVES)).filter_map(soonest).min()?;
        // An outcome from a later turn is worth having, but not the inputs that would be passed over for it.
        if !is_within_a_turn || position == self.next {
            self.next = position + 1;
        }
        Some(index)
    }

    /// Where to leave the way, and how to go on: with another move, with a stretch left out or repeated, or beyond its end.
    fn with_a_change(moves: Rc<Moves>, dice: &mut Dice) -> (usize, Self) {
        let (last, reach) = (moves.count - 1, 2 << dice.below(5));
        let (anywhere, stretch) = (dice.below(moves.count), 1 + dice.below(reach));
        let (from, next, free) = match dice.below(9) {
            0..3 => (anywhere, anywhere + 1, 1),
            3 => (anywhere, anywhere, stretch),
            4 => (anywhere, anywhere + stretch, 0),
            5 | 6 => (anywhere, anywhere.saturating_sub(stretch), 0),
            _ => (last.saturating_sub(dice.below(reach)), last, stretch),
        };
        (from, Self { moves, next, free })
    }
}

impl Guide<'_> {
    /// Keeps the way for each gate that the last of the steps has come nearest to. It tells whether any is nearer now.
    pub(super) fn note_misses(&mut self, trail: &mut TrailId, steps: &mut Vec<Step>) -> bool {
        let (Self { hunts, archive, dice, player, .. }, mut is_nearer) = (self, false);
        let length = trail.moves as usize + steps.len();
        let is_worth_keeping = length <= LONGEST_WAY && player.cursor.core.calls.len() <= MOST_CALLS;
        for &(gate, distance) in player.misses.iter().filter(|_| is_worth_keeping) {
            let (mut known, is_quarry) = (hunts.nearest.get_mut(&gate), hunts.quarry.is_some_and(|it| it.0 == gate));
            known.iter_mut().for_each(|known| known.has_slope |= distance != known.distance);
            let has_slope = known.as_ref().is_some_and(|known| known.has_slope);
            let tries = match known {
                Some(known) if distance > known.distance => continue,
                Some(known) if distance == known.distance => {
                    let drifts = is_quarry && length <= known.trail.moves as usize + DRIFT && dice.below(DRIFT) == 0;
                    if length >= known.trail.moves as usize && !drifts {
                        continue;
                    }
                    known.hunts
                }
                Some(_) | None => {
                    is_nearer = true;
                    0
                }
            };
            archive.trails.extend(trail, steps);
            hunts.nearest.insert(gate, Miss { distance, trail: *trail, hunts: tries, has_slope });
            hunts.replayed.take_if(|_| is_quarry);
        }
        is_nearer
    }

    /// Where the next hunt sets out from, and its script. `None` if there is no gate.
    pub(super) fn plan_a_hunt(&mut self, budget: &Budget<'_>) -> Option<(Seed, Script)> {
        if let Some(lead) = self.hunts.leads.pop() {
            let seed = Seed::at_start(self.starts[lead.start].clone(), self.archive.trails.root(lead.start));
            return Some((seed, Script { moves: Moves::of(&lead.steps), next: 0, free: 0 }));
        }
        let Self { hunts, player, .. } = self;
        let (gate, left) =
            hunts.quarry.take().filter(|&(gate, left)| left > 0 && player.is_gate(gate)).or_else(|| {
                _ = budget.spend(hunts.nearest.len() as u64);
                hunts.nearest.retain(|&gate, _| player.is_gate(gate));
                hunts.replayed = None;
                hunts
                    .nearest
                    .iter()
                    .min_by_key(|(_, miss)| miss.hunts + if miss.has_slope { 0 } else { HEAD_START })
                    .map(|(&gate, _)| (gate, HUNTS_IN_A_ROW))
            })?;
        hunts.quarry = Some((gate, left - 1));
        let miss = hunts.nearest.get_mut(&gate)?;
        let is_sought = hunts.unopened.as_ref().is_none_or(|unopened| unopened.contains(&gate));
        miss.hunts += HANDICAP.pow(u32::from(!miss.has_slope) + 2 * u32::from(!is_sought));
        if hunts.replayed.is_none() {
            let trail = miss.trail;
            self.hunts.replayed = self.replayed(trail, budget);
        }
        let (moves, seeds) = self.hunts.replayed.as_ref()?;
        let (from, script) = Script::with_a_change(moves.clone(), &mut self.dice);
        Some((seeds[from].clone(), script))
    }

    fn replayed(&mut self, trail: TrailId, budget: &Budget<'_>) -> Option<(Rc<Moves>, Vec<Seed>)> {
        let whole = self.archive.trails.whole(trail, &[]);
        let (mut key, mut turn_steps, mut seeds) = (self.starts[whole.start].clone(), 0, Vec::new());
        for (step, trail) in whole.steps.iter().zip(self.archive.trails.beginnings(trail)) {
            seeds.push(Seed { key: key.clone(), trail, turn_steps });
            // The last move may have been cut short, and what it would find now must not go unrecorded.
            if seeds.len() == whole.steps.len() {
                break;
            }
            self.open(&key, budget);
            self.repeat(&step.chosen, &mut key, budget);
            budget.check().ok()?;
            turn_steps = self.player.steps + if step.is_input { 0 } else { turn_steps };
        }
        Some((Moves::of(&whole.steps), seeds))
    }

    /// Begins with the ways in which an earlier guide came nearest to what it missed, and hunts the more.
    pub fn following(mut self, earlier: &Guide<'_>) -> Self {
        let was_sought = |gate: &Addr| earlier.hunts.unopened.as_ref().is_none_or(|unopened| unopened.contains(gate));
        let gates = self.player.story.ops.iter().map(|(at, _)| at).filter(|&at| earlier.player.is_gate(at));
        let unopened: HashSet<Addr> = gates.filter(was_sought).collect();
        let misses =
            earlier.hunts.nearest.iter().filter(|&(&gate, _)| unopened.contains(&gate) && self.player.is_gate(gate));
        let leads = misses.clone().step_by(1 + misses.count() / MOST_LEADS);
        self.hunts.leads = leads.map(|(_, miss)| earlier.archive.trails.whole(miss.trail, &[])).collect();
        (self.hunts.unopened, self.zeal) = (Some(unopened), 2 * earlier.zeal);
        self
    }
}
