//! Gives each method its turn, and joins what they know.
//!
//! 1. A short listing of states settles most stories.
//! 2. Guided play goes deep. Each line that it sees need no longer be sought, so the conditions and variables that only
//!    pick among such lines drop out, and what follows searches a smaller [slice](Question::slice).
//! 3. The [bounds] of the values rule out more, and the slice drops that too.
//! 4. A longer listing gives the shortest routes wherever the states are not too many.
//! 5. Guided play has another turn, and abstractions try to prove that there is no more to find.
//! 6. The search on sets tries to settle the rest.
//! 7. Guided play and the abstractions have a last and longer turn.
//! 8. The listing goes on for as long as it may.

use std::collections::BTreeSet;
use std::rc::Rc;

use foldhash::HashSet;

use super::bounds;
use super::explicit::{Explorer, Until};
use super::guided::Guide;
use super::limits::{Budget, Stopped};
use super::lines::Lines;
use super::survey::{Fatal, Question, Route, Survey};
use super::symbolic::{self, Met};
use crate::analysis::{Analysis, Proven};
use crate::source::{Fault, Span};
use crate::story::{Addr, Control, Effects, List, VarId};

/// When a method must make way: by this share of the limits, and after this much work of its own.
/// Work is counted in instructions, so that a story gets the same answer on any machine.
#[derive(Clone, Copy)]
struct Turn(f64, u64);

const SHORT_LISTING: Turn = Turn(0.05, 15_000_000);
const FIRST_PLAY: Turn = Turn(0.15, 80_000_000);
const BOUNDS: Turn = Turn(0.3, 400_000_000);
const LONG_LISTING: Turn = Turn(0.32, 60_000_000);
const SECOND_PLAY: Turn = Turn(0.4, u64::MAX);
const RULING_OUT: Turn = Turn(0.45, u64::MAX);
const WAYS_OUT: Turn = Turn(0.5, 240_000_000);
const SETS: Turn = Turn(0.6, u64::MAX);
const LAST_PLAY: Turn = Turn(0.7, u64::MAX);
const LAST_RULING_OUT: Turn = Turn(0.87, u64::MAX);
const LAST_WAYS_OUT: Turn = Turn(0.93, u64::MAX);
const LAST_LISTING: Turn = Turn(0.97, u64::MAX);
/// The first ruling out ends after this much work with nothing proved.
const PATIENCE: u64 = 160_000_000;
/// Proofs show no line, so where lines are sought, play goes on for as long as it finds any.
const PLAY_FOR_LINES: Turn = Turn(0.95, u64::MAX);
/// What cutting down the ways that play has found may take after its turn.
const SHORTENING: Turn = Turn(0.1, 40_000_000);
/// Past a million states, a walkthrough need not be the shortest.
const LISTED_STATES: usize = 1_200_000;
/// The share of the limits that seeking lines may take, since the tours of them are yet to be made.
const SHARE_FOR_LINES: f64 = 0.75;

/// What a search is for, which decides when it is done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Verdict,
    WayOut,
    Lines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Either,
    #[cfg(test)]
    Explicit,
    /// On sets alone, so that a story which they cannot take is left incomplete.
    #[cfg(test)]
    Symbolic,
    /// Guided play, and then an abstraction.
    #[cfg(test)]
    Abstract,
}

pub(super) struct Search<'q, 'l> {
    pub question: &'q Question<'q>,
    pub analysis: &'q Analysis,
    pub budget: &'q Budget<'l>,
    /// Why the last search stopped early.
    pub stopped: Option<Stopped>,
    pub explorer: Explorer<'q>,
    /// Each has played on the slice that those before it left.
    pub guides: Vec<Guide<'q>>,
    /// What the listing runs on.
    slice: Rc<Analysis>,
    proven: Option<Proven>,
    /// Whether it is proved that there is no line, ending or fault but those that were met.
    has_met_all: bool,
    /// The same of endless loops and traps, given these points of no return.
    all_traps: Option<Vec<Fatal>>,
    symbolic: Option<Survey<'q>>,
    /// Whether the listing has run out of states.
    is_listed: bool,
}

impl<'q, 'l> Search<'q, 'l> {
    pub fn new(question: &'q Question<'q>, analysis: &'q Analysis, budget: &'q Budget<'l>) -> Self {
        Self::on_slice(question, analysis, question.slice(analysis, |_| false), budget)
    }

    pub fn on_slice(
        question: &'q Question<'q>,
        analysis: &'q Analysis,
        slice: Rc<Analysis>,
        budget: &'q Budget<'l>,
    ) -> Self {
        Self {
            question,
            analysis,
            budget,
            stopped: None,
            explorer: Explorer::new(question, slice.clone(), budget),
            guides: Vec::new(),
            slice,
            proven: None,
            has_met_all: false,
            all_traps: None,
            symbolic: None,
            is_listed: false,
        }
    }

    pub fn run(&mut self, method: Method, need: Need) {
        let whole = self.budget.part(if need == Need::Lines { SHARE_FOR_LINES } else { 1.0 });
        let budget = |Turn(share, work)| whole.part(share).at_most(work);
        let until = |states| Until { states, way_out: need == Need::WayOut };
        match method {
            Method::Either => {}
            #[cfg(test)]
            Method::Explicit => return self.list(whole, until(None)),
            #[cfg(test)]
            Method::Symbolic => return self.search_sets(whole),
            #[cfg(test)]
            Method::Abstract => {
                self.play(&whole, Turn(0.03, u64::MAX), need);
                self.bound(whole.clone());
                self.rule_out(whole.part(0.6), u64::MAX);
                return self.prove_ways_out(whole);
            }
        }
        self.list(budget(SHORT_LISTING), until(Some(LISTED_STATES)));
        if self.is_done(need) {
            return;
        }
        self.play(&whole, FIRST_PLAY, need);
        let may_go_on = |this: &Self| !this.is_listed && !this.is_done(need);
        if may_go_on(self) {
            self.bound(budget(BOUNDS));
        }
        if !self.is_listed && (need == Need::WayOut || !self.is_done(need)) {
            self.list_anew(budget(LONG_LISTING), until(Some(LISTED_STATES)), need);
        }
        let play_and_prove = |this: &mut Self, [play, ruling_out, ways_out]: [Turn; 3], patience| {
            if may_go_on(this) && !this.has_met_all {
                this.play(&whole, if need == Need::Lines { PLAY_FOR_LINES } else { play }, need);
            }
            if need != Need::WayOut && !this.is_done(need) && !this.has_met_all {
                this.rule_out(budget(ruling_out), patience);
            }
            if need == Need::Verdict && !this.is_done(need) {
                this.prove_ways_out(budget(ways_out));
            }
        };
        play_and_prove(self, [SECOND_PLAY, RULING_OUT, WAYS_OUT], PATIENCE);
        if !self.is_done(need) {
            self.search_sets(budget(SETS));
        }
        play_and_prove(self, [LAST_PLAY, LAST_RULING_OUT, LAST_WAYS_OUT], u64::MAX);
        if may_go_on(self) {
            self.list_anew(budget(LAST_LISTING), until(None), need);
        }
    }

    fn is_done(&self, need: Need) -> bool {
        let has_all = match need {
            Need::Verdict => false,
            Need::WayOut => self.has_way_out(),
            Need::Lines => self.unseen(|at| self.has_run(at)) == 0,
        };
        // A method that has begun makes at least one move, and Lua's may be long.
        let is_late = || matches!(self.budget.poll(), Err(Stopped::Time | Stopped::Asked));
        has_all || self.is_complete() || is_late()
    }

    /// How many instructions that show something might run, and are not `known` to.
    fn unseen(&self, known: impl Fn(Addr) -> bool) -> usize {
        let showing = self.question.story.all_effects().filter(|(_, effects)| effects.shows.is_some());
        let might_run = |at| self.analysis.is_reachable[at] && self.proven.as_ref().is_none_or(|it| it.might_run[at]);
        showing.filter(|&(at, _)| might_run(at) && !known(at)).count()
    }

    fn has_been_played(&self, at: Addr) -> bool {
        self.guides.iter().any(|guide| guide.has_run(at))
    }

    /// What is left to search once these instructions are known to run. One copy of a line is as good as another.
    fn slice_after(&self, has_run: impl Fn(Addr) -> bool) -> Rc<Analysis> {
        let story = self.question.story;
        let mut is_known: List<Addr, bool> = story.ops.iter().map(|(at, _)| has_run(at)).collect();
        for copies in Lines::new(story).0.values().filter(|copies| copies.iter().any(|&at| has_run(at))) {
            copies.iter().filter(|&&at| story[story.block_at(at)].start != at).for_each(|&at| is_known[at] = true);
        }
        self.question.slice_knowing(self.analysis, |at| is_known[at], self.proven.as_ref())
    }

    /// What play and the listing run on from now on. The listing must still find the shortest way to each broken rule.
    fn slice_to_play(&self, need: Need) -> Rc<Analysis> {
        let rules: Vec<Addr> = self.question.story.rules.iter().map(|rule| rule.broken_at).collect();
        let is_known = |at| need == Need::WayOut || (self.has_been_played(at) && rules.binary_search(&at).is_err());
        self.question.slice_knowing(self.analysis, is_known, self.proven.as_ref())
    }

    /// Guided play, by a new guide on what the earlier ones have left, unless the latest is still finding much.
    fn play(&mut self, whole: &Budget<'_>, Turn(share, work): Turn, need: Need) {
        let mut guide = self.guides.pop_if(|guide| guide.is_in_its_stride()).unwrap_or_else(|| {
            let slice = if self.guides.is_empty() { self.slice.clone() } else { self.slice_to_play(need) };
            self.guides.last().into_iter().fold(Guide::new(self.question, slice, self.budget), Guide::following)
        });
        let budget = whole.part(share).at_most(work);
        guide.explore(&budget, |guide| need == Need::WayOut && guide.has_way_out());
        self.guides.push(guide);
        self.stopped = budget.check().err();
        if need != Need::Lines {
            let budget = whole.part(share + SHORTENING.0).at_most(SHORTENING.1);
            self.guides.iter_mut().for_each(|guide| guide.shorten_all(&budget));
        }
    }

    /// The listing begins anew on a smaller slice, if lines have been seen or ruled out since it began.
    fn list_anew(&mut self, budget: Budget<'_>, until: Until, need: Need) {
        let unseen = self.unseen(|at| self.has_been_played(at));
        // That all has been met rests on what this listing has found, so then it must not be forgotten.
        if !self.has_met_all && unseen < self.unseen(|at| !self.slice.is_watched(at)) && budget.poll().is_ok() {
            self.slice = self.slice_to_play(need);
            self.explorer = Explorer::new(self.question, self.slice.clone(), self.budget);
        }
        self.list(budget, until);
    }

    pub fn list(&mut self, budget: Budget<'_>, until: Until) {
        self.is_listed = self.explorer.explore(&budget, until);
        self.stopped = budget.check().err();
    }

    fn bound(&mut self, budget: Budget<'_>) {
        self.proven = bounds::prove(self.question, &self.slice, &budget);
        let ran = |at: Addr| self.has_run(at) && self.slice.passes_to(at).is_none();
        debug_assert!(self.proven.iter().all(|it| it.might_run.iter().all(|(at, &might)| might || !ran(at))));
    }

    fn rule_out(&mut self, budget: Budget<'_>, patience: u64) {
        let slice = self.slice_after(|at| self.has_run(at));
        let met = Met { endings: self.endings(), faults: self.fault_spans() };
        let proven = self.proven.get_or_insert_with(|| Proven::nothing(self.question.story));
        self.has_met_all = symbolic::rule_out(self.question, &slice, &met, proven, patience, &budget);
    }

    fn fault_spans(&self) -> BTreeSet<Span> {
        let on_sets = self.symbolic.iter().flat_map(|survey| &survey.faults).map(|(fault, _)| fault.span);
        self.explorer.fault_spans().chain(self.guides.iter().flat_map(Guide::fault_spans)).chain(on_sets).collect()
    }

    /// The places at which an error has been neither met nor ruled out, if any proof has been tried.
    pub fn open_faults(&self) -> BTreeSet<Span> {
        let (story, Some(proven)) = (self.question.story, &self.proven) else { return BTreeSet::new() };
        let may_fail = |&(at, effects): &(Addr, Effects)| {
            let fails = effects.control == Control::Fail || (self.analysis.may_fail(at) && proven.might_fail[at]);
            fails && self.analysis.is_reachable[at] && proven.might_run[at]
        };
        let met = self.fault_spans();
        story.all_effects().filter(may_fail).map(|(at, _)| story.spans[at]).filter(|it| !met.contains(it)).collect()
    }

    pub fn has_met_all(&self) -> bool {
        self.has_met_all
    }

    fn prove_ways_out(&mut self, budget: Budget<'_>) {
        if !self.has_met_all {
            return;
        }
        let slice = self.slice_after(|_| true);
        let on_sets = self.symbolic.iter().flat_map(|survey| &survey.traps).map(|&(fatal, _)| fatal);
        let traps: Vec<Fatal> = self.guides.iter().flat_map(Guide::points_of_no_return).chain(on_sets).collect();
        // A story that never ends is told so once, and not for each of its options.
        let known_traps = self.has_way_out().then_some(&traps[..]);
        self.all_traps = symbolic::always_gets_out(self.question, &slice, known_traps, &budget).then_some(traps);
    }

    fn search_sets(&mut self, budget: Budget<'_>) {
        let slice = self.slice_after(|at| self.has_run(at));
        self.symbolic = symbolic::search(self.question, slice, &budget, &budget.overtime());
        if let Some(survey) = &self.symbolic {
            self.proven.get_or_insert_with(|| Proven::nothing(self.question.story)).learn(&survey.might_run);
        }
        self.stopped = budget.check().err();
    }

    fn settled_on_sets(&self) -> Option<&Survey<'q>> {
        self.symbolic.as_ref().filter(|survey| survey.complete)
    }

    pub fn is_complete(&self) -> bool {
        (self.is_listed && self.explorer.doubts.is_empty())
            || self.settled_on_sets().is_some()
            || self.all_traps.is_some()
    }

    /// Whether states were left untried, as against outcomes.
    pub fn was_cut_short(&self) -> bool {
        !self.is_listed && !self.is_complete()
    }

    /// The instructions whose outcomes could only be sampled.
    pub fn doubts(&self) -> Vec<Addr> {
        if self.is_complete() { Vec::new() } else { self.explorer.doubts.iter().copied().collect() }
    }

    pub fn states(&self) -> f64 {
        let listed = self.explorer.states() as f64;
        self.settled_on_sets()
            .map_or(self.symbolic.as_ref().map_or(listed, |survey| survey.states.max(listed)), |survey| survey.states)
    }

    pub fn has_uncounted_states(&self) -> bool {
        self.all_traps.is_some() && !self.is_listed
    }

    pub fn has_run(&self, at: Addr) -> bool {
        self.explorer.reached()[at]
            || self.has_been_played(at)
            || self.symbolic.as_ref().is_some_and(|survey| survey.reached[at])
    }

    /// The instructions that get the player out: the goals, or else the endings that were found.
    pub fn ways_out(&self) -> Vec<Addr> {
        if self.question.goals.is_empty() { self.endings() } else { self.question.goals.to_vec() }
    }

    pub fn has_way_out(&self) -> bool {
        self.ways_out().into_iter().any(|at| self.has_run(at))
    }

    /// For each instruction, `false` only if it is proved never to run.
    pub fn might_run(&mut self) -> List<Addr, bool> {
        let mut might_run = match self.settled_on_sets() {
            Some(survey) => survey.might_run.clone(),
            None => self.explorer.might_run(),
        };
        for (at, _) in self.question.story.ops.iter() {
            let is_ruled_out = self.proven.as_ref().is_some_and(|proven| !proven.might_run[at]);
            might_run[at] = (might_run[at] && !is_ruled_out) || self.has_run(at);
        }
        might_run
    }

    pub fn endings(&self) -> Vec<Addr> {
        let mut endings = self.explorer.endings();
        endings.extend(self.symbolic.iter().flat_map(|survey| &survey.endings));
        endings.extend(self.guides.iter().flat_map(Guide::endings));
        endings.sort_unstable();
        endings.dedup();
        endings
    }

    /// A place may come twice, and then the first route is the shorter.
    pub fn faults(&mut self) -> Vec<(Fault, Route)> {
        let mut faults = self.explorer.faults();
        faults.extend(self.symbolic.iter().flat_map(|survey| survey.faults.iter().cloned()));
        for guide in &mut self.guides {
            let known: HashSet<_> = faults.iter().map(|(fault, _)| (fault.span, fault.code)).collect();
            faults.extend(guide.faults(|fault| known.contains(&(fault.span, fault.code)), &self.budget.overtime()));
        }
        faults
    }

    /// As [`Search::faults`].
    pub fn traps(&mut self) -> Vec<(Fatal, Route)> {
        let mut traps = if self.settled_on_sets().is_some() { Vec::new() } else { self.explorer.traps() };
        traps.extend(self.symbolic.iter_mut().flat_map(|survey| survey.traps.drain(..)));
        if !self.is_complete() || self.all_traps.is_some() {
            traps.extend(self.guides.iter_mut().flat_map(|guide| guide.traps(&self.budget.overtime())));
        }
        traps.retain(|(fatal, _)| self.all_traps.as_ref().is_none_or(|all| all.contains(fatal)));
        // Nothing is settled while a trap goes untold for want of time.
        self.all_traps.take_if(|all| all.iter().any(|fatal| traps.iter().all(|(told, _)| told != fatal)));
        traps
    }

    /// The listing's routes are the shortest, and those on sets nearly so. Guided play's are cut down as time allows.
    pub fn route_to(&mut self, targets: &[Addr]) -> Option<Route> {
        let (story, to_shorten, overtime) = (self.question.story, self.budget.part(1.0), self.budget.overtime());
        let (settled, unsettled): (Vec<_>, Vec<_>) = self.symbolic.iter_mut().partition(|survey| survey.complete);
        let on_sets = |surveys: Vec<&mut Survey<'_>>| {
            surveys.into_iter().find_map(|survey| survey.routes.to(story, targets, &overtime))
        };
        (self.explorer.route_to(targets))
            .or_else(|| on_sets(settled))
            .or_else(|| self.guides.iter_mut().find_map(|guide| guide.route_to(targets, &to_shorten, &overtime)))
            .or_else(|| on_sets(unsettled))
    }

    pub fn culprits(&mut self) -> Vec<VarId> {
        let on_sets = self.symbolic.as_ref().map(|survey| survey.culprits.clone());
        on_sets.filter(|culprits| !culprits.is_empty()).unwrap_or_else(|| self.explorer.culprits())
    }
}
