//! Reads the files that are no part of a story, such as saves and transcripts, and works with their paths.

use std::fs::File;
use std::io::Read;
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

/// The folder that the file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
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
