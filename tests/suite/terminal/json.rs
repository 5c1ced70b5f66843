//! `raconte play --json`.

use serde_json::{Value, json};

use super::*;

fn objects(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_event_and_each_reply_is_one_object() {
    let events = objects(&play(&well(), &["--json"], "what\n2\n"));
    let types: Vec<_> = events.iter().map(|event| &event["type"]).collect();
    assert_eq!(types, ["line", "options", "message", "line", "end"]);
    let first = ["text", "speaker", "tags", "format", "place"].map(|key| events[0][key].clone());
    assert_eq!(json!(first), json!(["A well.", null, [], "intfic", "well.intfic:2:1"]));
    assert_eq!(events[1]["options"][1]["text"], "Go home.");
}

#[test]
fn an_error_in_play_or_in_the_source_is_an_object_with_its_place() {
    let ran = play(&well(), &["--json"], "3\n");
    let error = objects(&ran).pop().unwrap();
    assert_eq!((ran.status, &error["type"], &error["file"]), (1, &json!("error"), &json!("well.intfic")));

    let broken = folder(&[("a.yack", ":start\n1 \"Unclosed\n")]);
    let error = objects(&raconte(broken.path(), &["play", "a.yack", "--json"], "")).remove(0);
    assert_eq!((&error["type"], &error["line"]), (&json!("error"), &json!(2)));
}

#[test]
fn text_is_exact_and_cannot_drive_a_terminal() {
    let story = folder(&[("a.intfic", ":- a\nRed\u{1b}[31m\u{9b}0m.\n")]);
    let ran = raconte(story.path(), &["play", "a.intfic", "--json"], "");
    assert_eq!(objects(&ran)[0]["text"], "Red\u{1b}[31m\u{9b}0m.");
    assert!(!ran.stdout.contains(['\u{1b}', '\u{9b}']));
}
