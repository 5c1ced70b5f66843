//! Files as people save them play as clean ones do, or get a message that names the cause.

use std::fs;
use std::path::Path;

use raconte::{Compiler, Story};

use crate::fuzz::seeds::files_in;
use crate::support::{diagnostics, folder, played, raconte, story};

/// Saves all of `tests/cases` again, transcripts too, in a folder with an awkward name, and replays it there.
fn cases_pass_when_saved(save: impl Fn(&str) -> Vec<u8>) {
    let (cases, home) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), folder(&[]));
    let name = "Mes récits d'e\u{301}té (2)";
    for path in files_in(&cases) {
        let copy = home.path().join(name).join(path.strip_prefix(&cases).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, save(&fs::read_to_string(path).unwrap())).unwrap();
    }
    let ran = raconte(home.path(), &["test", name], "");
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}

fn as_on_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn with_a_byte_order_mark_and_crlf() {
    cases_pass_when_saved(|text| as_on_windows(text).into());
}

#[test]
fn as_utf_16_in_both_byte_orders() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        cases_pass_when_saved(|text| as_on_windows(text).encode_utf16().flat_map(bytes).collect());
    }
}

#[test]
fn with_white_space_after_each_line_and_no_last_line_end() {
    // In ink, a space after a choice's words is one of them, and shows if glue follows.
    let stays = |line: &str| line.is_empty() || line.trim_start().starts_with("* ");
    let padded = |line: &str| if stays(line) { line.to_owned() } else { format!("{line} \t") };
    cases_pass_when_saved(|text| text.lines().map(padded).collect::<Vec<_>>().join("\n").into());
}

#[test]
fn with_zero_width_characters_around_each_line_and_a_last_ctrl_z() {
    cases_pass_when_saved(|text| format!("{}\x1a", text.replace('\n', "\u{200b}\n\u{feff}")).into());
}

#[test]
fn a_file_is_found_however_its_name_is_composed() {
    let (composed, decomposed) = ("été/à part.intfic", "e\u{301}te\u{301}/a\u{300} part.intfic");
    for (linked, saved) in [(composed, decomposed), (decomposed, composed), ("été/à\u{a0}part.intfic", composed)] {
        let home = folder(&[("main.intfic", &format!(":- a\n-> {linked}")), (saved, ":- b\nFound.")]);
        assert_eq!(played(&Story::open(home.path()).unwrap(), &[]), "Found.\n[end]");
    }
}

#[test]
fn a_label_is_found_however_it_is_composed() {
    for (name, source) in [
        ("s.intfic", ":- a\n-> é\n:- e\u{301}\nFound."),
        ("s.yack", "-> é\n:e\u{301}\nada: \"Found.\""),
        ("s.scenario", "-> é\ne\u{301}:\n Found."),
        (
            "s.xml",
            "<Scene name='s'><Narrative name='a'><Goto next='é'/></Narrative><Narrative name='e\u{301}'><Snippet>Found.</Snippet></Narrative></Scene>",
        ),
    ] {
        assert!(played(&story(name, source), &[]).ends_with("Found.\n[end]"), "{name}");
    }
}

#[test]
fn no_break_spaces_pass_in_an_xml_declaration_and_are_named_in_toml() {
    let scene = "<?xml version='1.0'?><Scene name='s'><Narrative name='a'><Snippet>Hi.</Snippet></Narrative></Scene>";
    assert_eq!(played(&story("s.xml", &scene.replace(' ', "\u{a0}")), &[]), "Hi.\n[end]");
    let world = ("s.tagd", "info():\nvocabulary: fr.toml\nroom(a):\ndescription: Ici.");
    assert!(diagnostics(&[world, ("fr.toml", "articles\u{a0}= [\"le\"]")]).contains("a no-break space"));
}

#[test]
fn an_invisible_character_in_a_faulty_line_is_named() {
    let link = diagnostics(&[("s.intfic", ":- a\n-> cel\u{ad}lar\n:- cellar\nDark.")]);
    assert!(link.contains("`cel<U+00AD>lar`"), "{link}");
    let syntax = diagnostics(&[("s.yack", "ada:\u{200b} \"Hello.\"")]);
    assert!(syntax.contains("invisible character, U+200B"), "{syntax}");
}

#[test]
fn a_text_table_without_tabs_is_named_as_the_cause() {
    let home = folder(&[("s.yack", "ada: \"@1\""), ("fr.csv", "id;fr\n1;Bonjour.")]);
    let story = Compiler::for_paths([home.path()]).unwrap().text_table("fr.csv").compile().unwrap();
    assert!(story.warnings().iter().any(|warning| warning.message.contains("a number, a tab and a text")));
}
