//! A story's files as the editor has them: open ones from memory, and the rest from disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::source::{Files, Folder};

/// The texts of open files, saved or not.
pub(super) type Buffers = BTreeMap<PathBuf, Arc<str>>;

pub(super) struct Overlay<'a> {
    pub folder: &'a Path,
    pub buffers: &'a Buffers,
}

impl Files for Overlay<'_> {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        match self.buffers.get(&self.folder.join(name)) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            None => Folder::new(self.folder).read(name),
        }
    }

    fn exists(&self, name: &str) -> bool {
        self.buffers.contains_key(&self.folder.join(name)) || Folder::new(self.folder).exists(name)
    }

    fn siblings(&self, name: &str) -> Vec<String> {
        Folder::new(self.folder).siblings(name)
    }

    fn all(&self) -> Vec<String> {
        Folder::new(self.folder).all()
    }
}
