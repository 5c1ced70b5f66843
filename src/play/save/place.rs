//! Names an instruction by its block and its words, and finds it again.

use foldhash::{HashMap, HashSet};

use super::schema::{Kind, Point, Rank, SavedOption};
use super::{Finder, namesakes};
use crate::play::SaveError;
use crate::story::{Addr, BlockId, ChoiceId, Compiled, Menu, Op, hash};

fn kind(op: Op) -> Option<Kind> {
    match op {
        Op::Say(_) => Some(Kind::Line),
        Op::Echo(_) => Some(Kind::Echo),
        Op::Cue(_) => Some(Kind::Cue),
        Op::CallHost(_) | Op::Run(_) => Some(Kind::Code),
        Op::Call(_) => Some(Kind::Call),
        Op::Visit(_) => Some(Kind::Visit),
        Op::Ask(_) => Some(Kind::Menu),
        Op::Command(_) => Some(Kind::Command),
        Op::Read(_) => Some(Kind::Text),
        _ => None,
    }
}

fn words_hash(story: &Compiled, addr: Addr) -> u32 {
    match story[addr] {
        Op::Say(line) => story.keys().lines[line].hash,
        Op::Ask(menu) => hash(&[story.sources.text(story[menu].span)]),
        Op::Command(_) | Op::Read(_) => 0,
        _ => hash(&[story.sources.text(story.spans[addr]).trim()]),
    }
}

/// The blocks' instructions of one kind, each with the hash of its words.
fn of_kind(story: &Compiled, blocks: &[BlockId], wanted: Kind) -> Vec<(Addr, u32)> {
    let ops = blocks.iter().flat_map(|&block| story.ops.within(story.ops_of(block)));
    ops.filter(|(_, op)| kind(**op) == Some(wanted)).map(|(addr, _)| (addr, words_hash(story, addr))).collect()
}

fn with_hash(all: &[(Addr, u32)], hash: u32) -> impl Iterator<Item = Addr> + Clone {
    all.iter().filter(move |other| other.1 == hash).map(|other| other.0)
}

pub(super) fn name(story: &Compiled, addr: Addr) -> Point {
    let block = story.block_path(story.block_at(addr));
    let kind = kind(story[addr]).unwrap_or(Kind::Line);
    let all = of_kind(story, namesakes(story, &block), kind);
    let hash = all.iter().find(|other| other.0 == addr).map_or(0, |own| own.1);
    let among_kind = Rank::of(addr, all.iter().map(|other| other.0));
    Point { block, kind, hash, among_equals: Rank::of(addr, with_hash(&all, hash)), among_kind }
}

/// A menu's options, by the hash of their text and their target.
pub(super) struct Choices<'a>(HashMap<(u32, &'a str), Vec<ChoiceId>>);

impl<'a> Choices<'a> {
    pub fn of(story: &'a Compiled, menu: &Menu) -> Self {
        let mut equal = HashMap::<_, Vec<_>>::default();
        for (id, choice) in story.choices.within(menu.choices.clone()) {
            equal.entry((story.keys().lines[choice.line].hash, &story[choice.leads_to])).or_default().push(id);
        }
        Self(equal)
    }

    /// In rising order.
    pub fn equal(&self, hash: u32, leads_to: &'a str) -> &[ChoiceId] {
        self.0.get(&(hash, leads_to)).map_or(&[], Vec::as_slice)
    }
}

pub(super) enum Found {
    Unchanged(Addr),
    Edited(Addr),
    /// Only its block is left.
    Gone(BlockId),
}

impl Finder<'_> {
    /// The block that links of this name lead to.
    pub fn block(&self, path: &str) -> Result<BlockId, SaveError> {
        let blocks = self.blocks(path);
        let linked = |&&block: &&BlockId| {
            self.story.unit(self.story[block].unit).and_then(|unit| unit.block(&self.story[self.story[block].name]))
                == Some(block)
        };
        blocks.iter().find(linked).or(blocks.first()).copied().ok_or_else(|| SaveError::PlaceGone(path.to_owned()))
    }

    pub fn point(&self, point: &Point, options: &[SavedOption<'_>]) -> Result<Found, SaveError> {
        let all = of_kind(self.story, self.blocks(&point.block), point.kind);
        if let Some(addr) = point.among_equals.pick(with_hash(&all, point.hash)) {
            return Ok(Found::Unchanged(addr));
        }
        let in_its_place = point.among_kind.pick(all.iter().map(|other| other.0));
        let edited = match point.kind {
            _ if point.among_kind.1 == 1 && all.len() == 1 => in_its_place,
            Kind::Menu => self.likest_menu(&all, options, in_its_place),
            _ => None,
        };
        edited.map_or_else(|| self.block(&point.block).map(Found::Gone), |addr| Ok(Found::Edited(addr)))
    }

    /// The menu that has most of the options' texts, and then of their targets.
    fn likest_menu(
        &self,
        menus: &[(Addr, u32)],
        options: &[SavedOption<'_>],
        in_its_place: Option<Addr>,
    ) -> Option<Addr> {
        let story = self.story;
        let likeness = |addr: Addr| {
            let Op::Ask(menu) = story[addr] else { return (0, 0) };
            let choices = story.choices.within(story[menu].choices.clone()).map(|(_, choice)| choice);
            let texts: HashSet<_> = choices.clone().map(|choice| story.keys().lines[choice.line].hash).collect();
            let targets: HashSet<_> = choices.map(|choice| &story[choice.leads_to]).collect();
            let with_text = options.iter().filter(|option| texts.contains(&option.hash));
            (with_text.count(), options.iter().filter(|option| targets.contains(&*option.leads_to)).count())
        };
        let best = menus.iter().map(|menu| likeness(menu.0)).max().filter(|&best| best > (0, 0))?;
        let tied: Vec<Addr> = menus.iter().map(|menu| menu.0).filter(|&addr| likeness(addr) == best).collect();
        // A shared target alone is no proof once menus have come or gone: many lead to the same exit.
        let only = Some(tied[0]).filter(|_| tied.len() == 1 && (best.0 > 0 || in_its_place.is_some()));
        only.or(in_its_place.filter(|addr| tied.contains(addr)))
    }
}
