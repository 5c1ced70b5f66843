//! `raconte.toml`.

use raconte::Story;

use crate::support::{diagnostics, folder, played, raconte};

const MAIN: (&str, &str) = (
    "inn.yack",
    ":start\nada: \"Welcome.\"\n!gold = 1\n-> cellar [gold == 2]\n-> exit\n:cellar\nada: \"Dark.\"\n-> exit\n:yard\nada: \"Wet.\"\n",
);
const SIDE: (&str, &str) = ("talks/smith.yack", ":start\nbo: \"Hot.\"\n");

#[test]
fn a_folder_stands_for_the_listed_files_and_starts_where_the_game_does() {
    let toml = "title = \"The Inn\"\nlanguage = \"pt_BR\"\nfiles = [\"inn.yack\", \"talks/smith.yack\"]\n[game]\nstarts = \"yard\"";
    let here = folder(&[MAIN, SIDE, ("other.yack", SIDE.1), ("raconte.toml", toml)]);
    let story = Story::open(here.path()).unwrap();
    assert_eq!((story.project().title(), story.project().language()), (Some("The Inn"), Some("pt-BR")));
    assert!(story.blocks().any(|block| block == "talks/smith.yack#start"));
    assert_eq!(played(&story, &[]), "ada: Wet.\n[end]");

    let first_line =
        |args: &[&str]| raconte(here.path(), args, "").stdout.lines().next().unwrap_or_default().to_owned();
    assert_eq!(first_line(&["play", "inn.yack"]), "ada: Wet.");
    assert_eq!(first_line(&["play", "raconte.toml"]), "ada: Wet.");
    assert_eq!(first_line(&["play", ".", "--start", "cellar"]), "ada: Dark.");
    assert_eq!(first_line(&["play", "talks/smith.yack"]), "bo: Hot.");
    assert_eq!(Story::open(here.path().join("other.yack")).unwrap().project().title(), None);
}

#[test]
fn its_folder_is_the_storys_from_wherever_the_story_is_named() {
    let here = folder(&[
        ("raconte.toml", ""),
        ("shared.intfic", ":- well\nA well.\n"),
        ("chapters/one.intfic", ":- road\nA road.\n-> ../shared.intfic\n"),
    ]);
    for (from, name) in [("", "chapters/one.intfic"), ("", "chapters"), ("chapters", "one.intfic"), ("chapters", ".")] {
        let ran = raconte(&here.path().join(from), &["play", name], "");
        assert_eq!(ran.stdout, "A road.\nA well.\n[end]\n", "{name} in {from}: {}", ran.stderr);
    }
}

#[test]
fn another_main_file_below_it_is_a_story_of_its_own() {
    let here = folder(&[("raconte.toml", "title = \"New\""), ("main.yack", SIDE.1), ("old/main.yack", SIDE.1)]);
    let old = Story::open(here.path().join("old")).unwrap();
    assert_eq!((old.project().title(), old.sources().next().unwrap().0), (None, "main.yack"));
}

#[test]
fn players_get_the_files_the_start_and_the_old_names_alone() {
    let toml = "files = [\"inn.yack\", \"talks/smith.yack\"]\n[game]\nstarts = [\"yard\", \"start\"]\n\
        [check]\ngoals = \"cellar\"\n[renamed]\ncoins = \"gold\"\ntavern.yack = \"inn.yack\"";
    let public = Story::from_sources([MAIN, SIDE, ("raconte.toml", toml)]).unwrap().project().for_players();
    assert!(!public.contains("cellar") && public.contains("\"tavern.yack\" = \"inn.yack\""), "{public}");
    let files = std::collections::BTreeMap::from([MAIN, SIDE, ("raconte.toml", &public)]);
    let story = raconte::Compiler::new(files).compile().unwrap();
    assert_eq!((played(&story, &[]).as_str(), story.sources().count()), ("ada: Wet.\n[end]", 3));
}

#[test]
fn a_wrong_key_or_value_has_its_place_and_the_nearest_right_one() {
    let toml = "titel = \"The Inn\"\nlanguage = \"French\"\ngoals = [\"cellar\"]\nfiles = [\"inn.yack\", \"../up.yack\", \"ink.yack\"]\n\
        [game]\nstarts = 3\ntitle = \"Late\"\nwrites.gold = [1, 2026-01-01]\n[check]\nrules = []\n\
        [[allow]]\ncode = \"never-seen\"\n[[allow]]\nat = \"cellar\"\n";
    let broken = ["title = “The Inn”", "files = [\"talks\\smith.yack\"]"];
    let all = [toml, broken[0], broken[1]].map(|toml| diagnostics(&[MAIN, ("raconte.toml", toml)]));
    insta::assert_snapshot!(all.join("\n\n"));
}

#[test]
fn a_wrong_name_has_its_place_and_the_nearest_right_one() {
    let toml = "[game]\nstarts = [\"yrd\"]\nwrites = [\"golf\"]\n[check]\ngoals = [\"inn.yack:99\", \"talks/smith.yack#stat\"]\n\
        [[allow]]\ncode = \"trap\"\nat = \"in.yack\"\n[renamed]\ncoins = \"gould\"\nhub = \"square\"\nsquare = \"yard\"\n";
    insta::assert_snapshot!(diagnostics(&[MAIN, SIDE, ("raconte.toml", toml)]));
}
