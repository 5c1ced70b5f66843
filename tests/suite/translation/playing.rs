//! What a translated story plays as.

use proptest::prelude::*;
use raconte::{Event, Playthrough, Role, Story};

use super::{DINER, po, texts, translated, with_po};
use crate::support::{played, seeded, story, turn};

const FRENCH: [(&str, &str); 3] = [
    ("Hello, stranger.", "{wave} Salut, étranger."),
    ("Any pie?", "De la tarte ?"),
    ("I have {coins} coins.", "{coins} pièces, j'ai."),
];

fn drawn(found: &[raconte::Diagnostic]) -> String {
    found.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn a_line_keeps_its_id_speaker_and_tags() {
    let first = |story: &Story| {
        let mut play = Playthrough::new(story);
        let Ok(Event::Line(line)) = play.next_event() else { panic!("no line") };
        (line.text().to_owned(), (line.id(), line.speaker().map(str::to_owned), line.tags().to_vec()))
    };
    let (original, french) = (story("d.yack", DINER), translated("d.yack", DINER, &FRENCH));
    assert_eq!(first(&french), ("Salut, étranger.".into(), first(&original).1));
    assert_eq!(first(&original).1.0, original.strings().next().unwrap().id);
    assert_eq!((original.language(), french.language()), (None, Some("fr-CA")));
    assert!(french.warnings().is_empty());
}

#[test]
fn missing_empty_fuzzy_and_obsolete_entries_fall_back() {
    let text = po(&story("d.yack", DINER), &[("Any pie?", ""), FRENCH[2], ("Bye.", "Salut.")]);
    let (before, last) = text.split_at(text.rfind("msgctxt").unwrap());
    let text =
        format!("{before}#, fuzzy\n{last}#~| msgid \"Hi.\"\n#~ msgid \"Hello, stranger.\"\n#~ msgstr \"Non.\"\n");
    let french = with_po("d.yack", DINER, &text).unwrap();
    assert_eq!(played(&french, &[]), "sandy: Hello, stranger.\n1) Any pie?\n2) 3 pièces, j'ai.\n3) Bye.");
}

#[test]
fn a_moved_line_finds_its_entry_by_its_speaker() {
    let before = story("a.yack", ":one\nann: \"Ready.\"\nbob: \"Ready.\"\n");
    let entries = before.strings().zip(["Prête.", "Prêt."]);
    let text: String =
        entries.map(|(line, to)| format!("msgctxt {:?}\nmsgid \"Ready.\"\nmsgstr {to:?}\n", line.id)).collect();
    let after = with_po("b.yack", ":two\nbob: \"Ready.\"\nann: \"Ready.\"\nann: \"Ready!\"\n", &text).unwrap();
    assert_eq!(played(&after, &[]), "bob: Prêt.\nann: Prête.\nann: Ready!\n[end]");
}

#[test]
fn a_reworded_line_with_its_own_id_falls_back() {
    let text = po(&story("a.yack", "ann: SAY(7,\"Go left.\")\n"), &[("Go left.", "À gauche.")]);
    assert_eq!(played(&with_po("a.yack", "ann: SAY(7,\"Go right.\")\n", &text).unwrap(), &[]), "ann: Go right.\n[end]");
}

#[test]
fn another_storys_translation_is_pointed_out() {
    let other = with_po("a.scenario", " Rain.\n", &po(&story("d.yack", DINER), &FRENCH)).unwrap();
    assert!(drawn(other.warnings()).contains("None of this file's entries"));
}

#[test]
fn a_save_goes_on_in_any_language() {
    let (english, french) = (story("d.yack", DINER), translated("d.yack", DINER, &FRENCH));
    for (from, to, options) in [(&english, &french, "1) 3 pièces, j'ai."), (&french, &english, "1) I have 3 coins.")] {
        let mut play = Playthrough::new(from);
        turn(&mut play);
        play.choose(0).unwrap();
        turn(&mut play);
        let mut loaded = Playthrough::new(to);
        assert_eq!(loaded.restore(&play.save()).unwrap(), [""; 0]);
        assert_eq!(turn(&mut loaded), [options, "2) Bye."]);
        assert_eq!(loaded.recap().last().unwrap().to_string().contains("étranger"), to.language().is_some());
    }
}

#[test]
fn keywords_are_added_to_the_original_ones() {
    let source = ":- a\n*- Stay. -> a\n*- Go in. -> enter, @AFFIRMATIVES -> b\n:- b\nWarm {ish}.";
    let words = [("enter, @AFFIRMATIVES", "entrer、oui"), ("Go in.", "Dedans."), ("Warm {ish}.", "Chaud {ish}.")];
    let french = translated("h.intfic", source, &words);
    for typed in ["oui", "Entrer", "dedans", "enter", "yes"] {
        assert_eq!(played(&french, &[typed]), format!("1) Stay.\n2) Dedans.\n> {typed}\nChaud {{ish}}.\n[end]"));
    }
}

#[test]
fn words_within_code_are_texts_and_other_strings_are_not() {
    let source = r#"
!fruit = "fig"
!thanks = SAY(205, "Thanks")
a: $"I want " + fruit + " and " + fruit + "."
a: $format("%s owes %.2f, 5%%", fruit, 2)
a: $fruit == "fig" ? "Sweet." : "Sour, " + fruit
a: $randomfrom("Hi", "Ho") + ", " + thanks
a: $nobody || "Nobody"
a: $1 + 2 + " is " + nobody
a: $SAY(9, "Nine")
"#;
    let original = story("a.yack", source);
    let expected =
        "a: I want fig and fig.\na: fig owes 2.00, 5%\na: Sweet.\na: Ho, Thanks\na: Nobody\na: 3 is null\na: Nine";
    assert_eq!(played(&original, &[]).replace("Hi", "Ho"), format!("{expected}\n[end]"));
    let words = [
        ("Thanks", "Merci"),
        ("I want {fruit} and {fruit.2}.", "{fruit.2}, {fruit} !"),
        ("{fruit} owes {value}, 5%", "{value} : {fruit}"),
        ("Sweet.", "Doux."),
        ("Sour, {fruit}", "Aigre, {fruit}"),
        ("Hi", "Hé"),
        ("Ho", "Hé"),
        ("{randomfrom}, {thanks}", "{thanks} {randomfrom}"),
        ("Nobody", "Personne"),
        ("{value} is {nobody}", "{value} est {nobody}"),
        ("Nine", "Neuf"),
    ];
    assert_eq!(texts(&original), words.map(|(original, _)| original));
    let own_ids: Vec<_> = original.strings().map(|string| string.id).filter(|id| !id.contains('#')).collect();
    assert_eq!(own_ids, ["205", "9"]);
    let french = "a: fig, fig !\na: 2.00 : fig\na: Doux.\na: Merci Hé\na: Personne\na: 3 est null\na: Neuf\n[end]";
    assert_eq!(played(&translated("a.yack", source, &words), &[]), french);
}

#[test]
fn a_line_marked_with_a_caret_is_not_translated() {
    let source = "a: \"^Klaatu.\"\n";
    let french = translated("a.yack", source, &[("Klaatu.", "Non.")]);
    assert_eq!(french.strings().map(|string| string.role).collect::<Vec<_>>(), [Role::Untranslated]);
    assert_eq!(played(&french, &[]), "a: Klaatu.\n[end]");
}

#[test]
fn a_wrong_placeholder_is_reported_and_its_text_falls_back() {
    let source = "!n = 1\na: $\"One \" + n\na: $\"Two \" + number\na: \"Three\"\n";
    let text = po(&story("a.yack", source), &[("One {n}", "Un"), ("Two {number}", "Deux {nombre}"), ("Three", "{x}")]);
    let hosts = "msgctxt \"menu:a\"\nmsgid \"{n} left\"\nmsgstr \"Reste {m}\"\n\nmsgctxt \"menu:b\"\nmsgid \"Quit\"\nmsgstr \"Fin\"";
    let french = with_po("a.yack", source, &(text + hosts)).unwrap();
    assert_eq!(played(&french, &[]), "a: One 1\na: Two null\na: Three\n[end]");
    assert_eq!((french.host_words("menu:a"), french.host_words("menu:b")), (None, Some("Fin")));
    insta::assert_snapshot!(drawn(french.warnings()));
}

#[test]
fn every_fault_of_a_malformed_file_is_named() {
    let text = r#"msgid "a"
msgstr "no end

msgid "b"
msgstr « b »

msgid "c"
msgstr "say "c" now"

msgid "d"
msgstrr "d"

msgid "e"
msgstr[999999999] "e"

msgid "f"

msgid "g"
msgstr "g"
msgstr "again"

msgctxt "h"
msgid ""
msgstr "h"

msgid "last"
"#;
    let twice = "msgid \"a\"\nmsgstr \"1\"\nmsgid \"a\"\nmsgstr \"2\"\n";
    let faults = [text, twice].map(|text| with_po("d.yack", DINER, text).unwrap_err().to_string());
    insta::assert_snapshot!(faults.join("\n\n"));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    let source = " Café.\n";
    let clean = po(&story("a.scenario", source), &[("Café.", "Thé.")]);
    let saved = format!("\u{feff}{}", clean.replace("Café", "Cafe\u{301}").replace('\n', " \r\n"));
    assert_eq!(played(&with_po("a.scenario", source, &saved).unwrap(), &[]), "Thé.\n[end]");
}

/// Code that mixes words with values, and with things that happen.
fn code() -> impl Strategy<Value = String> {
    let leaves = ["\"a\"", "\"b %d\"", "\" \"", "\"\"", "n", "n++", "none", "2", "0.5", "SAY(4,\"s\")", "random(1,9)"];
    prop::sample::select(leaves.to_vec()).prop_map(str::to_owned).prop_recursive(3, 16, 3, |inner| {
        let shapes = ["A + B + C", "(A) + (B + C)", "(A ? B : C)", "A || B && C", "A == B", "n * 2 + A", "TR(A)"];
        let calls = ["randomfrom(A, B)", "format(A, B)", "format(\"%s%%%.1f%\", A, B)", "SAY(5, A)"];
        let shape = prop::sample::select([&shapes[..], &calls].concat());
        (shape, [inner.clone(), inner.clone(), inner]).prop_map(|(shape, parts)| {
            let part = |c: char| "ABC".find(c).map_or(c.to_string(), |index| parts[index].clone());
            shape.replace("SAY", "say").chars().map(part).collect::<String>().replace("say", "SAY")
        })
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    /// A stored value is not searched for words, so it shows what the code gives by itself.
    #[test]
    fn finding_words_in_code_changes_nothing_that_it_gives(code in code()) {
        let unmarked = code.replace("SAY(4,", "(").replace("SAY(5,", "(").replace("TR(", "(");
        let shown = format!("!n = 1\na: $\"<\" + ({code}) + \">\"\na: $n\n");
        let stored = format!("!n = 1\n!it = \"<\" + ({unmarked}) + \">\"\na: $it\na: $n\n");
        prop_assert_eq!(played(&story("a.yack", &shown), &[]), played(&story("a.yack", &stored), &[]));
    }

    #[test]
    fn no_po_file_makes_the_compiler_panic(text in r##"((#~ ?|#~\||#, fuzzy|msgctxt |msgid |msgstr |)("[a{}\\é:"]{0,4}"?)?\n){0,8}"##) {
        if let Err(error) = with_po("d.yack", DINER, &text) {
            prop_assert!(error.diagnostics().iter().all(|fault| fault.place.as_ref().is_some_and(|at| at.file == "fr.po")));
        }
    }
}

#[test]
fn what_an_ink_function_prints_into_a_string_is_not_translated() {
    let source = "VAR by = -> held\n{\"{outer()} {by()}\" == \"cat owl\": Same.|Other.} {free()}\n\
                  == function outer\n{inner()}\n== function inner\ncat\n== function held\nowl\n== function free\ndog";
    let story = translated("s.ink", source, &[("cat", "chat"), ("owl", "hibou"), ("dog", "chien")]);
    assert_eq!(crate::support::turn(&mut raconte::Playthrough::new(&story)), ["Same. chien", "[end]"]);
}
