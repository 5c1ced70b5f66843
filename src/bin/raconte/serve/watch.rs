//! Waits for a story's files to change. It watches folders, since many editors save by putting a new file in place.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::files::folder_of;
use crate::report::Failure;

/// A missing file may turn up in any subfolder, but a story may also lie in a home folder with thousands of them.
const MOST_SUBFOLDERS: usize = 200;
/// One save is several changes, between which the file may be empty or missing.
const QUIET: Duration = Duration::from_millis(80);
/// A folder that is never quiet is read all the same, after so many changes.
const MOST_WAITS: usize = 12;

pub struct Watch {
    watcher: RecommendedWatcher,
    changes: Receiver<()>,
}

impl Watch {
    pub fn new() -> Result<Self, Failure> {
        let (changed, changes) = sync_channel(1);
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Compiling reads the files, which must not count as a change.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = changed.try_send(());
            }
        });
        Ok(Self { watcher: watcher.map_err(unwatchable)?, changes })
    }

    /// Watches the folder, its nearest subfolders, and the folders of these files.
    pub fn follow(&mut self, folder: &Path, files: &[PathBuf]) -> Result<(), Failure> {
        let root = Path::new(".").join(folder);
        self.watcher.watch(&root, RecursiveMode::NonRecursive).map_err(unwatchable)?;
        let named: BTreeSet<_> = files.iter().map(|file| folder_of(file).to_owned()).collect();
        for folder in named.into_iter().chain(subfolders(root)) {
            // It may be gone already, or never have been there.
            let _ = self.watcher.watch(&folder, RecursiveMode::NonRecursive);
        }
        Ok(())
    }

    pub fn wait_for_change(&self) {
        let _ = self.changes.recv();
        for _ in 0..MOST_WAITS {
            std::thread::sleep(QUIET);
            if self.changes.try_recv().is_err() {
                break;
            }
        }
    }
}

/// The nearest first, without hidden ones and symbolic links.
fn subfolders(root: PathBuf) -> Vec<PathBuf> {
    let mut found = vec![root];
    let mut searched = 0;
    while let Some(folder) = found.get(searched).filter(|_| found.len() <= MOST_SUBFOLDERS) {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let folders = shown.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        found.extend(folders.map(|entry| entry.path()).take(MOST_SUBFOLDERS + 1 - found.len()));
        searched += 1;
    }
    found.split_off(1)
}

fn unwatchable(error: notify::Error) -> Failure {
    Failure::new(
        format!("I can't watch the story's folder for changes: {error}."),
        "Check that it is still there, or close other programs that watch many files.",
    )
}
