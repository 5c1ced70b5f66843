//! From a save to a state of today's story. It never takes a branch that the player did not pick.

use std::sync::Arc;

use super::Finder;
use super::place::{Choices, Found};
use super::schema::{At, Header, Json, Kind, Point, Save, SavedLine, SavedOption, VERSION};
use crate::machine::{Offered, Random, Said};
use crate::play::SaveError;
use crate::play::input::interpret;
use crate::play::state::{Moment, RECAP_LINES, State};
use crate::story::{Addr, BlockId, Compiled, Finished, Menu, Op, Scope, Text};

/// Past this many notes of what was lost, the rest are counted.
const MOST_NOTES: usize = 20;

/// The state, and what could not be carried over.
pub(in crate::play) fn read(story: &Compiled, json: &str) -> Result<(State, Vec<String>), SaveError> {
    let save = parse(json.trim_start_matches('\u{feff}'))?;
    let known = &story.keys().known;
    if !(save.sample.is_empty() && known.is_empty() || save.sample.iter().any(|hash| known.binary_search(hash).is_ok()))
    {
        return Err(SaveError::OtherStory(save.story.into_owned()));
    }
    let former_name = Some(&*save.story).filter(|name| story.sources.named(name).is_none());
    let mut finder = Finder { story, former_name, notes: Vec::new() };

    let random =
        u64::from_str_radix(&save.random, 16).map_err(|error| SaveError::Damaged(format!("`random`: {error}")))?;
    let mut state = State::new(story, Random(random));
    state.stage = save.stage.clone();
    state.music = save.music.clone();
    state.last_command = save.last_command.as_deref().map(Arc::from);
    state.recap = finder.recap(&save.recap).into();
    state.core.skips_to = save.skips_to.as_ref().and_then(|block| finder.block(block).ok());
    state.core.calls = save.calls.iter().map(|call| finder.call(call)).collect::<Result<_, _>>()?;
    finder.variables(&save, &mut state)?;
    let answer = finder.place(&save.at, &mut state)?;
    // A computed option was saved as it read, so only collecting the menu anew can put it in today's language.
    if save.language.as_deref() != story.language.as_deref()
        && answer.is_none()
        && state.core.pending.iter().any(|option| option.finished.is_some())
        && let Op::Ask(menu) = story[state.core.next]
    {
        state.core.pending.clear();
        (state.core.next, state.moment) = (story[menu].collect, Moment::Collecting(state.core.next));
    }
    let shows_anew = matches!(state.moment, Moment::Collecting(_) | Moment::Starting(_));
    finder.things(&save.things, shows_anew, &mut state.core);
    if let Some(typed) = answer {
        match interpret(story, &state.core, typed, None).filter(|_| state.moment == Moment::Asking) {
            Some(answer) => state.moment = Moment::Answered(answer),
            None => {
                finder.notes.push("The last question has changed since it was answered, so it is asked again.".into())
            }
        }
    }

    let mut notes = finder.notes;
    if notes.len() > MOST_NOTES {
        let more = notes.drain(MOST_NOTES..).count();
        notes.push(format!("{more} more things could not be carried over."));
    }
    Ok((state, notes))
}

fn parse(json: &str) -> Result<Save<'_>, SaveError> {
    let save = serde_json::from_str::<Save<'_>>(json);
    // A newer format may not fit this one's shape at all, and that is no damage.
    let version = save
        .as_ref()
        .map(|save| save.version)
        .or_else(|_| serde_json::from_str(json).map(|Header { version }| version));
    match version {
        Ok(version) if version > VERSION => Err(SaveError::Newer(version)),
        Ok(0) => Err(SaveError::Damaged("there is no version 0".into())),
        _ => save.map_err(|error| SaveError::Damaged(error.to_string())),
    }
}

impl Finder<'_> {
    fn variables(&self, save: &Save<'_>, state: &mut State) -> Result<(), SaveError> {
        let (story, store) = (self.story, &mut state.core.store);
        if let Some((name, _)) =
            save.variables.iter().chain(&save.internal).find(|(_, Json(value))| !value.is_storable())
        {
            return Err(SaveError::Damaged(format!("`{name}` is nested too deeply")));
        }
        for (name, Json(value)) in &save.variables {
            store.set(story, name, value.clone());
        }
        for (name, Json(value)) in &save.internal {
            let id = story.variable_ids.get(&*["#", &self.renamed(name)].concat());
            if let Some(&id) = id.filter(|&&id| story[id].scope == Scope::Hidden) {
                store.values[id] = value.clone();
            }
        }
        for commands in &story.commands.0 {
            let unit = story[story.block_at(commands.otherwise)].unit;
            if let Some(room) = store.values[commands.room].as_str() {
                let gone = || SaveError::PlaceGone(format!("{}#{room}", story.sources[unit].name));
                let block = story.unit(unit).and_then(|unit| unit.block(room)).ok_or_else(gone)?;
                // The room may have kept that name only as an alias.
                store.values[commands.room] = story[story[block].name].into();
            }
        }
        Ok(())
    }

    fn call(&self, call: &Point) -> Result<Addr, SaveError> {
        match self.point(call, &[])? {
            Found::Unchanged(addr) | Found::Edited(addr) if matches!(call.kind, Kind::Call | Kind::Visit) => Ok(addr),
            _ => Err(SaveError::PlaceGone(call.block.clone())),
        }
    }

    /// Sets where play goes on, and gives the answer that is yet to be acted on.
    fn place<'s>(&mut self, at: &'s At<'_>, state: &mut State) -> Result<Option<&'s str>, SaveError> {
        let story = self.story;
        let misfit = || Err(SaveError::Damaged("its place is of the wrong kind".into()));
        (state.core.next, state.moment) = match at {
            At::End => (story[story.start].entry, Moment::Ended),
            At::Entering(block) => self.block(block).map(|block| (story[block].entry, Moment::Entering(block)))?,
            At::Starting(block) => self.block(block).map(|block| (story[block].start, Moment::Starting(block)))?,
            At::After(point) if !matches!(point.kind, Kind::Line | Kind::Echo | Kind::Cue | Kind::Code) => {
                return misfit();
            }
            At::After(point) => match self.point(point, &[])? {
                Found::Unchanged(addr) | Found::Edited(addr) => (addr.next(), Moment::AfterEvent),
                Found::Gone(block) => self.start_over(block, state),
            },
            At::Prompt { point, options, .. } => match self.point(point, options)? {
                Found::Gone(block) => self.start_over(block, state),
                found @ (Found::Unchanged(addr) | Found::Edited(addr)) => match story[addr] {
                    Op::Command(_) | Op::Read(_) => (addr, Moment::Asking),
                    Op::Ask(menu) => {
                        match self.options(&story[menu], options).filter(|_| matches!(found, Found::Unchanged(_))) {
                            Some(pending) => {
                                state.core.pending = pending;
                                (addr, Moment::Asking)
                            }
                            None => (story[menu].collect, Moment::Collecting(addr)),
                        }
                    }
                    _ => return misfit(),
                },
            },
        };
        Ok(if let At::Prompt { answer, .. } = at { answer.as_deref() } else { None })
    }

    fn start_over(&mut self, block: BlockId, state: &mut State) -> (Addr, Moment) {
        let path = self.story.block_path(block);
        self.notes
            .push(format!("The story has changed where this was saved, so it goes on from the start of `{path}`."));
        state.recap.clear();
        (self.story[block].start, Moment::Starting(block))
    }

    /// The options as they were, if there were any and the menu still has them all.
    fn options(&self, menu: &Menu, options: &[SavedOption<'_>]) -> Option<Vec<Offered>> {
        let (story, choices) = (self.story, Choices::of(self.story, menu));
        let found = options.iter().map(|saved| {
            let choice = *saved.among_equals.pick(choices.equal(saved.hash, &saved.leads_to).iter())?;
            let is_computed = matches!(story[story[choice].line].text, Text::Computed(_));
            let finished = is_computed.then(|| {
                Arc::new(Finished { text: saved.text.to_string(), tags: saved.tags.to_vec(), markup: Vec::new() })
            });
            Some(Offered { choice, finished, frames: None })
        });
        found.collect::<Option<Vec<_>>>().filter(|pending| !pending.is_empty())
    }

    /// A line that the story still has is shown in today's style and language.
    fn recap(&self, lines: &[SavedLine<'_>]) -> Vec<Said> {
        let (story, keys) = (self.story, self.story.keys());
        let mut blocks = &[][..];
        let said = lines.iter().take(RECAP_LINES).map(|saved| {
            blocks = saved.block.as_ref().map_or(blocks, |block| self.blocks(block));
            let mut candidates = blocks.iter().flat_map(|&block| keys.lines.within(story.lines_of(block)));
            let line = candidates.find(|(_, key)| key.hash == saved.hash).map(|(line, _)| line);
            let stands = |text: Option<Text>| matches!(text, Some(Text::Constant(words)) if !words.is_empty());
            let own_words = || Arc::new(Finished { text: saved.text.to_string(), ..Finished::default() });
            Said {
                line,
                speaker: saved
                    .speaker
                    .as_deref()
                    .filter(|_| !stands(line.map(|line| story[line].speaker)))
                    .map(Arc::from),
                finished: (!stands(line.map(|line| story[line].text))).then(own_words),
            }
        });
        said.collect()
    }
}
