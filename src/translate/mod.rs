//! Lists a story's words, and puts a translation in their place. Ids, and so saves, stay those of the original.

mod catalogue;
mod language;
mod likeness;
mod merge;
mod pairing;
mod placeholders;
mod speakers;
mod strings;
pub(crate) mod voices;

use self::catalogue::{Entry, WARNING, is_a_hosts};
pub use self::merge::{HostText, Merged};
use self::pairing::{Known, Pairing};
use self::placeholders::{Original, Part};
use self::strings::Slot;
pub use self::strings::{Role, Translatable};
pub use self::voices::VoiceIds;
use crate::source::{Diagnostic, Fault, Faults};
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
        let header = file.headers.iter().find(|header| header.key.eq_ignore_ascii_case("Language"));
        story.language = header.and_then(|header| language::tag(&header.value));
        translate_lines(story, &lines, &mut faults);
        keep_host_words(story, &hosts, &mut faults);
    }
    faults.into_diagnostics(&source.into())
}

fn translate_lines(story: &mut Compiled, entries: &[&Entry], faults: &mut Faults) {
    // Keys are made from the lines' texts, so they must be there before any text changes.
    story.keys();
    let texts = strings::to_translate(story);
    let today: Vec<_> = texts.iter().map(|uses| Known::today(&uses[0].id, &uses[0].text)).collect();
    let earlier: Vec<_> = (entries.iter())
        .map(|entry| Known::earlier(&entry.id, &entry.original, entry.translation.as_deref().unwrap_or(""), false))
        .collect();
    let origins = Pairing::of_equals(&today, &earlier).origins;
    let any_fits = origins.iter().any(Option::is_some);
    for (uses, origin) in texts.iter().zip(origins) {
        let Some(entry) = origin.filter(|origin| origin.is_sure).map(|origin| entries[origin.index]) else { continue };
        for string in uses {
            match (string.slot, &entry.translation) {
                (_, None) => {}
                (Slot::Line(line), Some(_)) => translate_line(story, line, entry, faults),
                (Slot::Keywords(choice), Some(more)) => {
                    let more = more.replace(['，', '、', '،'], ",");
                    story.choices[choice].keywords = story.keep(&[&more, &story[story[choice].keywords]].join(","));
                }
            }
        }
    }
    if let Some(first) = entries.first().filter(|_| !any_fits) {
        let fault = Fault::warning(first.span, "None of this file's entries is for a text of this story.");
        faults.push(fault.hint("Is it another story's? If not, merge it with `raconte strings`.").code(WARNING));
    }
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
            match entry.id.strip_prefix(speakers::SPEAKER) {
                Some(speaker) => story.speaker_names.insert(speaker.to_owned(), translation.clone()),
                None => story.host_words.insert(entry.id.clone(), translation.clone()),
            };
        }
    }
}
