//! Deep play with a fixed seed, for stories whose states are too many to list.
//!
//! Each walk sets out from a state that once found something, and goes on for many turns, in a [manner](manner) that
//! favours what has seldom been tried. It proves that things can happen, and never that they cannot; but a small part
//! of the story that a walk does not get out of is listed whole, which proves a [trap](traps) or a [loop](loops).

mod archive;
mod hunt;
mod loops;
mod manner;
mod novelty;
mod shorten;
mod tour;
mod trail;
mod traps;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::archive::{Archive, Origin, Seed};
use self::hunt::Hunts;
use self::loops::Turn;
use self::manner::{Dice, Manner, Tries};
use self::shorten::Target;
use self::trail::{Step, Trail, TrailId};
use super::limits::{Budget, Held};
use super::model::{Kind, Landing, Player, endless};
use super::survey::{Fatal, Question, Route};
use crate::analysis::Analysis;
use crate::machine::MOST_STEPS;
use crate::source::{Fault, Span};
use crate::story::{Addr, List};

/// It gives up once it has found nothing for as long as it took to find the rest, for so many inputs, and for one part in
/// so many of the work that the check had done before it began. While lines are unseen, also for this much work.
const LEAST_IDLE_INPUTS: u64 = 10_000;
const IDLE_PART: u64 = 8;
const LEAST_IDLE_WORK: u64 = 20_000_000;
/// Chance and the game may make so many moves for each input.
const MOVES_IN_A_TURN: u32 = 40;
/// It is in its stride if it has found something within the last part in so many of its work.
const STRIDE: u64 = 32;
const MOST_BYTES: usize = 256 << 20;

/// A kind of walk.
struct Outing {
    origin: Origin,
    /// It ends after so many inputs with nothing new.
    length: u32,
    /// Of the work. Shares of the walks would leave little to the short ones, which find most where a turn is costly.
    share: u64,
}

const OUTINGS: [Outing; 10] = [
    Outing { origin: Origin::Start, length: 400, share: 4 },
    Outing { origin: Origin::Deferred, length: 4, share: 3 },
    Outing { origin: Origin::Novel, length: 4, share: 4 },
    Outing { origin: Origin::Niche, length: 4, share: 2 },
    Outing { origin: Origin::Niche, length: 15, share: 2 },
    Outing { origin: Origin::Niche, length: 60, share: 2 },
    Outing { origin: Origin::Niche, length: 400, share: 2 },
    Outing { origin: Origin::NearMiss, length: 4, share: 2 },
    Outing { origin: Origin::NearMiss, length: 30, share: 3 },
    Outing { origin: Origin::NearMiss, length: 150, share: 2 },
];

pub(super) struct Guide<'a> {
    player: Player<'a>,
    /// The key of each of the question's starts.
    starts: Vec<Vec<u8>>,
    archive: Archive,
    hunts: Hunts,
    /// Multiplies the shares of the hunts.
    zeal: u64,
    dice: Dice,
    tries: Tries,
    /// The way whose last move was the first to run each instruction.
    first_to_run: List<Addr, Option<TrailId>>,
    /// The shortest ways that are known.
    endings: BTreeMap<Addr, Found>,
    faults: BTreeMap<(Span, &'static str), (Fault, Found)>,
    traps: traps::Traps,
    /// The work done so far, and how much of it had been done at the last find.
    work: u64,
    work_at_last_find: u64,
    work_of_outings: [u64; OUTINGS.len()],
    /// What the check had done before.
    earlier_work: u64,
    /// How many instructions that show something might run, and have not.
    unseen: usize,
    /// Since the last find. A walk counts as one.
    idle_inputs: u64,
    held: Held,
}

struct Found {
    trail: Trail,
    is_shortened: bool,
}

impl<'a> Guide<'a> {
    pub fn new(question: &'a Question<'a>, analysis: Rc<Analysis>, budget: &Budget<'_>) -> Self {
        let showing = question.story.all_effects().filter(|(_, effects)| effects.shows.is_some());
        let unseen = showing.filter(|&(at, _)| analysis.is_reachable[at]).count();
        let mut player = Player::new(question, analysis);
        player.watch_gates();
        Self {
            starts: question.starts.iter().map(|&start| player.start(start).to_vec()).collect(),
            player,
            archive: Archive::default(),
            hunts: Hunts::default(),
            zeal: 1,
            dice: Dice::default(),
            tries: Tries::default(),
            first_to_run: question.story.ops.0.iter().map(|_| None).collect(),
            endings: BTreeMap::new(),
            faults: BTreeMap::new(),
            traps: traps::Traps::default(),
            work: 0,
            work_at_last_find: 0,
            work_of_outings: [0; OUTINGS.len()],
            earlier_work: budget.work(),
            unseen,
            idle_inputs: 0,
            held: budget.hold(0),
        }
    }

    /// Walks until the budget or its patience runs out, or it `is_enough`.
    pub fn explore(&mut self, budget: &Budget<'_>, is_enough: impl Fn(&Self) -> bool) {
        while self.is_patient() && budget.check().is_ok() && self.bytes() < MOST_BYTES {
            let began = budget.work();
            let share = |it: &Outing| it.share * if it.origin == Origin::NearMiss { self.zeal } else { 1 };
            let due = (0..OUTINGS.len()).min_by_key(|&it| self.work_of_outings[it] / share(&OUTINGS[it])).unwrap_or(0);
            let has_found = self.walk(&OUTINGS[due], budget);
            self.work_of_outings[due] += budget.work() - began;
            self.work += budget.work() - began;
            self.idle_inputs += 1;
            self.held.resize(self.bytes());
            if has_found {
                (self.work_at_last_find, self.idle_inputs) = (self.work, 0);
                if is_enough(self) {
                    return;
                }
            }
        }
    }

    /// Whether its finds were still coming thick when it stopped.
    pub fn is_in_its_stride(&self) -> bool {
        self.work - self.work_at_last_find < self.work / STRIDE && self.bytes() < MOST_BYTES
    }

    fn is_patient(&self) -> bool {
        let least = (self.earlier_work / IDLE_PART).max(if self.unseen > 0 { LEAST_IDLE_WORK } else { 0 });
        self.idle_inputs < LEAST_IDLE_INPUTS || self.work - self.work_at_last_find <= self.work_at_last_find.max(least)
    }

    fn bytes(&self) -> usize {
        self.archive.bytes() + self.tries.bytes() + self.player.cursor.bytes() + self.player.analysis.live.bytes()
    }

    /// Whether it has found anything new.
    fn walk(&mut self, outing: &Outing, budget: &Budget<'_>) -> bool {
        let (seed, mut script) =
            (outing.origin == Origin::NearMiss).then(|| self.plan_a_hunt(budget)).flatten().unzip();
        let mut here = seed.unwrap_or_else(|| self.set_out(outing.origin));
        let full_patience = outing.length * MOVES_IN_A_TURN;
        let (manner, mut turn) = (Manner::pick(&mut self.dice), Turn::default());
        let (mut patience, mut has_found) = (full_patience, false);
        // The moves since `here.trail`. They are kept only if they lead to something.
        let mut steps = Vec::new();
        self.open(&here.key, budget);
        while patience > 0 && here.turn_steps < MOST_STEPS / 2 && !self.player.moves.is_empty() {
            // A story may draw until it gets what it wants, and a walk with dislikes would keep it waiting.
            let manner = if turn.drags_on() { Manner::Idle } else { manner };
            let is_within_a_turn = Kind::of(&here.key).is_within_a_turn();
            let scripted =
                script.as_mut().filter(|_| !turn.drags_on()).and_then(|it| it.choose(&self.player, is_within_a_turn));
            let (index, passes_one_by) = scripted
                .map_or_else(|| manner.choose(&self.player, &self.tries, &mut self.dice), |index| (index, false));
            if passes_one_by {
                self.archive.defer(&mut here, &mut steps);
            }
            let (step, landing) = self.make_a_move(index, budget);
            self.idle_inputs += u64::from(step.is_input);
            patience = patience.saturating_sub(if step.is_input && !matches!(landing, Landing::Same) {
                MOVES_IN_A_TURN
            } else {
                1
            });
            here.turn_steps = self.player.steps + if step.is_input { 0 } else { here.turn_steps };
            let step_is_input = step.is_input;
            steps.push(step);
            let is_new = self.record(&landing, &mut here.trail, &mut steps);
            has_found |= is_new;
            if self.note_misses(&mut here.trail, &mut steps) || is_new || (scripted.is_some() && step_is_input) {
                patience = full_patience;
            }
            match landing {
                Landing::Same => _ = steps.pop(),
                Landing::State(kind) => {
                    here.key.clone_from(&self.player.key);
                    self.archive.consider(&self.player, kind, is_new, (&mut here, &mut steps), &mut self.dice);
                    if turn.comes_round(kind, &here.key)
                        && let Some(head) = self.traced(|this| this.endless_loop(&here.key, budget))
                    {
                        let fault = Landing::Fault(Box::new(endless(self.player.story, head)));
                        self.player.ran.clear();
                        return has_found | self.record(&fault, &mut here.trail, &mut steps);
                    }
                    self.open(&here.key, budget);
                }
                Landing::End | Landing::Fault(_) | Landing::Cut => return has_found,
            }
        }
        has_found | self.suspect_a_trap(&here, &steps, budget)
    }

    fn set_out(&mut self, origin: Origin) -> Seed {
        self.archive.take(origin, &mut self.dice).unwrap_or_else(|| {
            let start = self.dice.below(self.starts.len());
            Seed::at_start(self.starts[start].clone(), self.archive.trails.root(start))
        })
    }

    fn make_a_move(&mut self, mut index: usize, budget: &Budget<'_>) -> (Step, Landing) {
        let (mut step, mut listed) = (Step::of(&self.player, index), self.player.moves.len());
        let mut landing = self.player.play(index, budget);
        // How else Lua's draws might have gone is known only once it has run.
        while self.player.moves.len() > listed && self.player.ran.is_empty() && matches!(landing, Landing::State(_)) {
            index = listed + self.dice.below(self.player.moves.len() - listed + 1);
            listed = self.player.moves.len();
            if index == listed {
                break;
            }
            step = Step { chosen: self.player.moves[index].clone(), ..step };
            landing = self.player.play(index, budget);
        }
        self.tries.note(&step);
        (step, landing)
    }

    /// Notes what the last of the steps has come to, and gives whether any of that is new.
    fn record(&mut self, landing: &Landing, trail: &mut TrailId, steps: &mut Vec<Step>) -> bool {
        let trails = &mut self.archive.trails;
        let mut is_new = !self.player.ran.is_empty();
        if is_new {
            trails.extend(trail, steps);
            self.player.ran.iter().for_each(|&at| self.first_to_run[at] = Some(*trail));
            let shown = self.player.ran.iter().filter(|&&at| self.player.story.effects(at).shows.is_some());
            self.unseen = self.unseen.saturating_sub(shown.count());
        }
        let is_shorter =
            |known: Option<&Found>| known.is_none_or(|known| trails.inputs(*trail, steps) < known.trail.inputs());
        let found = || Found { trail: trails.whole(*trail, steps), is_shortened: false };
        match landing {
            Landing::End | Landing::State(Kind::Ended) => {
                let end = self.player.cursor.core.next;
                if is_shorter(self.endings.get(&end)) {
                    is_new |= self.endings.insert(end, found()).is_none();
                }
            }
            Landing::Fault(fault) => {
                let key = (fault.span, fault.code);
                if is_shorter(self.faults.get(&key).map(|(_, known)| known)) {
                    is_new |= self.faults.insert(key, ((**fault).clone(), found())).is_none();
                }
            }
            Landing::State(_) | Landing::Same | Landing::Cut => {}
        }
        is_new
    }

    pub fn has_run(&self, at: Addr) -> bool {
        self.first_to_run[at].is_some()
    }

    pub fn has_way_out(&self) -> bool {
        let goals = self.player.question.goals;
        if goals.is_empty() { !self.endings.is_empty() } else { goals.iter().any(|&goal| self.has_run(goal)) }
    }

    pub fn fault_spans(&self) -> impl Iterator<Item = Span> {
        self.faults.values().map(|(fault, _)| fault.span)
    }

    pub fn endings(&self) -> impl Iterator<Item = Addr> {
        self.endings.keys().copied()
    }

    /// One for each place that is not `known`, the nearest first.
    pub fn faults(&mut self, known: impl Fn(&Fault) -> bool, budget: &Budget<'_>) -> Vec<(Fault, Route)> {
        let mut faults: Vec<_> = self
            .faults
            .values()
            .filter(|(fault, _)| !known(fault))
            .map(|(fault, found)| (fault.clone(), found.trail.clone()))
            .collect();
        faults.sort_by_key(|(_, trail)| trail.inputs());
        faults.into_iter().map(|(fault, trail)| (fault, self.route(&trail, budget).unwrap_or_default())).collect()
    }

    /// The inputs that it has shown to lead from a state with a way out into a trap.
    pub fn points_of_no_return(&self) -> impl Iterator<Item = Fatal> {
        self.traps.points_of_no_return()
    }

    pub fn traps(&mut self, budget: &Budget<'_>) -> Vec<(Fatal, Route)> {
        let traps = self.traps.found();
        traps.into_iter().filter_map(|(fatal, trail)| Some((fatal, self.route(&trail, budget)?))).collect()
    }

    /// Cuts down the ways to the faults, the endings and the traps, as far as the budget goes.
    pub fn shorten_all(&mut self, budget: &Budget<'_>) {
        let (mut faults, mut endings) = (std::mem::take(&mut self.faults), std::mem::take(&mut self.endings));
        let to_faults = faults.iter_mut().map(|(&(span, code), (_, found))| (Target::Fault(span, code), found));
        let to_endings = endings.iter_mut().map(|(&end, found)| (Target::Ending(end), found));
        for (target, found) in to_faults.chain(to_endings).filter(|(_, found)| !found.is_shortened) {
            self.shorten(&mut found.trail, target, budget);
            found.is_shortened = budget.check().is_ok();
        }
        (self.faults, self.endings) = (faults, endings);
        self.shorten_traps(budget);
    }

    /// A route whose last turn runs one of these instructions, or for an ending, ends there.
    /// It is cut down within the first budget, and written out within the second.
    pub fn route_to(&mut self, targets: &[Addr], to_shorten: &Budget<'_>, budget: &Budget<'_>) -> Option<Route> {
        let ending = targets.iter().filter_map(|end| self.endings.get(end)).min_by_key(|found| found.trail.inputs());
        let trail = match ending {
            Some(found) => found.trail.clone(),
            None => {
                let mut trail = self.trail_to(targets)?;
                self.shorten(&mut trail, Target::Runs(targets), to_shorten);
                trail
            }
        };
        self.route(&trail, budget)
    }

    fn trail_to(&self, targets: &[Addr]) -> Option<Trail> {
        let (trails, firsts) = (&self.archive.trails, targets.iter().filter_map(|&at| self.first_to_run[at]));
        firsts.min_by_key(|&first| trails.inputs(first, &[])).map(|first| trails.whole(first, &[]))
    }
}
