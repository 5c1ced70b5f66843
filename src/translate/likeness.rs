//! Finds which texts are rewordings of which, in time that grows only as fast as the texts do.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use unicode_normalization::UnicodeNormalization;

/// The share of their runs of three characters, in percent, that makes two texts one.
const ALIKE: usize = 55;
/// Added for texts of one block, where a line that went and a line that came are most likely the same.
const SAME_BLOCK: usize = 25;
/// How many old texts are looked at for each new one, starting with those that share its rarest features.
const MOST_LOOKED_AT: usize = 500;
/// How many of those, the ones that came up most often, are compared in full.
const MOST_COMPARED: usize = 16;

/// A text, as hashes of its block and of its runs of three characters.
pub struct Text {
    block: u64,
    /// Sorted, and each only once.
    runs: Vec<u64>,
}

impl Text {
    pub fn new(text: &str, block: &str) -> Self {
        let hasher = FixedState::default();
        let plain = text.nfc().flat_map(char::to_lowercase).map(|c| if c.is_alphanumeric() { c } else { ' ' });
        let mut chars: Vec<char> = [' '].into_iter().chain(plain).chain([' ']).collect();
        chars.dedup_by(|one, other| *one == ' ' && *other == ' ');
        let mut runs: Vec<u64> = chars.windows(3).map(|run| hasher.hash_one(run)).collect();
        runs.sort_unstable();
        runs.dedup();
        Self { block: hasher.hash_one(block), runs }
    }

    fn features(&self) -> impl Iterator<Item = u64> {
        self.runs.iter().copied().chain([self.block])
    }

    fn likeness(&self, other: &Text) -> usize {
        let (few, many) = if self.runs.len() < other.runs.len() { (self, other) } else { (other, self) };
        let shared = few.runs.iter().filter(|run| many.runs.binary_search(run).is_ok()).count();
        200 * shared / (few.runs.len() + many.runs.len()).max(1) + SAME_BLOCK * usize::from(self.block == other.block)
    }
}

/// Indices of a new text and of the old one that it rewords. The likest are paired first, and none twice.
pub fn pairs(new: &[Text], old: &[Text]) -> Vec<(usize, usize)> {
    let mut having = HashMap::<u64, Vec<usize>>::default();
    for (index, text) in old.iter().enumerate() {
        text.features().for_each(|feature| having.entry(feature).or_default().push(index));
    }
    let mut scored = Vec::new();
    for (index, text) in new.iter().enumerate() {
        let likenesses = candidates(text, &having).map(|other| (Reverse(text.likeness(&old[other])), index, other));
        scored.extend(likenesses.filter(|&(Reverse(likeness), ..)| likeness >= ALIKE));
    }
    scored.sort_unstable();
    let (mut new_is_free, mut old_is_free) = (vec![true; new.len()], vec![true; old.len()]);
    let both_free = |&(new, old): &(usize, usize)| {
        let are_free = new_is_free[new] && old_is_free[old];
        if are_free {
            (new_is_free[new], old_is_free[old]) = (false, false);
        }
        are_free
    };
    scored.into_iter().map(|(_, new, old)| (new, old)).filter(both_free).collect()
}

fn candidates(text: &Text, having: &HashMap<u64, Vec<usize>>) -> impl Iterator<Item = usize> + use<> {
    let mut lists: Vec<_> = text.features().filter_map(|feature| having.get(&feature)).collect();
    lists.sort_by_key(|list| list.len());
    // A rare feature says more than a common one.
    let weighed = lists.into_iter().flat_map(|list| list.iter().map(|&other| (other, 1 + MOST_LOOKED_AT / list.len())));
    let mut votes = HashMap::<usize, usize>::default();
    weighed.take(MOST_LOOKED_AT).for_each(|(other, weight)| *votes.entry(other).or_default() += weight);
    let mut ranked: Vec<_> = votes.into_iter().map(|(other, votes)| (Reverse(votes), other)).collect();
    ranked.sort_unstable();
    ranked.into_iter().take(MOST_COMPARED).map(|(_, other)| other)
}
