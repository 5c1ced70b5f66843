//! The lines that led to a save's place, in today's words: an old question must not stand over today's options.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::certain::{certain_after, certain_before};
use super::loader::{Loader, Revision};
use super::menus::menu_at;
use super::rehearsal::Rehearsal;
use super::schema::{At, SavedLine};
use crate::machine::{Core, Output, Said, Stop};
use crate::play::state::{Moment, RECAP_LINES, State};
use crate::story::{Addr, Compiled, Control, EventKind, Kind, LineId, Scope, Slot, Subject, Text, VarId};

impl Loader<'_> {
    pub fn recap(&self, state: &State) -> VecDeque<Said> {
        let latest = &self.save.recap[self.save.recap.len().saturating_sub(RECAP_LINES)..];
        let lines: Vec<&SavedLine<'_>> =
            latest.iter().filter(|line| line.site.is_none_or(|site| self.revision(site).is_some())).collect();
        let line_at = |saved: &SavedLine<'_>| {
            let (revision, old) = self.revision(saved.site?)?;
            (revision.alignment.old[old].kind == Kind::Line).then_some((saved.site?.0, old))
        };
        // A passage is a run of lines that follow each other in one block.
        let mut passages: Vec<(Option<usize>, &[&SavedLine<'_>])> = lines
            .chunk_by(|a, b| line_at(a).zip(line_at(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 < b.1))
            .map(|passage| (line_at(passage[0]).map(|(block, _)| block), passage))
            .collect();
        let mut prompt = None;
        if let At::Prompt(saved) = &self.save.at {
            prompt = Some(if let Moment::Collecting(at) = state.moment { at } else { state.core.next });
            let leads_down_to_it = |&(block, lines): &(Option<usize>, &[&SavedLine<'_>])| {
                block == Some(saved.site.0) && lines.last().and_then(|line| line.site?.1) < saved.site.1
            };
            if !passages.last().is_some_and(leads_down_to_it) {
                passages.push((Some(saved.site.0), &[]));
            }
        }

        let mut recap = VecDeque::<Said>::new();
        for (number, &(block, passage)) in passages.iter().enumerate() {
            let is_edited = |revision: &&Revision<'_>| revision.alignment.is_edited || self.save.predates_an_edit;
            let is_last = number + 1 == passages.len();
            match block.and_then(|block| self.blocks[block].as_deref()).filter(is_edited) {
                Some(revision) => {
                    let mut lines = self.retold(revision, passage, is_last, prompt, state);
                    // A line that follows a jump may have been glued to the one before it.
                    if let Some(Said { finished: Some(before), .. }) = recap.back().filter(|_| passage.is_empty()) {
                        lines.retain(|line| !before.text.contains(line.view(self.story).text()));
                    }
                    recap.extend(lines);
                }
                None => recap.extend(passage.iter().filter_map(|saved| Some(self.line(saved, state)?.1))),
            }
        }
        recap.drain(..recap.len().saturating_sub(RECAP_LINES));
        recap
    }

    /// The line or its stand-in, in today's style and language, with its index in its block.
    fn line(&self, saved: &SavedLine<'_>, state: &State) -> Option<(usize, Said)> {
        let Some(site) = saved.site else { return Some((0, self.as_saved(None, saved))) };
        let (revision, old) = self.revision(site)?;
        let alignment = &revision.alignment;
        // What follows an option that is gone is another branch, which the player never picked.
        let mut changed_before =
            (0..old).rev().take_while(|&index| alignment.old[index].words == 0 || alignment.same[index].is_none());
        let is_in_a_lost_branch = changed_before.any(|index| alignment.old[index].kind == Kind::Option);
        let new = alignment.same[old].or(alignment.stand_in[old].filter(|_| !is_in_a_lost_branch))?;
        let landmark = &revision.today.all[new];
        let line = landmark.subject.line(self.story)?;
        let is_line = landmark.sign.kind == Kind::Line;
        if alignment.old[old].words == landmark.sign.words {
            let has_edited_parts = is_line && saved.words.computed && self.has_edited_parts(revision, old, new, saved);
            let anew = has_edited_parts.then(|| say(self.story, landmark.at, state)).flatten();
            return Some((new, anew.unwrap_or_else(|| self.as_saved(Some(line), saved))));
        }
        if is_line {
            return Some((new, say(self.story, landmark.at, state)?));
        }
        // The player's own words are left out, unless they were only reworded.
        let is_reworded = self.reworded(revision, old, &saved.words.text) == Some(new) && !saved.words.computed;
        (is_reworded && is_constant(self.story, line)).then(|| (new, self.as_saved(Some(line), saved)))
    }

    /// Whether a line has changed between this one and the next that was shown, since glue may have made it a part of it.
    fn has_edited_parts(&self, revision: &Revision<'_>, old: usize, new: usize, saved: &SavedLine<'_>) -> bool {
        let (alignment, block) = (&revision.alignment, saved.site.map(|site| site.0));
        let is_glued = self.story.effects(revision.today.all[new].at).event == Some(EventKind::Output);
        let sites = self.save.recap.iter().filter_map(|line| line.site).chain(self.save.at.site());
        let later = sites.filter(|site| Some(site.0) == block).filter_map(|site| site.1).filter(|&index| index > old);
        let mut parts = old + 1..later.min().unwrap_or(alignment.old.len());
        is_glued && parts.any(|part| alignment.old[part].kind == Kind::Line && alignment.same[part].is_none())
    }

    /// What is constant in the line comes from the story, and the rest from the save.
    fn as_saved(&self, line: Option<LineId>, saved: &SavedLine<'_>) -> Said {
        let source = line.map(|line| &self.story[line]);
        let stands = |text: Option<Text>| matches!(text, Some(Text::Constant(words)) if !words.is_empty());
        let speaker = saved.speaker.as_deref().filter(|_| !stands(source.map(|line| line.speaker)));
        let is_own = saved.words.computed || !source.is_some_and(|line| matches!(line.text, Text::Constant(_)));
        Said { line, speaker: speaker.map(Arc::from), finished: is_own.then(|| self.finished(&saved.words)) }
    }

    /// What is left of a passage of an edited block, with the lines that are now sure to be shown with it.
    fn retold(
        &self,
        revision: &Revision<'_>,
        passage: &[&SavedLine<'_>],
        is_last: bool,
        prompt: Option<Addr>,
        state: &State,
    ) -> Vec<Said> {
        let (story, today) = (self.story, revision.today);
        let mut told: BTreeMap<usize, Said> = passage.iter().filter_map(|saved| self.line(saved, state)).collect();
        let prompt = prompt.filter(|_| is_last);
        if let Some(menu) = prompt.and_then(|at| today.index_of(Subject::Instruction(at)))
            && passage.last().and_then(|saved| saved.site?.1) < self.save.at.site().and_then(|site| site.1)
        {
            told.split_off(&menu);
        }

        let mut certain = Vec::new();
        let is_unfinished = is_last && prompt.is_none() && state.moment != Moment::Ended;
        for at in told.keys().map(|&index| today.all[index].at) {
            certain.extend(certain_before(story, at));
            if !is_unfinished {
                certain.extend(certain_after(story, at.next(), prompt));
            }
        }
        certain.extend(
            prompt.into_iter().flat_map(|at| certain_before(story, menu_at(story, at).map_or(at, |menu| menu.collect))),
        );
        let first_line = revision.alignment.old.iter().position(|sign| sign.kind == Kind::Line);
        if !is_unfinished && passage.first().is_some_and(|saved| saved.site.and_then(|site| site.1) == first_line) {
            certain.extend(certain_after(story, story[revision.block].start, prompt));
        }

        let mut indices: Vec<usize> =
            certain.into_iter().filter_map(|at| today.index_of(Subject::Instruction(at))).collect();
        // One that stood within the passage and was not shown by itself was a part of another.
        let old_indices = || passage.iter().filter_map(|saved| saved.site?.1);
        let old_end = self.save.at.site().filter(|_| prompt.is_some()).and_then(|site| site.1).unwrap_or(usize::MAX);
        let was_passed = |origin: usize| old_indices().next().is_some_and(|first| (first..old_end).contains(&origin));
        let is_news =
            |index: usize| self.save.predates_an_edit || !revision.alignment.origin[index].is_some_and(was_passed);
        indices
            .retain(|&index| today.all[index].sign.kind == Kind::Line && !told.contains_key(&index) && is_news(index));
        indices.sort_unstable();
        indices.dedup();
        for &index in &indices[indices.len().saturating_sub(RECAP_LINES)..] {
            let Some(said) = say(story, today.all[index].at, state) else { continue };
            let glued_before = told.range(..index).next_back().and_then(|(_, before)| before.finished.as_ref());
            if !glued_before.is_some_and(|before| before.text.contains(said.view(story).text())) {
                told.insert(index, said);
            }
        }
        told.into_values().collect()
    }
}

fn is_constant(story: &Compiled, line: LineId) -> bool {
    matches!((story[line].speaker, story[line].text), (Text::Constant(_), Text::Constant(_)))
}

/// The line that the instruction would show with the saved variables.
fn say(story: &Compiled, at: Addr, state: &State) -> Option<Said> {
    let line = story.effects(at).shows?;
    let core = Core { next: start_of_statement(story, at), output: Output::default(), ..state.core.clone() };
    let mut rehearsal = Rehearsal::new(story, core, state.random);
    let said = loop {
        match rehearsal.step()? {
            Some(Stop::Line(line)) => break Said { line: Some(line), ..Said::default() },
            Some(Stop::Said(said)) => break *said,
            _ => {}
        }
    };
    (said.line == Some(line) && !rehearsal.has_missed_the_game()).then_some(said)
}

/// The first of the instructions that work out the parts of a line.
fn start_of_statement(story: &Compiled, at: Addr) -> Addr {
    let temporaries = |at: Addr| {
        let read = story.slots_read(at).into_iter().filter_map(Slot::variable);
        read.filter(|&variable| story[variable].scope == Scope::Temporary)
    };
    let (line, first) = (story.spans[at], story[story.block_at(at)].start);
    let mut needed: Vec<VarId> = temporaries(at).collect();
    let is_computed = !needed.is_empty();
    let mut start = at;
    while is_computed && start > first {
        let before = Addr(start.0 - 1);
        let (effects, span) = (story.effects(before), story.spans[before]);
        let is_within = span.file == line.file && line.start <= span.start && span.end <= line.end;
        let is_its_condition = matches!(effects.control, Control::Branch(_, to) if to > at);
        if is_its_condition || (!is_within && needed.is_empty()) {
            break;
        }
        needed.retain(|&variable| Some(variable) != effects.variable());
        needed.extend(temporaries(before));
        start = before;
    }
    start
}
