//! Tells which of today's texts is which of an earlier list's, for translations and for voice ids.
//!
//! An id is no proof: equal lines are numbered by their rank, which shifts when one comes or goes. So equal texts are
//! told apart by their neighbours, and a pairing that might give one the other's work is marked as unsure.

use std::borrow::Cow;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::catalogue::is_a_hosts;
use super::likeness::{self, Text};
use super::strings::KEYWORDS;
use crate::source::names::nfc;
use crate::source::prose::is_unspaced;

/// One text of a list that is in the order of the story.
pub(super) struct Known<'a> {
    id: &'a str,
    words: Cow<'a, str>,
    /// What would pass to its heir. It is empty in today's list, and where nothing was done yet.
    work: &'a str,
    /// Whether it had left the story already, and so has no neighbours.
    is_gone: bool,
}

/// The earlier text that one of today's comes from.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub index: usize,
    /// Whether the words are the same, and no other text with other work has as good a claim.
    pub is_sure: bool,
}

/// Work passes only between texts of one sort: a line's, an option's keywords, or a host's own words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Line,
    Keywords,
    Host,
}

impl<'a> Known<'a> {
    pub fn today(id: &'a str, words: &'a str) -> Self {
        Self::earlier(id, words, "", false)
    }

    pub fn earlier(id: &'a str, words: &'a str, work: &'a str, is_gone: bool) -> Self {
        Self { id, words: comparable(words), work, is_gone }
    }

    fn sort(&self) -> Sort {
        match self.id {
            id if id.ends_with(KEYWORDS) => Sort::Keywords,
            id if is_a_hosts(id) => Sort::Host,
            _ => Sort::Line,
        }
    }

    /// The block and the hash of speaker and text, in an id of the form `FILE#BLOCK:HASH.RANK`. Any other is its own hash.
    fn block_and_hash(&self) -> (&'a str, &'a str) {
        match self.id.trim_end_matches(KEYWORDS).rsplit_once(':').filter(|(block, _)| block.contains('#')) {
            Some((block, rest)) => (block, rest.split('.').next().unwrap_or(rest)),
            None => ("", self.id),
        }
    }
}

/// In NFC, and without the spaces beside Chinese and Japanese, which are layout and no change of words.
pub(super) fn comparable(words: &str) -> Cow<'_, str> {
    if words.is_ascii() || !words.contains(is_unspaced) {
        return nfc(words);
    }
    nfc(words).replace([' ', '\u{3000}'], "").into()
}

pub(super) struct Pairing<'a> {
    today: &'a [Known<'a>],
    earlier: &'a [Known<'a>],
    /// For each of today's texts.
    pub origins: Vec<Option<Origin>>,
    pub is_claimed: Vec<bool>,
}

/// Of today's texts and of the earlier ones, the indices of those that have something in common.
#[derive(Default)]
struct Group {
    today: Vec<usize>,
    earlier: Vec<usize>,
}

/// The nearest lines with other words, before a text and after it.
type Neighbours<'a> = [&'a str; 2];

impl<'a> Pairing<'a> {
    /// Pairs the texts whose words are the same: first within a block, then those of one speaker, and then any.
    pub fn of_equals(today: &'a [Known<'a>], earlier: &'a [Known<'a>]) -> Self {
        let mut pairing =
            Self { today, earlier, origins: vec![None; today.len()], is_claimed: vec![false; earlier.len()] };
        let around = [neighbours(today), neighbours(earlier)];
        for group in pairing.groups(|text| Some((text.sort(), &text.words, text.block_and_hash()))) {
            pairing.pair_within(&group, &around, false);
        }
        for group in pairing.groups(|text| Some((text.sort(), &text.words, text.block_and_hash().1))) {
            pairing.pair_within(&group, &around, true);
        }
        for mut group in pairing.groups(|text| Some((text.sort(), &text.words))) {
            group.earlier.retain(|&old| !earlier[old].work.is_empty());
            pairing.pair_within(&group, &around, true);
        }
        pairing.doubt_the_disputed(&around);
        pairing
    }

    /// A block and a rank prove nothing where a text now stands beside what an equal one, with other work, stood beside.
    fn doubt_the_disputed(&mut self, around: &[Vec<Neighbours<'a>>; 2]) {
        let (today, earlier) = (self.today, self.earlier);
        let mut work_beside = HashMap::<_, HashSet<&str>>::default();
        for (text, neighbours) in
            earlier.iter().zip(&around[1]).filter(|(text, _)| !text.is_gone && !text.work.is_empty())
        {
            for (side, &neighbour) in neighbours.iter().enumerate().filter(|(_, neighbour)| !neighbour.is_empty()) {
                work_beside.entry((&*text.words, side, neighbour)).or_default().insert(text.work);
            }
        }
        for (new, origin) in self.origins.iter_mut().enumerate() {
            let Some(origin) = origin else { continue };
            let (now, then) = (around[0][new], around[1][origin.index]);
            let has_a_rival = |side: usize| {
                let works = work_beside.get(&(&*today[new].words, side, now[side]));
                now[side] != then[side] && works.is_some_and(|works| !works.contains(earlier[origin.index].work))
            };
            // The line before says more of what a line means than the one after.
            if has_a_rival(0) || (now[0] != then[0] && has_a_rival(1)) {
                origin.is_sure = false;
            }
        }
    }

    /// Goes on to the texts that were reworded: those that kept their id, and then those that are much alike.
    pub fn and_rewordings(mut self) -> Self {
        let (today, earlier) = (self.today, self.earlier);
        for group in self.groups(|text| Some(text.id)) {
            let with_work = group.earlier.iter().filter(|&&old| !earlier[old].work.is_empty());
            group.today.iter().zip(with_work.cycle()).for_each(|(&new, &old)| self.pair(new, old, false));
        }
        for mut group in self.groups(|text| Some(text.sort()).filter(|&sort| sort != Sort::Host)) {
            group.earlier.retain(|&old| !earlier[old].work.is_empty());
            let texts = |list: &[Known<'_>], indices: &[usize]| -> Vec<Text> {
                indices.iter().map(|&index| Text::new(&list[index].words, list[index].block_and_hash().0)).collect()
            };
            if !group.earlier.is_empty() {
                for (new, old) in likeness::pairs(&texts(today, &group.today), &texts(earlier, &group.earlier)) {
                    self.pair(group.today[new], group.earlier[old], false);
                }
            }
        }
        self
    }

    fn pair(&mut self, new: usize, old: usize, is_sure: bool) {
        self.origins[new] = Some(Origin { index: old, is_sure });
        self.is_claimed[old] = true;
    }

    /// The texts that are not yet paired, by their key. Only groups with texts of both lists are given.
    fn groups<K: Eq + Hash>(&self, key: impl Fn(&'a Known<'a>) -> Option<K>) -> Vec<Group> {
        let mut groups = HashMap::<K, Group>::default();
        for (index, text) in self.earlier.iter().enumerate().filter(|&(index, _)| !self.is_claimed[index]) {
            key(text).into_iter().for_each(|key| groups.entry(key).or_default().earlier.push(index));
        }
        for (index, text) in self.today.iter().enumerate().filter(|&(index, _)| self.origins[index].is_none()) {
            if let Some(group) = key(text).and_then(|key| groups.get_mut(&key)) {
                group.today.push(index);
            }
        }
        groups.into_values().filter(|group| !group.today.is_empty()).collect()
    }

    fn unpaired(&self, group: &Group) -> Group {
        Group {
            today: group.today.iter().copied().filter(|&new| self.origins[new].is_none()).collect(),
            earlier: group.earlier.iter().copied().filter(|&old| !self.is_claimed[old]).collect(),
        }
    }

    /// Pairs equal texts by their neighbours, then by their ids, and then in order.
    /// With `is_shared`, work that is the same for all also serves those of today's that are left over.
    fn pair_within(&mut self, group: &Group, around: &[Vec<Neighbours<'a>>; 2], is_shared: bool) {
        if let ([new], [old]) = (&group.today[..], &group.earlier[..]) {
            return self.pair(*new, *old, true);
        }
        let (today, earlier) = (self.today, self.earlier);
        let ids: HashSet<_> = group.today.iter().map(|&new| today[new].id).collect();
        let mut live = group.earlier.iter().filter(|&&old| !earlier[old].is_gone);
        // If no id has gone, the list may just lack entries, and then one neighbour in common is no evidence.
        let none_has_gone = live.all(|&old| ids.contains(earlier[old].id));
        for (new, old) in self.by_neighbours(group, around, |both| both) {
            self.pair(new, old, true);
        }
        if !none_has_gone {
            let rest = self.unpaired(group);
            for (new, old) in [0, 1].map(|side| self.by_one_neighbour(&rest, around, side)).concat() {
                self.pair(new, old, true);
            }
        }

        let Group { today: mut news, earlier: mut olds } = self.unpaired(group);
        let Some(&first) = olds.first() else { return };
        let is_one_work = olds.iter().all(|&old| earlier[old].work == earlier[first].work);
        // Where there is an entry for each, and as many as before, nothing suggests that a rank has shifted.
        let ranks_hold = none_has_gone && olds.iter().filter(|&&old| !earlier[old].is_gone).count() == news.len();
        let by_id: HashMap<_, _> = olds.iter().rev().map(|&old| (earlier[old].id, old)).collect();
        for &new in &news {
            if let Some(&old) = by_id.get(today[new].id) {
                self.pair(new, old, is_one_work || ranks_hold);
            }
        }
        news.retain(|&new| self.origins[new].is_none());
        olds.retain(|&old| !self.is_claimed[old]);
        let spare = std::iter::repeat(first).take_while(|_| is_shared && is_one_work);
        news.into_iter().zip(olds.into_iter().chain(spare)).for_each(|(new, old)| self.pair(new, old, is_one_work));
    }

    /// Those that have the neighbour on this side in common, unless the other side speaks for another text.
    fn by_one_neighbour(&self, group: &Group, around: &[Vec<Neighbours<'a>>; 2], side: usize) -> Vec<(usize, usize)> {
        let other = |list: usize, index: usize| around[list][index][1 - side];
        let of_today: HashSet<_> = group.today.iter().map(|&new| other(0, new)).collect();
        let live = group.earlier.iter().filter(|&&old| !self.earlier[old].is_gone);
        let of_earlier: HashSet<_> = live.map(|&old| other(1, old)).collect();
        let mut pairs = self.by_neighbours(group, around, |both| both[side]);
        pairs.retain(|&(new, old)| !of_earlier.contains(other(0, new)) && !of_today.contains(other(1, old)));
        pairs
    }

    /// In order, those for which the key gives as many of today's texts as of the earlier ones.
    fn by_neighbours<K: Eq + Hash>(
        &self,
        group: &Group,
        around: &[Vec<Neighbours<'a>>; 2],
        key: impl Fn(Neighbours<'a>) -> K,
    ) -> Vec<(usize, usize)> {
        let mut runs = HashMap::<K, Group>::default();
        for &new in &group.today {
            runs.entry(key(around[0][new])).or_default().today.push(new);
        }
        for &old in group.earlier.iter().filter(|&&old| !self.earlier[old].is_gone) {
            runs.entry(key(around[1][old])).or_default().earlier.push(old);
        }
        let even = runs.into_values().filter(|run| run.today.len() == run.earlier.len());
        even.flat_map(|run| run.today.into_iter().zip(run.earlier)).collect()
    }
}

/// Empty at either end of the list.
fn neighbours<'a>(texts: &'a [Known<'a>]) -> Vec<Neighbours<'a>> {
    let before = nearest_before(texts.iter());
    let after = nearest_before(texts.iter().rev());
    before.into_iter().zip(after.into_iter().rev()).map(<[&str; 2]>::from).collect()
}

fn nearest_before<'a>(texts: impl Iterator<Item = &'a Known<'a>>) -> Vec<&'a str> {
    let (mut last, mut before_that) = ("", "");
    let nearest = |text: &'a Known<'a>| {
        if text.sort() == Sort::Line && !text.is_gone && text.words != last {
            (before_that, last) = (last, &text.words);
        }
        if text.words == last { before_that } else { last }
    };
    texts.map(nearest).collect()
}
