//! `raconte strings` on a file that a translator has worked on.

use std::fs;
use std::path::Path;

use super::{DINER, filled};
use crate::support::{folder, raconte};

/// Writes the story, merges, and gives the file. A second run must change nothing.
fn merged(folder: &Path, source: &str) -> String {
    fs::write(folder.join("d.yack"), source).unwrap();
    let run = || {
        let ran = raconte(folder, &["strings", "d.yack", "-o", "fr.po"], "");
        assert_eq!(ran.status, 0, "{}", ran.stderr);
        fs::read_to_string(folder.join("fr.po")).unwrap()
    };
    let once = run();
    assert_eq!(run(), once);
    once
}

fn without_the_players_words(text: &str) -> String {
    text.split("\n\n").filter(|entry| !entry.starts_with("#. Words of")).collect::<Vec<_>>().join("\n\n")
}

/// A folder with the diner's translation, merged after the story has had one line moved, one reworded and one cut.
pub fn after_an_edit() -> tempfile::TempDir {
    let folder = folder(&[]);
    let french = [
        ("Hello, stranger.", "Salut, étranger."),
        ("Any pie?", "De la tarte ?"),
        ("Bye.", "Au revoir.\n"),
        ("We are sold out of pie today.", "Plus de tarte."),
    ];
    let text = filled(&merged(folder.path(), DINER), &french)
        .replace("Last-Translator: ", "Last-Translator: Somebody")
        .replace("#: d.yack:4\n", "#: d.yack:4\n#Sweet or savoury?\n")
        .replace("#: d.yack:8\n", "# Keep it curt.\n#: d.yack:8\n");
    fs::write(folder.path().join("fr.po"), format!("# Say tu.\n{text}")).unwrap();
    let edited = ":door\nsandy: \"Hello, stranger.\"\n:start\n1 \"Bye.\" -> exit\n\
                  2 \"Coffee.\" -> start\n:kitchen\nsandy: \"We're all sold out of pie today.\"\n";
    merged(folder.path(), edited);
    folder
}

#[test]
fn moved_lines_keep_their_work_reworded_ones_turn_fuzzy_and_the_rest_waits() {
    let folder = after_an_edit();
    insta::assert_snapshot!(without_the_players_words(&fs::read_to_string(folder.path().join("fr.po")).unwrap()));
    let revived = merged(folder.path(), DINER);
    assert!(revived.contains("\nmsgid \"Any pie?\"\nmsgstr \"De la tarte ?\"") && !revived.contains("#~"), "{revived}");
    assert!(revived.contains("# Sweet or savoury?"));
}

#[test]
fn a_line_with_its_own_id_is_followed_through_any_rewording() {
    let folder = folder(&[]);
    let text = filled(&merged(folder.path(), "a: SAY(7,\"Yes.\")\n"), &[("Yes.", "Oui.")]);
    fs::write(folder.path().join("fr.po"), text).unwrap();
    let text = merged(folder.path(), "a: SAY(7,\"Of course!\")\nb: SAY(7,\"Of course!\")\n");
    assert!(text.contains("#, fuzzy\nmsgctxt \"7\"\nmsgid \"Of course!\"\nmsgstr \"Oui.\""), "{text}");
    assert_eq!(text.matches("msgctxt \"7\"").count(), 1);
}

#[test]
fn each_of_many_reworded_lines_finds_its_own_translation() {
    let lines =
        |ending: &str| (1000..2500).map(|n| format!("a: \"The sign on door {n} {ending}\"\n")).collect::<String>();
    let folder = folder(&[]);
    let text = merged(folder.path(), &lines("is red."));
    let entries = text.split("\n\n").map(|entry| match entry.split_once("door ") {
        Some((_, after)) => entry.replace("msgstr \"\"", &format!("msgstr \"Porte {}\"", &after[..4])),
        None => entry.to_owned(),
    });
    fs::write(folder.path().join("fr.po"), entries.collect::<Vec<_>>().join("\n\n")).unwrap();
    let text = merged(folder.path(), &lines("is green now."));
    let lost = (1000..2500).find(|n| !text.contains(&format!("door {n} is green now.\"\nmsgstr \"Porte {n}\"")));
    assert_eq!((lost, text.matches("#, fuzzy").count()), (None, 1500));
}

#[test]
fn an_obsolete_twin_becomes_a_comment() {
    let twins = "msgctxt \"7\"\nmsgid \"Yes.\"\nmsgstr \"Oui.\"\n\n#~| msgid \"Y\"\n#~ msgctxt \"7\"\n#~ msgid \"Yes.\"\n#~ msgstr \"Si.\"\n";
    let text = merged(folder(&[("fr.po", twins)]).path(), "a: SAY(7,\"Yes.\")\n");
    assert!(text.contains("# Once translated as: Si.") && text.contains("msgstr \"Oui.\"") && !text.contains("#~"));
}

#[test]
fn a_malformed_file_is_left_untouched() {
    let text = "msgid \"Bye.\"\nmsgstr \"Au revoir.\n";
    let folder = folder(&[("d.yack", DINER), ("fr.po", text)]);
    let ran = raconte(folder.path(), &["strings", "d.yack", "-o", "fr.po"], "");
    assert!(ran.status == 1 && ran.stderr.contains("fr.po:2"), "{}", ran.stderr);
    assert_eq!(fs::read_to_string(folder.path().join("fr.po")).unwrap(), text);
}
