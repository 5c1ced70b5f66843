//! Finds a pending menu again. A menu has no words of its own: it is known by its question and by its options.

use std::ops::Range;

use super::alignment::Alignment;
use super::loader::{Loader, Revision};
use super::schema::SavedPrompt;
use crate::story::{Addr, ChoiceId, Compiled, Control, Kind, Menu, Sign, Write, hash};

pub(super) fn menu_at(story: &Compiled, at: Addr) -> Option<&Menu> {
    if let Control::Menu(menu) = story.effects(at).control { Some(&story[menu]) } else { None }
}

pub(super) fn choice_at(story: &Compiled, at: Addr) -> Option<ChoiceId> {
    if let Write::Offer(choice) | Write::Withhold(choice) = story.effects(at).write { Some(choice) } else { None }
}

pub(super) fn source_hash(story: &Compiled, menu: &Menu) -> u32 {
    hash(&[story.sources.text(menu.span)])
}

/// The landmarks of one menu. It has several if it is asked in several places.
fn run_of(signs: &[Sign], index: usize) -> Range<usize> {
    let is_menu = |sign: &&Sign| sign.kind == Kind::Menu;
    index - signs[..index].iter().rev().take_while(is_menu).count()
        ..index + signs[index..].iter().take_while(is_menu).count()
}

/// The last line before a menu, unless another menu comes between.
fn question_of(signs: &[Sign], menu: usize) -> Option<usize> {
    let nearest = signs[..menu].iter().rposition(|sign| matches!(sign.kind, Kind::Line | Kind::Menu))?;
    (signs[nearest].kind == Kind::Line).then_some(nearest)
}

fn menu_after(signs: &[Sign], index: usize) -> Option<usize> {
    (index..signs.len()).find(|&index| signs[index].kind == Kind::Menu)
}

impl Revision<'_> {
    /// Whether an edit has changed which threads are begun on the way to a prompt, which had the first index and has the other.
    pub fn has_other_threads(&self, old: usize, new: usize) -> bool {
        let threads = |signs: &[Sign]| {
            let since_the_last_menu = signs.iter().rev().take_while(|sign| sign.kind != Kind::Menu);
            since_the_last_menu.filter(|sign| sign.kind == Kind::Thread).copied().collect::<Vec<_>>()
        };
        threads(&self.alignment.old[..old]) != threads(&self.alignment.new[..new])
    }

    /// Whether the line before the prompt with this old index, if there is one, is still the same.
    pub fn asks_the_same(&self, prompt: usize) -> bool {
        let Alignment { old, new, same, is_edited, .. } = &self.alignment;
        let today = same[prompt].and_then(|prompt| question_of(new, prompt));
        let has_its_threads = same[prompt].is_some_and(|new| !self.has_other_threads(prompt, new));
        !is_edited || (has_its_threads && question_of(old, prompt).map(|line| same[line]) == today.map(Some))
    }
}

impl Loader<'_> {
    /// Today's index of the menu that has this index in the old outline.
    pub fn menu(&self, revision: &Revision<'_>, old: usize, prompt: &SavedPrompt) -> Option<usize> {
        let alignment = &revision.alignment;
        if !alignment.is_edited {
            return Some(old);
        }
        let old_run = run_of(&alignment.old, old);
        let new_run = run_of(&alignment.new, self.heir(revision, &old_run, prompt)?);
        if new_run.len() == old_run.len() {
            return Some(new_run.start + old - old_run.start);
        }
        let collect = |new: usize| menu_at(self.story, revision.today.all[new].at).map(|menu| menu.collect);
        new_run.clone().all(|new| collect(new) == collect(new_run.start)).then_some(new_run.start)
    }

    /// The menu that follows the old question, or has at least half of the old options in the old place, if nothing speaks against it.
    fn heir(&self, revision: &Revision<'_>, old: &Range<usize>, prompt: &SavedPrompt) -> Option<usize> {
        let (story, alignment) = (self.story, &revision.alignment);
        let question = question_of(&alignment.old, old.start).and_then(|line| alignment.same[line]);
        let by_question = question.and_then(|line| menu_after(&alignment.new, line));

        let own = old.end..menu_after(&alignment.old, old.end).unwrap_or(alignment.old.len());
        let offered = self.save.options.iter().skip(prompt.gathered).filter(|option| option.site.0 == prompt.site.0);
        let mut options: Vec<(usize, &str)> =
            offered.filter_map(|option| Some((option.site.1?, &*option.words.text))).collect();
        if options.is_empty() {
            options.extend(
                own.clone().filter(|&index| alignment.old[index].kind == Kind::Option).map(|index| (index, "")),
            );
        }
        let found = options.iter().filter_map(|&(option, text)| self.reworded(revision, option, text));
        let choices: Vec<ChoiceId> = found.filter_map(|new| choice_at(story, revision.today.all[new].at)).collect();
        let holds = |new: usize, choice: ChoiceId| {
            menu_at(story, revision.today.all[new].at).is_some_and(|menu| menu.choices.contains(&choice))
        };

        let Some(&first) = choices.first() else {
            let menu = by_question?;
            let is_anothers = |&new: &usize| {
                choice_at(story, revision.today.all[new].at).is_some_and(|choice| holds(menu, choice))
                    && alignment.origin[new].is_some_and(|origin| !own.contains(&origin))
            };
            return (menu..alignment.new.len()).find(is_anothers).is_none().then_some(menu);
        };
        let menu = (0..alignment.new.len()).find(|&new| holds(new, first))?;
        if !choices.iter().all(|&choice| holds(menu, choice)) {
            return None;
        }
        if by_question.is_some() {
            return by_question.filter(|&after_question| after_question == menu);
        }
        (choices.len() * 2 >= options.len() && alignment.follows_the_same(old.start, menu)).then_some(menu)
    }
}
