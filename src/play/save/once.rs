//! Options that could be picked again and again when a save was made, and only once today. Nothing kept whether they were.

use std::fmt::Write as _;

use foldhash::HashMap;

use super::loader::Loader;
use crate::story::{BlockId, Compiled, Kind, Landmark, Sign, Subject, ThingId};

/// The index of each option of an outline, and that of the mark which picking it spends.
fn options(signs: &[Sign]) -> Vec<(usize, Option<usize>)> {
    // An option that may be withheld stands there twice.
    let is_an_option =
        |&index: &usize| signs[index].kind == Kind::Option && signs.get(index + 1) != Some(&signs[index]);
    let next = |option: usize| (option + 1..signs.len()).find(|&index| signs[index].kind != Kind::Call);
    let with_mark = |option| (option, next(option).filter(|&index| signs[index].kind == Kind::Mark));
    (0..signs.len()).filter(is_an_option).map(with_mark).collect()
}

fn signs(story: &Compiled, block: BlockId) -> Vec<Sign> {
    story.landmarks(block).all.iter().map(|landmark| landmark.sign).collect()
}

/// The block's outline cut down to its options, if any of them can be picked again.
pub(super) fn outline_of_options(story: &Compiled, block: BlockId) -> Option<String> {
    let (signs, mut outline, mut is_needed) = (signs(story, block), String::new(), false);
    for (option, mark) in options(&signs) {
        let follower = if mark.is_some() { Kind::Mark } else { Kind::Other };
        _ = write!(outline, "{}{}", signs[option], char::from(follower as u8));
        is_needed |= mark.is_none();
    }
    is_needed.then_some(outline)
}

/// Those of the block's once-only options that may be one which the old outline has without a mark: it has its words,
/// or else it has new words and leads where one did that is gone.
pub(super) fn newly_once(story: &Compiled, block: BlockId, old: &[Sign]) -> Vec<ThingId> {
    let (today, new) = (&story.landmarks(block).all, signs(story, block));
    let (olds, news) = (options(old), options(&new));
    // How many more there were than there are, by their words and whether they have a mark.
    let mut surplus = HashMap::<(u32, bool), isize>::default();
    for (signs, options, step) in [(old, &olds, 1), (&new, &news, -1)] {
        for (option, mark) in options {
            *surplus.entry((signs[*option].words, mark.is_some())).or_default() += step;
        }
    }
    let surplus = |sign: Sign, is_marked| surplus.get(&(sign.words, is_marked)).copied().unwrap_or(0);
    let mut ways_gone = HashMap::<(u32, bool), isize>::default();
    for (option, is_marked) in olds.iter().map(|&(option, mark)| (old[option], mark.is_some())) {
        if surplus(option, is_marked) > 0 && surplus(option, !is_marked) >= 0 {
            ways_gone.insert((option.way, is_marked), 1);
        }
    }
    let doubtful = news.iter().filter_map(|&(option, mark)| {
        let (option @ Landmark { sign, .. }, mark) = (today[option], today[mark?]);
        let Subject::Thing(thing) = mark.subject else { return None };
        let is_reworded = ways_gone.contains_key(&(sign.way, false)) && !ways_gone.contains_key(&(sign.way, true));
        let is_its_own = mark.span.start == option.span.start;
        (is_its_own && surplus(sign, true) < 0 && (surplus(sign, false) > 0 || is_reworded)).then_some(thing)
    });
    doubtful.collect()
}

impl Loader<'_> {
    /// Their marks, in all the blocks of which the save knows the options.
    pub fn newly_once(&self) -> Vec<ThingId> {
        let mut found = Vec::new();
        for revision in self.blocks.iter().flatten().filter(|revision| revision.alignment.is_edited) {
            found.extend(newly_once(self.story, revision.block, &revision.alignment.old));
        }
        for saved in self.save.repeatable.iter().flatten() {
            let (Ok(block), Some(mut old)) = (self.names.block(&saved.name), Sign::parse_all(&saved.outline)) else {
                continue;
            };
            old.iter_mut().for_each(|sign| sign.way = self.names.way(sign.way));
            found.extend(newly_once(self.story, block, &old));
        }
        found
    }
}
