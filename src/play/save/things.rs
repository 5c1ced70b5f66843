//! Finds a save's marks, counters and things again.

use std::borrow::Cow;

use super::alignment::Alignment;
use super::likeness::{position_among, reads_alike};
use super::loader::{Loader, Revision};
use super::loss::Loss;
use super::only;
use super::schema::{SavedMark, SavedThing};
use crate::machine::Core;
use crate::play::SaveError;
use crate::story::{
    BY_LINE_ID, Compiled, Control, Kind, ListItem, ListValue, NameId, Sign, Slot, Subject, TELLING_LENGTH, ThingId,
    Value,
};

/// How far apart a mark's condition, the mark and its old first line are sought.
const MOST_GUARDED: usize = 32;

type Pairs = Vec<(ThingId, NameId)>;

impl Loader<'_> {
    /// Puts them into the core, and gives the pairs that showing the pending options has spent.
    pub fn things(&self, core: &mut Core) -> Result<Pairs, SaveError> {
        let mut just_spent = Pairs::new();
        for saved in &self.save.things {
            match self.thing(saved) {
                Some(thing) => self.put(thing, &saved.holders, &mut core.pairs),
                None if self.names.file(&saved.file).is_none() => {}
                None => self.lose(Loss::Thing { file: saved.file.to_string(), name: saved.name.to_string() }),
            }
        }
        for saved in &self.save.marks {
            let name = self.block_name(saved.site);
            if self.names.path(name).is_none() {
                continue;
            }
            let (block, words) = (name.to_owned(), saved.words.to_string());
            match (self.mark(saved), &saved.count) {
                (Some(Subject::Thing(thing)), None) => {
                    self.put(thing, &saved.holders, &mut core.pairs);
                    self.put(thing, &saved.just_spent, &mut just_spent);
                }
                (Some(Subject::Counter(variable)), Some(count)) => {
                    let count = self.value(count, Some(variable))?;
                    let words = self.story.words_of(Subject::Counter(variable));
                    core.store.values[variable] = match (&self.story[variable].initial, &count) {
                        (Value::List(all), Value::List(left)) if !saved.used.is_empty() => {
                            self.left_of(all, saved, left).into()
                        }
                        _ => position_among(&saved.words, &words, &count).unwrap_or(count),
                    };
                }
                // Its menu has changed, so the mark would be released anyway.
                (_, None) if saved.holders == saved.just_spent => {}
                (_, None) => self.lose(Loss::Mark { block, words }),
                (_, Some(_)) => self.lose(Loss::Counter { block, words }),
            }
        }
        core.pairs.sort_unstable();
        core.pairs.dedup();
        just_spent.sort_unstable();
        Ok(just_spent)
    }

    /// What a shuffle has left today: all but what it has shown.
    fn left_of(&self, all: &ListValue, saved: &SavedMark<'_>, left: &ListValue) -> ListValue {
        let is_used = |item: &ListItem| saved.used.iter().any(|name| name == item.name());
        let (mut new, kept): (Vec<_>, Vec<_>) =
            all.members().iter().filter(|item| !is_used(item)).cloned().partition(|it| !left.members().contains(it));
        for words in saved.used.iter().filter(|&name| all.members().iter().all(|item| item.name() != name)) {
            match only((0..new.len()).filter(|&index| reads_alike(words, new[index].name()))) {
                Some(reworded) => _ = new.remove(reworded),
                None if new.is_empty() => {}
                None => self.lose(Loss::Mark { block: self.block_name(saved.site).into(), words: words.clone() }),
            }
        }
        ListValue::new(kept.into_iter().chain(new)).or_origins_of(all)
    }

    pub fn thing(&self, saved: &SavedThing<'_>) -> Option<ThingId> {
        let found = self.story.kept_as(self.names.file(&saved.file)?, &saved.kind, &saved.name);
        if let &[Subject::Thing(thing)] = found { Some(thing) } else { None }
    }

    pub fn mark(&self, saved: &SavedMark<'_>) -> Option<Subject> {
        let is_in_its_block =
            self.revision(saved.site).is_some_and(|(revision, old)| revision.alignment.same[old].is_some());
        let by_its_words = || self.in_its_block(saved).or_else(|| self.moved(saved).filter(|_| !is_in_its_block));
        self.by_its_id(saved).or_else(by_its_words)
    }

    fn by_its_id(&self, saved: &SavedMark<'_>) -> Option<Subject> {
        let (id, (file, _)) = (saved.id.as_ref()?, self.names.split(self.block_name(saved.site))?);
        only(self.story.kept_as(self.names.file(file)?, BY_LINE_ID, id).iter().copied())
    }

    fn in_its_block(&self, saved: &SavedMark<'_>) -> Option<Subject> {
        let (revision, old) = self.revision(saved.site)?;
        let is_unmoved = revision.alignment.same[old].is_some() || self.moved(saved).is_none();
        let new = self
            .reworded(revision, old, &saved.words)
            .or_else(|| with_its_option(revision, old))
            .or_else(|| with_its_line(self.story, revision, old));
        let new = new.filter(|&new| is_unmoved && !is_another_choice(&revision.alignment, old, new))?;
        let subject = revision.today.all[new].subject;
        (self.story.group_of(subject) == Some(&saved.kind)).then_some(subject)
    }

    /// The only one of the file with its words, then and now. A few words are evidence only with the same target.
    fn moved(&self, saved: &SavedMark<'_>) -> Option<Subject> {
        let story = self.story;
        let (file, _) = self.names.split(self.block_name(saved.site)).filter(|_| !saved.recurs)?;
        let &[found] = story.kept_as(self.names.file(file)?, &saved.kind, &saved.words) else { return None };
        let Some((revision, old)) = self.revision(saved.site) else { return Some(found) };
        let Sign { kind, way, .. } = revision.alignment.old[old];
        let leads_alike =
            |thing: ThingId| story[thing].mark.is_some_and(|mark| Sign::way_to(&story[mark.leads_to]) == way);
        let has_its_way =
            kind == Kind::Mark && way != 0 && matches!(found, Subject::Thing(thing) if leads_alike(thing));
        (has_its_way || saved.words.len() >= TELLING_LENGTH).then_some(found)
    }

    fn put(&self, thing: ThingId, holders: &[Cow<'_, str>], pairs: &mut Pairs) {
        let story = self.story;
        for holder in holders {
            let room = self.room(story[thing].unit, holder).map(|room| &story[story[room].name]);
            match story.name_ids.get(room.unwrap_or(holder)) {
                Some(&holder) => pairs.push((thing, holder)),
                None => {
                    self.lose(Loss::Holder { thing: story[story[thing].name].to_owned(), name: holder.to_string() })
                }
            }
        }
    }
}

/// The mark of the same option, which may have been given a label to be known by.
fn with_its_option(revision: &Revision<'_>, old: usize) -> Option<usize> {
    let (alignment, today) = (&revision.alignment, &revision.today.all);
    let is_own_step = |sign: &Sign| sign.kind == Kind::Call;
    let option = alignment.old[..old].iter().rposition(|sign| !is_own_step(sign))?;
    let option = alignment.same[option].filter(|_| alignment.old[option].kind == Kind::Option)?;
    let new = (option + 1..alignment.new.len()).find(|&index| !is_own_step(&alignment.new[index]))?;
    let are_marks = alignment.old[old].kind == Kind::Mark && alignment.new[new].kind == Kind::Mark;
    (are_marks && today[new].span == today[option].span && alignment.origin[new].is_none()).then_some(new)
}

/// The new mark that guards the line which followed the old one. A mark is known by its first line, and may have another now.
fn with_its_line(story: &Compiled, revision: &Revision<'_>, old: usize) -> Option<usize> {
    let (alignment, today) = (&revision.alignment, &revision.today.all);
    let line = old + 1 + alignment.old[old + 1..].iter().position(|sign| sign.kind != Kind::Other)?;
    let line = alignment.same[line].filter(|_| alignment.old[line].kind == Kind::Line)?;
    let new = (0..line).rev().take(MOST_GUARDED).find(|&index| today[index].sign.kind == Kind::Mark)?;
    let Subject::Thing(thing) = today[new].subject else { return None };
    let guards_it =
        story.ops.within(story[revision.block].start.min(today[new].at)..today[new].at).rev().take(MOST_GUARDED).any(
            |(at, _)| {
                matches!(story.effects(at).control, Control::Branch(_, otherwise) if otherwise > today[line].at)
                    && story.slots_read(at).contains(&Slot::Thing(thing))
            },
        );
    (guards_it && alignment.old[old].kind == Kind::Mark && alignment.origin[new].is_none()).then_some(new)
}

/// The option that a mark belongs to, and the first line that picking it shows, if those stand around the mark.
fn choice_around(signs: &[Sign], mark: usize) -> Option<(usize, usize)> {
    let option = signs[..mark].iter().rposition(|sign| sign.kind != Kind::Call)?;
    let line = mark
        + 1
        + signs[mark + 1..]
            .iter()
            .position(|sign| ![0, signs[option].words].contains(&sign.words) && sign.kind != Kind::Other)?;
    ([option, mark, line].map(|index| signs[index].kind) == [Kind::Option, Kind::Mark, Kind::Line])
        .then_some((option, line))
}

/// Whether the new mark's option shows something else than the old one's, and has other words or another place as well.
fn is_another_choice(alignment: &Alignment, old: usize, new: usize) -> bool {
    let (Some((was, showed)), Some((is, shows))) =
        (choice_around(&alignment.old, old), choice_around(&alignment.new, new))
    else {
        return false;
    };
    let shows_another = alignment.same[showed].is_none() && alignment.origin[shows].is_none();
    shows_another && (alignment.old[old].words != alignment.new[new].words || !alignment.follows_the_same(was, is))
}
