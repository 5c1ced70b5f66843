//! Types that are yet to be known, as a union-find forest.

use super::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot(usize);

/// The parent of each slot, and for a root its type once that is known.
#[derive(Default)]
pub(super) struct Slots(Vec<(Slot, Option<Type>)>);

impl Slots {
    pub fn unknown(&mut self) -> Slot {
        self.0.push((Slot(self.0.len()), None));
        Slot(self.0.len() - 1)
    }

    pub fn of(&mut self, known: Type) -> Slot {
        let slot = self.unknown();
        self.0[slot.0].1 = Some(known);
        slot
    }

    pub fn root(&mut self, mut slot: Slot) -> Slot {
        while self.0[slot.0].0 != slot {
            let grandparent = self.0[self.0[slot.0].0.0].0;
            self.0[slot.0].0 = grandparent;
            slot = grandparent;
        }
        slot
    }

    pub fn get(&mut self, slot: Slot) -> Option<Type> {
        let root = self.root(slot);
        self.0[root.0].1
    }

    /// Makes them one type. If they are known to differ, nothing changes and both types are the error.
    pub fn unify(&mut self, a: Slot, b: Slot) -> Result<(), (Type, Type)> {
        let (a, b) = (self.root(a), self.root(b));
        match (self.0[a.0].1, self.0[b.0].1) {
            (Some(first), Some(second)) if first != second => return Err((first, second)),
            (first, second) => (self.0[b.0].0, self.0[a.0].1) = (a, first.or(second)),
        }
        Ok(())
    }
}
