//! Proves single traps real, however large the rest of the story is.
//!
//! Where a walk has not got out, all that can follow its last state is listed, up to a limit. If that holds no way out,
//! the state is a trap, and so is every later one. A binary search along the walk then finds the first.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Guide;
use super::archive::Seed;
use super::shorten::Target;
use super::trail::{Step, Trail};
use crate::check::limits::Budget;
use crate::check::model::{Kind, Landing, Note, place};
use crate::check::survey::Fatal;

/// How many states are listed from the end of a walk, and from each state that may be the first of a trap.
const STATES_TO_SUSPECT: usize = 300;
const STATES_TO_PLACE: usize = 20_000;
/// Seeking traps takes no more than one part in so many of the work.
const SHARE_OF_WORK: u64 = 5;

#[derive(Default)]
pub(super) struct Traps {
    /// The shortest way to each input that leads from a state with a way out to one with none.
    exact: BTreeMap<Fatal, Trail>,
    /// One before which there may have been no way out either.
    loose: Option<(Fatal, Trail)>,
    work: u64,
}

impl Traps {
    pub fn points_of_no_return(&self) -> impl Iterator<Item = Fatal> {
        self.exact.keys().copied()
    }

    pub fn found(&self) -> Vec<(Fatal, Trail)> {
        let exact = self.exact.iter().map(|(&fatal, trail)| (fatal, trail.clone()));
        exact.chain(self.loose.clone().filter(|_| self.exact.is_empty())).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Outlook {
    Safe,
    Trapped,
    Unknown,
}

impl Guide<'_> {
    /// Whether it has found a new trap. The walk is at `here`, whose trail lacks the `steps`.
    pub(super) fn suspect_a_trap(&mut self, here: &Seed, steps: &[Step], budget: &Budget<'_>) -> bool {
        if self.traps.work * SHARE_OF_WORK > self.work || !self.has_way_out() || Kind::of(&here.key) != Kind::Prompt {
            return false;
        }
        let (began, known) = (budget.work(), self.traps.exact.len());
        self.traced(|this| {
            if this.outlook(&here.key, STATES_TO_SUSPECT, budget) == Outlook::Trapped {
                this.place_trap(this.archive.trails.whole(here.trail, steps), &here.key, budget);
            }
        });
        self.traps.work += budget.work() - began;
        self.traps.exact.len() > known
    }

    /// The trail leads to the trapped state with this key.
    fn place_trap(&mut self, mut trail: Trail, last: &[u8], budget: &Budget<'_>) -> Option<()> {
        let mut keys = self.keys(&trail, budget)?;
        keys.push(last.to_vec());
        // A new conversation is a start of its own, however the last one ended.
        let begun = keys.iter().rposition(|key| Kind::of(key) == Kind::Ended).unwrap_or(0);
        let prompts: Vec<usize> = (begun..keys.len()).filter(|&index| Kind::of(&keys[index]) == Kind::Prompt).collect();
        let (mut low, mut high) = (0, prompts.len() - 1);
        while low < high {
            let middle = low.midpoint(high);
            match self.outlook(&keys[prompts[middle]], STATES_TO_SUSPECT, budget) {
                Outlook::Trapped => high = middle,
                Outlook::Safe | Outlook::Unknown => low = middle + 1,
            }
        }
        // Only the prompts just before that are worth a long look.
        let mut before = Outlook::Safe;
        while high > 0 {
            before = self.outlook(&keys[prompts[high - 1]], STATES_TO_PLACE, budget);
            if before != Outlook::Trapped {
                break;
            }
            (high, before) = (high - 1, Outlook::Safe);
        }
        // A look that was cut short would put the blame on a later input.
        budget.check().ok()?;
        trail.steps.truncate(prompts[high]);
        let fatal = match high.checked_sub(1).map(|turn| prompts[turn]) {
            None => Fatal::Start(place(&keys[prompts[0]])),
            Some(brink) => {
                self.open(&keys[brink], budget);
                self.repeat(&trail.steps[brink].chosen, &mut Vec::new(), budget);
                let Some(Note::Input(_, fatal)) = self.player.notes.first() else { return None };
                *fatal
            }
        };
        // If the host has skipped on the way from the brink, the input is not to blame.
        let since = high.checked_sub(1).map_or(begun, |turn| prompts[turn]);
        if keys[since..prompts[high]].iter().any(|key| Kind::of(key) == Kind::Skipped) {
            return None;
        }
        let is_shorter = |known: &Trail| trail.inputs() < known.inputs();
        if before == Outlook::Safe && self.traps.exact.get(&fatal).is_none_or(is_shorter) {
            self.traps.exact.insert(fatal, trail);
        } else if before == Outlook::Unknown && self.traps.loose.as_ref().is_none_or(|(_, known)| is_shorter(known)) {
            self.traps.loose = Some((fatal, trail));
        }
        Some(())
    }

    pub(super) fn is_point_of_no_return(&mut self, before: &[u8], after: &[u8], budget: &Budget<'_>) -> bool {
        self.outlook(after, STATES_TO_PLACE, budget) == Outlook::Trapped
            && self.outlook(before, STATES_TO_PLACE, budget) == Outlook::Safe
    }

    pub(super) fn shorten_traps(&mut self, budget: &Budget<'_>) {
        let mut traps = std::mem::take(&mut self.traps.exact);
        for (_, trail) in traps.iter_mut().filter(|(fatal, _)| !matches!(fatal, Fatal::Start(_))) {
            if let Some(fatal) = trail.steps.iter().rfind(|step| step.is_input).map(|step| step.name) {
                self.shorten(trail, Target::Trap(fatal), budget);
            }
        }
        self.traps.exact = traps;
    }

    /// Lists what can follow the state, depth first, since a way out is often far.
    fn outlook(&mut self, first: &[u8], most_states: usize, budget: &Budget<'_>) -> Outlook {
        let has_goals = !self.player.question.goals.is_empty();
        let (mut ids, mut pending) = (HashMap::from_iter([(first.to_vec(), 0)]), vec![(first.to_vec(), 0)]);
        // Whether each state is known to come to the end of its turn, and the moves within turns.
        let (mut rests, mut edges, mut is_whole) = (vec![true], Vec::new(), true);
        while let Some((key, from)) = pending.pop() {
            self.open(&key, budget);
            let mut index = 0;
            while index < self.player.moves.len() {
                let landing = self.player.play(index, budget);
                index += 1;
                let stops = matches!(landing, Landing::End | Landing::Fault(_) | Landing::State(Kind::Ended));
                if self.player.cursor.has_won || (stops && !has_goals) {
                    return Outlook::Safe;
                } else if matches!(landing, Landing::Cut) || ids.len() > most_states {
                    return Outlook::Unknown;
                }
                let Landing::State(kind) = landing else { continue };
                let to = *ids.entry(self.player.key.clone()).or_insert_with_key(|key| {
                    pending.push((key.clone(), rests.len()));
                    rests.push(!kind.is_within_a_turn());
                    rests.len() - 1
                });
                if !rests[from] {
                    edges.push((from, to));
                }
            }
            is_whole &= self.player.moves.doubt.is_none();
        }
        // A loop that asks nothing is a fault, and is reported as that.
        while let Some(index) = edges.iter().rposition(|&(from, to)| rests[to] && !rests[from]) {
            rests[edges[index].0] = true;
            if budget.spend(edges.len() as u64 / 8).is_err() {
                return Outlook::Unknown;
            }
        }
        if is_whole && (has_goals || rests.iter().all(|&rests| rests)) { Outlook::Trapped } else { Outlook::Unknown }
    }
}
