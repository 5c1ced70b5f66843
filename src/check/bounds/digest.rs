//! What the bounds can tell a writer of the variables in a condition.

use foldhash::HashMap;

use super::bound::Bound;
use super::store::Store;
use super::variables::Variables;
use crate::analysis::Proven;
use crate::story::{Addr, List, ListValue, Value, VarId};

/// What is noted on the way, besides the proof.
pub(super) struct Notes {
    /// All that each of the writer's variables is ever given.
    pub ever: List<VarId, Bound>,
    /// For the tests that are asked about, all stores that have come there.
    pub at_tests: HashMap<Addr, Option<Store>>,
}

pub(in crate::check) struct Digest {
    pub(super) variables: Variables,
    pub(super) notes: Notes,
    pub(super) proven: Proven,
}

impl Digest {
    fn ever(&self, variable: VarId) -> Option<&Bound> {
        self.variables.is_followed(variable).then(|| &self.notes.ever[variable])
    }

    pub fn only_value(&self, variable: VarId) -> Option<&Value> {
        if let [only] = self.ever(variable)?.few()? { Some(only) } else { None }
    }

    /// The items of its own lists that it never holds.
    pub fn never_held(&self, variable: VarId) -> Option<ListValue> {
        let lists = self.ever(variable)?.lists()?;
        Some(lists.possible.all().without(&lists.possible))
    }

    /// Whether the bounds alone show that the test never leads there, and so explain it.
    pub fn closes(&self, test: Addr, to: Addr) -> bool {
        self.proven.ways.get(&test).is_some_and(|ways| !ways.contains(&to))
    }

    /// No whole number that it holds at the test lies outside these. Either may be infinite.
    pub fn range_at(&self, test: Addr, variable: VarId) -> Option<(f64, f64)> {
        let numbers = self.variables.get(self.notes.at_tests.get(&test)?.as_ref()?, variable).numbers()?;
        numbers.are_whole.then_some((numbers.low, numbers.high))
    }
}
