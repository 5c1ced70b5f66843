//! Works out what an edit did to a block, from its outline in a save and its outline today.
//!
//! This is Heckel's diff. A landmark whose words occur once in both is an anchor. One whose words recur is the same only
//! if unchanged neighbours tie it to an anchor, and no other anchor disagrees. The block's ends are no anchors, since
//! that would be going by rank.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;

use crate::story::{Kind, Sign};

/// How many lengths of a repeated passage are tried, so that the diff stays linear.
const MOST_PERIODS: usize = 16;

pub(super) struct Alignment {
    pub old: Vec<Sign>,
    pub new: Vec<Sign>,
    /// For each old landmark, the index of the same one today.
    pub same: Vec<Option<usize>>,
    /// The other way round.
    pub origin: Vec<Option<usize>>,
    /// For an old landmark that is gone, the one that stands in its place. It may well be no relation.
    pub stand_in: Vec<Option<usize>>,
    pub is_edited: bool,
}

/// What lies between two neighbouring pairs of matched landmarks, where nothing has a match.
type Gap = (Range<usize>, Range<usize>);

impl Alignment {
    pub fn new(old: Vec<Sign>, new: Vec<Sign>) -> Self {
        let (same, origin, stand_in) = (vec![None; old.len()], vec![None; new.len()], vec![None; old.len()]);
        let mut alignment = Self { is_edited: old != new, old, new, same, origin, stand_in };
        if !alignment.is_edited {
            (0..alignment.old.len()).for_each(|index| alignment.pair(index, index));
            return alignment;
        }
        alignment.pair_unique((0..alignment.old.len(), 0..alignment.new.len()));
        alignment.spread();
        for (old, new) in alignment.gaps() {
            let has_anchors = old.start > 0 && old.end < alignment.old.len();
            if has_anchors {
                alignment.pair_unique((old, new));
            }
        }
        alignment.gaps().into_iter().for_each(|gap| alignment.find_stand_ins(gap));
        alignment
    }

    fn pair(&mut self, old: usize, new: usize) {
        if self.same[old].is_none() && self.origin[new].is_none() {
            (self.same[old], self.origin[new]) = (Some(new), Some(old));
        }
    }

    /// Equal words with different targets are told apart by those; with unique words, the target may change.
    fn pair_unique(&mut self, gap: Gap) {
        self.pair_unique_by(&gap, |sign| sign);
        self.pair_unique_by(&gap, |sign| (sign.kind, sign.words));
    }

    fn pair_unique_by<Key: Eq + Hash>(&mut self, (old, new): &Gap, key: fn(Sign) -> Key) {
        let unique = |signs: &[Sign], range: &Range<usize>| {
            let mut found = HashMap::default();
            for index in range.clone().filter(|&index| signs[index].words != 0) {
                found.entry(key(signs[index])).and_modify(|sole| *sole = None).or_insert(Some(index));
            }
            found
        };
        let today = unique(&self.new, new);
        for (key, old) in unique(&self.old, old) {
            if let (Some(old), Some(&Some(new))) = (old, today.get(&key)) {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the equal neighbours of anchors, where the anchors before and after them agree.
    fn spread(&mut self) {
        let (forwards, mut backwards) = (self.proposals(1), self.proposals(-1));
        // What has no words, such as the end of a line, goes with what comes before it.
        let mut is_taken = vec![false; self.new.len()];
        forwards.iter().flatten().for_each(|&new| is_taken[new] = true);
        for (old, backward) in backwards.iter_mut().enumerate().filter(|&(old, _)| self.old[old].words == 0) {
            backward.take_if(|&mut new| forwards[old].is_some() || is_taken[new]);
        }
        let mut claims = vec![0; self.new.len()];
        let mut agreed = Vec::new();
        for (old, (forward, backward)) in forwards.into_iter().zip(backwards).enumerate() {
            let backward = backward.filter(|_| backward != forward);
            forward.into_iter().chain(backward).for_each(|new| claims[new] += 1);
            agreed.extend(forward.xor(backward).map(|new| (old, new)));
        }
        for (old, new) in agreed {
            if claims[new] == 1 {
                self.pair(old, new);
            }
        }
    }

    fn proposals(&self, step: isize) -> Vec<Option<usize>> {
        let mut proposals = vec![None; self.old.len()];
        let next = |(old, new): (usize, usize)| {
            let (old, new) = (old.checked_add_signed(step)?, new.checked_add_signed(step)?);
            let is_free = self.same.get(old)?.is_none() && self.origin.get(new)?.is_none();
            (is_free && self.old[old] == self.new[new]).then_some((old, new))
        };
        for anchor in self.pairs() {
            let run: Vec<(usize, usize)> = std::iter::successors(next(anchor), |&pair| next(pair)).collect();
            let doubtful = [(&self.old, anchor.0), (&self.new, anchor.1)].map(|(signs, anchor)| {
                repeated_at_the_end(run.len(), |index| {
                    signs.get(anchor.checked_add_signed(step * (index as isize + 1))?)
                })
            });
            for &(old, new) in &run[..run.len() - doubtful[0].max(doubtful[1])] {
                proposals[old] = Some(new);
            }
        }
        proposals
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.same.iter().enumerate().filter_map(|(old, &new)| Some((old, new?)))
    }

    fn gaps(&self) -> Vec<Gap> {
        let (mut gaps, mut start) = (Vec::new(), (0, 0));
        for (old, new) in self.pairs().chain([(self.old.len(), self.new.len())]) {
            if start.0 < old && start.1 < new && self.origin[start.1..new].iter().all(Option::is_none) {
                gaps.push((start.0..old, start.1..new));
            }
            start = (old + 1, new + 1);
        }
        gaps
    }

    /// Within a gap, the landmarks of one kind stand in for each other if there are still as many.
    fn find_stand_ins(&mut self, (old, new): Gap) {
        let by_kind = |signs: &[Sign], range: Range<usize>| {
            let mut found = HashMap::<Kind, Vec<usize>>::default();
            range.for_each(|index| found.entry(signs[index].kind).or_default().push(index));
            found
        };
        let today = by_kind(&self.new, new);
        for (kind, olds) in by_kind(&self.old, old) {
            let Some(news) = today.get(&kind).filter(|news| news.len() == olds.len()) else { continue };
            for (&old, &new) in olds.iter().zip(news) {
                self.stand_in[old] = Some(new);
            }
        }
    }

    /// Whether the same known statement is the last before an old landmark and before a new one.
    pub fn follows_the_same(&self, old: usize, new: usize) -> bool {
        let before = (0..old).rev().filter(|&index| self.old[index].words != 0).find_map(|index| self.same[index]);
        before == (0..new).rev().find(|&index| self.new[index].words != 0 && self.origin[index].is_some())
    }

    /// How many of the statements on either side of an old landmark still stand on that side of a new one.
    pub fn neighbours_in_common(&self, old: usize, new: usize) -> usize {
        let (mut before, mut after) = ((0..old).rev(), old + 1..self.old.len());
        let (mut new_before, mut new_after) = ((0..new).rev(), new + 1..self.new.len());
        // A line's own mark is reworded with it.
        let is_statement = |sign: Sign| sign.words != 0 && sign.kind != Kind::Mark;
        let is_old_statement = |&index: &usize| is_statement(self.old[index]);
        let is_new_statement = |&index: &usize| is_statement(self.new[index]);
        let sides = [
            (before.find(is_old_statement), new_before.find(is_new_statement)),
            (after.find(is_old_statement), new_after.find(is_new_statement)),
        ];
        sides.iter().filter(|(old, new)| old.map(|old| self.old[old]) == new.map(|new| self.new[new])).count()
    }
}

/// How many of the first `length` signs are followed at once by a copy of themselves, so that either may be the original.
fn repeated_at_the_end<'a>(length: usize, sign: impl Fn(usize) -> Option<&'a Sign>) -> usize {
    let periods = (1..=length).filter(|period| sign(length - period) == sign(length)).take(MOST_PERIODS);
    let repeated = periods.filter_map(|period| {
        let repeats = |&index: &usize| sign(index) == sign(index - period);
        let (ahead, behind) =
            ((length..length + period).take_while(repeats), (period..length).rev().take_while(repeats));
        let (ahead, behind) = (ahead.count(), behind.count());
        let has_words = (length - period..length).any(|index| sign(index).is_some_and(|sign| sign.words != 0));
        (ahead + behind >= period && has_words).then_some(period + behind)
    });
    repeated.max().unwrap_or(0)
}
