//! Where a story's saves are kept. No name leads out of their folder, and no save is replaced unasked.
//!
//! An error here is a sentence for the player.

use std::fs;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use raconte::Playthrough;
use sha2::{Digest, Sha256};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::words::{Words, fill};
use crate::files::{has_extension, read_text, same_file};
use crate::output::{self, Kind};
use crate::report::Failure;

/// What `/save` and `/load` use when they are given no name.
const UNNAMED: &str = "quick";
/// What is written on leaving.
pub const AUTOMATIC: &str = "auto";
/// The automatic save of the game before this one.
const PREVIOUS: &str = "previous";
/// In characters. Of four bytes each, they still fit a file's name.
const LONGEST_NAME: usize = 60;

pub fn data_folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.data_dir().join("raconte"))
}

pub struct Saves<'a> {
    folder: Option<PathBuf>,
    /// Where a path that the player types starts.
    here: &'a Path,
    /// The files that were loaded or written in this sitting.
    used: Vec<PathBuf>,
    /// The files that would not load. A later release, or the story as it was, may still open them.
    refused: Vec<PathBuf>,
    words: &'a Words<'a>,
}

/// A save that was loaded.
pub struct Loaded {
    pub json: String,
    /// What could not be carried over.
    pub notes: Vec<String>,
}

impl<'a> Saves<'a> {
    pub fn new(data_folder: Option<&Path>, here: &'a Path, main_file: &Path, words: &'a Words<'a>) -> Self {
        let path = main_file.canonicalize().unwrap_or_else(|_| main_file.to_owned());
        let hash = Sha256::digest(path.as_os_str().as_encoded_bytes());
        let hash: String = hash[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        let stem: String = path.file_stem().unwrap_or_default().to_string_lossy().chars().take(32).collect();
        let folder = data_folder.map(|data| data.join("saves").join(format!("{stem}-{hash}")));
        Self { folder, here, used: Vec::new(), refused: Vec::new(), words }
    }

    /// The file of the save with this name, in any letter case.
    pub fn slot(&self, name: &str) -> Result<PathBuf, String> {
        let name: String = if name.is_empty() { UNNAMED } else { name }.to_lowercase().nfc().collect();
        let is_allowed = |c: char| c.is_alphanumeric() || is_combining_mark(c) || " -_".contains(c);
        if name.chars().count() > LONGEST_NAME || !name.chars().all(is_allowed) {
            return Err(fill(self.words.bad_name, &[("most", &LONGEST_NAME)]));
        }
        Ok(self.folder.as_ref().ok_or(self.words.no_data_folder)?.join(name + ".json"))
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        let mut names: Vec<String> =
            entries.filter_map(|entry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned())).collect();
        names.sort();
        names
    }

    /// The file that `/load` means: a named save, or a path that ends in `.json` or `.ron`.
    pub fn find(&self, name: &str) -> Result<PathBuf, String> {
        if has_extension(Path::new(name), "json") || has_extension(Path::new(name), "ron") {
            return Ok(self.here.join(name));
        }
        let slot = self.slot(name)?;
        if slot.exists() { Ok(slot) } else { Err(self.explain_missing(name)) }
    }

    /// The file that `--load` means: the one at this path, or if there is none, the save of this name.
    pub fn file_or_named(&self, path: &Path) -> PathBuf {
        let named = path.file_name().filter(|_| !path.exists()).and_then(|name| self.slot(name.to_str()?).ok());
        named.filter(|slot| slot.exists()).unwrap_or_else(|| path.to_owned())
    }

    fn explain_missing(&self, name: &str) -> String {
        let (words, names) = (self.words, self.names());
        let missing = fill(if name.is_empty() { words.which_save } else { words.no_such_save }, &[("name", &name)]);
        let distances = names.iter().map(|known| (strsim::osa_distance(known, &name.to_lowercase()), known));
        match distances.filter(|&(distance, _)| distance <= name.chars().count().div_ceil(3)).min() {
            Some((_, near)) => format!("{missing} {}", fill(words.did_you_mean, &[("name", near)])),
            None if names.is_empty() && name.is_empty() => words.no_saves.to_owned(),
            None if names.is_empty() => format!("{missing} {}", words.no_saves),
            None => format!("{missing} {}", fill(words.saves_are, &[("names", &names.join(", "))])),
        }
    }

    /// Goes on from the file, which the player knows as `name`.
    pub fn load(&mut self, path: &Path, name: &str, play: &mut Playthrough) -> Result<Loaded, String> {
        let loaded = read_text(path).map_err(|failure| failure.summary()).and_then(|mut json| {
            if has_extension(path, "ron") {
                json = raconte::intfic::import_save(play.story(), &json).map_err(|error| error.to_string())?;
            }
            Ok(Loaded { notes: play.restore(&json).map_err(|error| error.to_string())?, json })
        });
        match &loaded {
            Ok(_) => note(&mut self.used, path),
            Err(_) if path.metadata().is_ok_and(|file| file.len() > 0) => note(&mut self.refused, path),
            Err(_) => {}
        }
        loaded.map_err(|reason| fill(self.words.not_loaded, &[("name", &name), ("reason", &reason)]))
    }

    pub fn save(&mut self, name: &str, content: impl AsRef<[u8]>) -> Result<(), String> {
        self.write(name, Kind::NamedSave, content)
    }

    fn write(&mut self, name: &str, kind: Kind, content: impl AsRef<[u8]>) -> Result<(), String> {
        let slot = self.slot(name)?;
        let folder = slot.parent().unwrap_or(&slot);
        let made = fs::create_dir_all(folder).map_err(|error| Failure::file("write", folder, &error));
        let written = made.and_then(|()| output::write(&slot, kind, content));
        written.map_err(|failure| fill(self.words.not_saved, &[("reason", &failure.summary())]))?;
        self.refused.retain(|refused| *refused != slot);
        note(&mut self.used, &slot);
        Ok(())
    }

    /// Writes the automatic save. If that held another game, the result is the name that it is now kept under.
    pub fn save_automatically(&mut self, json: &str) -> Result<Option<String>, String> {
        let slot = self.slot(AUTOMATIC)?;
        let mut kept = None;
        if slot.exists() && !self.used.contains(&slot) {
            let must_stay = self.refused.contains(&slot) || Kind::NamedSave.may_replace(&slot).is_err();
            let aside = if must_stay { unused_beside(&slot) } else { self.slot(PREVIOUS)? };
            let name = aside.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let earlier = fs::read(&slot).map_err(|error| Failure::file("read", &slot, &error).summary())?;
            self.save(&name, earlier)?;
            kept = Some(name);
        }
        self.write(AUTOMATIC, Kind::Revision, json).map(|()| kept)
    }

    /// Where to write in place of this file, if it would not load or is not a save.
    pub fn stand_in_for(&self, path: &Path) -> Option<PathBuf> {
        let was_refused = self.refused.iter().any(|refused| same_file(refused, path));
        (was_refused || Kind::Save.may_replace(path).is_err()).then(|| unused_beside(path))
    }
}

fn note(paths: &mut Vec<PathBuf>, path: &Path) {
    if !paths.iter().any(|noted| noted == path) {
        paths.push(path.to_owned());
    }
}

/// `NAME-2.json`, or the first such name that no file has.
fn unused_beside(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut numbered = (2..).map(|number: u64| path.with_file_name(format!("{stem}-{number}.json")));
    numbered.find(|path| !path.exists()).expect("no folder holds every number")
}
