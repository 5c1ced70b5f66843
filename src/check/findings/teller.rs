//! What the parts of a report share while it is put together.

use crate::check::report::Finding;
use crate::check::search::Search;
use crate::check::survey::MOST_WALKTHROUGHS;
use crate::source::{Diagnostic, Severity, Span};
use crate::story::Story;

pub(super) struct Teller<'a, 'q, 'l> {
    pub story: &'a Story,
    pub search: &'a mut Search<'q, 'l>,
    pub findings: Vec<Finding>,
    /// What a search claimed, but play did not bear out.
    pub unconfirmed: Vec<Span>,
}

impl Teller<'_, '_, '_> {
    /// As many as get a walkthrough. The rest are counted.
    pub fn first_of<T>(&mut self, mut found: Vec<T>, code: &'static str, noun: &str) -> Vec<T> {
        if found.len() > MOST_WALKTHROUGHS {
            let message = format!("{} more {noun} are not shown.", found.len() - MOST_WALKTHROUGHS);
            let more = Diagnostic::new(Severity::Error, message).with_hint("Mend the ones above, and check again.");
            self.findings.push(Finding::new(Diagnostic { code, ..more }));
            found.truncate(MOST_WALKTHROUGHS);
        }
        found
    }
}
