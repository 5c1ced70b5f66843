//! Picks the method, and joins what the two searches know.
//!
//! Listing states comes first: it handles every story, and its routes are the shortest. Where that takes long, the search
//! on sets gets its turn; if that does not settle the story, the listing goes on for as long as it may.

use std::rc::Rc;

use super::explicit::{Explorer, Until};
use super::limits::{Budget, Stopped};
use super::survey::{Fatal, Question, Route, Survey};
use super::symbolic;
use crate::analysis::Analysis;
use crate::source::Fault;
use crate::story::{Addr, List, VarId};

/// Past a million states, a walkthrough need not be the shortest.
const LISTED_STATES: usize = 1_200_000;
/// About two seconds. It is counted in instructions, so that a story gets the same answer on any machine.
const LISTING_WORK: u64 = 120_000_000;
/// By when, as parts of the time limit, the first listing and the search on sets must make way.
const FIRST_SHARE: f64 = 0.25;
const SECOND_SHARE: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    Either,
    #[cfg(test)]
    Explicit,
    /// On sets alone, so that a story which they cannot take is left incomplete.
    #[cfg(test)]
    Symbolic,
}

pub(super) struct Search<'q, 'l> {
    pub question: &'q Question<'q>,
    pub analysis: &'q Analysis,
    pub budget: &'q Budget<'l>,
    /// Why the last search stopped early.
    pub stopped: Option<Stopped>,
    pub explorer: Explorer<'q>,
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
            explorer: Explorer::new(question, slice, budget),
            symbolic: None,
            is_listed: false,
        }
    }

    pub fn run(&mut self, method: Method, way_out: bool) {
        let states = match method {
            Method::Either => Some(LISTED_STATES),
            #[cfg(test)]
            Method::Explicit => return self.list(self.budget.part(1.0), Until { way_out, ..Until::default() }),
            #[cfg(test)]
            Method::Symbolic => return self.search_sets(1.0),
        };
        let is_done =
            |this: &Self| this.is_complete() || (way_out && this.has_way_out()) || this.stopped == Some(Stopped::Asked);
        self.list(self.budget.part(FIRST_SHARE).at_most(LISTING_WORK), Until { states, way_out });
        if !is_done(self) {
            self.search_sets(SECOND_SHARE);
        }
        if !is_done(self) && !self.is_listed {
            self.list(self.budget.part(1.0), Until { way_out, ..Until::default() });
        }
    }

    pub fn list(&mut self, budget: Budget<'_>, until: Until) {
        self.is_listed = self.explorer.explore(&budget, until);
        self.stopped = budget.check().err();
    }

    fn search_sets(&mut self, share: f64) {
        // It sets out from the starts alone.
        if self.question.saves.is_some() {
            return;
        }
        let budget = self.budget.part(share);
        let slice = self.question.slice(self.analysis, |at| self.has_run(at));
        self.symbolic = symbolic::search(self.question, slice, &budget, &self.budget.overtime());
        self.stopped = budget.check().err();
    }

    fn settled_on_sets(&self) -> Option<&Survey<'q>> {
        self.symbolic.as_ref().filter(|survey| survey.complete)
    }

    pub fn is_complete(&self) -> bool {
        (self.is_listed && self.explorer.doubts.is_empty()) || self.settled_on_sets().is_some()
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
        self.explorer.reached()[at] || self.symbolic.as_ref().is_some_and(|survey| survey.reached[at])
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
        self.settled_on_sets().map(|survey| survey.might_run.clone()).unwrap_or_else(|| self.explorer.might_run())
    }

    pub fn endings(&self) -> Vec<Addr> {
        let mut endings = self.explorer.endings();
        endings.extend(self.symbolic.iter().flat_map(|survey| &survey.endings));
        endings.sort_unstable();
        endings.dedup();
        endings
    }

    /// A place may come twice, and then the first route is the shorter.
    pub fn faults(&mut self) -> Vec<(Fault, Route)> {
        let mut faults = self.explorer.faults();
        faults.extend(self.symbolic.iter_mut().flat_map(|survey| survey.faults.drain(..)));
        faults
    }

    /// As [`Search::faults`].
    pub fn traps(&mut self) -> Vec<(Fatal, Route)> {
        let mut traps = if self.settled_on_sets().is_some() { Vec::new() } else { self.explorer.traps() };
        traps.extend(self.symbolic.iter_mut().flat_map(|survey| survey.traps.drain(..)));
        traps
    }

    pub fn route_to(&mut self, targets: &[Addr]) -> Option<Route> {
        self.explorer
            .route_to(targets)
            .or_else(|| self.symbolic.as_mut()?.routes.to(self.question.story, targets, &self.budget.overtime()))
    }

    pub fn culprits(&mut self) -> Vec<VarId> {
        let on_sets = self.symbolic.as_ref().map(|survey| survey.culprits.clone());
        on_sets.filter(|culprits| !culprits.is_empty()).unwrap_or_else(|| self.explorer.culprits())
    }
}
