//! Transcripts: playthroughs, written down. `docs/testing.md` has the format.

mod pattern;
mod replay;
mod written;

use std::path::Path;

use raconte::printable;

use written::Replay;
pub use written::Transcript;

use crate::files::relative;
use crate::report::Failure;

/// The transcript of playing the story with these flags and inputs, for keeping in `folder`.
/// `story` is named from the current folder, and any path among the flags from `folder`.
pub fn record(folder: &Path, story: &Path, flags: &[String], inputs: &[impl AsRef<str>]) -> Result<String, Failure> {
    let args = [&[relative(story, folder)?], flags].concat();
    let command = quoted(&args)?;
    let inputs: String = inputs.iter().map(|input| format!("> {}\n", printable(input.as_ref()))).collect();
    let blank = read(&format!("$ {command}\n{inputs}"))?;
    Ok(blank.mended(&blank.replay(folder)?))
}

fn quoted(args: &[String]) -> Result<String, Failure> {
    let line = shlex::try_join(args.iter().map(String::as_str)).ok().filter(|line| !line.contains('\n'));
    line.ok_or_else(|| {
        Failure::new("A transcript's `$` line cannot hold a line break.", "Take it out of the flag or the file's name.")
    })
}

pub fn read(text: &str) -> Result<Transcript, Failure> {
    Transcript::parse(text).map_err(|(message, hint)| Failure::new(message, hint))
}

impl Transcript {
    /// Adds a flag and its value to the `$` line, unless that has the flag already.
    pub fn default_to(&mut self, flag_and_value: &[String]) -> Result<(), Failure> {
        let is_missing = |flag: &&String| !self.args.iter().any(|arg| arg.split('=').next() == Some(flag));
        if let Some((_, command)) = flag_and_value.first().filter(is_missing).zip(self.head.last_mut()) {
            *command = format!("{} {}", command.trim_end(), quoted(flag_and_value)?);
            self.args.extend_from_slice(flag_and_value);
        }
        Ok(())
    }

    /// Plays it as if `raconte play --plain` were run in the folder.
    pub fn replay(&self, folder: &Path) -> Result<Replay, Failure> {
        replay::run(folder, &self.args, self.inputs().map(|line| line[1..].trim().to_owned()).collect())
    }
}
