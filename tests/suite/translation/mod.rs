//! Translations and recording scripts, through the library and the program.

mod files;
mod merging;
mod playing;
mod voices;

use std::collections::BTreeMap;

use raconte::{CompileError, Compiler, Story};

const DINER: &str = "\
:start
!coins = 3
sandy: \"{wave}Hello, stranger.\"
1 \"Any pie?\" -> pie [once]
2 $\"I have \" + coins + \" coins.\" -> start
3 \"Bye.\" -> exit
:pie
sandy: \"We are sold out of pie today.\" -> start
";

fn with_po(name: &str, source: &str, po_text: &str) -> Result<Story, CompileError> {
    Compiler::new(BTreeMap::from([(name, source)])).file(name).translation("fr.po", po_text).compile()
}

/// A PO file for the story, in which each of these originals has this translation.
fn po(story: &Story, translations: &[(&str, &str)]) -> String {
    let entries = translations.iter().map(|(original, translation)| {
        let string = story.strings().find(|string| string.text == *original);
        let id = string.unwrap_or_else(|| panic!("{original:?} is not in {:#?}", texts(story))).id;
        format!("msgctxt {id:?}\nmsgid {original:?}\nmsgstr {translation:?}\n\n")
    });
    "msgid \"\"\nmsgstr \"Language: fr_CA\\n\"\n\n".to_owned() + &entries.collect::<String>()
}

fn translated(name: &str, source: &str, translations: &[(&str, &str)]) -> Story {
    with_po(name, source, &po(&crate::support::story(name, source), translations)).unwrap()
}

fn texts(story: &Story) -> Vec<String> {
    story.strings().map(|string| string.text).collect()
}

/// The PO file with these translations written into its empty entries.
fn filled(po_text: &str, translations: &[(&str, &str)]) -> String {
    translations.iter().fold(po_text.to_owned(), |text, (original, translation)| {
        let empty = format!("msgid {original:?}\nmsgstr \"\"");
        assert!(text.contains(&empty), "no empty entry for {original:?} in {text}");
        text.replacen(&empty, &format!("msgid {original:?}\nmsgstr {translation:?}"), 1)
    })
}
