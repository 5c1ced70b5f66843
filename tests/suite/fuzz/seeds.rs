//! The inputs that fuzzing starts from, made of the project's own stories, saves and transcripts.

use std::fs;
use std::path::{Path, PathBuf};

use raconte::Format;

/// Longer seeds slow a fuzzer down more than they teach it.
const LONGEST: usize = 8 << 10;

pub fn of(target: &str, project: &Path) -> Vec<String> {
    let files = ["tests/cases", "tests/saves", "stories"].into_iter().flat_map(|top| files_in(&project.join(top)));
    let mut seeds = Vec::new();
    for (path, text) in files.filter_map(|path| Some((path.clone(), fs::read_to_string(path).ok()?))) {
        let name = path.file_name().unwrap().to_str().unwrap();
        match (target, Format::of(name, &text).map(Format::name)) {
            ("save", _) if name.ends_with(".json") || name.ends_with(".ron") => seeds.push(text),
            ("transcript", _) if name.ends_with(".transcript") => seeds.push(format!("{text}\x0c{text}")),
            ("expression", Some("yack")) => {
                seeds.extend(text.lines().filter_map(|line| Some(line.split_once(['$', '!'])?.1.to_owned())));
            }
            (_, Some(format)) if format == target => seeds.push(format!("{text}{}", named_in(&text, &path))),
            _ => {}
        }
    }
    // Lua that loops until it is stopped takes as long as thousands of other inputs.
    seeds.retain(|seed| seed.len() <= LONGEST && !seed.contains("while true"));
    seeds
}

/// The files near a story that its text seems to name, each after a form feed and its name.
fn named_in(text: &str, story: &Path) -> String {
    let folder = story.parent().unwrap();
    let section = |path: PathBuf| {
        let is_wanted =
            path != story && path.extension()? != "transcript" && text.contains(path.file_stem()?.to_str()?);
        let name = path.strip_prefix(folder).ok().filter(|_| is_wanted)?.display();
        Some(format!("\x0c{name}\n{}", fs::read_to_string(&path).ok()?))
    };
    files_in(folder).into_iter().filter_map(section).collect()
}

/// At any depth, in the order of their names.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}
