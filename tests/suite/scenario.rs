//! Scenarios beyond their transcripts.

use crate::support::{diagnostics, played, story};

#[test]
fn every_fault_is_reported_in_one_run() {
    let source = "\
start:
This lacks its space.
\tA tab is no space.
A,,B
-> start,start,start
NORTH,SOUTH,WEST
-> start,start
Hello, world
 Text.
->
YES,NO
-> start,strat
-> start,start
start:
";
    insta::assert_snapshot!(diagnostics(&[("story.scenario", source)]));
}

#[test]
fn a_label_wins_over_a_file_of_its_name() {
    assert_eq!(played(&story("a.scenario", "-> notes.txt\n Skipped.\nnotes.txt:\n Here."), &[]), "Here.\n[end]");
}

#[test]
fn words_match_in_any_case_beyond_ascii() {
    let story = story("a.scenario", "ÉTÉ,STRASSE\n-> a,b\na:\n A.\nb:\n B.");
    assert!(played(&story, &["été"]).ends_with("A.\nB.\n[end]"));
    assert!(played(&story, &["straße"]).ends_with("straße\nB.\n[end]"));
}

#[test]
fn a_lone_space_is_an_empty_line() {
    let mut play = raconte::Playthrough::new(&story("a.scenario", " One.\n \n  Two."));
    let lines = [(); 4].map(|()| play.next_event().unwrap().to_string());
    assert_eq!(lines, ["One.", "", " Two.", "[end]"]);
}
