//! A story's PO file: its header, and an entry for each text of the story, the terminal and the page.

use std::collections::BTreeMap;
use std::path::Path;

use ferrocat_po::{Header, PoFile, PoItem, SerializeOptions, parse_po, stringify_po};
use foldhash::HashMap;
use raconte::{Role, Story, Translatable};

use super::counted;
use super::merge::{is_fuzzy, key, translation};
use crate::play::Words;
use crate::report::Failure;

const PAGE_WORDS: &str = include_str!("../../../../web/player/words.json");

/// Reads a file that the library has found no error in.
pub fn parse(text: &str) -> Result<PoFile, Failure> {
    // The parser skips a comment whose `#` has no space after it, and refuses `#~|`.
    let lines = text.lines().map(str::trim_start).filter(|line| !line.starts_with("#~|")).map(|line| {
        match line.strip_prefix('#').filter(|rest| !rest.starts_with([' ', '.', ':', ',', '|', '~'])) {
            Some(comment) => format!("# {comment}\n"),
            None => format!("{line}\n"),
        }
    });
    parse_po(&lines.collect::<String>()).map_err(|error| {
        Failure::new(format!("I can't read the translation: {error}."), "`msgfmt --check` may say more.")
    })
}

/// Texts are not folded, so that a reworded one changes one line of the file.
pub fn print(file: &PoFile) -> String {
    let options = SerializeOptions::default().with_fold_length(0).with_compact_multiline(false);
    // Gettext's own tools do not mark an obsolete entry's comments as obsolete, and editors expect that.
    stringify_po(file, &options).replace("\n#~ #", "\n#")
}

/// Adds the fields that gettext asks for. Those that are there stay as they are, but for the encoding.
pub fn complete_header(file: &mut PoFile, story: &Story, path: &Path) {
    let fields = [
        ("Project-Id-Version", story.sources().next().map_or("", |(name, _)| name)),
        ("PO-Revision-Date", ""),
        ("Last-Translator", ""),
        ("Language-Team", ""),
        ("Language", &language_in(path).unwrap_or_default()),
        ("MIME-Version", "1.0"),
        ("Content-Type", "text/plain; charset=UTF-8"),
        ("Content-Transfer-Encoding", "8bit"),
    ];
    for (key, value) in fields {
        match file.headers.iter_mut().find(|header| header.key == key) {
            Some(header) if header.value.is_empty() || key == "Content-Type" => header.value = value.into(),
            Some(_) => {}
            None => file.headers.push(Header { key: key.into(), value: value.into() }),
        }
    }
}

/// `fr` for `fr.po` and `diner.fr.po`, and `pt_BR` for `pt-BR.po`.
fn language_in(path: &Path) -> Option<String> {
    let tag = path.file_stem()?.to_str()?.rsplit('.').next()?.replace('-', "_");
    let mut parts = tag.split('_');
    let is_language = |part: &str| matches!(part.len(), 2 | 3) && part.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_variant = |part: &str| matches!(part.len(), 2..=4) && part.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (path.extension()?.eq_ignore_ascii_case("po") && parts.next().is_some_and(is_language) && parts.all(is_variant))
        .then_some(tag)
}

/// Untranslated entries: the story's own words first, and those of the engine last.
pub fn entries(strings: &[Translatable]) -> Vec<PoItem> {
    let (stock, own): (Vec<_>, Vec<_>) = strings.iter().partition(|string| string.role == Role::Stock);
    let (mut entries, mut known) = (Vec::new(), HashMap::default());
    for string in own.into_iter().chain(stock).filter(|string| string.role != Role::Untranslated) {
        let fresh = entry(&string.id, &string.text, note(string));
        let index = *known.entry(key(&fresh)).or_insert(entries.len());
        entries.extend((index == entries.len()).then_some(fresh));
        entries[index].references.push(on_one_line(&format!("{}:{}", string.place.file, string.place.line)));
    }
    let in_terminal = || Some("Words of the terminal player.".to_owned());
    entries.extend(Words::english().into_iter().map(|(id, text)| entry(&id, text, in_terminal())));
    let page: BTreeMap<String, String> = serde_json::from_str(PAGE_WORDS).expect("words.json is a table of texts");
    let on_page = || Some("Words of the web page.".to_owned());
    entries.extend(page.iter().map(|(key, text)| entry(&format!("page:{key}"), text, on_page())));
    entries
}

fn entry(id: &str, text: &str, note: Option<String>) -> PoItem {
    let extracted_comments = note.into_iter().collect();
    PoItem { msgctxt: Some(id.into()), msgid: text.into(), extracted_comments, ..PoItem::default() }
}

fn note(string: &Translatable) -> Option<String> {
    let about = match string.role {
        Role::Option => "An option.",
        Role::Fragment => "A part of a longer text. Mind the spaces at its ends.",
        Role::Keywords => "What a player may type for the option above, with commas between. Yours are added to these.",
        Role::Stock => "A stock message.",
        _ => return string.speaker.as_ref().map(|speaker| format!("Speaker: {}", on_one_line(speaker))),
    };
    Some(about.to_owned())
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

/// How far the translation has come.
pub fn progress(file: &PoFile) -> String {
    let (obsolete, live): (Vec<_>, Vec<_>) = file.items.iter().partition(|entry| entry.obsolete);
    let begun = live.iter().filter(|entry| !translation(entry).is_empty());
    let (fuzzy, done): (Vec<&&PoItem>, Vec<_>) = begun.partition(|entry| is_fuzzy(entry));
    let parts = [(done.len(), "translated"), (fuzzy.len(), "fuzzy"), (obsolete.len(), "more kept as obsolete")];
    let parts = parts.iter().filter(|part| part.0 > 0).map(|(count, what)| format!(", {count} {what}"));
    counted(live.len(), "text") + &parts.collect::<String>()
}
