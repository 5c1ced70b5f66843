//! The open files, and the story that each belongs to. An edit compiles again only the stories that it touches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::buffers::{Buffers, Overlay};
use super::{Analysis, Document, Position, Range};
use crate::compile::project;
use crate::formats::{Format, is_story_file, saved_like};
use crate::source::{FileId, Files, Folder, Source, decode_text};

/// A main file is sought in a file's own folder and those above it, so many in all.
const FOLDERS_SEARCHED: usize = 4;
/// Without a main file, so many of a folder's other stories are compiled to see whether they lead to the file.
const MOST_NEIGHBOURS: usize = 100;
/// In bytes. A larger neighbour is more likely some other program's data.
const LARGEST_NEIGHBOUR: u64 = 4 << 20;

#[derive(Default)]
pub struct Workspace {
    buffers: Buffers,
    /// By main file.
    stories: HashMap<PathBuf, Arc<Analysis>>,
    /// The files that each possible main file led to, when it was last compiled.
    reaches: HashMap<PathBuf, HashSet<PathBuf>>,
    /// The story files of each folder.
    listings: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Workspace {
    /// Opens the file, or replaces its text.
    pub fn edit(&mut self, path: &Path, text: &str) {
        if self.buffers.insert(path.to_owned(), text.into()).is_none() {
            return self.look_again();
        }
        for (main, _) in self.stories.extract_if(|_, story| story.files.contains_key(path)) {
            self.reaches.remove(&main);
        }
        self.reaches.remove(path);
    }

    pub fn close(&mut self, path: &Path) {
        self.buffers.remove(path);
        self.look_again();
    }

    /// Whether the file is open with another text than it has on disk.
    pub fn is_unsaved(&self, path: &Path) -> bool {
        let on_disk = || Folder::new(path.parent()?).read(path.file_name()?.to_str()?).ok();
        let decoded = |bytes| decode_text("", bytes).ok();
        self.buffers.get(path).is_some_and(|text| on_disk().and_then(decoded) != decoded(text.as_bytes().to_vec()))
    }

    /// Forgets all that was read from disk.
    pub fn look_again(&mut self) {
        *self = Self { buffers: std::mem::take(&mut self.buffers), ..Self::default() };
    }

    /// The stories that the open files belong to.
    pub fn stories(&mut self) -> Vec<Arc<Analysis>> {
        let open: Vec<_> = self.buffers.keys().cloned().collect();
        let documents = open.iter().filter_map(|path| self.document(path));
        let stories: BTreeMap<_, _> = documents.map(|it| (it.analysis.main().to_owned(), it.analysis)).collect();
        self.stories.retain(|main, _| stories.contains_key(main));
        stories.into_values().collect()
    }

    /// `None` for a file that is no part of any story.
    pub fn document(&mut self, path: &Path) -> Option<Document> {
        // What a file was known to lead to may turn out stale as it is compiled, and then another is chosen.
        loop {
            let main = self.main_of(path)?;
            let analysis = self.story(&main);
            if let Some((file, analysis)) = analysis.and_then(|it| Some((*it.files.get(path)?, it))) {
                return Some(Document { analysis, file });
            }
        }
    }

    /// The whole of an open file, and its tidied text. `None` if it is tidy or has syntax errors.
    pub fn tidied(&self, path: &Path) -> Option<(Range, String)> {
        let (name, text) = (path.to_str()?, self.buffers.get(path)?);
        let tidy = Format::of(name, text)?.0.editing.tidy;
        let (source, None) = Source::new(FileId(0), name.into(), name.into(), text.as_bytes().into()) else {
            return None;
        };
        let tidied = Some(saved_like(text, &tidy(&source)?)).filter(|tidied| **tidied != **text)?;
        let line = text.matches(['\r', '\n']).count() - text.matches("\r\n").count();
        let character = text.rsplit(['\r', '\n']).next()?.encode_utf16().count();
        let end = Position { line: line as u32, character: character as u32 };
        Some((Range { start: Position::default(), end }, tidied))
    }

    fn story(&mut self, main: &Path) -> Option<Arc<Analysis>> {
        if let Some(known) = self.stories.get(main) {
            return Some(known.clone());
        }
        let story = Analysis::new(main, self.buffers.clone()).map(Arc::new);
        self.reaches.insert(main.to_owned(), story.iter().flat_map(|story| story.files.keys().cloned()).collect());
        self.stories.extend(story.clone().map(|story| (main.to_owned(), story)));
        story
    }

    fn leads_to(&mut self, main: &Path, file: &Path) -> bool {
        if !self.reaches.contains_key(main) {
            self.story(main);
        }
        self.reaches[main].contains(file)
    }

    /// The first of the files that the nearest project file lists.
    fn listed_main(&self, path: &Path) -> Option<PathBuf> {
        let folder = &project::folder_above(path.parent()?)?;
        let (project, _) = project::open(&Overlay { folder, buffers: &self.buffers });
        Some(folder.join(&**project.files.first()?))
    }

    /// A project's main file, or the outermost `main` or `story` that leads to the file; or else the file, open or near, that leads to most.
    fn main_of(&mut self, path: &Path) -> Option<PathBuf> {
        if let Some(main) = self.listed_main(path).filter(|main| self.leads_to(main, path)) {
            return Some(main);
        }
        let folders: Vec<_> = path.ancestors().skip(1).take(FOLDERS_SEARCHED).collect();
        let mut others = BTreeSet::new();
        for (height, &folder) in folders.iter().enumerate().rev() {
            let listed = self.listings.entry(folder.to_owned()).or_insert_with(|| story_files(folder)).clone();
            for stem in ["main", "story"] {
                let is_main = |file: &&PathBuf| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem));
                if let Some(main) = listed.iter().filter(is_main).find(|main| self.leads_to(main, path)) {
                    return Some(main.clone()).filter(|main| main != path || self.may_be_a_story(path));
                }
            }
            if height < 2 {
                let is_small = |file: &PathBuf| file.metadata().is_ok_and(|data| data.len() <= LARGEST_NEIGHBOUR);
                others.extend(listed.into_iter().take(MOST_NEIGHBOURS).filter(is_small));
            }
        }
        let is_above = |open: &&PathBuf| open.parent().is_some_and(|folder| path.starts_with(folder));
        others.extend(self.buffers.keys().filter(is_above).cloned());
        others.retain(|other| self.may_be_a_story(other));

        let mut best: Option<PathBuf> = None;
        for other in others {
            let is_better = match &best {
                Some(best) => !self.leads_to(best, &other) && self.leads_to(&other, best),
                None => true,
            };
            if is_better && self.leads_to(&other, path) {
                best = Some(other);
            }
        }
        best
    }

    fn may_be_a_story(&self, path: &Path) -> bool {
        let is_foreign = self.buffers.get(path).is_some_and(|text| {
            Format::of(&path.to_string_lossy(), text).is_some_and(|format| (format.0.editing.is_foreign)(text))
        });
        is_story_file(&path.to_string_lossy()) && !is_foreign
    }
}

fn story_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter(|path| is_story_file(&path.to_string_lossy())).collect();
    files.sort();
    files
}
