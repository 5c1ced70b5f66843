//! Finds where play goes on, or else a safe place to go back to.

use super::halt::{Halt, expect};
use super::loader::Loader;
use super::loss::Loss;
use super::menus::menu_at;
use super::schema::{At, SavedCall, SavedDraft, SavedOutput, SavedPrompt, Site, Variables};
use super::variables::own_name;
use crate::machine::{Draft, Frames, Output, Start};
use crate::play::SaveError;
use crate::play::state::{Moment, State};
use crate::source::FileId;
use crate::story::{Addr, BlockId, BlockKind, Commands, Control, Kind};

impl<'a> Loader<'a> {
    /// Sets the place, and all that is under way there. It is `false` if play had to go back.
    pub fn place(&self, state: &mut State) -> Result<bool, SaveError> {
        let (mut outcome, mut is_in_place) = (self.resume(state), true);
        loop {
            outcome = match outcome {
                Ok(()) => return Ok(is_in_place),
                Err(Halt::Refused(error)) => return Err(error),
                // A thread makes no sense without what began it.
                Err(Halt::Lost { .. }) if is_in_place && let Some(&(fork, frames)) = self.save.threads.first() => {
                    let frames = frames.map(|index| &self.save.frames[index]);
                    Err(Halt::Lost {
                        site: fork,
                        calls: frames.map_or(&[], |it| &it.calls),
                        locals: frames.map(|it| &it.locals),
                    })
                }
                Err(Halt::Lost { site, calls, locals }) => self.go_back(site, calls, locals, state),
            };
            is_in_place = false;
        }
    }

    fn lost_here(&self, site: Site) -> Halt<'a> {
        Halt::Lost { site, calls: &self.save.calls, locals: None }
    }

    fn resume(&self, state: &mut State) -> Result<(), Halt<'a>> {
        let (story, save) = (self.story, self.save);
        (state.core.next, state.moment) = match &save.at {
            At::End => (state.core.next, Moment::Ended),
            At::Entering(name) => self.names.block(name).map(|block| (story[block].entry, Moment::Entering(block)))?,
            At::Starting(name) => self.names.block(name).map(|block| (story[block].start, Moment::Starting(block)))?,
            At::Before(site) => (self.event(*site)?, Moment::BeforeEvent),
            At::After(site) => (self.event(*site)?.next(), Moment::AfterEvent),
            At::Prompt(prompt) => self.prompt(prompt, state)?,
        };
        if !matches!(save.at, At::Prompt(_)) {
            state.core.pending = self.gathered(&save.options, false, state)?;
            state.core.withheld = self.gathered(&save.withheld, false, state)?;
        }
        if let Some(site) = save.at.site() {
            let (next, saved) = (state.core.next, self.locals(&save.locals)?);
            for &local in story.landmarks(story.block_at(next)).locals.iter().filter(|local| !saved.contains_key(local))
            {
                state.core.store.values[local] = self.unset_local(local, next).ok_or(self.lost_here(site))?;
            }
        }
        Frames { calls: state.core.calls, kept: state.core.kept } =
            self.calls(&save.calls, Some(story.block_at(state.core.next)))?;
        for &(site, frames) in &save.threads {
            let fork = self.call(site, None)?.ok_or(self.lost_here(site))?;
            state.core.threads.push((fork, self.frames(frames, story.effects(fork).keeps, site, fork.next())?));
        }
        if let Some(output) = &save.output {
            state.core.output = self.output(output)?;
        }
        Ok(())
    }

    /// The instruction that gave the last event. Only its position matters, so one that took its very place will do.
    fn event(&self, site: Site) -> Result<Addr, Halt<'a>> {
        let (revision, old) = self.revision(site).ok_or(self.lost_here(site))?;
        let (alignment, is_after) = (&revision.alignment, matches!(self.save.at, At::After(_)));
        let kinds = [Kind::Line, Kind::Part, Kind::Break, Kind::Tag, Kind::Echo, Kind::Cue, Kind::Code, Kind::End];
        expect(alignment.old[old].kind, &kinds[..kinds.len() - usize::from(is_after)])?;
        let stand_in = alignment.stand_in[old].filter(|&new| alignment.neighbours_in_common(old, new) == 2);
        alignment.same[old].or(stand_in).map(|new| revision.today.all[new].at).ok_or(self.lost_here(site))
    }

    fn prompt(&self, prompt: &SavedPrompt, state: &mut State) -> Result<(Addr, Moment), Halt<'a>> {
        let (story, save, lost) = (self.story, self.save, || self.lost_here(prompt.site));
        let (revision, old) = self.revision(prompt.site).ok_or_else(lost)?;
        let kind = revision.alignment.old[old].kind;
        expect(kind, &[Kind::Menu, Kind::Gathering, Kind::Command, Kind::Text])?;
        let found = if kind == Kind::Menu { self.menu(revision, old, prompt) } else { revision.alignment.same[old] };
        let new = found.ok_or_else(lost)?;
        let at = revision.today.all[new].at;
        let Some(menu) = menu_at(story, at) else { return Ok((at, Moment::Asking)) };

        let (gathered, own) = save.options.split_at(prompt.gathered.min(save.options.len()));
        if revision.has_other_threads(old, new)
            || self.gathers_more(revision, new)
            || self.are_in_doubt(gathered, prompt.site)?
        {
            state.core.pending = self.gather_anew(at, state)?.ok_or_else(lost)?;
            return Ok((at, Moment::Asking));
        }
        state.core.pending = self.gathered(gathered, true, state)?;
        if kind == Kind::Gathering {
            return if state.core.pending.is_empty() { Err(lost()) } else { Ok((at, Moment::Asking)) };
        }
        match (self.own_options(prompt, new, own)?, self.own_options(prompt, new, &save.withheld)?) {
            (Some(own), Some(withheld)) if own.len() + state.core.pending.len() > 0 => {
                state.core.pending.extend(own);
                state.core.withheld = withheld;
                Ok((at, Moment::Asking))
            }
            _ => Ok((menu.collect, Moment::Collecting(at))),
        }
    }

    fn output(&self, saved: &SavedOutput<'_>) -> Result<Output, SaveError> {
        let draft = |saved: &SavedDraft<'_>| {
            if !saved.text.get(saved.settled..).is_some_and(str::is_ascii) {
                return Err(SaveError::Damaged("its unfinished line is malformed".into()));
            }
            let source = saved.site.and_then(|site| {
                let (revision, old) = self.revision(site)?;
                revision.today.all[revision.alignment.same[old]?].subject.line(self.story)
            });
            Ok(Draft {
                text: saved.text.to_string(),
                settled: saved.settled,
                tags: saved.tags.to_vec(),
                glue: saved.glue,
                source,
            })
        };
        let mut output = Output::default();
        output.line = draft(&saved.line)?;
        output.captures = saved.captures.iter().map(draft).collect::<Result<_, _>>()?;
        output.functions =
            saved.functions.iter().map(|start| start.map(|(captures, length)| Start { captures, length })).collect();
        Ok(output)
    }

    /// To the start of the site's block. In a world's own code, that might do a command's deeds again, so to its prompt.
    fn go_back(
        &self,
        site: Site,
        calls: &'a [SavedCall<'a>],
        locals: Option<&Variables<'_>>,
        state: &mut State,
    ) -> Result<(), Halt<'a>> {
        let (story, name) = (self.story, self.block_name(site));
        let block = self.blocks[site.0].as_ref().map(|revision| revision.block);
        let running_functions = self.save.output.as_ref().map_or(0, |output| output.functions.len());
        let is_function = calls.len() + running_functions > self.save.calls.len();
        if let Some((caller, calls)) = calls.split_last().filter(|_| is_function) {
            return Err(Halt::Lost { site: caller.site, calls, locals: Some(&caller.locals) });
        }
        state.core.abandon();
        let named = block.filter(|&block| story[block].kind != BlockKind::Hidden);
        let file = self.names.split(name).and_then(|(file, _)| self.names.file(file));
        let back_to = match (named, file.and_then(|file| self.world(file))) {
            (None, Some((prompt, commands))) if state.core.store.values[commands.room].is_true() => {
                (state.core.next, state.moment) = (story[prompt].start, Moment::Starting(prompt));
                None
            }
            (None, Some((prompt, _))) => {
                let start = story.unit(story[prompt].unit).and_then(|unit| unit.start).unwrap_or(story.start);
                (state.core.next, state.moment) = (story[start].entry, Moment::Entering(start));
                Some(start)
            }
            _ => {
                Frames { calls: state.core.calls, kept: state.core.kept } = self.calls(calls, block)?;
                let has_a_start = |&block: &BlockId| named.is_some() || !story.lines_of(block).is_empty();
                let block = block.filter(has_a_start).ok_or_else(|| SaveError::PlaceGone(name.to_owned()))?;
                let locals = self.locals(locals.unwrap_or(&self.save.locals))?;
                let parameters = story.signatures.get(&block).into_iter().flat_map(|signature| &signature.parameters);
                for parameter in parameters.filter(|parameter| !locals.contains_key(parameter)) {
                    self.lose(Loss::Unset(own_name(&story[*parameter].name).to_owned()));
                }
                locals.into_iter().for_each(|(local, value)| state.core.store.values[local] = value);
                (state.core.next, state.moment) = (story[block].start, Moment::Starting(block));
                Some(block)
            }
        };
        self.lose(Loss::Place { from: name.to_owned(), back_to: back_to.map(|block| story.block_path(block)) });
        Ok(())
    }

    /// The block of the file's prompt for commands, if it has one.
    fn world(&self, file: FileId) -> Option<(BlockId, &Commands)> {
        let story = self.story;
        story.all_effects().find_map(|(at, effects)| {
            let Control::Command(commands) = effects.control else { return None };
            (story[story.block_at(at)].unit == file).then(|| (story.block_at(at), &story[commands]))
        })
    }
}
