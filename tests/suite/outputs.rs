//! No command replaces a file of another kind than the one that it writes.

use std::fs;

use crate::support::{folder, raconte};

const STORY: (&str, &str) = ("main.intfic", ":- door\nA door.\n*- Go in. -> hall\n:- hall\nIt is warm.\n");

/// Each command, and a name for what it writes.
const WRITERS: [(&[&str], &str); 7] = [
    (&["play", "main.intfic", "--save"], "json"),
    (&["play", "main.intfic", "--record"], "transcript"),
    (&["export", "main.intfic", "-o"], "html"),
    (&["map", "main.intfic", "-o"], "svg"),
    (&["map", "main.intfic", "-o"], "dot"),
    (&["map", "main.intfic", "-o"], "mmd"),
    (&["strings", "main.intfic", "-o"], "csv"),
];

#[test]
fn each_output_replaces_its_own_kind_and_an_empty_file() {
    for (command, ending) in WRITERS {
        let name = format!("out.{ending}");
        let here = folder(&[STORY, (&name, "")]);
        for _ in 0..2 {
            let ran = raconte(here.path(), &[command, &[&name]].concat(), "");
            assert_eq!(ran.status, 0, "{name}: {}", ran.stderr);
            assert_ne!(fs::read(here.path().join(&name)).unwrap(), b"");
        }
    }
}

#[test]
fn no_output_replaces_other_work() {
    let others: [(&str, &[u8]); 10] = [
        ("json", br#"{"version": 1, "name": "my-game"}"#),
        ("json", br#"{"version": 99, "story": "main.intfic", "random": "0"}"#),
        ("json", b"\x89PNG\r\n\x1a\n\0\0"),
        ("transcript", b"Notes.\n$ 40 for the cover\n"),
        ("html", b"<!doctype html>\n<title>My site</title>"),
        ("svg", b"<svg xmlns='http://www.w3.org/2000/svg'/>"),
        ("dot", b"digraph story { a -> b }"),
        ("mmd", b"flowchart TD\n  a --> b\n"),
        ("csv", b"item,cost\nmusic,400\n"),
        ("csv", b"id,speaker,text,place,take\n"),
    ];
    for (ending, content) in others {
        let (command, _) = WRITERS.iter().find(|writer| writer.1 == ending).unwrap();
        let (here, name) = (folder(&[STORY]), format!("mine.{ending}"));
        fs::write(here.path().join(&name), content).unwrap();
        let ran = raconte(here.path(), &[command, &[name.as_str()][..]].concat(), "");
        assert!(ran.status == 1 && ran.stderr.contains("won't write over it"), "{name}: {}", ran.stderr);
        assert_eq!((ran.stdout.as_str(), fs::read(here.path().join(&name)).unwrap()), ("", content.to_vec()));
    }
}

#[test]
fn no_output_replaces_an_unlinked_chapter_or_a_translation() {
    let files =
        [STORY, ("ch2.intfic", "$ 5 was all I had.\n"), ("fr.po", "msgid \"A door.\"\nmsgstr \"Une porte.\"\n")];
    let here = folder(&files);
    for (command, _) in &WRITERS[..3] {
        for (name, text) in files {
            assert_eq!(raconte(here.path(), &[command, &[name][..]].concat(), "").status, 1);
            assert_eq!(fs::read_to_string(here.path().join(name)).unwrap(), text);
        }
    }
}

#[test]
fn a_write_clears_what_a_killed_one_left_and_nothing_else() {
    let here = folder(&[STORY, (".raconte-a1B2c3", "half"), (".raconte-x9Y8z7", "half"), (".raconte-backup", "mine")]);
    let in_use = fs::File::open(here.path().join(".raconte-x9Y8z7")).unwrap();
    in_use.lock().unwrap();
    raconte(here.path(), &["play", "main.intfic", "--save", "s.json"], "");
    let mut left: Vec<_> = here.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.sort();
    assert_eq!(left, [".raconte-backup", ".raconte-x9Y8z7", "main.intfic", "s.json"]);
}
