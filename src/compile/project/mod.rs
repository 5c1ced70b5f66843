//! `raconte.toml`: which story it is about, and what it adds to that.

mod names;
mod read;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::{Format, is_story_file};
use crate::source::names::nfc;
use crate::source::{Diagnostic, Fault, Faults, FileId, Files, Severity, Source, resolve};
use crate::story::{Compiled, Entry, Project};

/// The project file among these files, as far as its errors allow, and those errors.
pub(crate) fn open(files: &dyn Files) -> (Project, Vec<Diagnostic>) {
    let shown = files.display(Project::FILE);
    let bytes = match files.read(Project::FILE) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() != io::ErrorKind::PermissionDenied && !files.exists(Project::FILE) => {
            return Default::default();
        }
        Err(error) => {
            let unreadable = Diagnostic::new(Severity::Error, format!("I can't read `{shown}`: {error}."));
            return (Project::default(), vec![unreadable.with_hint("Put a readable copy in the story's folder.")]);
        }
    };
    let (source, undecodable) = Source::new(FileId(0), Project::FILE.to_owned(), shown, bytes);
    let mut faults = Faults::default();
    let mut project = match undecodable {
        Some(fault) => {
            faults.push(fault);
            Project::default()
        }
        None => read::read(&source, &mut faults),
    };
    project.source = source.into();
    let errors = faults.into_diagnostics(&project.source);
    (project, errors)
}

/// The nearest folder with a project file: this one, or one above it. The path must be absolute.
pub(crate) fn folder_above(folder: &Path) -> Option<PathBuf> {
    folder.ancestors().find(|folder| folder.join(Project::FILE).is_file()).map(Path::to_owned)
}

/// Whether the file is called `main` or `story`, which makes it a folder's main one.
pub(crate) fn is_called_main(name: &str) -> bool {
    let stem = Path::new(name).file_stem().unwrap_or_default();
    is_story_file(name) && (stem.eq_ignore_ascii_case("main") || stem.eq_ignore_ascii_case("story"))
}

impl Project {
    /// Whether this says nothing of the story that starts from the file, because the folder has another main one.
    pub(crate) fn is_about_another(&self, named: &str, files: &dyn Files) -> bool {
        let named = nfc(named);
        if !self.files.is_empty() {
            return !self.files.iter().any(|file| **file == *named);
        }
        let is_main = |name: &str| !name.contains('/') && is_called_main(name);
        // A file of that name may also be a mere part of the story, which another includes or a format's project lists.
        let stands_apart = |main: &String| {
            let stories = Format::of(main, "").map(|format| (format.0.in_folder)(files)).unwrap_or_default();
            stories.is_empty()
                || stories.iter().any(|story| story.contains(main) && !story.iter().any(|file| *file == named))
        };
        !self.source.0.is_empty()
            && !is_main(&named)
            && files.siblings(Project::FILE).iter().filter(|name| is_main(name)).any(stands_apart)
    }

    /// Makes `files` the whole list of what to compile: its own, and then any others that are named.
    /// If the first that is named is one of its later ones, play starts there.
    pub(super) fn add_files(&mut self, named: &[String]) {
        let position = |files: &[Entry], name: &str| {
            let name = resolve("", name).unwrap_or_default();
            files.iter().position(|file| **file == *nfc(&name))
        };
        if let Some(later @ 1..) = named.first().and_then(|first| position(&self.files, first)) {
            self.starts = vec![self.files[later].clone()];
        }
        let others = named.iter().filter(|name| position(&self.files, name).is_none());
        let others: Vec<_> = others.map(|name| Entry { text: name.clone(), ..Entry::default() }).collect();
        self.files.extend(others);
    }
}

/// Gives the story its project: adds an error for each wrong name, and takes away the warnings that are allowed.
pub(super) fn attach(mut project: Project, mut errors: Vec<Diagnostic>, story: &mut Compiled) {
    // In a story with errors, a name may be missing only because its line could not be read.
    if !project.source.0.is_empty() && !story.has_errors() {
        errors.extend(names::find(&mut project, story));
        errors.sort_by(|one, other| one.place.cmp(&other.place));
    }
    // Play still names a broken link, since it may run into it.
    let is_allowed = |found: &mut Diagnostic| {
        found.code != Fault::BROKEN_LINK && project.allowances.iter().any(|allowance| allowance.covers(found))
    };
    let allowed = story.warnings.extract_if(.., is_allowed).collect();
    story.warnings.splice(..0, errors);
    // As one of the story's sources, it is watched by the preview, followed by an editor, and never written over.
    if let Some(source) = project.source.0.first() {
        let id = FileId(story.sources.0.len() as u32);
        let copy = Source::new(id, source.name.clone(), source.shown.clone(), source.text.clone().into_bytes()).0;
        story.sources.0.push(Arc::new(copy));
    }
    story.project = Project { allowed_warnings: allowed, ..project };
}
