//! One story, compiled as far as its faults allow. It never changes, so another thread may check it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::buffers::{Buffers, Overlay};
use super::occurrence::{Occurrence, occurrences};
use super::position::{Location, Ruler};
use crate::compile::Compiler;
use crate::compile::paths::story_folder;
use crate::formats::{Editing, Format};
use crate::source::{FileId, Files, Folder, Source, Span};
use crate::story::{Builder, Compiled, Note};

pub struct Analysis {
    main: PathBuf,
    /// The files that are compiled with it, though it does not lead to them.
    others: Vec<String>,
    pub(super) folder: PathBuf,
    buffers: Buffers,
    pub(super) story: Arc<Compiled>,
    pub(super) files: HashMap<PathBuf, FileId>,
    // A keystroke needs neither of these, unless it brings a fault.
    rulers: Vec<OnceLock<Ruler>>,
    occurrences: OnceLock<Vec<Occurrence>>,
}

/// One file, within its story.
pub struct Document {
    pub(super) analysis: Arc<Analysis>,
    pub(super) file: FileId,
}

impl Analysis {
    /// `None` if the main file cannot be read.
    pub(super) fn new(main: &Path, buffers: Buffers) -> Option<Self> {
        let alone = Self::compile(main, Vec::new(), buffers)?;
        // Without a project, the files of a folder may be one story or several. They are one if that mends a fault.
        let others = if alone.own_faults() > 0 { alone.companions() } else { Vec::new() };
        if others.is_empty() {
            return Some(alone);
        }
        let together = Self::compile(main, others, alone.buffers.clone());
        together.filter(|together| together.own_faults() < alone.own_faults()).or(Some(alone))
    }

    fn own_faults(&self) -> usize {
        let places = self.story.warnings.iter().filter_map(|fault| fault.place.as_ref());
        places.filter(|place| self.folder.join(&place.file) == self.main).count()
    }

    /// The files beside the main one that make a story with it, where its folder is named.
    fn companions(&self) -> Vec<String> {
        let main = &self.story.sources[FileId(0)];
        let beside: BTreeMap<_, _> =
            Folder::new(&self.folder).siblings(&main.name).into_iter().map(|name| (name, "")).collect();
        let stories = Format::of(&main.name, &main.text).into_iter().flat_map(|format| (format.0.in_folder)(&beside));
        stories.filter(|files| files.contains(&main.name)).flatten().filter(|name| *name != main.name).collect()
    }

    fn compile(main: &Path, others: Vec<String>, buffers: Buffers) -> Option<Self> {
        let (folder, way_down) = story_folder(main.parent()?, main.file_name()?.as_ref());
        let (folder, name) = (&folder, way_down.join(main.file_name()?));
        let mut builder = Builder::new();
        builder.story.notes = Some(Vec::new());
        let compiler = Compiler::new(Overlay { folder, buffers: &buffers }).file(name.to_str()?);
        let mut story = others.iter().fold(compiler, |compiler, other| compiler.file(other)).build(builder).ok()?;
        let start = story.project.starts.first().and_then(|start| story.find_target(start).ok());
        story.start = start.or(story.units.first().and_then(|unit| unit.start)).unwrap_or_default();
        Some(Self {
            main: main.to_owned(),
            others,
            folder: folder.clone(),
            files: story.sources.0.iter().map(|source| (folder.join(&source.name), source.id)).collect(),
            rulers: story.sources.0.iter().map(|_| OnceLock::new()).collect(),
            occurrences: OnceLock::new(),
            story: Arc::new(story),
            buffers,
        })
    }

    /// The same story, if these files had these texts.
    pub(super) fn with(&self, texts: impl IntoIterator<Item = (FileId, String)>) -> Option<Self> {
        let mut buffers = self.buffers.clone();
        buffers.extend(texts.into_iter().map(|(file, text)| (self.path(file), text.into())));
        Self::compile(&self.main, self.others.clone(), buffers)
    }

    pub fn main(&self) -> &Path {
        &self.main
    }

    pub(super) fn path(&self, file: FileId) -> PathBuf {
        self.folder.join(&self.story.sources[file].name)
    }

    pub(super) fn ruler(&self, file: FileId) -> &Ruler {
        self.rulers[file.0 as usize].get_or_init(|| {
            let (source, path) = (self.story.sources.0[file.0 as usize].clone(), self.path(file));
            if source.saved_plainly {
                return Ruler::new(source, "");
            }
            match self.buffers.get(&path) {
                Some(text) => Ruler::new(source, text),
                None => Ruler::new(source, &encoding_rs::UTF_8.decode(&std::fs::read(path).unwrap_or_default()).0),
            }
        })
    }

    pub(super) fn locate(&self, span: Span) -> Location {
        Location { path: self.path(span.file), range: self.ruler(span.file).range(span) }
    }

    /// In the order of the sources.
    pub(super) fn occurrences(&self) -> &[Occurrence] {
        self.occurrences.get_or_init(|| occurrences(&self.story))
    }
}

impl Document {
    pub fn analysis(&self) -> &Arc<Analysis> {
        &self.analysis
    }

    pub(super) fn source(&self) -> &Source {
        &self.analysis.story.sources[self.file]
    }

    pub(super) fn ruler(&self) -> &Ruler {
        self.analysis.ruler(self.file)
    }

    /// Plain for a file such as a vocabulary, which is in no format.
    pub(super) fn editing(&self) -> &'static Editing {
        Format::of(&self.source().name, &self.source().text).map_or(&Editing::PLAIN, |format| &format.0.editing)
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = (Span, Note)> {
        self.analysis.story.notes.iter().flatten().copied().filter(|(span, _)| span.file == self.file)
    }

    pub(super) fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.analysis.occurrences().iter().filter(|occurrence| occurrence.span.file == self.file)
    }
}
