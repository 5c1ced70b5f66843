//! Lists a story's words, and puts a translation in their place. Ids, and so saves, stay those of the original.

mod catalogue;
mod merge;
mod placeholders;
mod strings;

use std::sync::Arc;

use ferrocat_po::PoFile;
use foldhash::{HashMap, HashSet};

use self::catalogue::{Entry, WARNING, is_a_hosts};
pub use self::merge::{HostText, Merged};
use self::placeholders::{Original, Part};
use self::strings::Slot;
pub use self::strings::{Role, Translatable};
use crate::source::names::nfc;
use crate::source::{Diagnostic, Fault, Faults, Sources};
use crate::story::{Compiled, LineId, Piece, Story, Template, Text};

impl Story {
    /// The language of the story's [translation](crate::Compiler::translation), as a tag such as `fr` or `pt-BR`.
    /// It is `None` for the original, and for a file whose header names no language.
    pub fn language(&self) -> Option<&str> {
        self.compiled.language.as_deref()
    }

    /// The translation of some words of the host's own, by the `msgctxt` of their entry, such as `menu:quit`.
    /// It has the same `{placeholders}` as the entry's `msgid`. Such an id has a `:` and no `#`, unlike a line's.
    pub fn host_words(&self, id: &str) -> Option<&str> {
        self.compiled.host_words.get(id).map(String::as_str)
    }
}

/// Translates the story by the text of a PO file, and gives the file's faults. With an error, nothing is translated.
pub(crate) fn apply(story: &mut Compiled, name: &str, po_text: &str) -> Vec<Diagnostic> {
    let (source, mut faults) = catalogue::decode(name, po_text);
    if let Some((file, entries)) = catalogue::read(&source, &mut faults) {
        let (hosts, lines): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| is_a_hosts(&entry.id));
        story.language = language(&file);
        translate_lines(story, &lines, &mut faults);
        keep_host_words(story, &hosts, &mut faults);
    }
    faults.into_diagnostics(&Sources(vec![Arc::new(source)]))
}

/// Gettext writes `pt_BR` and `sr@latin`.
fn language(file: &PoFile) -> Option<String> {
    let header = file.headers.iter().find(|header| header.key.eq_ignore_ascii_case("Language"))?;
    let tag = header.value.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next()?;
    (!tag.is_empty()).then(|| tag.replace('_', "-"))
}

fn translate_lines(story: &mut Compiled, entries: &[&Entry], faults: &mut Faults) {
    // Keys are made from the lines' texts, so they must be there before any text changes.
    story.keys();
    let slots: Vec<_> = strings::slots(story).filter(|string| string.role != Role::Untranslated).collect();
    let wanted: HashSet<_> = slots.iter().map(|string| (&*string.id, nfc(&string.text))).collect();
    let (mut own, mut moved) = (HashMap::default(), HashMap::default());
    for &entry in entries {
        let key = (&*entry.id, (&*entry.original).into());
        if wanted.contains(&key) {
            own.insert(key, entry);
        } else if entry.translation.is_some() {
            for kin in kinships(&entry.id) {
                moved.entry((kin, key.1.clone())).or_insert(entry);
            }
        }
    }
    let mut any_fits = false;
    for string in &slots {
        let text = nfc(&string.text);
        let after_a_move = || kinships(&string.id).into_iter().find_map(|kin| moved.get(&(kin, text.clone())));
        let Some(entry) = own.get(&(&*string.id, text.clone())).or_else(after_a_move) else { continue };
        any_fits = true;
        match (string.slot, &entry.translation) {
            (_, None) => {}
            (Slot::Line(line), Some(_)) => translate_line(story, line, entry, faults),
            (Slot::Keywords(choice), Some(more)) => {
                let more = more.replace(['，', '、', '،'], ",");
                story.choices[choice].keywords = story.keep(&[&more, &story[story[choice].keywords]].join(","));
            }
        }
    }
    if let Some(first) = entries.first().filter(|_| !any_fits) {
        let fault = Fault::warning(first.span, "None of this file's entries is for a text of this story.");
        faults.push(fault.hint("Is it another story's? If not, merge it with `raconte strings`.").code(WARNING));
    }
}

/// What an id still shares with the one that its line had before a move: the hash of speaker and text, or else only
/// that both are lines or both are keywords.
fn kinships(id: &str) -> [&str; 2] {
    if id.ends_with(strings::KEYWORDS) {
        return [strings::KEYWORDS; 2];
    }
    [id.rsplit(':').next().and_then(|hash| hash.split('.').next()).unwrap_or(id), ""]
}

fn translate_line(story: &mut Compiled, line: LineId, entry: &Entry, faults: &mut Faults) {
    let outline = story.outline(story[line].text).into_owned();
    let Some(parts) = Original::of_line(story, line).fit(entry, faults) else { return };
    // The line breaks around a text are no part of its entry.
    let before = &outline[..outline.len() - outline.trim_start_matches('\n').len()];
    let after = &outline[outline.trim_end_matches('\n').len()..];
    let parts = [Part::Words(before)].into_iter().chain(parts).chain([Part::Words(after)]);
    story.lines[line].text = match story[line].text {
        Text::Constant(_) => Text::Constant(story.keep(&parts.map(Part::words).collect::<String>())),
        Text::Computed(template) => {
            let Template { pieces, wording } = story[template].clone();
            let own = story.language.as_deref().and_then(|language| story[wording].in_language(language));
            let wording = own.map_or(wording, |own| story.wordings.push(own));
            let piece = |part| match part {
                Part::Words(words) => Piece::Words(story.keep(words)),
                Part::Placeholder(index) => pieces[index],
            };
            let pieces = parts.map(piece).collect();
            Text::Computed(story.templates.push(Template { pieces, wording }))
        }
    };
}

fn keep_host_words(story: &mut Compiled, entries: &[&Entry], faults: &mut Faults) {
    for entry in entries {
        if let Some(translation) = &entry.translation
            && Original::of_host(&entry.original).fit(entry, faults).is_some()
        {
            story.host_words.insert(entry.id.clone(), translation.clone());
        }
    }
}
