//! The manual is true: its stories compile, its transcripts replay, its links lead somewhere, and its layers hold.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::raconte;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn files_below(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = ["README.md", "CONTRIBUTING.md", "stories/README.md", "docs"]
        .into_iter()
        .flat_map(|name| files_below(&root().join(name)));
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each fenced block's info string and content.
fn fences(page: &str) -> impl Iterator<Item = (&str, String)> {
    page.split("\n```").skip(1).step_by(2).map(|block| {
        let (info, content) = block.split_once('\n').unwrap_or((block, ""));
        (info, format!("{content}\n"))
    })
}

/// A block such as "yack diner.yack" is a file, a `transcript` is replayed, and a `console` block is run.
#[test]
fn stories_transcripts_and_commands_work_as_shown() {
    let mut replayed = 0;
    for (path, page) in pages() {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        for story in files_below(&root().join("stories")) {
            let copy = folder.join(story.strip_prefix(root()).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(story, copy).unwrap();
        }
        let mut stories = Vec::new();
        for (info, content) in fences(&page) {
            match info.split_once(' ') {
                Some((_, name)) => {
                    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
                    fs::write(folder.join(name), &content).unwrap();
                    stories.extend(raconte::Format::of(name, &content).map(|_| name));
                }
                None if info == "transcript" => {
                    fs::write(folder.join("shown.transcript"), content).unwrap();
                    let ran = raconte(folder, &["test", "shown.transcript"], "");
                    assert_eq!(ran.status, 0, "{path:?}\n{}{}", ran.stdout, ran.stderr);
                    replayed += 1;
                }
                None if info == "console" => run_session(&path, folder, &content),
                None => {}
            }
        }
        if let Some(first) = stories.first() {
            let compiler = raconte::Compiler::new(raconte::Folder::new(folder)).file(first);
            stories
                .iter()
                .fold(compiler, |compiler, name| compiler.file(name))
                .compile()
                .unwrap_or_else(|error| panic!("{path:?}\n{error}"));
        }
    }
    assert!(replayed >= 5, "only {replayed} transcripts were found");
}

/// Runs each `$ raconte …` line. The lines below it, up to any `…`, must be among what it prints, in that order.
fn run_session(page: &Path, folder: &Path, session: &str) {
    for exchange in format!("\n{session}").split("\n$ raconte ").skip(1) {
        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let args = shlex::split(command).unwrap();
        let ran = raconte(folder, &args.iter().map(String::as_str).collect::<Vec<_>>(), "");
        let printed = format!("{}{}", ran.stdout, ran.stderr);
        assert_eq!(
            ran.status != 0,
            shown.lines().any(|line| line.starts_with("error")),
            "{page:?}: {command}\n{printed}"
        );
        let mut lines = printed.lines();
        for line in shown.lines().map(|line| line.split('…').next().unwrap_or(line).trim()) {
            assert!(
                line.is_empty() || lines.any(|printed| printed.trim().starts_with(line)),
                "{page:?}: {command} lacks {line:?}\n{printed}"
            );
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let prose = page.split("\n```").step_by(2).flat_map(|text| text.split("](").skip(1));
        for target in prose.filter_map(|rest| rest.split([')', '#']).next()).filter(|target| !target.contains("://")) {
            assert!(path.with_file_name(target).exists(), "{path:?} links to {target}");
        }
    }
}

#[test]
fn every_subcommands_help_has_an_example() {
    let help = raconte(root(), &["--help"], "").stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap().lines();
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(commands.contains(&"play"));
    for command in commands {
        let help = raconte(root(), &[command, "--help"], "").stdout;
        assert!(
            help.split("Example").nth(1).is_some_and(|example| example.contains(&format!("raconte {command}"))),
            "{help}"
        );
    }
}

#[test]
fn the_layers_of_the_architecture_hold() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .filter_map(|row| Some((row.strip_prefix("| `src/")?.split_once("` |")?.0, row.rsplit('|').nth(1)?)));
    let layers: Vec<_> =
        rows.filter(|(name, allowed)| !name.contains(['/', '.']) && !allowed.contains("all")).collect();
    assert!(layers.len() >= 7);
    for (layer, allowed) in &layers {
        let files = files_below(&root().join("src").join(layer));
        let stands_above =
            |part: &std::ffi::OsStr| ["tests", "games"].iter().any(|name| part.to_string_lossy().starts_with(name));
        for file in files.iter().filter(|file| !file.strip_prefix(root()).unwrap().iter().any(stands_above)) {
            let code = fs::read_to_string(file).unwrap();
            for (other, _) in layers.iter().filter(|(other, _)| other != layer && !allowed.contains(other)) {
                assert!(!code.contains(&format!("crate::{other}")), "{file:?} uses {other}");
            }
        }
    }
}
