//! From a save to a state of today's story. It never takes a branch that the player did not pick.

use std::sync::Arc;

use serde::Deserialize;

use super::format1;
use super::loader::{Loader, Revisions};
use super::loss::Loss;
use super::schema::{At, Save, SavedPrompt, VERSION};
use crate::machine::Random;
use crate::play::SaveError;
use crate::play::input::interpret;
use crate::play::state::{Moment, State};
use crate::story::{Compiled, Story};

/// A newer format may not fit this one's shape at all, and that is no damage.
#[derive(Deserialize)]
struct Version {
    version: u64,
}

/// What every format so far tells its story by.
#[derive(Deserialize)]
struct Origin {
    sample: Vec<u32>,
}

impl Story {
    /// A save samples its story's lines. This is the share of them, from 0 to 1, that this story has.
    /// One is enough for a save that the player picks. A host that picks among unknown saves should ask for more.
    pub fn kinship(&self, save: &str) -> f64 {
        parse(save).map_or(0.0, |origin: Origin| kinship(&self.compiled, &origin.sample))
    }
}

fn kinship(story: &Compiled, sample: &[u32]) -> f64 {
    let known = &story.keys().known;
    if sample.is_empty() {
        return if known.is_empty() { 1.0 } else { 0.0 };
    }
    sample.iter().filter(|hash| known.binary_search(hash).is_ok()).count() as f64 / sample.len() as f64
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, SaveError> {
    serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| SaveError::Damaged(error.to_string()))
}

/// The state, and what could not be carried over.
pub(crate) fn read(story: &Compiled, json: &str) -> Result<(State, Vec<Loss>), SaveError> {
    let save = match parse::<Save<'_>>(json) {
        Ok(save) if save.version == VERSION => save,
        parsed => match parse::<Version>(json)?.version {
            0 => return Err(SaveError::Damaged("there is no version 0".into())),
            1 => format1::migrate(story, parse(json)?)?,
            VERSION => parsed?,
            version => return Err(SaveError::Newer(version)),
        },
    };
    let loader = Loader::new(story, &save, &mut Revisions::default())?;
    let (mut state, is_in_place) = loader.state()?;
    if is_in_place {
        state.recap = loader.recap(&state);
        loader.answer(&mut state);
    }
    Ok((state, loader.into_losses()))
}

impl Loader<'_> {
    /// All but the recap and an answer; and whether play goes on where it was.
    pub(super) fn state(&self) -> Result<(State, bool), SaveError> {
        let (story, save) = (self.story, self.save);
        if self.is_another_storys() {
            return Err(SaveError::OtherStory(save.story.to_string()));
        }
        let random =
            u64::from_str_radix(&save.random, 16).map_err(|error| SaveError::Damaged(format!("`random`: {error}")))?;
        let mut state = State::new(story, Random(random));
        state.stage = save.stage.clone();
        state.music = save.music.clone();
        state.last_command = save.last_command.as_deref().map(Arc::from);

        self.names.files_gone().for_each(|file| self.lose(Loss::File(file.to_owned())));
        self.variables(&mut state)?;
        let just_spent = self.things(&mut state.core)?;
        self.counts(&mut state.core);
        let is_in_place = self.place(&mut state)?;
        if !is_in_place || matches!(state.moment, Moment::Collecting(_)) {
            state.core.pairs.retain(|pair| just_spent.binary_search(pair).is_err());
        }
        if let Some(name) = &save.skips_to {
            state.core.skips_to = self.names.block(name).ok();
            if state.core.skips_to.is_none() {
                self.lose(Loss::Skip(name.clone()));
            }
        }
        Ok((state, is_in_place))
    }

    /// A few short lines, such as "Yes" and "No", are enough only with the same main file.
    fn is_another_storys(&self) -> bool {
        let (keys, save) = (self.story.keys(), self.save);
        let is_telling =
            |hash: &u32| keys.known.binary_search(hash).is_ok() && keys.common.binary_search(hash).is_err();
        let is_listed = || self.story.project.renamed.iter().any(|(old, _)| **old == *save.story);
        let is_named = self.story.file_called(&save.story).is_some() || is_listed();
        !save.sample.iter().any(is_telling) && kinship(self.story, &save.sample) <= if is_named { 0.0 } else { 0.5 }
    }

    /// An answer that is yet to be acted on holds only for the same question and the same options.
    fn answer(&self, state: &mut State) {
        let At::Prompt(prompt @ SavedPrompt { answer: Some(typed), .. }) = &self.save.at else { return };
        let is_unchanged = state.moment == Moment::Asking
            && self.revision(prompt.site).is_some_and(|(revision, old)| revision.asks_the_same(old))
            && self.save.options.iter().take(prompt.gathered).all(|option| !self.is_edited(option.site));
        match interpret(self.story, &state.core, typed, None).filter(|_| is_unchanged) {
            Some(answer) => state.moment = Moment::Answered(answer),
            None => self.lose(Loss::Answer),
        }
    }
}
