//! The canonical form, and `raconte fmt`.

use proptest::prelude::*;
use proptest::sample::select;
use raconte::Story;
use raconte::yack::{Dialog, tidy};

use super::model::{conversation, events};
use super::seeded;
use crate::support::{folder, raconte};

const UNTIDY: &str = r#"

  // The shop.
==start
  ada:TEXT( 007 , "A \"tea\"?" )->b[once][ g.a>1 ]   # Only at first.
; About b.
  :b
:a
if [ada]
parrot   off


{ f(1,
    2) // Two.
} [x]
else
01  $"a\n" + b  -> "shop.yack#door"
endif
pause 1.50;
! n++
:end"#;

#[test]
fn the_canonical_form() {
    let dialog = Dialog::parse("a.yack", UNTIDY).unwrap();
    assert_eq!(Vec::from_iter(dialog.labels()), [("a", 1), ("b", 1), ("end", 9), ("start", 0)]);
    insta::assert_snapshot!(format!("(top){dialog}"));
}

#[test]
fn tidying_keeps_comments_and_the_dialect() {
    insta::assert_snapshot!(tidy("a.yack", UNTIDY).unwrap());
}

#[test]
fn fmt_keeps_line_ends_and_the_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let folder = folder(&[]);
        let (path, untidy) = (folder.path().join("a.yack"), encode(":start\n  zoë:\"Hi.\""));
        std::fs::write(&path, &untidy).unwrap();
        let checked = raconte(folder.path(), &["fmt", "--check", "a.yack"], "");
        assert_eq!((checked.status, &*checked.stdout), (1, "Not tidy: a.yack\n"));
        assert_eq!(std::fs::read(&path).unwrap(), untidy);
        assert_eq!(raconte(folder.path(), &["fmt", "a.yack"], "").status, 0);
        assert_eq!(std::fs::read(&path).unwrap(), encode(":start\nzoë: \"Hi.\"\n"));
        assert_eq!(raconte(folder.path(), &["fmt", "--check", "a.yack"], "").status, 0);
    }
}

#[test]
fn fmt_leaves_what_it_cannot_read_and_goes_on() {
    let files = [("bad.yack", "  a: \"Hi.\"\nwhisper"), ("b.intfic", "  ; Prose."), ("good.yack", "  shutup")];
    let folder = folder(&files);
    let ran = raconte(folder.path(), &["fmt", "bad.yack", "gone.yack", "b.intfic", "good.yack"], "");
    assert_eq!((ran.status, &*ran.stdout), (1, "Tidied: good.yack\n"));
    assert!(["bad.yack:2:1", "gone.yack", "b.intfic"].iter().all(|name| ran.stderr.contains(name)), "{}", ran.stderr);
    for (name, text) in &files[..2] {
        assert_eq!(std::fs::read_to_string(folder.path().join(name)).unwrap(), *text);
    }
}

/// Lines that are often legal, and test where code, strings and comments end.
fn odd_lines() -> impl Strategy<Value = String> {
    let starts = [
        "!",
        "! ",
        "a: $",
        "a:\"",
        "{",
        "waitwhile ",
        "waitwhile",
        "1 $",
        "-> x ",
        ":",
        "== ",
        "pause ",
        "",
        "shutup [",
    ];
    let pieces = [
        " ", " ", "\u{a0}", "x", "é", "1", ".", "\"", "\"", "\\", "\\\"", "[", " [", "]", "{", "}", "}", "\n", ";",
        "//", "#", "-", ">", "-> y", "$", "(", ")", "@1", "++", "?", ":", "=", "YACK(", "“",
    ];
    let line = (select(starts.to_vec()), prop::collection::vec(select(pieces.to_vec()), 0..7));
    prop::collection::vec(line.prop_map(|(start, rest)| [start, &rest.concat(), "\n"].concat()), 1..3)
        .prop_map(|lines| lines.concat())
}

fn ink(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && *c != '=').collect()
}

fn assert_stable(source: &str) -> [String; 2] {
    let dialog = Dialog::parse("a.yack", source).unwrap();
    let (printed, tidied) = (dialog.to_string(), tidy("a.yack", source).unwrap());
    let again = Dialog::parse("a.yack", &printed).unwrap();
    assert_eq!(again, dialog);
    assert_eq!(again.to_string(), printed);
    assert_eq!(tidy("a.yack", &tidied).unwrap(), tidied);
    assert_eq!(ink(&tidied), ink(source));
    [printed, tidied]
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn printing_and_tidying_change_no_playthrough(source in conversation(), picks: [usize; 6]) {
        for rewritten in assert_stable(&source) {
            prop_assert_eq!(events(&rewritten, &picks, false), events(&source, &picks, false));
        }
    }
}

proptest! {
    #![proptest_config(seeded(4000))]

    #[test]
    fn odd_lines_are_refused_or_printed_faithfully(source in odd_lines()) {
        let parses = Dialog::parse("a.yack", &source).is_ok();
        prop_assert_eq!(Story::from_sources([("a.yack", &*source)]).is_ok(), parses && !source.trim().is_empty());
        if parses {
            assert_stable(&source);
        }
    }
}

#[test]
fn a_block_that_was_tidied_is_the_same_statement() {
    let source = ":start\nif [x]\n{\n\ta = 1  \n}\nendif\n";
    let tidied = tidy("a.yack", source).unwrap();
    assert_eq!(tidied, ":start\nif [x]\n    {\n    \ta = 1\n    }\nendif\n");
    assert!(Dialog::parse("a.yack", &tidied).unwrap() == Dialog::parse("a.yack", source).unwrap());
}
