//! Writes every file that the program makes. None is ever left half written, and none replaces a file of another kind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use raconte::{Format, SAVE_FORMAT, Story};
use serde::Deserialize;

use crate::files::{folder_of, read_text, same_file};
use crate::report::Failure;

/// Six random letters and digits follow it in the name of a file that is being written.
const DRAFT_PREFIX: &str = ".raconte-";

/// What is written, which decides what it may replace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Save,
    /// A save in the program's own folder, where a damaged one may go too.
    NamedSave,
    Transcript,
    Page,
    Map,
    RecordingScript,
    /// The file itself, which the caller has read and understood: tidied, merged, mended or copied elsewhere.
    Revision,
    /// It replaces nothing.
    New,
}

/// Writes the file all at once: after a failure or a kill, it is either as it was or complete.
pub fn write(path: &Path, kind: Kind, content: impl AsRef<[u8]>) -> Result<(), Failure> {
    kind.may_replace(path)?;
    if !folder_of(path).exists() {
        let message =
            format!("I can't write `{}`: there is no folder `{}`.", path.display(), folder_of(path).display());
        return Err(Failure::new(message, "Make that folder first, or choose another."));
    }
    replace(path, content.as_ref()).map_err(|error| Failure::file("write", path, &error))
}

impl Kind {
    /// Fails as [`write`] would for the file that is there, so that a command can refuse before its work.
    pub fn may_replace(self, path: &Path) -> Result<(), Failure> {
        if self == Kind::Revision || !path.is_file() {
            return Ok(());
        }
        let text = match read_text(path) {
            Err(Failure::Diagnostics(_)) => "\0".to_owned(),
            read => read?,
        };
        let refuse = |what: &str| {
            let message = format!("`{}` {what}, so I won't write over it.", path.display());
            Err(Failure::new(message, "Choose another name, or delete that file if you no longer need it."))
        };
        if Format::of(&path.to_string_lossy(), &text).is_some() {
            return refuse("is one of a story's own files");
        }
        let (is_own_kind, other) = match self {
            Kind::Save | Kind::NamedSave if is_later_save(&text) => (false, "is a save from a later release"),
            Kind::Save => (save_format(&text).is_some(), "is not a save"),
            Kind::NamedSave | Kind::Revision => (true, ""),
            Kind::Transcript => (is_transcript(&text), "is not a transcript"),
            Kind::Page => (text.contains(r#"<meta name="generator" content="raconte"#), "is not a page that I wrote"),
            Kind::Map => (is_map(&text), "is not a map that I drew"),
            Kind::RecordingScript => (is_recording_script(&text), "is not a recording script as I write one"),
            Kind::New => (false, "is already there"),
        };
        if is_own_kind || text.trim().is_empty() { Ok(()) } else { refuse(other) }
    }
}

/// Fails if the output is a file of the story in this folder, or another of the command's inputs, whatever it holds.
pub fn spare_inputs<'a>(
    output: &Path,
    story: &Story,
    folder: &Path,
    others: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), Failure> {
    let own = story
        .sources()
        .map(|(name, _)| name)
        .chain(story.pictures())
        .chain(story.sounds())
        .map(|name| folder.join(name));
    if own.chain(others.into_iter().cloned()).any(|input| same_file(&input, output)) {
        let message =
            format!("`{}` is a file of the story, and I won't write over a story's own files.", output.display());
        return Err(Failure::new(message, "Choose another name."));
    }
    Ok(())
}

/// A later release may have changed anything in a save but its `version`.
fn is_later_save(text: &str) -> bool {
    #[derive(Deserialize)]
    struct AnySave {
        version: u64,
    }
    text.trim_start().starts_with('{')
        && serde_json::from_str(text).is_ok_and(|AnySave { version }| version > SAVE_FORMAT)
}

fn save_format(text: &str) -> Option<u64> {
    let save: serde_json::Value = serde_json::from_str(text).ok()?;
    save["version"].as_u64().filter(|_| save["story"].is_string() && save["random"].is_string())
}

fn is_transcript(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| line.starts_with("$ "))
}

fn is_map(text: &str) -> bool {
    let is_svg = text.starts_with("<svg ") && text.lines().take(3).any(|line| line.starts_with("<title>Map of "));
    let is_dot = text.starts_with("digraph story {\n  graph [fontname=");
    let is_mermaid = text.starts_with("flowchart ") && text.contains("\n  style legend fill:none,stroke:none\n");
    is_svg || is_dot || is_mermaid
}

/// One with a column of the writer's own holds their work.
fn is_recording_script(text: &str) -> bool {
    let header = text.lines().next().unwrap_or_default().replace('"', "");
    header.strip_suffix(",changed").unwrap_or(&header) == "id,speaker,text,place"
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Renaming over a device or a pipe would replace it, not write to it.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, content);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = path.parent().unwrap_or(&path);
    clear_abandoned_drafts(folder);
    // Made by hand, the file gets ordinary permissions, and an error does not name it.
    let mut file = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, locked_draft)?;
    if let Some(existing) = existing {
        if existing.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    // This makes the new name outlast a power cut. Not every system can do it, and the file is written either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The lock tells other processes that the draft is in use, and ends with this one. `AlreadyExists` asks for another name.
fn locked_draft(path: &Path) -> io::Result<File> {
    if !is_draft(path) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let file = File::create_new(path)?;
    // Where files cannot be locked, no draft is ever cleared.
    let _ = file.lock();
    // Another process may have cleared it just before the lock.
    if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
}

/// A plain word, as in `.raconte-backup`, is somebody's own name for a file.
fn is_draft(path: &Path) -> bool {
    let random = path.file_name().and_then(|name| name.to_str()?.strip_prefix(DRAFT_PREFIX)).unwrap_or_default();
    random.len() == 6
        && random.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !random.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Removes what writes that were killed have left. A run of writes to one folder lists it only once.
fn clear_abandoned_drafts(folder: &Path) {
    static CLEARED: Mutex<Option<PathBuf>> = Mutex::new(None);
    if CLEARED.lock().is_ok_and(|mut last| last.replace(folder.to_owned()).as_deref() == Some(folder)) {
        return;
    }
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for draft in paths.filter(|path| is_draft(path) && path.is_file()) {
        if let Ok(file) = File::open(&draft)
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(&draft);
        }
    }
}
