//! Recording, replaying and updating transcripts.

use super::*;

const LINES: &str = ":- a\nOne two three\n> quoted\n...\n\\\\ slash\n*- Go. -> go -> b\n:- b\nFour\n[error: no]\n*- Stop. -> stop -> gone\n";

fn test(folder: &TempDir, args: &[&str]) -> Ran {
    raconte(folder.path(), &[&["test"], args].concat(), "")
}

#[track_caller]
fn assert_passes(ran: Ran) {
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn the_cases_and_the_stories_pass() {
    assert_passes(raconte(Path::new(env!("CARGO_MANIFEST_DIR")), &["test", "tests/cases", "stories"], ""));
}

#[test]
fn each_rule_of_the_format_holds() {
    let story = folder(&[("s.intfic", LINES)]);
    let rules = [
        ("...", true),
        ("", false),
        ("  One[..]three \n\n\\> quoted\n\\...\n...\n1) Go.", true),
        ("[..]two\n...", false),
        ("One two three[..]three\n...", false),
        ("One two three\n\\...\n...", false),
        ("...\n> go\n...\n...\n1) Stop.", true),
        ("...\n> go\nFour", false),
        ("...\n> go\n...\n> go\n1) Stop.", false),
        ("...\n> 1\n...\n> 1", false),
        ("...\n> 1\n...\n> 1\n[error: GONE[..]s.intfic:10]", true),
        ("...\n> 1\n...\n> 1\n[error: s.intfic:1]", false),
        ("...\n> 1\n...\n> 1\n[error: warning]", false),
        ("...\n[error: gone]", false),
        ("...\n>\n> /quit", true),
        ("...\n> /quit\n> 1", false),
    ];
    for (index, (body, _)) in rules.iter().enumerate() {
        write(&story, format!("{index}.transcript"), &format!("# A rule.\n$ s.intfic\n{body}\n"));
    }
    let report = test(&story, &[]).stdout;
    for (index, (body, passes)) in rules.iter().enumerate() {
        assert_eq!(!report.contains(&format!("FAIL {index}.transcript")), *passes, "{body}\n\n{report}");
    }
}

#[test]
fn failures_are_explained_and_the_rest_still_run() {
    let story = folder(&[
        ("well.intfic", WELL),
        ("t/diff.transcript", "$ ../well.intfic\n...\n> 1\nThe bucket leaks.\x1b\n1) Go back.\n"),
        ("t/error.transcript", "$ ../wall.intfic\nA wall.\n"),
        ("t/flag.transcript", "$ ../well.intfic --sed 1\n"),
        ("t/good.transcript", "\u{feff}$ ..\r\n...\r\n"),
        ("t/headless.transcript", "A well.\n"),
        ("t/out.transcript", "$ .. --save ../out.json\n...\n"),
        ("t/quote.transcript", "$ 'well.intfic\n"),
    ]);
    let ran = test(&story, &["t"]);
    insta::assert_snapshot!(ran.stdout);
    assert_eq!(ran.status, 1);
}

#[test]
fn finding_no_transcripts_is_an_error() {
    let ran = test(&well(), &["."]);
    assert_eq!(ran.status, 1);
    assert_has(&ran.stderr, "There are no transcripts");
}

#[test]
fn a_replay_neither_sees_nor_touches_real_saves() {
    let story = well();
    play(&story, &[], "1\n/save mine\n");
    write(&story, "a.transcript", "$ .\n...\n> /load mine\n[..]no save called[..]\n> /save theirs\n...\n");
    assert_passes(test(&story, &[]));
    assert_eq!(saves_folder(&story).read_dir().unwrap().count(), 1);
}

#[test]
fn updating_keeps_comments_inputs_and_turns_that_were_right() {
    let story = well();
    let passing = "$ .\r\n...";
    write(&story, "passing.transcript", passing);
    write(&story, "a.transcript", "# Thirst.\n$ well.intfic  --seed 1\nA [..]\n...\n> home\nYou sleep.\n> 1\n");
    assert_passes(test(&story, &["--update"]));
    assert_eq!(
        read(&story, "a.transcript"),
        "# Thirst.\n# Never read: > 1\n$ well.intfic  --seed 1\nA [..]\n...\n> home\nYou go thirsty.\n[end]\n"
    );
    assert_eq!(read(&story, "passing.transcript"), passing);
    assert_passes(test(&story, &[]));
}

#[test]
fn updating_leaves_a_transcript_alone_while_its_story_is_broken() {
    for written in ["$ .\nA well.\n", "$ .\n> 1\n[error: shaft]\n", "$ .\nA well.\n[error: shaft]\n"] {
        let story = folder(&[("well.intfic", ":- a\n:- a\n"), ("a.transcript", written)]);
        assert_eq!(test(&story, &["--update"]).status, 1);
        assert_eq!(read(&story, "a.transcript"), written);
    }
}

#[test]
fn a_recording_replays_from_its_own_folder() {
    for input in ["go\n", "...\n\n> 7\ngo\nstop\n"] {
        let story = folder(&[("my tale/it's.intfic", LINES), ("tests/keep", "")]);
        raconte(story.path(), &["play", "my tale", "--set", "name=A #1", "--record", "tests/a.transcript"], input);
        let recorded = read(&story, "tests/a.transcript");
        assert_has(&recorded, "--seed");
        assert_has(&recorded, "\\> quoted\n\\...\n");
        assert_has(&recorded, "> go\nFour\n\\[error: no]\n");
        assert_eq!(recorded.ends_with("]\n"), input.contains("stop"));
        assert_passes(test(&story, &["tests"]));
    }
}

#[test]
fn a_recording_takes_along_the_saves_that_it_began_with() {
    let story = well();
    play(&story, &["--save", "s.json"], "/save dry\n1\n");
    let flags = ["--load", "s.json", "--save", "s.json", "--record", "a.transcript"];
    play(&story, &flags, "1\n/save wet\n/load lost\n/load dry\n/load wet\n2\n");
    assert_has(&read(&story, "a.transcript"), "> /load a.transcript.2.json\nA well.");
    assert_has(&read(&story, "a.transcript"), "You drink.");
    assert_passes(test(&story, &[]));
}

#[test]
fn an_update_holds_when_the_story_prints_what_looks_like_an_input() {
    let story = ":- a\n> 1\n*- Go. -> b\n*- Stay. -> a\n:- b\nOut.";
    let home = folder(&[("s.intfic", story), ("s.transcript", "$ s.intfic\n...\n> 1\nIn.\n[end]\n")]);
    raconte(home.path(), &["test", "--update", "s.transcript"], "");
    let ran = raconte(home.path(), &["test", "s.transcript"], "");
    assert_eq!(ran.status, 0, "{}", ran.stdout);
}

#[test]
fn updating_refuses_an_input_that_no_longer_fits() {
    let world = "room(0.0.0):\n    description: A hall.\n";
    for written in
        ["$ well.intfic\n...\n> drink\nCool.\n", "$ well.intfic\n\n> drink\n...\n", "$ w.tagd\n...\n> drink\n"]
    {
        let story = folder(&[("well.intfic", WELL), ("w.tagd", world), ("a.transcript", written)]);
        let ran = test(&story, &["--update"]);
        assert_has(&ran.stdout, "The input `drink` on line 3 no longer fits");
        assert_eq!((ran.status, &*read(&story, "a.transcript")), (1, written));
    }
}

#[test]
fn updating_keeps_an_input_that_was_meant_not_to_fit() {
    for answer in ["I didn't understand that.", "I didn't [..]"] {
        let story = well();
        write(&story, "a.transcript", &format!("$ well.intfic\n...\n> drink\n{answer}\n> home\nYou sleep.\n"));
        assert_passes(test(&story, &["--update"]));
        assert_has(&read(&story, "a.transcript"), &format!("> drink\n{answer}\n> home\nYou go thirsty."));
    }
}
