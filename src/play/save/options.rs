//! Gives a save its pending options back: as they were where nothing has changed, and else today's.

use super::certain::certain_before;
use super::halt::Halt;
use super::loader::{Loader, Revision};
use super::loss::Loss;
use super::menus::{choice_at, menu_at, source_hash};
use super::rehearsal::Rehearsal;
use super::schema::{SavedOption, SavedPrompt, Site};
use crate::machine::{Core, Frames, Offered};
use crate::play::state::State;
use crate::story::{Addr, ChoiceId, Control, Kind, Scope, Subject, Text};

impl<'a> Loader<'a> {
    /// A menu's own options as they were, if its source is unchanged. The menu now has the index `new`.
    pub fn own_options(
        &self,
        prompt: &SavedPrompt,
        new: usize,
        saved: &'a [SavedOption<'a>],
    ) -> Result<Option<Vec<Offered>>, Halt<'a>> {
        let story = self.story;
        let Some((revision, old)) = self.revision(prompt.site) else { return Ok(None) };
        let menu = menu_at(story, revision.today.all[new].at);
        let Some(menu) = menu.filter(|menu| prompt.source == Some(source_hash(story, menu))) else { return Ok(None) };
        let choice = |option: &SavedOption<'_>| {
            let index = option.site.1.filter(|_| option.site.0 == prompt.site.0)?;
            let landmark = revision.today.all.get((index + new).checked_sub(old)?)?;
            let is_same = landmark.sign == revision.alignment.old[index];
            choice_at(story, landmark.at).filter(|choice| is_same && menu.choices.contains(choice))
        };
        let mut options = Vec::with_capacity(saved.len());
        for option in saved {
            let Some(choice) = choice(option) else { return Ok(None) };
            options.push(self.offered(choice, option)?);
        }
        // What was worked out was saved as it read, so only collecting it anew can put it in another language.
        let is_readable = self.is_in_its_language() || options.iter().all(|option| option.finished.is_none());
        Ok((is_readable || prompt.answer.is_some()).then_some(options))
    }

    fn is_in_its_language(&self) -> bool {
        self.save.language.as_deref() == self.story.language.as_deref()
    }

    fn offered(&self, choice: ChoiceId, saved: &SavedOption<'_>) -> Result<Offered, Halt<'a>> {
        let today = &self.story[choice];
        let is_computed = today.is_captured || matches!(self.story[today.line].text, Text::Computed(_));
        let finished = is_computed.then(|| self.finished(&saved.words));
        Ok(Offered { choice, finished, frames: self.frames(saved.frames, today.keeps, saved.site, today.target)? })
    }

    /// Options that were offered on the way, by threads or before the last event. Those of one block and one frame
    /// that has been edited are collected anew if `are_whole`, and if that can be done without the game.
    pub fn gathered(
        &self,
        saved: &'a [SavedOption<'a>],
        are_whole: bool,
        state: &State,
    ) -> Result<Vec<Offered>, Halt<'a>> {
        let mut options = Vec::new();
        for group in saved.chunk_by(|a, b| (a.site.0, a.frames) == (b.site.0, b.frames)) {
            let mut found = Vec::with_capacity(group.len());
            for option in group {
                found.push(self.gathered_option(option)?);
            }
            let is_stale = self.is_edited(group[0].site) || !self.is_in_its_language();
            let known: Vec<&Offered> = found.iter().flatten().map(|(option, _)| option).collect();
            if let Some(anew) = (is_stale && are_whole).then(|| self.collect_anew(&known, state)).flatten() {
                options.extend(anew);
                continue;
            }
            for (saved, found) in group.iter().zip(found) {
                match found.filter(|(option, is_reworded)| !is_reworded || option.finished.is_none()) {
                    Some((option, _)) => options.push(option),
                    None => self.lose(Loss::Option(saved.words.text.to_string())),
                }
            }
        }
        Ok(options)
    }

    /// Whether one of these is gone, or stands under a condition in the prompt's own block, which has been edited.
    pub fn are_in_doubt(&self, gathered: &[SavedOption<'_>], prompt: Site) -> Result<bool, Halt<'a>> {
        for option in gathered.iter().filter(|option| self.is_edited(option.site)) {
            if option.site.0 == prompt.0 || self.gathered_option(option)?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether an option that belongs to no menu has been added on the way to the prompt that now has this index.
    pub fn gathers_more(&self, revision: &Revision<'_>, prompt: usize) -> bool {
        let before = (0..prompt).rev().take_while(|&index| revision.alignment.new[index].kind != Kind::Menu);
        let mut added = before.filter(|&index| revision.alignment.origin[index].is_none());
        added.any(|index| match revision.today.all[index].subject {
            Subject::Choice(choice) => self.story[choice].keeps.is_some() && self.prompt_of(choice).is_none(),
            Subject::Instruction(_) | Subject::Line(_) | Subject::Thing(_) | Subject::Counter(_) => false,
        })
    }

    /// With whether it was reworded.
    fn gathered_option(&self, saved: &SavedOption<'_>) -> Result<Option<(Offered, bool)>, Halt<'a>> {
        let Some((revision, old)) = self.revision(saved.site) else { return Ok(None) };
        let Some(new) = self.reworded(revision, old, &saved.words.text) else { return Ok(None) };
        let Subject::Choice(choice) = revision.today.all[new].subject else { return Ok(None) };
        Ok(Some((self.offered(choice, saved)?, revision.alignment.same[old].is_none())))
    }

    /// Today's options of the one menu that has all of these, in their frames.
    fn collect_anew(&self, known: &[&Offered], state: &State) -> Option<Vec<Offered>> {
        let (story, first) = (self.story, known.first()?);
        let ask = self.prompt_of(first.choice)?;
        let menu =
            menu_at(story, ask).filter(|menu| known.iter().all(|option| menu.choices.contains(&option.choice)))?;
        let mut core = Core {
            next: menu.collect,
            store: state.core.store.clone(),
            pairs: state.core.pairs.clone(),
            ..Core::default()
        };
        core.resume(story, first.frames.as_deref(), story[first.choice].keeps?);
        self.rehearsed.borrow_mut().push(core.next);
        let mut rehearsal = Rehearsal::new(story, core, state.random);
        while !matches!(story.effects(rehearsal.core.next).control, Control::Menu(_) | Control::Join) {
            rehearsal.step()?;
        }
        (!rehearsal.has_missed_the_game()).then_some(rehearsal.core.pending)
    }

    /// All of today's options at this prompt, those of its threads included; if that can be told without the game.
    pub fn gather_anew(&self, ask: Addr, state: &State) -> Result<Option<Vec<Offered>>, Halt<'a>> {
        let story = self.story;
        let Some(menu) = menu_at(story, ask) else { return Ok(None) };
        let certain = certain_before(story, menu.collect);
        let gathers = |at: &Addr| {
            matches!(story.effects(*at).control, Control::Fork(_)) || story.effects(*at).offered().is_some()
        };
        let earliest = certain.last().copied().unwrap_or(menu.collect);
        let first = story.ops.within(earliest..menu.collect).map(|(at, _)| at).find(gathers);
        // From where its arguments and its conditions are worked out, but not so early that the story's deeds are done again.
        let mut before = certain.into_iter().skip_while(|&at| first.is_none_or(|first| at > first));
        let nearest = before.next().unwrap_or(menu.collect);
        let is_idle = |at: Addr| {
            story.effects(at).variable().is_none_or(|id| !matches!(story[id].scope, Scope::Story | Scope::Hidden))
        };
        let next = before
            .take_while(|&at| is_idle(at) && story.spans[at].start >= story.spans[nearest].start)
            .last()
            .unwrap_or(nearest);

        let Frames { calls, kept } = self.calls(&self.save.calls, None)?;
        let core = Core {
            next,
            calls,
            kept,
            store: state.core.store.clone(),
            pairs: state.core.pairs.clone(),
            ..Core::default()
        };
        self.rehearsed.borrow_mut().push(next);
        let mut rehearsal = Rehearsal::new(story, core, state.random);
        while rehearsal.step().is_some() {}
        if rehearsal.core.next != ask || rehearsal.core.pending.is_empty() || rehearsal.has_missed_the_game() {
            return Ok(None);
        }
        // A thread that an earlier block began has not been run again.
        let threads_stay = |saved: &&SavedOption<'_>| {
            let today = self.blocks[saved.site.0].as_ref().map(|revision| revision.block);
            rehearsal.core.pending.iter().any(|option| Some(story.block_at(story[option.choice].target)) == today)
        };
        for saved in self.save.options.iter().filter(|saved| !threads_stay(saved)) {
            self.lose(Loss::Option(saved.words.text.to_string()));
        }
        Ok(Some(rehearsal.core.pending))
    }

    /// Where the menu that has this choice is asked.
    pub fn prompt_of(&self, choice: ChoiceId) -> Option<Addr> {
        let story = self.story;
        let landmarks = story.landmarks(story.block_at(story[choice].target)).all.iter();
        let mut menus = landmarks.filter(|landmark| landmark.sign.kind == Kind::Menu).map(|landmark| landmark.at);
        menus.find(|&at| menu_at(story, at).is_some_and(|menu| menu.choices.contains(&choice)))
    }
}
