//! Carries a translator's work over to today's story. None of it is lost, and merging again changes nothing.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use ferrocat_po::{MsgStr, PoItem, escape_string};
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::likeness::{self, Text};
use crate::translate::catalogue::is_a_hosts;
use crate::translate::strings::KEYWORDS;

const FUZZY: &str = "fuzzy";
/// Starts the note that gives a fuzzy entry's former original.
const FORMERLY: &str = "Translated from: ";

/// An entry's id and original, by which no two of a file may be alike.
pub fn key(entry: &PoItem) -> (String, String) {
    (id(entry).nfc().collect(), entry.msgid.nfc().collect())
}

pub fn translation(entry: &PoItem) -> &str {
    entry.msgstr.first().unwrap_or("")
}

pub fn is_fuzzy(entry: &PoItem) -> bool {
    entry.flags.iter().any(|flag| flag == FUZZY)
}

fn id(entry: &PoItem) -> &str {
    entry.msgctxt.as_deref().unwrap_or("")
}

fn holds_work(entry: &PoItem) -> bool {
    !translation(entry).is_empty() || !entry.comments.is_empty()
}

/// Work passes only between entries of one sort: a line's, an option's keywords, or a player's own words.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sort {
    Line,
    Keywords,
    Host,
}

fn sort(entry: &PoItem) -> Sort {
    match id(entry) {
        id if is_a_hosts(id) => Sort::Host,
        id if id.ends_with(KEYWORDS) => Sort::Keywords,
        _ => Sort::Line,
    }
}

/// The block and the hash of speaker and text, in an id of the form `FILE#BLOCK:HASH.RANK`.
fn block_and_hash(entry: &PoItem) -> (&str, &str) {
    let (block, rest) = id(entry).trim_end_matches(KEYWORDS).rsplit_once(':').unwrap_or_default();
    (block, rest.split('.').next().unwrap_or(rest))
}

/// Today's entries with the work of the old ones, and then the rest of that work as obsolete entries.
pub fn merge(mut entries: Vec<PoItem>, old: Vec<PoItem>) -> Vec<PoItem> {
    let (old, by_key) = without_twins(old);
    let mut heirs = Heirs { from: entries.iter().map(|entry| by_key.get(&key(entry)).copied()).collect(), old: &old };
    heirs.by_equal(&entries, |entry| (sort(entry), key(entry).1, block_and_hash(entry).1));
    heirs.by_equal(&entries, |entry| (sort(entry), key(entry).1));
    heirs.by_equal(&entries, id);
    heirs.by_likeness(&entries, Sort::Line);
    heirs.by_likeness(&entries, Sort::Keywords);

    for (entry, from) in entries.iter_mut().zip(&heirs.from) {
        from.iter().for_each(|&from| inherit(entry, &old[from]));
    }
    entries.extend(heirs.unclaimed().map(|(_, old)| {
        let mut entry = PoItem { msgctxt: old.msgctxt.clone(), msgid: old.msgid.clone(), ..PoItem::default() };
        inherit(&mut entry, old);
        PoItem { obsolete: true, ..entry }
    }));
    entries
}

/// An obsolete entry may repeat another's key, which gettext refuses. Its work goes into that one's comments.
fn without_twins(mut entries: Vec<PoItem>) -> (Vec<PoItem>, HashMap<(String, String), usize>) {
    entries.sort_by_key(|entry| entry.obsolete);
    let (mut kept, mut by_key) = (Vec::<PoItem>::new(), HashMap::default());
    for entry in entries.into_iter().filter(|entry| !entry.msgid.is_empty()) {
        match by_key.entry(key(&entry)) {
            Entry::Vacant(free) => {
                free.insert(kept.len());
                kept.push(entry);
            }
            Entry::Occupied(first) => {
                let other = Some(translation(&entry)).filter(|text| !text.is_empty());
                let other = other.map(|text| format!("Once translated as: {}", escape_string(text)));
                kept[*first.get()].comments.extend(entry.comments.into_iter().chain(other));
            }
        }
    }
    (kept, by_key)
}

/// For each of today's entries, the old one that it inherits from.
struct Heirs<'a> {
    from: Vec<Option<usize>>,
    old: &'a [PoItem],
}

impl<'a> Heirs<'a> {
    fn unclaimed(&self) -> impl Iterator<Item = (usize, &'a PoItem)> + use<'a> {
        let mut is_claimed = vec![false; self.old.len()];
        self.from.iter().flatten().for_each(|&index| is_claimed[index] = true);
        self.old.iter().enumerate().filter(move |&(index, old)| !is_claimed[index] && holds_work(old))
    }

    /// Pairs those that have this in common, in order. The last old one serves any that are left over.
    fn by_equal<'e, K: Eq + Hash>(&mut self, entries: &'e [PoItem], common: impl Fn(&'e PoItem) -> K)
    where
        'a: 'e,
    {
        let mut waiting = HashMap::<K, (usize, Vec<usize>)>::default();
        self.unclaimed().for_each(|(index, old)| waiting.entry(common(old)).or_default().1.push(index));
        for (entry, from) in entries.iter().zip(&mut self.from).filter(|(_, from)| from.is_none()) {
            if let Some((taken, equals)) = waiting.get_mut(&common(entry)) {
                *from = equals.get(*taken).or(equals.last()).copied();
                *taken += 1;
            }
        }
    }

    fn by_likeness(&mut self, entries: &[PoItem], wanted: Sort) {
        let texts = |entries: &[(usize, &'_ PoItem)]| -> Vec<Text> {
            entries.iter().map(|(_, entry)| Text::new(&entry.msgid, block_and_hash(entry).0)).collect()
        };
        let old: Vec<_> = self.unclaimed().filter(|(_, old)| sort(old) == wanted).collect();
        if old.is_empty() {
            return;
        }
        let is_new = |&(index, entry): &(usize, &PoItem)| self.from[index].is_none() && sort(entry) == wanted;
        let new: Vec<_> = entries.iter().enumerate().filter(is_new).collect();
        for (heir, from) in likeness::pairs(&texts(&new), &texts(&old)) {
            self.from[new[heir].0] = Some(old[from].0);
        }
    }
}

fn inherit(entry: &mut PoItem, old: &PoItem) {
    // Gettext wants both texts to agree on line breaks at their ends, and no original has any.
    entry.msgstr = MsgStr::Singular(translation(old).trim_matches('\n').to_owned());
    (entry.comments, entry.flags) = (old.comments.clone(), old.flags.clone());
    let is_reworded = key(entry).1 != key(old).1 && !translation(old).is_empty();
    if is_fuzzy(old) {
        entry.extracted_comments.extend(old.extracted_comments.iter().find(|note| note.starts_with(FORMERLY)).cloned());
    } else if is_reworded {
        entry.flags.push(FUZZY.into());
        entry.extracted_comments.push(format!("{FORMERLY}\"{}\"", escape_string(&old.msgid)));
    }
}
