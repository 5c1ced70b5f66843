//! The one way in which a story's files are read.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{Diagnostic, FileId, MOST_BYTES, Source};

/// Where a story's files come from: a folder, an asset pack, an editor's buffers.
///
/// A name is relative to the story's folder, uses `/`, and has no `.` or `..` part.
pub trait Files {
    /// The file's bytes. A missing file is [`io::ErrorKind::NotFound`].
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Whether the file is there. Asked of pictures, which compiling does not read.
    fn exists(&self, name: &str) -> bool {
        self.read(name).is_ok()
    }

    /// The files beside `name`, for suggesting one when it is missing.
    fn siblings(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Every file, in subfolders too. A story that names its files by a pattern finds them so.
    fn all(&self) -> Vec<String> {
        self.siblings("")
    }

    /// The file as messages name it.
    fn display(&self, name: &str) -> String {
        name.to_owned()
    }
}

/// A story's folder on disk. Nothing outside it is read, even through a symbolic link.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at this path. An empty path is the current folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    fn confined(&self, name: &str) -> io::Result<PathBuf> {
        let root = Path::new(".").join(&self.0).canonicalize()?;
        let path =
            Path::new(name).iter().fold(root.clone(), |folder, part| as_spelt_in(&folder, part)).canonicalize()?;
        if !path.starts_with(&root) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it lies outside the story's folder"));
        }
        // Reading a pipe or a device might never end.
        if !path.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not an ordinary file"));
        }
        Ok(path)
    }
}

/// A file from a Mac may have its accents decomposed where the story's text has not, or the other way round.
/// And a pasted name may have no-break spaces.
fn as_spelt_in(folder: &Path, name: &OsStr) -> PathBuf {
    let accented = name.to_str().filter(|name| !name.is_ascii());
    let spellings = accented
        .into_iter()
        .flat_map(|name| [name.to_owned(), name.nfc().collect(), name.nfd().collect(), name.replace('\u{a0}', " ")]);
    spellings.map(|name| folder.join(name)).find(|path| path.exists()).unwrap_or_else(|| folder.join(name))
}

impl Files for Folder {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let file = File::open(self.confined(name)?)?;
        let most = MOST_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(most) as usize + 1);
        file.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn exists(&self, name: &str) -> bool {
        self.confined(name).is_ok()
    }

    fn siblings(&self, name: &str) -> Vec<String> {
        let folder = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
        let entries = Path::new(".").join(&self.0).join(folder).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| format!("{folder}{}", entry.file_name().to_string_lossy())).collect()
    }

    /// All but what is hidden.
    fn all(&self) -> Vec<String> {
        let root = Path::new(".").join(&self.0);
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries = walkdir::WalkDir::new(&root).min_depth(1).into_iter().filter_entry(is_shown).flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files
            .filter_map(|file| {
                Some(file.path().strip_prefix(&root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
            })
            .collect()
    }

    fn display(&self, name: &str) -> String {
        self.0.join(name).display().to_string()
    }
}

/// Files in memory, by name.
impl<Name: std::borrow::Borrow<str> + Ord, Content: AsRef<[u8]>> Files for BTreeMap<Name, Content> {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        // As in a folder, accents may be composed in one name and decomposed in the other.
        let respelt = || self.iter().find(|(own, _)| !name.is_ascii() && Name::borrow(own).nfc().eq(name.nfc()));
        self.get(name)
            .or_else(|| Some(respelt()?.1))
            .map(|content| content.as_ref().to_vec())
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn exists(&self, name: &str) -> bool {
        self.contains_key(name)
    }

    fn siblings(&self, _name: &str) -> Vec<String> {
        self.keys().map(|name| name.borrow().to_owned()).collect()
    }
}

impl<T: Files + ?Sized> Files for &T {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        (**self).read(name)
    }

    fn exists(&self, name: &str) -> bool {
        (**self).exists(name)
    }

    fn siblings(&self, name: &str) -> Vec<String> {
        (**self).siblings(name)
    }

    fn all(&self) -> Vec<String> {
        (**self).all()
    }

    fn display(&self, name: &str) -> String {
        (**self).display(name)
    }
}

/// Reads bytes as a story's files are read: UTF-8, or UTF-16 with a byte-order mark, with any line ends made LF.
/// The error names the file as `name`, and gives the line.
pub fn decode_text(name: &str, bytes: Vec<u8>) -> Result<String, Box<Diagnostic>> {
    match Source::new(FileId(0), name.to_owned(), name.to_owned(), bytes) {
        (source, None) => Ok(source.text),
        (source, Some(fault)) => Err(Box::new(Diagnostic::placed(fault, &source.into()))),
    }
}

/// The name of the file that `path` means in the file `from`, or `None` if it leaves the story's folder.
pub(crate) fn resolve(from: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) || path.get(1..).is_some_and(|rest| rest.starts_with(':')) {
        return None;
    }
    let mut parts: Vec<&str> = from.split('/').collect();
    parts.pop();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
