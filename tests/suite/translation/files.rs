//! `raconte strings` and `--lang`, as a user runs them.

use std::fs;
use std::path::Path;
use std::process::Command;

use ferrocat_po::{MsgStr, SerializeOptions, parse_po, stringify_po};

use super::{DINER, filled};
use crate::support::{folder, raconte};

/// It has five formats.
const LOW_WATER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/stories/low-water");

fn written(folder: &Path, args: &[&str], output: &str) -> String {
    let ran = raconte(folder, &[&["strings", "-o", output], args].concat(), "");
    assert_eq!(ran.status, 0, "{}", ran.stderr);
    fs::read_to_string(folder.join(output)).unwrap()
}

fn french_diner() -> tempfile::TempDir {
    let folder = folder(&[("d.yack", DINER)]);
    let words = [
        ("Hello, stranger.", "Salut."),
        ("I have {coins} coins.", "J'ai {coin} pièces."),
        ("Bye.", "- Adieu."),
        ("I didn't understand that.", "Pardon ?"),
        ("save", "Sauver"),
        ("Saved as `{name}`.", "`{name}` est sauvé."),
    ];
    let text = filled(&written(folder.path(), &["d.yack"], "fr.po"), &words);
    fs::write(folder.path().join("fr.po"), text).unwrap();
    folder
}

/// Writes a translation of the sample story in which each text stands between ‹ and ›.
fn marked_low_water(folder: &Path) {
    let mut file = parse_po(&written(folder, &[LOW_WATER], "eo.po")).unwrap();
    for entry in file.items.iter_mut().filter(|entry| entry.msgctxt.as_ref().is_some_and(|id| id.contains('#'))) {
        entry.msgstr = MsgStr::Singular(format!("‹{}›", entry.msgid));
    }
    fs::write(folder.join("eo.po"), stringify_po(&file, &SerializeOptions::default())).unwrap();
}

#[test]
fn every_format_is_translated_and_plays_the_same_way() {
    let folder = folder(&[]);
    marked_low_water(folder.path());
    let transcript = fs::read_to_string(format!("{LOW_WATER}/transcripts/main-2.transcript")).unwrap();
    let inputs: String =
        transcript.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("> ")?))).collect();
    let play = |more: &[&str]| raconte(folder.path(), &[&["play", LOW_WATER, "--seed", "1"], more].concat(), &inputs);
    let (original, marked) = (play(&[]), play(&["--lang", "eo.po"]));
    assert_eq!(marked.stderr, original.stderr);
    let words = |text: &str| text.replace(['‹', '›'], "").split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words(&marked.stdout), words(&original.stdout));
    assert!(marked.stdout.matches('‹').count() > 100);
    let options = marked.stdout.lines().filter_map(|line| line.strip_prefix("1) "));
    assert_eq!(options.filter(|option| !option.starts_with('‹')).collect::<Vec<_>>(), [""; 0]);
}

#[test]
#[ignore = "needs the program msgfmt"]
fn gettext_accepts_fresh_translated_and_merged_files() {
    let folder = super::merging::after_an_edit();
    marked_low_water(folder.path());
    written(folder.path(), &[LOW_WATER], "eo.po");
    written(folder.path(), &[LOW_WATER], "pt-BR.po");
    for name in ["fr.po", "eo.po", "pt-BR.po"] {
        let checked = Command::new("msgfmt").args(["--check", name]).current_dir(folder.path()).output().unwrap();
        assert_eq!((checked.status.code(), &*String::from_utf8_lossy(&checked.stderr)), (Some(0), ""), "{name}");
    }
}

#[test]
fn the_player_speaks_the_language_and_shows_a_wrong_placeholder() {
    let folder = french_diner();
    let ran = raconte(folder.path(), &["play", "d.yack", "--lang", "fr.po"], "euh\n/sauver un\n/save deux\n");
    let expected = "sandy: Salut.\n1) Any pie?\n2) I have 3 coins.\n3) - Adieu.\n> euh\nPardon ?\n\
                    > /sauver un\n`un` est sauvé.\n> /save deux\n`deux` est sauvé.\n";
    assert_eq!(ran.stdout, expected);
    assert!(ran.stderr.contains("fr.po:") && ran.stderr.contains("Did you mean `{coins}`?"), "{}", ran.stderr);
    assert!(!ran.stderr.contains("raconte check"));
    let ran = raconte(folder.path(), &["play", "d.yack", "--lang", "fr"], "");
    assert!(ran.status == 1 && ran.stderr.contains("Did you mean `fr.po`?"), "{}", ran.stderr);
}

#[test]
fn transcripts_are_recorded_solved_and_replayed_in_a_language() {
    let folder = french_diner();
    let (run, read) = (
        |args: &str| raconte(folder.path(), &args.split(' ').collect::<Vec<_>>(), "3\n"),
        |name: &str| fs::read_to_string(folder.path().join(name)).unwrap(),
    );
    fs::create_dir(folder.path().join("t")).unwrap();
    run("play d.yack --lang fr.po --seed 1 --record t/fr.transcript");
    assert!(read("t/fr.transcript").starts_with("$ ../d.yack --lang ../fr.po --seed 1\nsandy: Salut.\n"));
    assert!(run("solve d.yack --lang fr.po").stdout.contains("--lang fr.po\nsandy: Salut.\n"));

    run("play d.yack --seed 1 --record t/en.transcript");
    assert_eq!(run("test").stdout, "2 passed, 0 failed\n");
    assert!(run("test --lang fr.po").stdout.ends_with("1 passed, 1 failed\n"));
    run("test --lang fr.po --update");
    assert!(read("t/en.transcript").starts_with("$ ../d.yack --seed 1 --lang ../fr.po\nsandy: Salut.\n"));
    assert_eq!(run("test").status, 0);
}

#[test]
fn the_recording_script_holds_no_formula_and_none_of_the_engines_words() {
    let yack = "ann: SAY(1,\"=1+1\")\nann: SAY(2,\"Say \\\"é\\\", then\\nstop.\")\nann: \"^{wave}\"\n";
    let folder = folder(&[("s/a.yack", yack), ("s/-b.intfic", ":- a\n*- @home -> key -> a\n")]);
    let script = written(folder.path(), &["s/a.yack", "s/-b.intfic"], "lines.csv");
    let (head, option) = script.split_once("\"'-b.intfic#a:").unwrap();
    let expected = "\u{feff}\"id\",\"speaker\",\"text\",\"place\"\r\n\"1\",\"ann\",\"'=1+1\",\"a.yack:1\"\r\n\
                    \"2\",\"ann\",\"Say \"\"é\"\", then\nstop.\",\"a.yack:2\"\r\n";
    assert_eq!((head, &option[8..]), (expected, "\",\"\",\"'@home\",\"'-b.intfic:2\"\r\n"));
    fs::write(folder.path().join("w.tagd"), "room(hall):\n  description: A hall.\n").unwrap();
    assert!(!written(folder.path(), &["w.tagd"], "lines.csv").contains("(messages)"));
}

#[test]
fn the_recording_script_has_the_same_ids_in_a_translation() {
    let folder = french_diner();
    let english = written(folder.path(), &["d.yack"], "en.csv");
    let french = written(folder.path(), &["d.yack", "--lang", "fr.po"], "fr.csv");
    assert_eq!(french, english.replace("Hello, stranger.", "Salut.").replace("Bye.", "'- Adieu."));
}

#[test]
fn no_input_is_written_over() {
    let folder = folder(&[("d.yack", DINER), ("table.csv", "1\tOne\n"), ("fr.po", "")]);
    for (args, fault) in [
        ("strings d.yack -o ./d.yack", "is a file of the story"),
        ("strings d.yack --strings table.csv -o table.csv", "is a file of the story"),
        ("play d.yack --lang fr.po --save fr.po", "is a file of the story"),
        ("strings d.yack -o fr.txt", "End it in .po"),
        ("strings d.yack -o de.po --lang fr.po", "only for a recording script"),
    ] {
        let ran = raconte(folder.path(), &args.split(' ').collect::<Vec<_>>(), "");
        assert!(ran.status == 1 && ran.stderr.contains(fault), "{args}: {}", ran.stderr);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn a_recording_script_is_no_translation() {
    let folder = folder(&[("d.yack", DINER)]);
    written(folder.path(), &["d.yack"], "lines.csv");
    let ran = raconte(folder.path(), &["play", "d.yack", "--lang", "lines.csv"], "");
    assert!(ran.stderr.matches("error").count() == 1 && ran.stderr.contains("no translation"), "{}", ran.stderr);
}

#[test]
fn export_mentions_a_translation_that_names_no_language() {
    let folder = folder(&[("d.yack", DINER)]);
    for name in ["de.po", "french.po"] {
        written(folder.path(), &["d.yack"], name);
    }
    let said = raconte(folder.path(), &["export", "d.yack", "--lang", "de.po", "--lang", "french.po"], "").stderr;
    assert!(said.contains("`french.po` names no language") && !said.contains("de.po"), "{said}");
}
