//! What the parts of a report share while it is put together.

use crate::check::limits::Budget;
use crate::check::report::Finding;
use crate::check::search::Search;
use crate::check::survey::{MOST_WALKTHROUGHS, Route};
use crate::check::walkthrough::{Replay, replay};
use crate::source::{Diagnostic, Severity, Span};
use crate::story::Story;

pub(super) struct Teller<'a, 'q, 'l> {
    pub story: &'a Story,
    pub search: &'a mut Search<'q, 'l>,
    pub findings: Vec<Finding>,
    /// What a search claimed, but play did not bear out.
    pub unconfirmed: Vec<Span>,
    /// Whether something that a search found goes untold, for want of time to find the way there.
    pub has_left_out: bool,
    pub budget: Budget<'l>,
}

impl<'a, 'q, 'l> Teller<'a, 'q, 'l> {
    pub fn new(story: &'a Story, search: &'a mut Search<'q, 'l>, findings: Vec<Finding>) -> Self {
        Self { story, budget: search.budget.overtime(), search, findings, unconfirmed: Vec::new(), has_left_out: false }
    }

    pub fn replay(&self, route: &Route) -> Option<Replay> {
        replay(self.story, route, &self.budget, |_| false)
    }

    /// Whether even the time for telling has run out.
    pub fn is_late(&self) -> bool {
        self.budget.poll().is_err()
    }

    /// Notes a claim that did not replay. Once it is late, its route may just be unfinished.
    pub fn doubt(&mut self, span: Span) {
        if self.is_late() { self.has_left_out = true } else { self.unconfirmed.push(span) }
    }

    /// Whether those from this index on get no walkthrough. They are then counted. The first always gets one.
    pub fn leaves_out(&mut self, index: usize, total: usize, code: &'static str, noun: &str) -> bool {
        if index == 0 || (index < MOST_WALKTHROUGHS && !self.is_late()) {
            return false;
        }
        let message = match total - index {
            1 => format!("One more {noun} is not shown."),
            more => format!("{more} more {noun}s are not shown."),
        };
        let more = Diagnostic::new(Severity::Error, message).with_hint("Mend the ones above, and check again.");
        self.findings.push(Finding::new(Diagnostic { code, ..more }));
        true
    }
}
