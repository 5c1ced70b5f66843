//! Voice ids, the recording script, and speakers' names.

use std::fs;
use std::path::Path;

use raconte::{Event, Playthrough, Story};

use super::{DINER, filled};
use crate::support::{folder, raconte};

const FIRST: &str =
    ":start\nada: \"Right.\"\nada: \"Well, which way is it?\"\nada: \"Right.\"\nbo: \"Follow the river.\"\n";
/// A label is renamed, a comma is mended, and the first of two equal lines is gone.
const SECOND: &str = ":door\nada: \"Well which way is it?\"\nada: \"Right.\"\nbo: \"Follow the river.\"\n";

/// Writes the story and its recording script, and gives the script's rows.
fn script(folder: &Path, source: &str, flags: &[&str]) -> Vec<Vec<String>> {
    fs::write(folder.join("d.yack"), source).unwrap();
    let ran = raconte(folder, &[&["strings", "d.yack", "-o", "lines.csv"], flags].concat(), "");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    let rows = csv::Reader::from_path(folder.join("lines.csv")).unwrap().into_records();
    rows.map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

fn column(rows: &[Vec<String>], index: usize) -> Vec<&str> {
    rows.iter().map(|row| row.get(index).map_or("", String::as_str)).collect()
}

fn ids_in_play(folder: &Path) -> Vec<String> {
    let mut play = Playthrough::new(&Story::open(folder).unwrap());
    let next = || if let Event::Line(line) = play.next_event().unwrap() { Some(line.id()) } else { None };
    std::iter::from_fn(next).collect()
}

#[test]
fn ids_begin_as_they_were_and_outlast_edits_even_before_the_next_script() {
    let here = folder(&[("d.yack", FIRST)]);
    let ids = ids_in_play(here.path());
    assert_eq!(column(&script(here.path(), FIRST, &[]), 0), ids);
    fs::write(here.path().join("d.yack"), SECOND).unwrap();
    assert_eq!(ids_in_play(here.path()), ids[1..]);
    assert_eq!(column(&script(here.path(), SECOND, &[]), 0), ids[1..]);
    assert_eq!(column(&script(here.path(), FIRST, &[]), 0), ids);
}

#[test]
fn a_new_line_never_takes_anothers_id() {
    let here = folder(&[]);
    let before = script(here.path(), "ada: \"Off we go, then.\"\n", &[]);
    script(here.path(), "ada: \"Off we go, then!\"\n", &[]);
    let after = script(here.path(), "ada: \"Off we go, then!\"\nada: \"Off we go, then.\"\n", &[]);
    assert!(after[0][0] == before[0][0] && after[1][0] != before[0][0], "{after:?}");
}

#[test]
fn a_changed_line_is_marked_until_it_is_recorded() {
    let here = folder(&[]);
    script(here.path(), FIRST, &[]);
    let recast = SECOND.replace("bo:", "cy:");
    for _ in 0..2 {
        let marks = ["was: ada: Well, which way is it?", "", "was: bo: Follow the river."];
        assert_eq!(column(&script(here.path(), &recast, &[]), 4), marks);
    }
    assert_eq!(column(&script(here.path(), &recast, &["--recorded"]), 4), [""; 3]);
    assert_eq!(column(&script(here.path(), &recast, &[]), 4), [""; 3]);
}

#[test]
fn ids_follow_a_renamed_main_file_and_a_damaged_file_is_an_error() {
    let here = folder(&[("raconte.toml", "[renamed]\n\"d.yack\" = \"e.yack\"")]);
    let rows = script(here.path(), FIRST, &[]);
    fs::rename(here.path().join("d.yack"), here.path().join("e.yack")).unwrap();
    assert_eq!(ids_in_play(here.path()), column(&rows, 0));
    fs::write(here.path().join("e.yack.ids"), "<<<<<<< HEAD\n").unwrap();
    assert!(Story::open(here.path()).unwrap_err().to_string().contains("e.yack.ids:1"));
}

#[test]
fn a_spoken_option_has_its_speaker() {
    let here = folder(&[]);
    assert_eq!(column(&script(here.path(), DINER, &["--actor", "ray"]), 1), ["sandy", "ray", "ray", "ray", "sandy"]);
    let two = ":a\n1 \"Me?\" -> b\n:b\ndialog reyes\n1 \"No, me.\" -> a\n";
    assert_eq!(column(&script(here.path(), two, &[]), 1), ["player / reyes", "reyes"]);
}

#[test]
fn a_speakers_name_is_translated_and_the_game_still_knows_who_it_is() {
    let here = folder(&[("d.yack", DINER)]);
    raconte(here.path(), &["strings", "d.yack", "-o", "fr.po"], "");
    let po =
        filled(&fs::read_to_string(here.path().join("fr.po")).unwrap(), &[("sandy", "Sandrine"), ("player", "Vous")]);
    fs::write(here.path().join("fr.po"), &po).unwrap();
    let played = raconte(here.path(), &["play", "d.yack", "--lang", "fr.po"], "3\n").stdout;
    assert!(played.starts_with("Sandrine: Hello") && played.contains("Vous: Bye."), "{played}");
    let mut play = Playthrough::new(&super::with_po("d.yack", DINER, &po).unwrap());
    let Event::Line(line) = play.next_event().unwrap() else { panic!("no line") };
    assert_eq!((line.speaker(), line.speaker_name()), (Some("sandy"), Some("Sandrine")));
}
