//! Finds a state by its key's hash.
//!
//! Waiting for this table's memory is the largest cost of a long listing. So a look-up reads one place, and those of
//! several can be fetched at once, neither of which a general hash table offers.

pub(in crate::check) type NodeId = u32;

const FREE: Entry = Entry { hash: 0, id: NodeId::MAX };
const FIRST_SIZE: usize = 64;

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    id: NodeId,
}

/// An entry lies at its hash's share of the table, or in the first free place after. Growing thus writes in order.
pub(super) struct Table {
    entries: Vec<Entry>,
    len: usize,
}

impl Default for Table {
    fn default() -> Self {
        Self { entries: vec![FREE; FIRST_SIZE], len: 0 }
    }
}

impl Table {
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.entries.len() as u64) >> 32) as usize
    }

    /// Brings these hashes' places into the processor's cache.
    #[inline]
    pub fn fetch(&self, hashes: impl Iterator<Item = u32>) {
        std::hint::black_box(hashes.fold(0, |all, hash| all ^ self.entries[self.home(hash)].id));
    }

    /// The state, or else the free place for it.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_it: impl Fn(NodeId) -> bool) -> Result<NodeId, usize> {
        let mut place = self.home(hash);
        loop {
            match self.entries[place] {
                entry if entry.id == FREE.id => return Err(place),
                entry if entry.hash == hash && is_it(entry.id) => return Ok(entry.id),
                _ => place = (place + 1) & (self.entries.len() - 1),
            }
        }
    }

    /// Fills the place that [`Table::find`] has just given.
    #[inline]
    pub fn insert(&mut self, place: usize, hash: u32, id: NodeId) {
        self.entries[place] = Entry { hash, id };
        self.len += 1;
        if self.len > self.capacity() {
            self.grow();
        }
    }

    fn capacity(&self) -> usize {
        self.entries.len() / 4 * 3
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![FREE; 2 * self.entries.len()];
        for entry in std::mem::replace(&mut self.entries, larger).into_iter().filter(|entry| entry.id != FREE.id) {
            if let Err(place) = self.find(entry.hash, |_| false) {
                self.entries[place] = entry;
            }
        }
    }

    /// With room to grow, if that is near.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.entries) * if self.len > self.capacity() / 16 * 15 { 3 } else { 1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_it_was_given_however_the_hashes_collide() {
        let hashes: [fn(u32) -> u32; 4] = [|_| 0, |_| u32::MAX, |id| u32::MAX - id % 7, |id| id.reverse_bits()];
        for hash in hashes {
            let mut table = Table::default();
            for id in 0..1000 {
                let place = table.find(hash(id), |other| other == id).unwrap_err();
                table.insert(place, hash(id), id);
            }
            assert!((0..1000).all(|id| table.find(hash(id), |other| other == id) == Ok(id)));
        }
    }
}
