//! What play prints in a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;
use crate::support::program;

#[test]
fn commands_work_with_or_without_their_slash() {
    let ran = play(&well(), &[], "undo\n\nswim\ndraw\nUNDO\n1\n/restart\nhelp me\n/help\nquit\n2\n");
    insta::assert_snapshot!(ran.stdout);
    assert_eq!((ran.status, ran.stderr.as_str()), (0, ""));
}

#[test]
fn the_story_has_first_call_on_a_word_without_a_slash() {
    let story = folder(&[("well.intfic", ":- a\n*- Give up. -> quit -> b\n:- b\nYou give up.")]);
    assert_has(&play(&story, &[], "quit\n").stdout, "You give up.");
    assert!(play(&story, &[], "/quit\n").stdout.ends_with("> /quit\n"));
}

#[test]
fn a_parser_game_is_explained_and_a_name_may_be_a_command() {
    let world = "var(name, 0)\nroom(0.0.0):\n  description: Hello, !(name)!.\naction(sign):\n  succeed: Name? #(_write_to=name)#";
    let story = folder(&[("w.tagd", world)]);
    let ran = raconte(story.path(), &["play", "w.tagd"], "help\nsign\n/help\nquit\n");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    assert_has(&ran.stdout, "examine THING");
    assert_has(&ran.stdout, "Commands need their slash");
    assert_has(&ran.stdout, "Hello, quit.");
}

#[test]
fn an_error_ends_play_after_what_was_printed() {
    let ran = play(&well(), &[], "3\n1\n");
    assert_eq!(ran.status, 1);
    assert!(ran.stdout.ends_with("> 3\n"));
    assert_has(&ran.stderr, "well.intfic:13");
}

#[test]
fn broken_links_are_named_and_other_warnings_counted() {
    let story = folder(&[("well.intfic", "stray\n:- hall\n*-Go\n*- Up. -> up -> hal\n")]);
    let ran = play(&story, &[], "");
    insta::assert_snapshot!(ran.stderr);
    assert_eq!(ran.status, 0);
}

#[test]
fn control_characters_never_reach_the_output() {
    let story = folder(&[("well.intfic", ":- a\nRed\x1b[31m\n*- Ring\x07 -> ring -> b\x1b\n")]);
    let ran = play(&story, &[], "\x1b[2J\n/load \x1b.json\n1\n");
    assert_has(&ran.stdout, "Red␛[31m");
    assert!(!(ran.stdout + &ran.stderr).contains(['\x1b', '\x07']));
}

#[test]
fn any_bytes_may_be_typed() {
    let story = well();
    let input = [b"\xef\xbb\xbf1\r\n\xff\xfe\n", &*vec![b'x'; 3 << 20], b"\nback\n2"].concat();
    std::fs::write(story.path().join("input"), input).unwrap();
    let input = std::fs::File::open(story.path().join("input")).unwrap();
    let output = program(story.path()).args(["play", "."]).stdin(input).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!(stdout.matches("I didn't understand that.").count(), 2);
    assert!(stdout.ends_with("You drink.\n[end]\n") && stdout.len() < 1 << 20);
}

#[test]
fn a_closed_pipe_ends_play_quietly_and_still_saves() {
    let story = well();
    let mut command = program(story.path());
    command.args(["play", ".", "--save", "s.json"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    child.stdin.take().unwrap().write_all(b"1\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
    assert_has(&play(&story, &["--load", "s.json"], "").stdout, "The bucket is full.");
}

#[test]
fn seeds_may_be_negative_and_outcomes_may_hold_commas() {
    let story = folder(&[("a.yack", ":main\n{ a = ask() }\n{ b = ask() }\nbo: \"$a\"\nbo: \"$b\"\n")]);
    let ran = raconte(story.path(), &["play", "a.yack", "--seed", "-5", "--outcomes", r#""yes, \", sir",-3"#], "");
    assert_eq!(ran.stdout, "bo: yes, \", sir\nbo: -3\n[end]\n", "{}", ran.stderr);
}

#[test]
fn play_hands_over_at_a_target_with_what_it_took_to_get_there() {
    let source = WELL.replace("You drink.", "-> bed")
        + ":- bed\nBed.\n*- Lie down. -> lie -> night\n:- night\n#- buckets == 1 => Sated.";
    let story = folder(&[("well.intfic", &source)]);
    let ran = play(&story, &["--to", "bed", "--record", "a.transcript"], "1\n");
    assert_eq!(ran.stdout, "Bed.\n1) Lie down.\n> 1\nSated.\n[end]\n", "{}", ran.stderr);
    assert!(read(&story, "a.transcript").ends_with(&ran.stdout));
    assert_has(&play(&story, &["--to", "bedd"], "").stderr, "Did you mean `bed`?");
}

#[test]
fn a_sequel_begins_at_the_ending_and_keeps_the_variables() {
    let ran = play(&well(), &["--then", "home"], "draw\nback\nhome\n");
    assert!(ran.stdout.ends_with("You drink.\n[end]\nYou drink.\n[end]\n"), "{}", ran.stdout);
}

#[test]
fn play_and_export_tell_why_an_ink_story_shows_nothing() {
    let is_told = |source: &str, project: &str, flags: &[&str]| {
        let story = folder(&[("s.ink", source), ("raconte.toml", project)]);
        let [played, exported] = ["play", "export"].map(|command| {
            let ran = raconte(story.path(), &[&[command, "s.ink"], flags].concat(), "");
            assert_eq!(ran.status, 0, "{}", ran.stderr);
            ran.stderr.contains("write `-> start` above the first knot")
        });
        assert_eq!(played, exported);
        played
    };
    let knot = "=== start\nHi.\n* Go. -> END\n";
    assert!(is_told(knot, "", &[]));
    assert!(is_told(&format!("# title: Hi\nVAR x = 1\n{knot}"), "", &[]));
    assert!(is_told(&format!("{knot}=== baker\nBread.\n-> END"), "", &[]));
    assert!(!is_told(&format!("-> start\n{knot}"), "", &[]));
    assert!(!is_told(knot, "", &["--start", "start"]));
    assert!(!is_told(knot, "[[allow]]\ncode = 'no-start'", &[]));
}
