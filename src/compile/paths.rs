//! From the paths that a user names to a story's folder and files.

use std::path::{Component, Path, PathBuf};

use super::{CompileError, Compiler};
use crate::formats::is_story_file;
use crate::source::Folder;

impl Compiler<Folder> {
    /// A compiler for files on disk, the first being the main one. A folder stands for its file called `main` or
    /// `story`, or its only story file. The story's folder is the nearest that holds them all.
    pub fn for_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, CompileError> {
        let paths = paths.into_iter().map(|path| story_file(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
        let mut folders = paths.first().into_iter().flat_map(|main| main.ancestors().skip(1));
        let folder = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or(Path::new(""));
        let names = paths.iter().map(|path| path.strip_prefix(folder).unwrap_or(path).to_string_lossy());
        Ok(names.fold(Compiler::new(Folder::new(folder)), |compiler, name| compiler.file(&name)))
    }

    /// The story's folder, as it was named. It is empty for the current folder.
    pub fn folder(&self) -> &Path {
        self.files.path()
    }
}

fn story_file(path: &Path) -> Result<PathBuf, CompileError> {
    let plain: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
    if !path.is_dir() {
        // The user named this link, so the story's folder is where it leads.
        return Ok(if path.is_symlink() { path.canonicalize().unwrap_or(plain) } else { plain });
    }
    let refuse = |message: String, hint: String| Err(CompileError::of((message, hint)));
    let shown = path.display();
    let entries = match path.read_dir() {
        Ok(entries) => entries.flatten().filter(|entry| entry.path().is_file()),
        Err(error) => return refuse(format!("I can't look into `{shown}`: {error}."), "Name the story's file.".into()),
    };
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.retain(|name| is_story_file(name) && !name.starts_with('.'));
    names.sort();
    let called = |stem: &str| {
        let has_stem = |name: &&String| name.rsplit_once('.').is_some_and(|(own, _)| own.eq_ignore_ascii_case(stem));
        Some(names.iter().filter(has_stem).cloned().collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    match called("main").or_else(|| called("story")).as_deref().unwrap_or(&names) {
        [only] => Ok(plain.join(only)),
        [] => refuse(
            format!("There is no story in `{shown}`."),
            "Name a story's file, or the folder that holds it.".into(),
        ),
        several => refuse(
            format!("I can't tell which story in `{shown}` to start with: {}.", several.join(", ")),
            format!("Name one, as in `{}`; or call just one of them `main`.", plain.join(&several[0]).display()),
        ),
    }
}
