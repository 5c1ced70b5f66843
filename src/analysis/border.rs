//! What crosses the story's border in saves: play may come in anywhere, and another release may read what goes out.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, Demand, Extent, Test, ValueSet};
use crate::story::{Addr, Compiled, Id, Scope, Slot, Value, VarId};

#[derive(Clone, Default)]
pub(crate) struct Border {
    /// Where play goes on from a load, and where it does so with no call pending.
    pub entries: BTreeSet<Addr>,
    pub outermost: BTreeSet<Addr>,
    /// What the variables may hold after one.
    pub(super) values: Vec<(VarId, ValueSet)>,
    /// What a save must keep apart, however little the story itself makes of it, and where.
    pub(super) demands: BTreeMap<VarId, Demand>,
    pub reads: BTreeSet<(Addr, Slot)>,
    /// Whether every pending call must be kept, since the other release may come back to it.
    pub keeps_calls: bool,
}

impl Border {
    pub fn bring(&mut self, variable: VarId, value: &Value) {
        self.values.push((variable, ValueSet::of([value.clone()])));
    }

    /// Each variable may come with any value that its forebear has in the other release. A local may come with none.
    pub fn bring_from(&mut self, story: &Compiled, other: &Analysis, forebears: impl Iterator<Item = (VarId, VarId)>) {
        self.values.extend(forebears.map(|(own, its)| (own, other.values[its.index()].clone())));
        for (id, variable) in story.variables.iter().filter(|(_, variable)| variable.scope == Scope::Local) {
            self.bring(id, &variable.initial);
        }
    }

    /// Tells whether that is more than it has demanded so far.
    pub fn demand(&mut self, variable: VarId, demand: &Demand) -> bool {
        self.demands.entry(variable).or_default().join(demand)
    }
}

impl Demand {
    /// Whether the variable has been set or counted at all.
    pub fn whether_set() -> Self {
        Self::of([Test::IsNull, Test::IsTrue])
    }

    pub fn covers(&self, other: &Demand) -> bool {
        self.extent == Extent::Exact || !self.clone().join(other)
    }

    /// Such a test names an item by its index, which another release may have changed.
    pub fn asks_about_items(&self) -> bool {
        self.tests.iter().any(|test| matches!(test, Test::Holds(..)))
    }
}
