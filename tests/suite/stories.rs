//! The sample stories, the starters of `raconte new`, and the program's completions and manual.

use std::fs;
use std::path::{Path, PathBuf};

use raconte::Format;

use crate::support::{folder, raconte};

/// What the program prints, having succeeded.
#[track_caller]
fn output(folder: &Path, args: &[&str]) -> String {
    let ran = raconte(folder, args, "");
    assert_eq!(ran.status, 0, "{args:?} in {}:\n{}{}", folder.display(), ran.stdout, ran.stderr);
    ran.stdout
}

fn sample_stories() -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("stories")).unwrap();
    let stories: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(stories.len() > Format::all().count(), "one for each format, and one that mixes them");
    stories
}

#[test]
fn sample_stories_play_as_their_transcripts_say() {
    for story in sample_stories() {
        output(&story, &["test", "transcripts"]);
    }
}

#[test]
fn sample_stories_are_proved_free_of_faults() {
    for story in sample_stories() {
        // A busy machine must not turn the proof into "incomplete".
        output(&story, &["check", "--deny-warnings", "--time", "600", "."]);
    }
}

#[test]
fn each_format_has_a_starter_that_passes_check_and_test() {
    for format in Format::all() {
        let home = folder(&[]);
        let said = output(home.path(), &["new", "drafts/first", "--format", format.name()]);
        assert!(said.contains(&format!("story.{}", format.extensions()[0])), "{said}");
        output(home.path(), &["check", "--deny-warnings", "drafts/first"]);
        output(home.path(), &["test", "drafts/first"]);
    }
}

#[test]
fn new_says_what_to_type_next() {
    let home = folder(&[]);
    assert!(output(home.path(), &["new", "my story"]).contains("raconte play 'my story' "));
    assert!(output(home.path(), &["new", "--", "-draft"]).contains("raconte play ./-draft "));
}

#[test]
fn new_takes_a_folder_that_holds_only_hidden_files() {
    let home = folder(&[(".git/HEAD", "mine")]);
    output(home.path(), &["new", "."]);
    assert!(home.path().join("story.intfic").is_file());
    assert_eq!(fs::read_to_string(home.path().join(".git/HEAD")).unwrap(), "mine");
}

#[test]
fn new_overwrites_nothing() {
    let home = folder(&[("tale/story.intfic", "mine")]);
    for (target, reason) in [("tale", "it holds `story.intfic`"), ("tale/story.intfic", "is a file")] {
        let ran = raconte(home.path(), &["new", target], "");
        assert_eq!(ran.status, 1);
        assert!(ran.stderr.contains(reason), "{}", ran.stderr);
    }
    assert_eq!(fs::read_dir(home.path().join("tale")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(home.path().join("tale/story.intfic")).unwrap(), "mine");
}

#[test]
fn new_makes_no_folder_for_an_unknown_format() {
    let home = folder(&[]);
    let ran = raconte(home.path(), &["new", "tale", "--format", "yak"], "");
    assert_eq!(ran.status, 2);
    assert!(ran.stderr.contains("Did you mean `yack`?"), "{}", ran.stderr);
    assert!(!home.path().join("tale").exists());
}

#[test]
fn completions_know_subcommands_and_their_flags() {
    let home = folder(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = output(home.path(), &["completions", shell]);
        assert!(script.contains("solve") && script.contains("instant"), "{shell}");
    }
}

#[test]
fn the_manual_has_a_section_for_each_subcommand() {
    let page = output(folder(&[]).path(), &["man"]);
    let (_, new) = page.split_once(".SH \"RACONTE NEW\"").unwrap();
    let new = new.split("\n.SH ").next().unwrap();
    assert!(new.contains(r"\-\-format") && new.contains("Example:"), "{new}");
}
