//! Reads and writes the files that are no part of a story: saves, transcripts, pages, translations.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path};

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
    // This makes the new name outlast a power cut. Not every system can do it, and the file is written either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The folder that the file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether both paths lead to one file that exists.
pub fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

/// The way from the folder to the path, written with `/` and so that it is not taken for a flag. Both must exist.
pub fn relative(path: &Path, folder: &Path) -> Result<String, Failure> {
    let real =
        |path: &Path| Path::new(".").join(path).canonicalize().map_err(|error| Failure::file("read", path, &error));
    let (path, folder) = (real(path)?, real(folder)?);
    let shared = path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> =
        up.chain(path.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
    let way = parts.join("/");
    Ok(if way.is_empty() || way.starts_with('-') { format!("./{way}") } else { way })
}
