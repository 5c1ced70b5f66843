//! Carries a translator's work over to today's story. None of it is lost, and merging again changes nothing.

use std::collections::hash_map::Entry;

use ferrocat_po::{MsgStr, PoItem, escape_string};
use foldhash::{HashMap, HashSet};

use crate::source::names::nfc;
use crate::translate::catalogue::{FUZZY, is_a_hosts, is_fuzzy, translation};
use crate::translate::pairing::{Known, Pairing, comparable};
use crate::translate::strings::{KEYWORDS, with_rank};

/// Starts the note that gives a fuzzy entry's former original.
const FORMERLY: &str = "Translated from: ";
const MAYBE_ANOTHERS: &str = "Translated from: one of several equal texts, perhaps not this one.";

/// An entry's id and original, by which no two of a file may be alike.
fn key(entry: &PoItem) -> (String, String) {
    (nfc(id(entry)).into_owned(), nfc(&entry.msgid).into_owned())
}

fn id(entry: &PoItem) -> &str {
    entry.msgctxt.as_deref().unwrap_or("")
}

/// The translation, or else a comment, which is work too.
fn work(entry: &PoItem) -> &str {
    Some(translation(entry)).filter(|text| !text.is_empty()).or(entry.comments.first().map(|_| "#")).unwrap_or("")
}

/// Today's entries with the work of the old ones, and then the rest of that work as obsolete entries; and
/// whether any text of the story itself was among the old ones.
pub fn merge(mut entries: Vec<PoItem>, old: Vec<PoItem>) -> (Vec<PoItem>, bool) {
    let old = without_twins(old);
    let old_ids: Vec<_> = old.iter().map(|old| nfc(id(old))).collect();
    let earlier: Vec<_> =
        old.iter().zip(&old_ids).map(|(old, id)| Known::earlier(id, &old.msgid, work(old), old.obsolete)).collect();
    let today: Vec<_> = entries.iter().map(|entry| Known::today(id(entry), &entry.msgid)).collect();
    let Pairing { origins, is_claimed, .. } = Pairing::of_equals(&today, &earlier).and_rewordings();

    let any_fits = entries.iter().zip(&origins).any(|(entry, origin)| origin.is_some() && !is_a_hosts(id(entry)));
    for (entry, origin) in entries.iter_mut().zip(origins) {
        origin.into_iter().for_each(|origin| inherit(entry, &old[origin.index], origin.is_sure));
    }
    let mut taken: HashSet<_> = entries.iter().map(key).collect();
    for (old, _) in old.iter().zip(is_claimed).filter(|(old, is_claimed)| !is_claimed && !work(old).is_empty()) {
        let mut entry = PoItem { msgctxt: old.msgctxt.clone(), msgid: old.msgid.clone(), ..PoItem::default() };
        // An equal line may have moved up into its rank.
        let (line, suffix) = id(old).strip_suffix(KEYWORDS).map_or((id(old), ""), |line| (line, KEYWORDS));
        let mut rank = taken.len();
        while !taken.insert(key(&entry)) {
            entry.msgctxt = Some(with_rank(line, rank) + suffix);
            rank += 1;
        }
        inherit(&mut entry, old, true);
        entries.push(PoItem { obsolete: true, ..entry });
    }
    (entries, any_fits)
}

/// An obsolete entry may repeat another's key, which gettext refuses. Its work goes into that one's comments.
fn without_twins(mut entries: Vec<PoItem>) -> Vec<PoItem> {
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
    kept
}

fn inherit(entry: &mut PoItem, old: &PoItem, is_sure: bool) {
    // Gettext wants both texts to agree on line breaks at their ends, and no original has any.
    entry.msgstr = MsgStr::Singular(translation(old).trim_matches('\n').to_owned());
    (entry.comments, entry.flags) = (old.comments.clone(), old.flags.clone());
    if is_fuzzy(old) {
        entry.extracted_comments.extend(old.extracted_comments.iter().find(|note| note.starts_with(FORMERLY)).cloned());
    } else if !is_sure && !translation(old).is_empty() {
        entry.flags.push(FUZZY.into());
        entry.extracted_comments.push(match comparable(&entry.msgid) == comparable(&old.msgid) {
            true => MAYBE_ANOTHERS.to_owned(),
            false => format!("{FORMERLY}\"{}\"", escape_string(&old.msgid)),
        });
    }
}
