//! For games that come from the `intfic` crate.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::play::save::at_prompt;
use crate::{SaveError, Story, Value};

/// The crate's `GameState`. Other fields are ignored.
#[derive(Deserialize)]
struct GameState {
    progress: (String, String),
    flags: BTreeMap<String, bool>,
    counters: BTreeMap<String, i64>,
}

/// Turns one of the crate's RON saves into a save for [`Playthrough::restore`](crate::Playthrough::restore).
/// Play resumes at the block's prompt, so no effect is applied twice.
pub fn import_save(story: &Story, ron: &str) -> Result<String, SaveError> {
    let GameState { progress: (file, block), flags, counters } =
        ron::from_str(ron.trim_start_matches('\u{feff}')).map_err(|error| SaveError::Damaged(error.to_string()))?;
    let story = &*story.compiled;
    // The crate finds files in a folder of its own, and a story's `.txt` may since have become `.intfic`.
    let stem = |name: &str| std::path::Path::new(name).file_stem().map(ToOwned::to_owned);
    let alike = || story.units.iter().find(|unit| stem(&story.sources[unit.file].name) == stem(&file));
    let unit = story.unit_named(&file).or_else(alike).ok_or_else(|| SaveError::OtherStory(file.clone()))?;
    let block = unit.block(&block).ok_or_else(|| SaveError::PlaceGone(format!("{file}#{block}")))?;
    let flags = flags.iter().map(|(name, &flag)| (name.as_str(), Value::Bool(flag)));
    Ok(at_prompt(
        story,
        block,
        flags.chain(counters.iter().map(|(name, &count)| (name.as_str(), Value::Integer(count)))),
    ))
}
