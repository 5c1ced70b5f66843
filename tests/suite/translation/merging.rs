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

/// What each line plays as, with these of the story's lines left, before a merge and after it. Its equal lines were
/// translated as `0`, `1` and so on, by their place in it.
fn after_a_cut(story: &[&str], kept: &[usize]) -> [String; 2] {
    let source =
        |lines: &mut dyn Iterator<Item = &&str>| lines.map(|line| format!("ada: \"{line}\"\n")).collect::<String>();
    let folder = folder(&[]);
    let numbers: Vec<_> = (0..story.len()).filter(|&at| story[at] == "Right.").map(|at| at.to_string()).collect();
    let numbered: Vec<_> = numbers.iter().map(|number| ("Right.", number.as_str())).collect();
    let text = filled(&merged(folder.path(), &source(&mut story.iter())), &numbered);
    fs::write(folder.path().join("fr.po"), text).unwrap();
    let edited = source(&mut kept.iter().map(|&at| story.get(at).unwrap_or(&"Right.")));
    fs::write(folder.path().join("d.yack"), &edited).unwrap();
    let play = || raconte(folder.path(), &["play", "d.yack", "--lang", "fr.po"], "").stdout;
    let before = play();
    merged(folder.path(), &edited);
    [before, play()].map(|played| played.replace("ada: ", "").replace("\n[end]\n", "").replace('\n', " "))
}

#[test]
fn an_equal_line_gets_its_own_translation_or_none() {
    const NEW: usize = 99;
    for (story, kept, expected) in [
        (&["Right.", "Where?", "Right."][..], &[1, 2][..], "Where? 2"),
        (&["Right.", "Where?", "Right."], &[0, 1], "0 Where?"),
        (&["A.", "Right.", "B.", "C.", "Right.", "D."], &[3, 4, 5, 0, 1, 2], "C. 4 D. A. 1 B."),
        (&["A.", "B.", "Right.", "C."], &[NEW, 0, 1, 2, 3], "Right. A. B. 2 C."),
        (&["A.", "Right.", "Right.", "B."], &[0, 2, 3], "A. Right. B."),
        (&["A.", "Right.", "B.", "Right.", "C."], &[0, 3, 4], "A. Right. C."),
        (&["A.", "Right.", "Right.", "B."], &[1, 2], "1 2"),
        (&["A.", "Right.", "B.", "Right.", "C."], &[2, 3, 0, 1, 4], "B. Right. A. Right. C."),
    ] {
        assert_eq!(after_a_cut(story, kept), [expected; 2], "{story:?}, {kept:?}");
    }
}

#[test]
fn escaped_bytes_are_read_as_letters() {
    let entry = |text: &str| format!("msgctxt \"7\"\nmsgid \"Rain.\"\nmsgstr \"{text}\"\n");
    let escaped = folder(&[("fr.po", &entry(r"D\303\251j\xc3\xa0 \\303"))]);
    assert!(merged(escaped.path(), "bo: SAY(7,\"Rain.\")\n").contains(r"Déjà \\303"));
    fs::write(escaped.path().join("fr.po"), entry(r"D\351j\340")).unwrap();
    let ran = raconte(escaped.path(), &["play", "d.yack", "--lang", "fr.po"], "");
    assert!(ran.status == 1 && ran.stderr.contains("not the bytes of UTF-8"), "{}", ran.stderr);
}

#[test]
fn a_files_name_gives_its_language_only_if_it_is_one() {
    let story = crate::support::story("d.yack", DINER);
    for (name, header, tag) in [
        ("FR.PO", "fr", Some("fr")),
        ("diner.pt-br.po", "pt_BR", Some("pt-BR")),
        ("sr_RS@latin.po", "sr_RS@latin", Some("sr-Latn-RS")),
        ("zh-hant.po", "zh_Hant", Some("zh-Hant")),
        ("new.po", "", None),
        ("my-game.po", "", None),
    ] {
        let text = story.merge_translation(name, "", &[]).unwrap().text;
        assert!(text.contains(&format!("\"Language: {header}\\n")), "{name}: {text}");
        assert_eq!(super::with_po("d.yack", DINER, &text).unwrap().language(), tag);
    }
}

/// The lines, by their numbers. Those of 100 and more all say "Right.".
fn numbered_story(lines: &[usize]) -> String {
    let line = |&n: &usize| if n < 100 { format!("ada: \"Line {n}.\"\n") } else { "ada: \"Right.\"\n".to_owned() };
    format!("ada: \"First.\"\n{}", lines.iter().map(line).collect::<String>())
}

proptest::proptest! {
    #![proptest_config(crate::support::seeded(std::env::var("RACONTE_CASES").map_or(100, |cases| cases.parse().unwrap())))]

    #[test]
    fn no_cut_or_new_line_gives_a_line_anothers_translation(
        are_equal in proptest::collection::vec(proptest::bool::ANY, 2..12),
        (at, cut, adds) in (0..12usize, 0..4usize, proptest::bool::ANY),
    ) {
        let before: Vec<usize> = are_equal.iter().enumerate().map(|(n, &equal)| n + 100 * usize::from(equal)).collect();
        let mut after = before.clone();
        let at = at % before.len();
        after.splice(at..before.len().min(at + cut), adds.then_some(99));

        let merge = |lines: &[usize], po_text: &str| {
            crate::support::story("d.yack", &numbered_story(lines)).merge_translation("fr.po", po_text, &[]).unwrap().text
        };
        let numbers: Vec<_> = before.iter().filter(|&&n| n >= 100).map(usize::to_string).collect();
        let old = filled(&merge(&before, ""), &numbers.iter().map(|n| ("Right.", n.as_str())).collect::<Vec<_>>());
        let new = merge(&after, &old);
        assert_eq!(merge(&after, &new), new);
        assert!(numbers.iter().all(|n| new.contains(&format!("msgstr \"{n}\""))), "work is lost in {new}");
        for po_text in [old, new] {
            let story = super::with_po("d.yack", &numbered_story(&after), &po_text).unwrap();
            for (text, &n) in super::texts(&story)[1..].iter().zip(&after).filter(|(_, n)| **n >= 100) {
                assert!(*text == n.to_string() || (text == "Right." && before != after), "{before:?}, {after:?}: {n} is {text}");
            }
        }
    }
}

#[test]
fn a_file_that_translates_something_else_is_left_untouched() {
    let menus = "#: menu.c:12\nmsgid \"Options\"\nmsgstr \"\"\n";
    let folder = folder(&[("d.yack", DINER), ("menus.pot", menus)]);
    let ran = raconte(folder.path(), &["strings", "d.yack", "-o", "menus.pot"], "");
    assert!(ran.status == 1 && ran.stderr.contains("translates something else"), "{}", ran.stderr);
    assert_eq!(fs::read_to_string(folder.path().join("menus.pot")).unwrap(), menus);
}

#[test]
fn an_entry_says_what_each_placeholder_stands_for() {
    let source = "VAR tired = true\nVAR n = 1\nYou look {tired: worn|well}, {n} of {n + 1} {&say|claim}{n > 1: s}.\n\
                  * Ask [{tired: softly}] {n: twice}\n-> END";
    let story = crate::support::story("s.ink", source);
    let text = story.merge_translation("fr.po", "", &[]).unwrap().text;
    let notes = |id: &str| {
        let entry = text.split("\n\n").find(|entry| entry.contains(&format!("msgid {id:?}"))).expect(&text);
        entry.lines().filter_map(|line| line.strip_prefix("#. ")).collect::<Vec<_>>()
    };
    assert_eq!(
        notes("You look {if}, {n} of {value} {alternatives}{if 2}."),
        [
            "{if} stands for {tired: worn|well}",
            "{value} stands for {n + 1}",
            "{alternatives} stands for {&say|claim}",
            "{if 2} stands for {n > 1: s}"
        ]
    );
    assert_eq!(notes("Ask {if}"), ["An option.", "{if} stands for {tired: softly}"]);
    assert_eq!(notes("Ask  {if}"), ["{if} stands for {n: twice}"]);

    // A file from before the notes keeps its work, and gains them once.
    let done = filled(&text, &[("Ask {if}", "Demander {if}")]);
    let bare: String = done.split_inclusive('\n').filter(|line| !line.contains(" stands for ")).collect();
    for earlier in [&bare, &done] {
        assert_eq!(story.merge_translation("fr.po", earlier, &[]).unwrap().text, done);
    }
}
