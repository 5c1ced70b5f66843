//! Reads and writes the files that are no part of a story: saves, transcripts, pages, translations.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::report::Failure;

/// More than the library decodes, so that it is the one to refuse a file that is too large.
const MOST_BYTES: u64 = 129 << 20;

/// The file's text, however it was saved.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| Failure::file("read", path, &error))?;
    raconte::decode_text(&path.display().to_string(), bytes).map_err(|fault| Failure::Diagnostics(vec![*fault]))
}

/// Replaces the file all at once: after a failure or a kill, it is either as it was or complete.
pub fn write_atomically(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Failure> {
    replace(path, content.as_ref()).map_err(|error| Failure::file("write", path, &error))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // Renaming over a device or a pipe would replace it, not write to it.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, content);
    }
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let mut builder = tempfile::Builder::new();
    let folder = path.parent().unwrap_or(&path);
    // Made by hand, the file gets ordinary permissions, and an error does not name it.
    let mut file = builder.prefix(".raconte-").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        if existing.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
