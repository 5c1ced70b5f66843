//! Migrates a save of format 1, which has no outlines: it names an instruction by a hash and by its rank.
//!
//! The result has today's outlines, and points at what there is evidence for. A rank counts only while nothing in the
//! save shows that the story was edited.

mod shape;
mod variables;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;

use self::shape::{At, Line, Mark, Offer, Point, Rank, Save, Text, Thing};
use self::variables::{is_barred, may_be_foreign, with_nulls};
use super::likeness::reads_alike;
use super::menus::{choice_at, menu_at, source_hash};
use super::names::Names;
use super::only;
use super::schema::{
    self, SavedBlock, SavedCall, SavedLine, SavedMark, SavedOption, SavedPrompt, Site, Variables, Words,
};
use crate::play::SaveError;
use crate::story::{Compiled, Kind, Landmark, Sign, Subject, hash};

/// Today's landmarks of a block in the order of their ranks, by kind, hash in format 1 and way. `None` is any.
type Index = HashMap<(Kind, Option<u32>, Option<u32>), Vec<usize>>;

struct Migration<'a, 'n> {
    story: &'a Compiled,
    names: Names<'n>,
    blocks: Vec<SavedBlock<'a>>,
    indices: HashMap<String, usize>,
    today: Vec<(&'a [Landmark], Index)>,
    is_edited: bool,
}

pub(super) fn migrate<'a>(story: &'a Compiled, mut old: Save) -> Result<schema::Save<'a>, SaveError> {
    let mut latest = None;
    for line in &mut old.recap {
        latest = line.block.take().or(latest);
        line.block = latest.clone().filter(|_| line.hash != 0);
    }
    let files = files(story, &old);
    let names = Names::of_files(story, &old.story, &[], files.iter().map(|(name, sample)| (&**name, &**sample)));
    let is_edited = old.sample != story.keys().sample;
    let (blocks, indices, today) = Default::default();
    let mut migration = Migration { story, names, blocks, indices, today, is_edited };

    let recap: Vec<_> = old.recap.into_iter().map(|line| migration.line(line)).collect();
    let question = recap.last().and_then(|(line, recurs)| line.site.filter(|_| !recurs));
    let mut options = Vec::new();
    let at = match old.at {
        At::Entering(block) => schema::At::Entering(block),
        At::Starting(block) => schema::At::Starting(block),
        At::After(point) => schema::At::After(migration.point(&point)?),
        At::Prompt { point, options: offers, answer } => {
            let prompt;
            (prompt, options) = migration.prompt(&point, offers, question)?;
            schema::At::Prompt(SavedPrompt { answer, ..prompt })
        }
        At::End => schema::At::End,
    };
    let calls = old
        .calls
        .iter()
        .map(|call| Ok(SavedCall { site: migration.call(call, &old.variables)?, locals: Variables::new() }))
        .collect::<Result<_, _>>()?;
    let (mut things, mut marks) = (Vec::new(), Vec::new());
    for Thing { kind, within, name, holders, just_spent, mark } in old.things {
        let Some(mark) = mark else {
            things.push(schema::SavedThing { kind, file: within.into(), name, holders });
            continue;
        };
        let site = migration.mark(&within, &kind, &name, &mark);
        marks.push(SavedMark { holders, just_spent, ..SavedMark::new(kind, site, name, !mark.unique) });
    }
    let (blocks, predates_an_edit) = (migration.blocks, migration.is_edited);
    let placed = |(line, recurs): (SavedLine<'a>, bool)| SavedLine {
        site: line.site.filter(|_| !(recurs && predates_an_edit)),
        ..line
    };
    Ok(schema::Save {
        version: schema::VERSION,
        story: old.story,
        sample: old.sample.into(),
        language: old.language,
        at,
        calls,
        options,
        skips_to: old.skips_to,
        foreign: if may_be_foreign(story, &old.variables) {
            old.variables.keys().cloned().collect()
        } else {
            Vec::new()
        },
        variables: with_nulls(story, old.variables),
        internal: old.internal,
        things,
        marks,
        stage: old.stage,
        random: old.random,
        last_command: old.last_command,
        recap: recap.into_iter().map(placed).collect(),
        files,
        blocks,
        predates_an_edit,
        ..schema::Save::default()
    })
}

/// The files that the save names, each with the hashes of the lines that it is known to have had.
fn files(story: &Compiled, old: &Save) -> BTreeMap<Text, Cow<'static, [u32]>> {
    let file_of = |path: &str| {
        let mut files = path.match_indices('#').map(|(end, _)| &path[..end]);
        let known = files.clone().find(|&file| file == old.story || story.file_called(file).is_some());
        known.or(files.next()).map(|file| Text::from(file.to_owned()))
    };
    let place = match &old.at {
        At::Entering(block) | At::Starting(block) => Some(block),
        At::After(point) | At::Prompt { point, .. } => Some(&point.block),
        At::End => None,
    };
    let blocks = place.into_iter().chain(&old.skips_to).chain(old.calls.iter().map(|call| &call.block));
    let paths = blocks.map(String::as_str).chain(old.internal.keys().map(|name| &**name));
    let things = old.things.iter().map(|thing| match thing.mark {
        Some(_) => file_of(&thing.within),
        None => Some(thing.within.clone().into()),
    });
    let named = paths.map(file_of).chain(things).flatten().chain([old.story.clone()]);
    let mut files: BTreeMap<Text, Cow<'_, [u32]>> = named.map(|file| (file, Cow::default())).collect();
    for line in &old.recap {
        if let Some(file) = line.block.as_deref().and_then(file_of) {
            let is_gone = story.file_called(&file).is_none();
            files.entry(file).or_default().to_mut().extend(is_gone.then_some(line.hash));
        }
    }
    files
}

fn old_hash(story: &Compiled, landmark: &Landmark) -> u32 {
    if let Some(line) = landmark.subject.line(story) {
        return story.keys().lines[line].hash;
    }
    match (landmark.subject, menu_at(story, landmark.at)) {
        (Subject::Thing(thing), _) => hash(&[story[story[thing].group], &story[story[thing].name]]),
        (_, Some(menu)) => source_hash(story, menu),
        _ if matches!(landmark.sign.kind, Kind::Command | Kind::Text) => 0,
        _ => hash(&[story.sources.text(story.spans[landmark.at]).trim()]),
    }
}

impl<'a> Migration<'a, '_> {
    /// The block's index in the new save.
    fn block(&mut self, name: &str) -> usize {
        if let Some(&index) = self.indices.get(name) {
            return index;
        }
        let landmarks = self.names.block(name).ok().map(|block| self.story.landmarks(block));
        let mut in_order: Vec<_> = landmarks.iter().flat_map(|landmarks| landmarks.all.iter().enumerate()).collect();
        // Marks were ranked as they were written, and all else by its instruction.
        in_order.sort_by_key(|(_, landmark)| (landmark.sign.kind != Kind::Mark).then_some(landmark.at));
        let mut index = Index::default();
        for (number, landmark) in in_order.into_iter().filter(|(_, landmark)| landmark.sign.kind != Kind::Other) {
            let Sign { kind, way, .. } = landmark.sign;
            for hash in [None, Some(old_hash(self.story, landmark))] {
                for way in [None, Some(way)] {
                    index.entry((kind, hash, way)).or_default().push(number);
                }
            }
        }
        self.today.push((landmarks.map_or(&[], |landmarks| &landmarks.all), index));
        let outline = landmarks.map_or("", |landmarks| &landmarks.outline);
        self.blocks.push(SavedBlock { name: name.to_owned(), outline: outline.into() });
        self.indices.insert(name.to_owned(), self.blocks.len() - 1);
        self.blocks.len() - 1
    }

    fn find(&self, block: usize, kind: Kind, hash: Option<u32>, leads_to: Option<&str>) -> &[usize] {
        self.today[block].1.get(&(kind, hash, leads_to.map(Sign::way_to))).map_or(&[], Vec::as_slice)
    }

    fn pick(&self, Rank(rank, count): Rank, equals: &[usize]) -> Option<usize> {
        equals.get(rank).copied().filter(|_| equals.len() == count && (count == 1 || !self.is_edited))
    }

    /// The line, and whether its block has others like it.
    fn line(&mut self, line: Line) -> (SavedLine<'a>, bool) {
        let mut saved =
            SavedLine { site: None, speaker: line.speaker, words: Words { text: line.text, ..Words::default() } };
        let Some(block) = line.block.map(|name| self.block(&name)) else { return (saved, false) };
        let mut equals =
            [Kind::Line, Kind::Option].into_iter().flat_map(|kind| self.find(block, kind, Some(line.hash), None));
        let (first, recurs) = (equals.next().copied(), equals.next().is_some());
        saved.site = Some(Site(block, first));
        self.is_edited |= first.is_none();
        (saved, recurs)
    }

    fn point(&mut self, point: &Point) -> Result<Site, SaveError> {
        let kind = match &*point.kind {
            "line" => Kind::Line,
            "echo" => Kind::Echo,
            "cue" => Kind::Cue,
            "code" => Kind::Code,
            "call" => Kind::Call,
            "visit" => Kind::Visit,
            "menu" => Kind::Menu,
            "command" => Kind::Command,
            "text" => Kind::Text,
            other => return Err(SaveError::Damaged(format!("there is no place of the kind `{other}`"))),
        };
        let block = self.block(&point.block);
        self.is_edited |= self.find(block, kind, None, None).len() != point.among_kind.1;
        let found = self.pick(point.among_equals, self.find(block, kind, Some(point.hash), None));
        self.is_edited |= found.is_none();
        Ok(Site(block, found))
    }

    /// Equal calls that have changed places show it only by their conditions.
    fn call(&mut self, point: &Point, variables: &Variables<'_>) -> Result<Site, SaveError> {
        let Site(block, found) = self.point(point)?;
        let (story, landmarks) = (self.story, self.today[block].0);
        let Some(by_rank) = found.filter(|&call| landmarks[call].sign.kind == Kind::Visit && point.among_equals.1 > 1)
        else {
            return Ok(Site(block, found));
        };
        let is_possible = |&call: &usize| !is_barred(story, landmarks[call].at, variables);
        let equals = self.find(block, Kind::Visit, Some(point.hash), None).iter().copied();
        Ok(Site(block, Some(by_rank).filter(is_possible).or_else(|| only(equals.filter(is_possible)))))
    }

    fn prompt(
        &mut self,
        point: &Point,
        offers: Vec<Offer>,
        question: Option<Site>,
    ) -> Result<(SavedPrompt, Vec<SavedOption<'a>>), SaveError> {
        let site = self.point(point)?;
        let mut prompt = SavedPrompt { site, source: None, gathered: 0, answer: None };
        let mut options = None;
        match site {
            _ if point.kind != "menu" => {}
            Site(block, None) => prompt.site.1 = self.edited_menu(block, point, &offers, question),
            Site(block, Some(menu)) => {
                let found = offers.into_iter().map(|Offer { text, tags, leads_to, hash, among_equals }| {
                    let equals = self.within(block, menu, self.find(block, Kind::Option, Some(hash), Some(&leads_to)));
                    let site = Site(block, Some(*equals.get(among_equals.0)?));
                    Some(SavedOption {
                        site,
                        words: Words { text, tags: tags.into(), ..Words::default() },
                        frames: None,
                    })
                });
                options = found.collect::<Option<Vec<_>>>().filter(|options| !options.is_empty());
                prompt.source = options.is_some().then_some(point.hash);
            }
        }
        Ok((prompt, options.unwrap_or_default()))
    }

    /// Those of the options that belong to the menu.
    fn within<'o>(&self, block: usize, menu: usize, options: &'o [usize]) -> &'o [usize] {
        let landmarks = self.today[block].0;
        let Some(menu) = menu_at(self.story, landmarks[menu].at) else { return &[] };
        let rank = |bound| options.partition_point(|&option| choice_at(self.story, landmarks[option].at) < Some(bound));
        &options[rank(menu.choices.start)..rank(menu.choices.end)]
    }

    /// The menu after the line that was shown last, or the block's only one, if it has half of the options.
    fn edited_menu(&self, block: usize, point: &Point, offers: &[Offer], question: Option<Site>) -> Option<usize> {
        let (landmarks, menus) = (self.today[block].0, self.find(block, Kind::Menu, None, None));
        let asked = question.filter(|site| site.0 == block).and_then(|site| site.1);
        let menu = match asked.filter(|&line| landmarks[line].sign.kind == Kind::Line) {
            Some(line) => menus.iter().copied().filter(|&menu| menu > line).min()?,
            None => only(menus.iter().copied()).filter(|_| point.among_kind.1 == 1)?,
        };
        let of = |index: usize| menu_at(self.story, landmarks[index].at).map(|menu| (menu.span, menu.collect));
        let (span, collect) = of(menu)?;
        let has_other_entrances = menus.iter().filter_map(|&other| of(other)).any(|it| it.0 == span && it.1 != collect);
        let is_kept = |offer: &&Offer| {
            !self.within(block, menu, self.find(block, Kind::Option, Some(offer.hash), None)).is_empty()
        };
        (offers.iter().filter(is_kept).count() * 2 >= offers.len() && !has_other_entrances).then_some(menu)
    }

    /// A mark that has moved, or leads elsewhere, is left for the load to seek in its file.
    fn mark(&mut self, name: &str, group: &str, words: &str, mark: &Mark) -> Site {
        let (story, block) = (self.story, self.block(name));
        let equals = self.find(block, Kind::Mark, Some(hash(&[group, words])), Some(&mark.leads_to));
        let reworded = || {
            let (rivals, all) = (mark.rivals.as_ref()?, self.find(block, Kind::Mark, None, Some(&mark.leads_to)));
            let words_of = |index: usize| story.words_of(self.today[block].0[index].subject);
            let is_new = |&index: &usize| !rivals.contains(&hash(&[&words_of(index)]));
            let new = (all.len() == rivals.len() + 1).then(|| only(all.iter().copied().filter(is_new)))?;
            new.filter(|&index| equals.is_empty() && reads_alike(words, &words_of(index)))
        };
        Site(block, self.pick(mark.among_equals, equals).or_else(reworded))
    }
}
