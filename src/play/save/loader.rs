//! Finds a save's sites in today's story.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use foldhash::HashMap;

use super::alignment::Alignment;
use super::likeness::reads_alike;
use super::loss::Loss;
use super::names::Names;
use super::only;
use super::schema::{Save, Site};
use crate::play::SaveError;
use crate::story::{Addr, BlockId, Compiled, Kind, Landmarks, Sign};

/// Among more lines that are new and lead the same way, none is sought as the rewording of an old one.
const MOST_RIVALS: usize = 16;

pub(super) struct Loader<'a> {
    pub story: &'a Compiled,
    pub save: &'a Save<'a>,
    pub names: Names<'a>,
    /// For each of the save's blocks; `None` if it is gone.
    pub blocks: Vec<Option<Rc<Revision<'a>>>>,
    /// Where the load has run code to learn a value or a menu's options.
    pub rehearsed: RefCell<Vec<Addr>>,
    losses: RefCell<Vec<Loss>>,
    /// How many links lead to each block.
    links: OnceCell<HashMap<BlockId, usize>>,
}

/// A block as it was and as it is.
pub(super) struct Revision<'a> {
    pub block: BlockId,
    pub today: &'a Landmarks,
    pub alignment: Alignment,
    /// The old and the new landmarks that have no match, by their kind and way.
    unmatched: HashMap<(Kind, u32), [Vec<usize>; 2]>,
}

/// By the blocks' old names, with their old outlines. Many saves of one release may share them.
pub(super) type Revisions<'a> = HashMap<String, (String, Option<Rc<Revision<'a>>>)>;

impl<'a> Loader<'a> {
    pub fn new<'s: 'a>(story: &'s Compiled, save: &'a Save<'a>, known: &mut Revisions<'s>) -> Result<Self, SaveError> {
        let names = Names::new(story, save);
        let mut blocks = Vec::with_capacity(save.blocks.len());
        for saved in &save.blocks {
            let revision = match known.get(&saved.name).filter(|(outline, _)| *outline == saved.outline) {
                Some((_, revision)) => revision.clone(),
                None => {
                    let damaged = || SaveError::Damaged(format!("the outline of `{}` is malformed", saved.name));
                    let mut old = Sign::parse_all(&saved.outline).ok_or_else(damaged)?;
                    old.iter_mut().for_each(|sign| sign.way = names.way(sign.way));
                    let revision = names.block(&saved.name).ok().map(|block| Rc::new(Revision::new(story, block, old)));
                    known.insert(saved.name.clone(), (saved.outline.to_string(), revision.clone()));
                    revision
                }
            };
            blocks.push(revision);
        }
        let (rehearsed, losses, links) = Default::default();
        let loader = Self { story, save, names, blocks, rehearsed, losses, links };
        let options = save.options.iter().chain(&save.withheld).map(|option| option.frames);
        let mut frames = options.chain(save.threads.iter().map(|&(_, frames)| frames)).flatten();
        match save.sites().all(|site| loader.is_sound(site)) && frames.all(|index| index < save.frames.len()) {
            true => Ok(loader),
            false => Err(SaveError::Damaged("it points at something that it lacks".into())),
        }
    }

    pub fn lose(&self, loss: Loss) {
        self.losses.borrow_mut().push(loss);
    }

    /// The gravest first.
    pub fn into_losses(self) -> Vec<Loss> {
        let mut losses = self.losses.into_inner();
        losses.sort();
        losses.dedup();
        losses
    }

    fn is_sound(&self, Site(block, index): Site) -> bool {
        match (self.blocks.get(block), index) {
            (Some(Some(revision)), Some(index)) => index < revision.alignment.old.len(),
            (known, _) => known.is_some(),
        }
    }

    /// What the site's block was called.
    pub fn block_name(&self, Site(block, _): Site) -> &'a str {
        &self.save.blocks[block].name
    }

    /// The site's block, and its index in the old outline.
    pub fn revision(&self, Site(block, index): Site) -> Option<(&Revision<'a>, usize)> {
        self.blocks[block].as_deref().zip(index)
    }

    pub fn is_edited(&self, Site(block, _): Site) -> bool {
        self.blocks[block].as_ref().is_none_or(|revision| revision.alignment.is_edited)
    }

    /// Today's index of an old landmark with these words, which may have been reworded.
    ///
    /// A rewording leads where the old one did. That is evidence if nothing else leads there; else it must read alike.
    pub fn reworded(&self, revision: &Revision<'_>, old: usize, words: &str) -> Option<usize> {
        let alignment = &revision.alignment;
        if alignment.same[old].is_some() {
            return alignment.same[old];
        }
        let Sign { kind, words: hash, way } = alignment.old[old];
        let [olds, news] = &revision.unmatched[&(kind, way)];
        // With its words unchanged, it has no match because it has equals.
        if news.len() > MOST_RIVALS || news.iter().any(|&new| alignment.new[new].words == hash) {
            return None;
        }
        let is_alike = |&new: &usize| reads_alike(words, &self.story.words_of(revision.today.all[new].subject));
        match (&olds[..], &news[..]) {
            ([_], &[new]) if self.has_its_own_way(revision, new) => Some(new),
            ([_], _) => only(news.iter().copied().filter(is_alike)),
            _ => alignment.stand_in[old].filter(|new| news.contains(new) && is_alike(new)),
        }
    }

    fn has_its_own_way(&self, revision: &Revision<'_>, new: usize) -> bool {
        let story = self.story;
        let links = self.links.get_or_init(|| {
            let mut links = HashMap::default();
            story.links.0.iter().filter_map(|link| link.block).for_each(|block| *links.entry(block).or_default() += 1);
            links
        });
        let name = &story[revision.today.all[new].leads_to];
        if name.starts_with('(') {
            return true;
        }
        let target =
            story.unit(story[revision.block].unit).filter(|_| !name.is_empty()).and_then(|unit| unit.block(name));
        target.is_some_and(|target| target != revision.block && target != story.start && links.get(&target) == Some(&1))
    }
}

impl<'a> Revision<'a> {
    fn new(story: &'a Compiled, block: BlockId, old: Vec<Sign>) -> Self {
        let today = story.landmarks(block);
        let alignment = Alignment::new(old, today.all.iter().map(|landmark| landmark.sign).collect());
        let mut unmatched = HashMap::<_, [Vec<usize>; 2]>::default();
        let sides = [(&alignment.old, &alignment.same), (&alignment.new, &alignment.origin)];
        for (side, (signs, matches)) in sides.into_iter().enumerate() {
            for (index, sign) in signs.iter().enumerate().filter(|&(index, _)| matches[index].is_none()) {
                unmatched.entry((sign.kind, sign.way)).or_default()[side].push(index);
            }
        }
        Self { block, today, alignment, unmatched }
    }
}
