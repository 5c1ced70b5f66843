//! The manual is true: its stories compile, its transcripts replay, its links lead somewhere, and its layers hold.

use std::collections::{BTreeMap, BTreeSet};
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

/// The files of the folder that use each other in a circle, and the same for each folder below it.
/// A folder counts as one file, and a name that `mod.rs` hands on as its own file's.
fn circles(folder: &Path, module: &str) -> Vec<String> {
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).map(Into::into).collect()
    };
    let stem = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    let mut parts: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    parts.retain(|part| !["mod", "lib", "main", "bin", "tests", "games"].contains(&&*stem(part)));
    parts.sort();
    let mut homes: BTreeMap<_, _> = parts.iter().enumerate().map(|(index, part)| (stem(part), index)).collect();
    for import in fs::read_to_string(folder.join("mod.rs")).unwrap_or_default().split("use ").skip(1) {
        let names = words(import.split(';').next().unwrap().trim_start_matches("self::"));
        if let Some(home) = parts.iter().position(|part| names.first() == Some(&stem(part))) {
            names.into_iter().for_each(|name| _ = homes.entry(name).or_insert(home));
        }
    }
    let mut uses = Vec::new();
    for (user, part) in parts.iter().enumerate() {
        for file in files_below(part)
            .iter()
            .filter(|file| !file.iter().any(|name| name == "games" || name == "tests" || name == "tests.rs"))
        {
            let is_direct = file == part || *file == part.join("mod.rs");
            let code = fs::read_to_string(file).unwrap_or_default();
            let code =
                code.replace("\nuse super::", &if is_direct { format!("\nuse {module}::") } else { String::new() });
            for import in code.split(&format!("\nuse {module}::")).skip(1).map(|rest| rest.split(';').next().unwrap()) {
                let names = words(import).into_iter().take(if import.starts_with('{') { usize::MAX } else { 1 });
                uses.extend(names.filter_map(|name| Some((user, *homes.get(&name)?))));
            }
        }
    }
    let rings = petgraph::algo::tarjan_scc(&petgraph::graph::DiGraph::<(), (), usize>::from_edges(uses));
    let named = rings.into_iter().filter(|ring| ring.len() > 1).map(|ring| {
        let names: BTreeSet<_> = ring.iter().map(|node| stem(&parts[node.index()])).collect();
        format!("{module}: {}", Vec::from_iter(names).join(", "))
    });
    let below =
        parts.iter().filter(|part| part.is_dir()).flat_map(|part| circles(part, &format!("{module}::{}", stem(part))));
    named.chain(below).collect()
}

#[test]
fn no_files_of_a_folder_use_each_other_in_a_circle() {
    let found = [circles(&root().join("src"), "crate"), circles(&root().join("src/bin/raconte"), "crate")].concat();
    assert!(found.is_empty(), "{found:#?}");
}
