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

const TRAP: (&str, &str) = (
    "a b,c.intfic",
    ":- door\n*- Leave. -> out\n*- Go down, 100%. -> cellar\n:- cellar\n*- Wait. -> cellar\n:- attic\nDust.\n:- out\nAir.\n",
);

#[test]
fn an_allowed_finding_is_counted_and_nothing_is_claimed_against_it() {
    let allow = |code: &str, at: &str| format!("[[allow]]\ncode = \"{code}\"\nat = \"{at}\"\n");
    let check =
        |toml: String| raconte(folder(&[TRAP, ("raconte.toml", &toml)]).path(), &["check", ".", "--deny-warnings"], "");
    for trap_at in ["door", "a b,c.intfic", "a b,c.intfic:3", "a b,c.intfic#door"] {
        let ran = check(allow("trap", trap_at) + &allow("never-shown", "attic"));
        assert!(
            ran.status == 0 && ran.stdout.contains("2 allowed") && !ran.stdout.contains("always"),
            "{}",
            ran.stdout
        );
    }
    let ran = check(allow("trap", "cellar") + &allow("never-shown", "attic"));
    assert_eq!(ran.status, 1);
    for part in ["can trap the player", "There is no `trap` at `cellar` to allow.", "raconte.toml:3:6"] {
        assert!(ran.stdout.contains(part), "{}", ran.stdout);
    }
}

#[test]
fn an_allowed_warning_is_not_mentioned_in_play() {
    let story = ("a.scenario", "a:\nStay, Go\n-> a, b\nb:\n Gone.\n");
    assert_ne!(raconte(folder(&[story]).path(), &["play", "."], "").stderr, "");
    let here = folder(&[story, ("raconte.toml", "[[allow]]\ncode = \"load-warning\"")]);
    assert_eq!(raconte(here.path(), &["play", "."], "").stderr, "");
    assert_eq!(raconte(here.path(), &["check", ".", "--deny-warnings"], "").status, 0);
}

#[test]
fn reports_for_ci_place_each_finding_and_keep_its_text_as_text() {
    let here = folder(&[TRAP]);
    let github = raconte(here.path(), &["check", ".", "--report", "github"], "");
    let first = github.stdout.lines().next().unwrap();
    assert!(first.starts_with("::error title=trap,file=a b%2Cc.intfic,line=3,endLine=3,col="), "{first}");
    assert!(github.status == 1 && first.contains("%0A1. Go down, 100%25.%0A"), "{first}");

    let sarif = raconte(here.path(), &["check", here.path().to_str().unwrap(), "--report", "sarif"], "");
    let log: serde_json::Value = serde_json::from_str(&sarif.stdout).unwrap();
    let results = log["runs"][0]["results"].as_array().unwrap().iter().map(|result| {
        let at = &result["locations"][0]["physicalLocation"];
        serde_json::json!([result["ruleId"], result["level"], at["artifactLocation"]["uri"], at["region"]["startLine"]])
    });
    let expected = serde_json::json!([
        ["trap", "error", "a%20b%2Cc.intfic", 3],
        ["never-shown", "warning", "a%20b%2Cc.intfic", 6]
    ]);
    assert_eq!((sarif.status, results.collect::<serde_json::Value>()), (1, expected));
}

#[test]
fn several_files_are_one_story_to_solve_and_to_record() {
    let here = folder(&[MAIN, SIDE]);
    let solved = raconte(here.path(), &["solve", MAIN.0, SIDE.0, "--to", "talks/smith.yack#start"], "").stdout;
    assert!(solved.starts_with("$ inn.yack talks/smith.yack"), "{solved}");
    raconte(here.path(), &["play", MAIN.0, SIDE.0, "--start", SIDE.0, "--record", "talks/a.transcript"], "");
    assert!(std::fs::read_to_string(here.path().join("talks/a.transcript")).unwrap().ends_with("bo: Hot.\n[end]\n"));
    assert_eq!(raconte(here.path(), &["test"], "").status, 0);
}

#[test]
fn it_is_about_the_story_of_which_a_file_called_main_is_only_a_part() {
    let node = |title: &str| format!("title: {title}\n---\n<<declare ${title} = 1>>\nHi.\n===\n");
    let yarn = [("a.yarn", node("Start")), ("main.yarn", node("gold"))];
    let ink = [("game.ink", "INCLUDE story.ink\nHi.\n".to_owned()), ("story.ink", "VAR gold = 1\n".to_owned())];
    for [(first, text), (second, more)] in [yarn, ink] {
        let here =
            folder(&[(first, &text), (second, &more), ("raconte.toml", "title = \"T\"\ngame.writes = [\"$gold\"]")]);
        for path in [here.path().to_owned(), here.path().join(first)].iter().take(if first == "a.yarn" { 1 } else { 2 })
        {
            assert_eq!(Story::open(path).unwrap().project().title(), Some("T"), "{path:?}");
        }
    }
}

#[test]
fn an_ink_file_may_include_one_above_it_and_a_knots_allowance_covers_its_stitches() {
    let here = folder(&[
        ("raconte.toml", "[[allow]]\ncode = \"never-shown\"\nat = \"shop\""),
        ("shared.ink", "== shop\n= counter\nHi.\n-> END\n= back\nNever.\n-> END\n"),
        ("chapters/one.ink", "INCLUDE ../shared.ink\n* Go -> shop\n"),
    ]);
    let ran = raconte(here.path(), &["check", "chapters/one.ink", "--deny-warnings"], "");
    assert!(ran.status == 0 && ran.stdout.contains("1 allowed"), "{}", ran.stdout);
}
