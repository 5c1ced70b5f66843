//! Cuts a wandering way down, by leaving out runs of its moves for as long as it still leads to the same thing.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Guide;
use super::trail::{Step, Trail, inputs, name};
use crate::check::limits::Budget;
use crate::check::model::{ENDLESS_LOOP, Kind, Landing};
use crate::source::Span;
use crate::story::Addr;

/// For one way: about a fifth of a second.
const MOST_WORK: u64 = 8_000_000;
/// Leaving out an option may take others with it. So many inputs that are no longer offered are passed over.
const MOST_PASSED: usize = 6;
/// A turn that has lost its outcomes may take so many moves more than the way had.
const SPARE_MOVES: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Target<'t> {
    Runs(&'t [Addr]),
    Ending(Addr),
    Fault(Span, &'static str),
    /// An input of no return, by its name.
    Trap(u64),
}

/// Steps, each with the key of the state that it is taken in.
type Way = (Vec<Step>, Vec<Vec<u8>>);

impl Guide<'_> {
    /// The trail still leads to the target whenever the budget runs out.
    pub(super) fn shorten(&mut self, trail: &mut Trail, target: Target<'_>, budget: &Budget<'_>) {
        let budget = &budget.at_most(MOST_WORK);
        self.traced(|this| {
            let Some(keys) = this.keys(trail, budget) else { return };
            let mut way = without_circles((std::mem::take(&mut trail.steps), keys));
            this.cut_habits(&mut way, target, budget);
            let mut length = inputs(&way.0).div_ceil(2);
            while length > 0 && budget.check().is_ok() {
                let has_cut = this.cut_runs(&mut way, length, target, budget);
                // Short runs are tried at every length, since a side trip must go whole.
                length = if length > 8 { length / 2 } else { length - usize::from(length > 1 || !has_cut) };
            }
            trail.steps = way.0;
        });
    }

    /// Tries to leave out an input wherever it is made, the most frequent first.
    fn cut_habits(&mut self, way: &mut Way, target: Target<'_>, budget: &Budget<'_>) {
        let mut counts: BTreeMap<u64, usize> = BTreeMap::new();
        way.0.iter().filter(|step| step.is_input).for_each(|step| *counts.entry(step.name).or_default() += 1);
        let mut habits: Vec<(usize, u64)> = counts.into_iter().map(|(name, count)| (count, name)).collect();
        habits.sort_unstable();
        for (_, habit) in habits.into_iter().rev().take_while(|&(count, _)| count > 2 && budget.check().is_ok()) {
            let rest: Vec<Step> = way.0.iter().filter(|step| step.name != habit).cloned().collect();
            if let Some(shorter) = self.follow(&way.1[0], &rest, target, budget) {
                *way = shorter;
            }
        }
    }

    /// Tries to leave out runs of this many inputs, from the last to the first.
    fn cut_runs(&mut self, way: &mut Way, length: usize, target: Target<'_>, budget: &Budget<'_>) -> bool {
        let turns = |way: &Way| -> Vec<usize> { (0..way.0.len()).filter(|&index| way.0[index].is_input).collect() };
        let (mut starts, mut has_cut) = (turns(way), false);
        let mut turn = starts.len().checked_sub(length);
        while let Some(first) = turn.filter(|_| budget.check().is_ok()) {
            let (from, to) = (starts[first], starts.get(first + length).copied().unwrap_or(way.0.len()));
            if let Some((steps, keys)) = self.follow(&way.1[from], &way.0[to..], target, budget) {
                way.0.splice(from.., steps);
                way.1.splice(from.., keys);
                (starts, has_cut) = (turns(way), true);
            }
            let stride = if length > 8 { length / 2 } else { 1 };
            turn = first.checked_sub(stride).and_then(|turn| Some(turn.min(starts.len().checked_sub(length)?)));
        }
        has_cut
    }

    /// Takes those of the steps that are offered, from the state with this key, up to the target.
    fn follow(&mut self, key: &[u8], mut rest: &[Step], target: Target<'_>, budget: &Budget<'_>) -> Option<Way> {
        let (mut key, mut way) = (key.to_vec(), Way::default());
        let mut last_input = None;
        for _ in 0..rest.len() + SPARE_MOVES {
            self.open(&key, budget);
            let step = self.next_offered(&mut rest, Kind::of(&key))?;
            way.1.push(key.clone());
            let landing = self.repeat(&step.chosen, &mut key, budget);
            last_input = if step.is_input { Some((step.name, way.0.len())) } else { last_input };
            way.0.push(step);
            let has_arrived = match (target, &landing) {
                (_, Landing::Cut) => return None,
                (Target::Runs(targets), _) => self.player.ran.iter().any(|at| targets.contains(at)),
                (Target::Ending(end), Landing::End | Landing::State(Kind::Ended)) => {
                    self.player.cursor.core.next == end
                }
                (Target::Fault(span, code), Landing::Fault(fault)) => (fault.span, fault.code) == (span, code),
                (Target::Fault(span, ENDLESS_LOOP), Landing::State(Kind::Fork | Kind::Pause)) => {
                    !rest.iter().any(|step| step.is_input)
                        && self.endless_loop(&key, budget).is_some_and(|head| self.player.story.spans[head] == span)
                }
                (Target::Trap(fatal), Landing::State(Kind::Prompt)) if let Some((name, brink)) = last_input => {
                    name == fatal && self.is_point_of_no_return(&way.1[brink], &key, budget)
                }
                (Target::Ending(_) | Target::Fault(..) | Target::Trap(_), _) => false,
            };
            if has_arrived {
                return Some(way);
            } else if matches!(landing, Landing::End | Landing::Fault(_)) {
                return None;
            }
        }
        None
    }

    /// Takes the first of the steps that the open state offers. Within a turn it looks no further than the turn,
    /// and else makes the plainest move.
    fn next_offered(&self, rest: &mut &[Step], kind: Kind) -> Option<Step> {
        let player = &self.player;
        let names: Vec<u64> = (0..player.moves.len()).map(|index| name(player, index)).collect();
        let mut passed = 0;
        for (position, step) in rest.iter().enumerate() {
            if step.is_input && (kind.is_within_a_turn() || passed == MOST_PASSED) {
                break;
            }
            if let Some(index) = names.iter().position(|&name| name == step.name) {
                *rest = &rest[position + 1..];
                // Lua's outcomes might not fit the draws that it makes in this state, so it is given none.
                return Some(Step::of(player, index));
            }
            passed += usize::from(step.is_input);
        }
        (kind.is_within_a_turn() && !names.is_empty()).then(|| Step::of(player, 0))
    }
}

/// Goes on from each state as the way does on its last visit there.
fn without_circles((steps, keys): Way) -> Way {
    let last_visits: HashMap<&[u8], usize> = keys.iter().map(Vec::as_slice).zip(0..).collect();
    let (mut way, mut index) = (Way::default(), 0);
    while let Some(key) = keys.get(index) {
        index = last_visits[key.as_slice()];
        way.0.push(steps[index].clone());
        way.1.push(key.clone());
        index += 1;
    }
    way
}
