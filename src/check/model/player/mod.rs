//! Plays each move of a state on the real machine, up to the next state.

mod gates;

use std::rc::Rc;

use super::cursor::Cursor;
use super::moves::{Move, Moves};
use super::plan::{Action, Extras, Plan, plans};
use super::world::Told;
use super::{Kind, Note};
use crate::analysis::Analysis;
use crate::check::limits::Budget;
use crate::check::survey::Question;
use crate::machine::{MOST_STEPS, Offered, Stop, step_inlined};
use crate::source::Fault;
use crate::story::{Addr, BlockId, Compiled, Control, List, Outside, Purpose, ScriptId, VarId};

pub(crate) const ENDLESS_LOOP: &str = "endless-loop";

/// A long move looks at the budget, and for an endless loop, once in so many steps.
const STEPS_BETWEEN_LOOKS: u64 = 256;
/// What a move, packing a pending call, and a run of Lua cost, in instructions.
const WORK_OF_A_MOVE: u64 = 8;
const WORK_OF_A_FRAME: u64 = 4;
const WORK_OF_A_SCRIPT: u64 = 5000;

/// Where a move has led.
#[derive(Debug)]
pub(crate) enum Landing {
    /// To the state in [`Player::key`].
    State(Kind),
    /// Back to the state that it began in.
    Same,
    End,
    Fault(Box<Fault>),
    /// The budget ran out on the way.
    Cut,
}

pub(crate) struct Player<'a> {
    pub story: &'a Compiled,
    pub question: &'a Question<'a>,
    pub analysis: Rc<Analysis>,
    pub cursor: Cursor<'a>,
    /// Those of the open state.
    pub moves: Moves<'a>,
    /// The state that the last move has led to.
    pub key: Vec<u8>,
    /// Whether any move has come to each instruction.
    pub reached: List<Addr, bool>,
    /// The instructions that the last move was the first to come to; or if it is traced, all of them.
    pub ran: Vec<Addr>,
    /// The [gates](Player::watch_gates) that the last move has not opened, each with its distance from doing so.
    pub misses: Vec<(Addr, f64)>,
    /// What the last move did, if it is traced.
    pub notes: Vec<Note>,
    pub traces: bool,
    /// How many instructions the last move took in play, at the least.
    pub steps: u64,
    /// An instruction that has seeded the generator. Draws are still taken to turn out any way after it.
    pub seeded_at: Option<Addr>,
    world: Told<'a>,
    plans: List<Addr, Plan>,
    extras: List<Addr, Extras>,
    /// From outside the slice to the next instruction that is run, once all between have been reached; and how many
    /// those are.
    leaps: List<Addr, Option<(Addr, u32)>>,
    /// The variables that matter, and that the game may set whenever it has control.
    volatile: Vec<VarId>,
    /// Whether the last move may have changed what matters.
    has_changed: bool,
}

/// Why a move has stopped short of a landing.
enum Halt {
    At(Landing),
    /// After so many steps Lua has drawn, so the move must be played again and end just before.
    ScriptDraws(u64),
}

impl<'a> Player<'a> {
    pub fn new(question: &'a Question<'a>, analysis: Rc<Analysis>) -> Self {
        let (story, (plans, extras)) = (question.story, plans(question, &analysis));
        let is_volatile = |&variable: &VarId| analysis.game.sets[variable] && analysis.demand(variable).matters();
        Self {
            story,
            question,
            cursor: Cursor::new(story, analysis.clone()),
            moves: Moves::new(question, analysis.clone()),
            key: Vec::new(),
            reached: story.ops.0.iter().map(|_| false).collect(),
            ran: Vec::new(),
            misses: Vec::new(),
            notes: Vec::new(),
            traces: false,
            steps: 0,
            seeded_at: None,
            world: Told::new(story),
            plans,
            extras,
            leaps: story.ops.0.iter().map(|_| None).collect(),
            volatile: story.variables.iter().map(|(id, _)| id).filter(is_volatile).collect(),
            has_changed: false,
            analysis,
        }
    }

    /// The key of the state before entering the block; or if the question has a save, of that. No state may have been
    /// opened yet.
    pub fn start(&mut self, block: BlockId) -> &[u8] {
        if self.resume(0).is_none() {
            self.cursor.core.next = self.story[block].entry;
            self.cursor.pack(Kind::Start, &mut self.key);
        }
        &self.key
    }

    /// The same for one of the question's saves, unless that is refused.
    pub fn resume(&mut self, save: usize) -> Option<&[u8]> {
        let (core, decided) = self.question.saves?.sketch(save)?;
        self.cursor.load(core, &decided);
        self.cursor.pack(Kind::Start, &mut self.key);
        Some(&self.key)
    }

    /// Lists the moves of the state that has this key.
    pub fn open(&mut self, key: &[u8]) {
        self.cursor.open(key);
        self.has_changed = false;
        self.moves.list(&self.cursor, Kind::of(key));
    }

    /// Plays one of the open state's moves.
    pub fn play(&mut self, index: usize, budget: &Budget<'_>) -> Landing {
        self.ran.clear();
        self.misses.clear();
        let mut last_step = u64::MAX;
        let landing = loop {
            if !self.notes.is_empty() {
                self.notes.clear();
            }
            self.world.clear();
            (self.steps, self.world.spent) = (0, 0);
            match self.make(index).and_then(|is_given| self.run(is_given, last_step, budget)) {
                Ok(landing) | Err(Halt::At(landing)) => break landing,
                Err(Halt::ScriptDraws(steps)) => last_step = steps,
            }
        };
        // Most commands do nothing in most states, and then there is no need to pack.
        self.has_changed |= !matches!(landing, Landing::State(Kind::Prompt)) || !self.cursor.is_at_origin();
        match landing {
            _ if !self.has_changed => Landing::Same,
            Landing::State(Kind::Ended) => {
                // Every ending leaves the same way open.
                let (end, core) = (self.cursor.core.next, &mut self.cursor.core);
                core.abandon();
                (core.next, core.skips_to) = (self.analysis.flow.first_end.unwrap_or(end), None);
                self.cursor.pack(Kind::Ended, &mut self.key);
                self.cursor.core.next = end;
                landing
            }
            Landing::State(kind) => {
                self.cursor.pack(kind, &mut self.key);
                _ = budget.spend(WORK_OF_A_FRAME * self.cursor.core.calls.len() as u64 + self.key.len() as u64 / 2);
                landing
            }
            Landing::Same | Landing::End | Landing::Fault(_) | Landing::Cut => landing,
        }
    }

    /// Whether the move gives the next instruction its outcomes.
    #[inline]
    fn make(&mut self, index: usize) -> Result<bool, Halt> {
        if self.traces {
            let input = self.moves.input_for(self.cursor.opened(), &self.moves[index]);
            self.notes.extend(input.map(|(typed, fatal)| Note::Input(typed, fatal)));
        }
        if let Move::Pick(option) = self.moves[index] {
            self.cursor.pick(option, std::mem::replace(&mut self.has_changed, true));
            return Ok(false);
        }
        if self.has_changed {
            self.cursor.rewind();
        }
        let (story, at, chosen) = (self.story, self.cursor.core.next, self.moves[index].clone());
        self.has_changed = !matches!(chosen, Move::Command(..)) || !self.cursor.core.calls.is_empty();
        let core = &mut self.cursor.core;
        match chosen {
            Move::GoOn if core.skips_to.is_some() => self.note(|| Note::Stays),
            Move::GoOn | Move::Pick(_) => {}
            Move::Other(to) => {
                core.next = to;
                core.drop_options();
            }
            Move::Command(_, phrase) => {
                if let Control::Command(commands) = story.effects(at).control {
                    core.next = story[commands].phrases[phrase as usize].target;
                }
            }
            Move::Type(text) => {
                core.next = at.next();
                story.effects(at).variable().into_iter().for_each(|variable| self.cursor.set(variable, text.clone()));
            }
            Move::Skip => {
                core.skip(story);
                self.note(|| Note::Skips);
                return Err(Halt::At(Landing::State(Kind::Skipped)));
            }
            Move::Begin(sequel) => {
                core.next = story[sequel.start].entry;
                sequel.settings().into_iter().for_each(|(variable, value)| self.cursor.set(variable, value));
                self.note(|| Note::Begun(sequel));
                self.hand_over();
            }
            Move::Decide(variable, value) => {
                self.cursor.set(variable, value.clone());
                self.note(|| Note::Decided(variable, value));
            }
            Move::Give(outcome) => {
                self.world.give([outcome]);
                return Ok(true);
            }
            Move::GiveAll(outcomes) => {
                self.world.give(outcomes);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn note(&mut self, note: impl FnOnce() -> Note) {
        if self.traces {
            self.notes.push(note());
        }
    }

    fn run(&mut self, is_given: bool, last_step: u64, budget: &Budget<'_>) -> Result<Landing, Halt> {
        let story = self.story;
        let (mut count, mut watch) = (0, LoopWatch::default());
        budget.spend(WORK_OF_A_MOVE).map_err(|_| Halt::At(Landing::Cut))?;
        let landing = loop {
            let mut is_due = false;
            let stop = match self.run_plain_ones(&mut count, &mut watch) {
                Some(stop) => stop,
                None => {
                    let at = self.cursor.core.next;
                    let (plan, is_given) = (self.plans[at], is_given && count == 0);
                    if !is_given && (count == last_step || self.must_fork(at)) {
                        break Landing::State(Kind::Fork);
                    }
                    // One run of Lua can be long, and a fresh budget has yet to look at the clock.
                    if self.built_in_script_at(at).is_some() {
                        budget.poll().map_err(|_| Halt::At(Landing::Cut))?;
                    }
                    let stop = self.act_with_extras(plan, is_given, budget).ok_or(Halt::ScriptDraws(count))?;
                    count += 1;
                    is_due = budget.check().is_err();
                    stop
                }
            };
            let core = &mut self.cursor.core;
            match stop {
                Ok(None) => {}
                Ok(Some(Stop::Prompt)) => break Landing::State(Kind::Prompt),
                Ok(Some(Stop::End)) if self.question.repeats => break Landing::State(Kind::Ended),
                Ok(Some(Stop::End)) => break Landing::End,
                Ok(Some(_)) if core.skips_to.is_some() => break Landing::State(Kind::Pause),
                Ok(Some(_)) => core.picked = None,
                Err(fault) => break Landing::Fault(fault),
            }
            if count % STEPS_BETWEEN_LOOKS == 0 || is_due {
                budget.spend(STEPS_BETWEEN_LOOKS).map_err(|_| Halt::At(Landing::Cut))?;
                self.cursor.pack(Kind::Fork, &mut self.key);
                // A key leaves some calls out, but a recursion that goes ever deeper fails in its own way.
                self.key.extend(self.cursor.core.calls.len().to_le_bytes());
                _ = budget.spend(self.key.len() as u64);
                if let Some(at) = watch.look(&self.key, self.steps + count) {
                    break Landing::Fault(Box::new(endless(story, at)));
                }
            }
        };
        self.steps += count;
        // The move is made, so running out is for the next one to notice.
        _ = budget.spend(count % STEPS_BETWEEN_LOOKS);
        Ok(landing)
    }

    /// Runs up to a stop or the next look at the budget. `None` if it has come to an instruction that is not plain.
    #[inline(never)]
    fn run_plain_ones(&mut self, count: &mut u64, watch: &mut LoopWatch) -> Option<Result<Option<Stop>, Box<Fault>>> {
        loop {
            let at = self.next_in_slice();
            watch.comes_to(at);
            let plan = self.plans[at];
            if !plan.is_plain {
                return None;
            }
            *count += 1;
            match self.act(at, plan) {
                Ok(None) if !count.is_multiple_of(STEPS_BETWEEN_LOOKS) => {}
                stop => return Some(stop),
            }
        }
    }

    /// Passes over what lies outside the slice, and gives the next instruction.
    #[inline(always)]
    fn next_in_slice(&mut self) -> Addr {
        let first = self.cursor.core.next;
        if !self.plans[first].is_passed {
            return first;
        }
        let (at, passed) = self.leaps[first].filter(|_| !self.traces).unwrap_or_else(|| self.pass_from(first));
        self.steps += u64::from(passed);
        self.cursor.core.next = at;
        at
    }

    #[cold]
    fn pass_from(&mut self, first: Addr) -> (Addr, u32) {
        let (mut at, mut passed) = (first, Vec::new());
        let mut count = 0;
        while let Some(to) = self.analysis.passes_to(at) {
            if let (Some((end, rest)), false) = (self.leaps[at], self.traces) {
                (at, count) = (end, rest);
                break;
            }
            self.reach(at);
            passed.push(at);
            at = to;
        }
        for &from in passed.iter().rev().filter(|_| !self.traces) {
            count += 1;
            self.leaps[from] = Some((at, count));
        }
        (at, if self.traces { passed.len() as u32 } else { count })
    }

    /// A traced move goes over old ground, or is only a trial, so it counts for nothing.
    #[cold]
    fn reach(&mut self, at: Addr) {
        if self.traces || !self.reached[at] {
            self.ran.push(at);
        }
        if !self.traces {
            (self.reached[at], self.plans[at].is_reached) = (true, true);
        }
    }

    fn built_in_script_at(&self, at: Addr) -> Option<ScriptId> {
        self.story.effects(at).script().filter(|&script| self.story[script].is_built_in())
    }

    fn must_fork(&self, at: Addr) -> bool {
        let extras = &self.extras[at];
        let is_foreseen = extras.consults == Some(Outside::Chance) && self.cursor.random.is_some();
        (extras.forks && !is_foreseen)
            || (extras.may_read_undecided && self.moves.first_undecided(&self.cursor).is_some())
    }

    #[inline(always)]
    fn act(&mut self, at: Addr, plan: Plan) -> Result<Option<Stop>, Box<Fault>> {
        if !plan.is_reached || self.traces {
            self.reach(at);
        }
        self.has_changed |= plan.changes;
        if let Some(variable) = plan.writes {
            self.cursor.touch(variable);
        }
        let core = &mut self.cursor.core;
        match plan.action {
            Action::Offer(choice) => {
                let frames = core.frames_of(self.story, choice);
                Offered::add_wordless(&mut core.pending, choice, frames)
            }
            Action::Withhold(choice) => {
                let frames = core.frames_of(self.story, choice);
                Offered::add_wordless(&mut core.withheld, choice, frames)
            }
            Action::Run => return step_inlined(self.story, core, &mut self.world),
        }
        core.next = core.next.next();
        Ok(None)
    }

    /// `None` if Lua has drawn in the middle of a move.
    #[inline(never)]
    fn act_with_extras(
        &mut self,
        plan: Plan,
        is_given: bool,
        budget: &Budget<'_>,
    ) -> Option<Result<Option<Stop>, Box<Fault>>> {
        let (story, at) = (self.story, self.cursor.core.next);
        let extras = self.extras[at];
        self.cursor.has_won |= extras.is_goal;
        if extras.is_gate && !self.traces {
            self.measure_gate(at, budget);
        }
        extras.keeps.into_iter().for_each(|locals| self.cursor.touch_locals(locals));
        if extras.seeds {
            self.seeded_at = Some(at);
        }
        let (script, built_in) = (story.effects(at).script(), self.built_in_script_at(at));
        built_in
            .into_iter()
            .flat_map(|script| story.variables_of(script))
            .for_each(|variable| self.cursor.touch(variable));

        let spent = self.world.spent;
        self.world.random = self.cursor.random;
        let stop = self.act(at, plan);
        if !extras.seeds {
            self.cursor.random = self.world.random;
        }
        if built_in.is_some() {
            _ = budget.spend(WORK_OF_A_SCRIPT + self.world.spent.saturating_sub(spent));
            match is_given {
                true => self.moves.list_other_draws(&self.world, at),
                false if !self.world.made_up.is_empty() => return None,
                false => {}
            }
        }
        if self.traces && extras.consults.is_some() {
            let matters = extras.forks || built_in.is_some() || self.cursor.random.is_some();
            self.notes.push(Note::Consulted(matters.then(|| self.world.outcomes.clone())));
        }
        self.world.clear();
        if extras.hands_over {
            self.hand_over();
            script.into_iter().for_each(|script| self.loosen_named(at, script));
        }
        Some(stop)
    }

    fn hand_over(&mut self) {
        for &variable in &self.volatile {
            if !self.cursor.undecided[variable] {
                self.cursor.loosen(variable);
            }
        }
        self.note(|| Note::HandedOver);
    }

    /// A statement in the game's own language may set any variable that it names.
    fn loosen_named(&mut self, at: Addr, script: ScriptId) {
        let script = &self.story[script];
        if script.purpose != Purpose::Statement || !self.analysis.game.exists {
            return;
        }
        let Some(variables) = &script.variables else { return self.moves.doubt = Some(at) };
        for &variable in variables {
            self.cursor.loosen(variable);
            self.note(|| Note::Named(variable));
        }
    }
}

/// Finds a repeated state by Brent's method, as play does; but it compares only what matters, and so is done sooner.
#[derive(Default)]
struct LoopWatch {
    looks: u64,
    /// The address after that of the last instruction.
    after_last: u32,
    earlier: Vec<u8>,
    /// The furthest jump back since `earlier`, which names the loop wherever it was entered. It is kept as the address
    /// after, and 0 is none.
    after_furthest_jump: u32,
}

impl LoopWatch {
    #[inline]
    fn comes_to(&mut self, at: Addr) {
        if at.0 < self.after_last {
            self.after_furthest_jump = self.after_furthest_jump.max(self.after_last);
        }
        self.after_last = at.0 + 1;
    }

    /// Where the move goes round for ever, if it does.
    fn look(&mut self, key: &[u8], steps: u64) -> Option<Addr> {
        let furthest_jump = self.after_furthest_jump.checked_sub(1).map(Addr);
        if self.earlier == *key || (steps > MOST_STEPS && furthest_jump.is_some()) {
            return furthest_jump;
        }
        self.looks += 1;
        if self.looks.is_power_of_two() {
            key.clone_into(&mut self.earlier);
            self.after_furthest_jump = 0;
        }
        None
    }
}

/// The replay of its route gives the fault its words.
pub(crate) fn endless(story: &Compiled, at: Addr) -> Fault {
    Fault::error(story.spans[at], "The story goes round for ever.").code(ENDLESS_LOOP)
}
