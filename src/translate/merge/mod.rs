//! Writes a story's PO file: its header, and an entry for each text of the story and of its host.

mod heirs;

use std::collections::BTreeSet;
use std::path::Path;

use ferrocat_po::{Header, PoFile, PoItem, SerializeOptions, stringify_po};

use super::catalogue::{self, is_fuzzy, translation};
use super::language;
use super::speakers::SPEAKER;
use super::strings::{Listed, Role, to_translate};
use crate::source::{Diagnostic, Fault, FileId};
use crate::story::{Compiled, Story, Text};

const PROJECT: &str = "Project-Id-Version";
/// In bytes. Braces nest, and each level would quote all those within it.
const LONGEST_QUOTE: usize = 200;
const SPEAKERS_NOTE: &str = "Words of the cast: a speaker's name, as players see it.";

/// Words of a host's own that are translated with the story, and that [`Story::host_words`] then gives.
#[derive(Clone, Debug)]
pub struct HostText {
    /// It has a `:` and no `#`, as in `menu:quit`.
    pub id: String,
    /// The original.
    pub text: String,
    /// For the translator.
    pub note: String,
}

/// A PO file for a story as it is today, and how far its translation has come.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merged {
    /// The file's text.
    pub text: String,
    /// How many texts there are to translate.
    pub texts: usize,
    /// How many of those are done.
    pub translated: usize,
    /// How many have a translation that must be checked.
    pub fuzzy: usize,
    /// How many entries are kept for texts that are gone.
    pub obsolete: usize,
}

impl Story {
    /// What `raconte strings` writes to the PO file of this name, which so far holds `po_text`, or nothing.
    /// None of the translator's work is lost, so a file that cannot be read in full, or is another story's, is refused.
    pub fn merge_translation(&self, name: &str, po_text: &str, hosts: &[HostText]) -> Result<Merged, Vec<Diagnostic>> {
        let (source, mut faults) = catalogue::decode(name, po_text);
        let Some((mut file, earlier)) = catalogue::read(&source, &mut faults) else {
            return Err(faults.into_diagnostics(&source.into()));
        };
        let main = &self.compiled.sources[FileId(0)].name;
        let names_this_story = file.headers.iter().any(|header| header.key == PROJECT && header.value == *main);
        complete_header(&mut file, &self.compiled, Path::new(name));
        let hosts = hosts.iter().map(|HostText { id, text, note }| entry(id, text, Some(note.clone())));
        let any_fits;
        (file.items, any_fits) = heirs::merge(entries(&self.compiled).into_iter().chain(hosts).collect(), file.items);
        if let Some(first) = earlier.first().filter(|_| !any_fits && !names_this_story) {
            let hint =
                format!("Choose another name. If it is this story's after all, set its `{PROJECT}` to `{main}`.");
            let fault = Fault::error(first.span, "This file translates something else, so I won't merge into it.");
            faults.push(fault.hint(hint).code(catalogue::ERROR));
            return Err(faults.into_diagnostics(&source.into()));
        }

        let live = || file.items.iter().filter(|entry| !entry.obsolete);
        let begun = || live().filter(|entry| !translation(entry).is_empty());
        let (texts, fuzzy) = (live().count(), begun().filter(|entry| is_fuzzy(entry)).count());
        let (translated, obsolete) = (begun().count() - fuzzy, file.items.len() - texts);
        Ok(Merged { text: print(&file), texts, translated, fuzzy, obsolete })
    }
}

/// Texts are not folded, so that a reworded one changes one line of the file.
fn print(file: &PoFile) -> String {
    let options = SerializeOptions::default().with_fold_length(0).with_compact_multiline(false);
    // Gettext's own tools do not mark an obsolete entry's comments as obsolete, and editors expect that.
    stringify_po(file, &options).replace("\n#~ #", "\n#")
}

/// Adds the fields that gettext asks for. Those that are there stay as they are, but for the encoding.
fn complete_header(file: &mut PoFile, story: &Compiled, path: &Path) {
    let fields = [
        (PROJECT, story.sources[FileId(0)].name.as_str()),
        ("PO-Revision-Date", ""),
        ("Last-Translator", ""),
        ("Language-Team", ""),
        ("Language", &language::in_file_name(path).unwrap_or_default()),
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

/// Untranslated, and with places named from the story's folder, so that the file is the same wherever it is written from.
fn entries(story: &Compiled) -> Vec<PoItem> {
    let place = |string: &Listed| {
        let span = string.line(story).span;
        let source = &story.sources[span.file];
        on_one_line(&format!("{}:{}", source.name, source.line_at(span.start).0))
    };
    let texts = to_translate(story);
    let each = texts.iter().map(|uses| PoItem {
        references: uses.iter().map(place).collect(),
        ..entry(&uses[0].id, &uses[0].text, note(story, &uses[0]).into_iter().chain(placeholders(story, &uses[0])))
    });
    let mut speakers = BTreeSet::new();
    for string in texts.iter().flatten() {
        speakers.extend(string.said_by.iter().map(String::as_str));
        if let Text::Constant(name) = string.line(story).speaker {
            speakers.insert(&story[name]);
        }
    }
    let names = speakers.into_iter().filter(|name| !name.is_empty());
    each.chain(names.map(|name| entry(&[SPEAKER, name].concat(), name, Some(SPEAKERS_NOTE.to_owned())))).collect()
}

fn entry(id: &str, text: &str, notes: impl IntoIterator<Item = String>) -> PoItem {
    let extracted_comments = notes.into_iter().collect();
    PoItem { msgctxt: Some(id.into()), msgid: text.into(), extracted_comments, ..PoItem::default() }
}

fn note(story: &Compiled, string: &Listed) -> Option<String> {
    let about = match string.role {
        Role::Option => "An option.",
        Role::Fragment => "A part of a longer text. Mind the spaces at its ends.",
        Role::Keywords => "What a player may type for the option above, with commas between. Yours are added to these.",
        Role::Stock => "A stock message.",
        Role::Line | Role::Untranslated => {
            return string.speaker(story).map(|speaker| format!("Speaker: {}", on_one_line(&speaker)));
        }
    };
    Some(about.to_owned())
}

/// What each stands for, where its name does not say.
fn placeholders(story: &Compiled, string: &Listed) -> Vec<String> {
    let Text::Computed(template) = string.line(story).text else { return Vec::new() };
    let later = &story.placeholders[story.placeholders.partition_point(|entry| entry.0 < template)..];
    let notes = later.iter().take_while(|entry| entry.0 == template).map(|&(_, name, written)| {
        let (start, rest) = story[written].split_at(story[written].floor_char_boundary(LONGEST_QUOTE));
        format!("{{{}}} stands for {}{}", &story[name], on_one_line(start), if rest.is_empty() { "" } else { "…" })
    });
    notes.collect()
}

fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}
