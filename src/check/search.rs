//! Gives each method its turn, and joins what they know.
//!
//! 1. A short listing of states settles most stories.
//! 2. Guided play goes deep. Each line that it sees need no longer be sought, so the conditions and variables that only
//!    pick among such lines drop out, and what follows searches a smaller [slice](Question::slice).
//! 3. A longer listing gives the shortest routes wherever the states are not too many.
//! 4. Guided play has another turn, on the smaller slice.
//! 5. An abstraction tries to prove that there is no more to find.
//! 6. The search on sets tries to settle the rest.
//! 7. Guided play goes on if it was still finding things, and an abstraction has another turn if it finds any.
//! 8. The listing goes on for as long as it may.

use std::rc::Rc;

use foldhash::HashSet;

use super::explicit::{Explorer, Until};
use super::guided::Guide;
use super::limits::{Budget, Stopped};
use super::survey::{Fatal, Question, Route, Survey};
use super::symbolic::{self, Met, Proof};
use crate::analysis::Analysis;
use crate::source::Fault;
use crate::story::{Addr, List, VarId};

/// When a method must make way: by this share of the limits, and after this much work of its own.
/// Work is counted in instructions, so that a story gets the same answer on any machine.
#[derive(Clone, Copy)]
struct Turn(f64, u64);

const SHORT_LISTING: Turn = Turn(0.05, 15_000_000);
const FIRST_PLAY: Turn = Turn(0.2, 80_000_000);
const LONG_LISTING: Turn = Turn(0.35, 120_000_000);
const SECOND_PLAY: Turn = Turn(0.5, 300_000_000);
/// Proofs show no line, so where lines are sought, play goes on for as long as it finds any.
const PLAY_FOR_LINES: Turn = Turn(0.95, u64::MAX);
const ABSTRACTION: Turn = Turn(0.6, 400_000_000);
const SETS: Turn = Turn(0.8, u64::MAX);
const LAST_PLAY: Turn = Turn(0.85, 2_000_000_000);
const LAST_ABSTRACTION: Turn = Turn(0.92, u64::MAX);
const LAST_LISTING: Turn = Turn(0.97, u64::MAX);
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
    proof: Option<Proof>,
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
            proof: None,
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
                return self.prove(whole);
            }
        }
        self.list(budget(SHORT_LISTING), until(Some(LISTED_STATES)));
        if self.is_done(need) {
            return;
        }
        self.play(&whole, FIRST_PLAY, need);
        if !self.is_listed && (need == Need::WayOut || !self.is_done(need)) {
            self.list(budget(LONG_LISTING), until(Some(LISTED_STATES)));
        }
        if !self.is_listed && !self.is_done(need) {
            self.play(&whole, if need == Need::Lines { PLAY_FOR_LINES } else { SECOND_PLAY }, need);
        }
        if need != Need::WayOut && !self.is_done(need) {
            self.prove(budget(ABSTRACTION));
        }
        if !self.is_done(need) {
            self.search_sets(budget(SETS));
        }
        if !self.is_listed && !self.is_done(need) {
            let unseen = self.unseen(|at| self.has_run(at));
            self.play_on(&whole, LAST_PLAY, need);
            if need == Need::Verdict && self.unseen(|at| self.has_run(at)) < unseen {
                self.prove(budget(LAST_ABSTRACTION));
            }
        }
        if !self.is_listed && !self.is_done(need) {
            self.list(budget(LAST_LISTING), until(None));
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
        showing.filter(|&(at, _)| self.analysis.is_reachable[at] && !known(at)).count()
    }

    fn has_been_played(&self, at: Addr) -> bool {
        self.guides.iter().any(|guide| guide.has_run(at))
    }

    /// Guided play. If that sees new lines, the listing begins anew on a smaller slice.
    fn play(&mut self, whole: &Budget<'_>, turn: Turn, need: Need) {
        let (question, unseen) = (self.question, self.unseen(|at| self.has_been_played(at)));
        self.guides.push(Guide::new(question, self.slice.clone(), self.budget));
        self.play_on(whole, turn, need);
        let has_seen_more = self.unseen(|at| self.has_been_played(at)) < unseen;
        if has_seen_more && !self.is_listed && whole.part(LAST_LISTING.0).poll().is_ok() {
            // The listing must still find the shortest way to each broken rule.
            let rules: Vec<Addr> = question.story.rules.iter().map(|rule| rule.broken_at).collect();
            let is_known = |at| need == Need::WayOut || (self.has_been_played(at) && rules.binary_search(&at).is_err());
            self.slice = question.slice(self.analysis, is_known);
            self.explorer = Explorer::new(question, self.slice.clone(), self.budget);
        }
    }

    /// Lets the latest guide play.
    fn play_on(&mut self, whole: &Budget<'_>, Turn(share, work): Turn, need: Need) {
        let Some(guide) = self.guides.last_mut() else { return };
        let budget = whole.part(share).at_most(work);
        guide.explore(&budget, |guide| need == Need::WayOut && guide.has_way_out());
        self.stopped = budget.check().err();
        if need != Need::Lines {
            let budget = whole.part(share + SHORTENING.0).at_most(SHORTENING.1);
            self.guides.iter_mut().for_each(|guide| guide.shorten_all(&budget));
        }
    }

    pub fn list(&mut self, budget: Budget<'_>, until: Until) {
        self.is_listed = self.explorer.explore(&budget, until);
        self.stopped = budget.check().err();
    }

    fn prove(&mut self, budget: Budget<'_>) {
        let slice = self.question.slice(self.analysis, |at| self.has_run(at));
        let faults = self.explorer.fault_spans().chain(self.guides.iter().flat_map(Guide::fault_spans)).collect();
        let proof = symbolic::prove(self.question, &slice, &Met { endings: self.endings(), faults }, &budget);
        self.proof = proof.or(self.proof.take());
    }

    fn search_sets(&mut self, budget: Budget<'_>) {
        let slice = self.question.slice(self.analysis, |at| self.has_run(at));
        self.symbolic = symbolic::search(self.question, slice, &budget, &self.budget.overtime());
        self.stopped = budget.check().err();
    }

    fn settled_on_sets(&self) -> Option<&Survey<'q>> {
        self.symbolic.as_ref().filter(|survey| survey.complete)
    }

    pub fn is_complete(&self) -> bool {
        (self.is_listed && self.explorer.doubts.is_empty())
            || self.settled_on_sets().is_some()
            || self.proof.as_ref().is_some_and(|proof| proof.complete)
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
            let on_sets = self.symbolic.as_ref().is_none_or(|survey| survey.might_run[at]);
            let in_the_abstract = self.proof.as_ref().is_none_or(|proof| proof.might_run[at]);
            might_run[at] = (might_run[at] && on_sets && in_the_abstract) || self.has_run(at);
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
        faults.extend(self.symbolic.iter_mut().flat_map(|survey| survey.faults.drain(..)));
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
        if !self.is_complete() {
            traps.extend(self.guides.iter_mut().flat_map(|guide| guide.traps(&self.budget.overtime())));
        }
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
