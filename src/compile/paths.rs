//! From the paths that a user names to a story's folder and files.

use std::path::{Component, Path, PathBuf};

use super::{CompileError, Compiler, project};
use crate::formats::{Format, is_story_file};
use crate::source::Folder;
use crate::story::Project;

impl Compiler<Folder> {
    /// A compiler for files on disk, the first being the main one. A folder stands for its file called `main` or
    /// `story`, or its only story file. The story's folder is the nearest that holds them all, or the nearest
    /// above that with a [`raconte.toml`](crate::Project), whose `files` a folder then stands for.
    pub fn for_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, CompileError> {
        let mut paths: Vec<_> = paths.into_iter().map(|path| plain(path.as_ref())).collect();
        if !set_out_alike(&paths) {
            paths = paths.into_iter().map(|path| Path::new(".").join(&path).canonicalize().unwrap_or(path)).collect();
        }
        // The list is read anew for each compilation, so that a preview follows its edits.
        if let [folder] = &paths[..]
            && let (project, errors) = project::open(&Folder::new(folder))
            && (!project.files.is_empty() || (!errors.is_empty() && story_files(folder).is_err()))
        {
            return Ok(Compiler::new(Folder::new(folder)));
        }
        let named_folders: Vec<_> = paths.iter().filter(|path| Path::new(".").join(path).is_dir()).collect();
        let paths = paths.iter().map(|path| story_files(path)).collect::<Result<Vec<_>, _>>()?.concat();
        let mut folders = paths.first().into_iter().flat_map(|main| main.ancestors().skip(1));
        let folder = folders
            .find(|folder| paths.iter().chain(named_folders.clone()).all(|path| path.starts_with(folder)))
            .unwrap_or(Path::new(""));
        let names: Vec<_> = paths.iter().map(|path| path.strip_prefix(folder).unwrap_or(path)).collect();
        let (folder, way_down) = story_folder(folder, names.first().copied().unwrap_or(folder));
        let compiler = Compiler::new(Folder::new(folder));
        Ok(names.iter().fold(compiler, |compiler, name| compiler.file(&way_down.join(name).to_string_lossy())))
    }

    /// The story's folder, as it was named. It is empty for the current folder.
    pub fn folder(&self) -> &Path {
        self.files.path()
    }

    /// The path of the main file, once one is named.
    pub fn main_file(&self) -> Option<PathBuf> {
        Some(self.folder().join(&**self.project().0.files.first()?))
    }
}

/// Whether the folder that holds them all can be told from their names, unlike that of `../a.yack` and `b.yack`.
fn set_out_alike(paths: &[PathBuf]) -> bool {
    let lead = |path| Path::ancestors(path).find(|above| above.file_name().is_none());
    paths.windows(2).all(|pair| lead(&pair[0]) == lead(&pair[1]))
}

/// Without `.` parts, so that the current folder is empty. A project file stands for its folder.
fn plain(path: &Path) -> PathBuf {
    let path = if path.ends_with(Project::FILE) && path.is_file() { path.with_file_name("") } else { path.to_owned() };
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// The folder of the story whose main file is in this folder, named in the same way; and the way from there to this one.
pub(crate) fn story_folder(folder: &Path, main: &Path) -> (PathBuf, PathBuf) {
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let above = real(folder).and_then(|here| {
        let above = project::folder_above(&here)?;
        Some((here.strip_prefix(&above).ok()?.to_owned(), above))
    });
    let Some((way_down, above)) = above else { return (folder.to_owned(), PathBuf::new()) };
    // A second main file is that of a story of its own, such as a copy of an earlier release.
    let (files, main) = (Folder::new(&above), way_down.join(main).to_string_lossy().replace('\\', "/"));
    if project::is_called_main(&main) && project::open(&files).0.is_about_another(&main, &files) {
        return (folder.to_owned(), PathBuf::new());
    }
    let mut named = folder.to_owned();
    for _ in &way_down {
        if named.file_name().is_none() || !named.pop() {
            named.push("..");
        }
    }
    // Going up from a symbolic link leads elsewhere than its name says.
    (if real(&named).as_ref() == Some(&above) { named } else { above }, way_down)
}

fn story_files(plain: &Path) -> Result<Vec<PathBuf>, CompileError> {
    let (path, plain) = (if plain.as_os_str().is_empty() { Path::new(".") } else { plain }, plain.to_owned());
    if !path.is_dir() {
        // The user named this link, so the story's folder is where it leads.
        return Ok(vec![if path.is_symlink() { path.canonicalize().unwrap_or(plain) } else { plain }]);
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
    let main = called("main").or_else(|| called("story"));
    // Beside a format's own files, a `.txt` is more likely a licence than a story.
    let is_rival = |name: &String, own: Format| match Format::of(name, "") {
        Some(other) => other != own && (main.is_some() || !name.to_ascii_lowercase().ends_with(".txt")),
        None => false,
    };
    let candidates = main.as_ref().unwrap_or(&names);
    let unrivalled = Format::all().filter(|&format| !candidates.iter().any(|name| is_rival(name, format)));
    let found = unrivalled.map(|format| (format.0.in_folder)(&Folder::new(path))).find(|stories| !stories.is_empty());
    match &found.unwrap_or_else(|| candidates.iter().map(|name| vec![name.clone()]).collect())[..] {
        [only] => Ok(only.iter().map(|name| plain.join(name)).collect()),
        [] => refuse(
            format!("There is no story in `{shown}`."),
            "Name a story's file, or the folder that holds it.".into(),
        ),
        several => refuse(
            format!("I can't tell which story in `{shown}` to start with: {}.", several.concat().join(", ")),
            format!("Name one, as in `{}`; or call just one of them `main`.", plain.join(&several[0][0]).display()),
        ),
    }
}
