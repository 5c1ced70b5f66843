//! `--record`: notes what the player types, and has the transcript written by replaying that, so that it passes.

use std::fs::File;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use tempfile::tempfile_in;

use crate::files::folder_of;
use crate::output::{self, Kind};
use crate::report::Failure;

/// Gives the transcript, for keeping in a folder, of these files with these flags and inputs.
type Record = fn(&Path, &[PathBuf], &[String], &[String]) -> Result<String, Failure>;

pub struct Recorder {
    path: PathBuf,
    stories: Vec<PathBuf>,
    flags: Vec<String>,
    inputs: Vec<String>,
    /// What each save that the replay will make holds, by its file.
    saved: HashMap<PathBuf, String>,
    /// The saves from before the recording, which go beside the transcript: their names and contents.
    enclosed: Vec<(String, String)>,
    is_stopped: bool,
}

impl Recorder {
    pub fn new(path: &Path, stories: Vec<PathBuf>, flags: Vec<String>) -> Result<Self, Failure> {
        // Better to hear of it now than after an hour's play.
        Kind::Transcript.may_replace(path)?;
        let trial = if path.exists() { File::options().append(true).open(path) } else { tempfile_in(folder_of(path)) };
        trial.map_err(|error| Failure::file("write", path, &error))?;
        Ok(Self {
            path: path.to_owned(),
            stories,
            flags,
            inputs: Vec::new(),
            saved: HashMap::default(),
            enclosed: Vec::new(),
            is_stopped: false,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn started_from(&mut self, save: String) {
        let name = self.enclose(save);
        self.flags.extend(["--load".to_owned(), name]);
    }

    pub fn typed(&mut self, line: &str) {
        if !self.is_stopped {
            self.inputs.push(line.to_owned());
        }
    }

    pub fn saved(&mut self, line: &str, file: PathBuf, save: String) {
        self.saved.insert(file, save);
        self.typed(line);
    }

    /// `word` is the command's own, without its slash.
    pub fn loaded(&mut self, line: &str, word: &str, file: &Path, save: String) {
        if self.saved.get(file) == Some(&save) {
            self.typed(line);
        } else if !self.is_stopped {
            let name = self.enclose(save);
            self.typed(&format!("/{word} {name}"));
        }
    }

    /// A replay ends at the first ending or error, so the recording does too. It is `false` if it had already.
    pub fn stop(&mut self) -> bool {
        !std::mem::replace(&mut self.is_stopped, true)
    }

    pub fn write(&self, record: Record) -> Result<(), Failure> {
        for (name, save) in &self.enclosed {
            output::write(&self.path.with_file_name(name), Kind::Save, save)?;
        }
        let text = record(folder_of(&self.path), &self.stories, &self.flags, &self.inputs)?;
        output::write(&self.path, Kind::Transcript, text)
    }

    fn enclose(&mut self, save: String) -> String {
        let transcript = self.path.file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{transcript}.{}.json", self.enclosed.len() + 1);
        self.enclosed.push((name.clone(), save));
        name
    }
}
