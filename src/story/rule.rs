//! What must never be true, as instructions that run only if it is.

use std::ops::Range;

use super::{Addr, Compiled, VarId};
use crate::source::Span;

/// A rule, or a call of `assert`. It is broken if play can run [`Rule::broken_at`].
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    /// The rule's own source, or the call.
    pub span: Span,
    /// It does nothing.
    pub broken_at: Addr,
    /// `None` for a call of `assert`.
    pub routine: Option<RuleRoutine>,
}

/// The code that tests all of a story's rules.
#[derive(Clone, Debug)]
pub(crate) struct RuleRoutine {
    pub entry: Addr,
    /// The caller stores the number of its block here.
    pub block: VarId,
    /// This rule's part of it.
    pub own: Range<Addr>,
}

impl Compiled {
    /// The names of the sources that are rules, and no files.
    pub fn rule_sources(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().filter(|rule| rule.routine.is_some()).map(|rule| &*self.sources[rule.span.file].name)
    }
}

impl Rule {
    /// The code of the error for a rule that cannot be read, or names nothing.
    pub const BAD: &str = "bad-rule";
}
