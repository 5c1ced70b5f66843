//! The names that may be typed at the cursor.
//!
//! To learn what belongs there, a made-up word is put at the cursor and the story is compiled: the word comes out as
//! a link, as a variable, or as neither. A half-typed line is tried with each ending that its format may need.

use std::collections::BTreeSet;

use super::occurrence::{Role, without_file};
use super::{Analysis, Document, Kind, Position, Range};
use crate::formats::is_story_file;
use crate::source::names::is_name_char;
use crate::source::{FileId, Files, Folder, Severity, Span};
use crate::story::{Compiled, Link, Note, Scope, Unit};

const PROBE: &str = "zqx";

#[derive(Debug, Default)]
pub struct Completions {
    /// What is typed so far, which a name replaces.
    pub range: Range,
    pub names: BTreeSet<(String, Kind)>,
}

impl Document {
    pub fn completions(&self, position: Position) -> Completions {
        let cursor = self.ruler().offset(position);
        let mut found = [self.probed(cursor), self.first_words(cursor)].into_iter().flatten();
        let (start, mut names) = found.next().unwrap_or((cursor, Vec::new()));
        // A line may go on with a list, or start something new.
        names.extend(found.filter(|words| words.0 == start).flat_map(|words| words.1));
        let names = names.into_iter().filter(|(name, _)| !name.is_empty() && !name.contains(PROBE)).collect();
        Completions { range: self.ruler().range(Span { file: self.file, start, end: cursor }), names }
    }

    /// Where the name starts, and what it may be.
    fn probed(&self, cursor: u32) -> Option<(u32, Vec<(String, Kind)>)> {
        let (source, line) = (self.source(), self.source().line_at(cursor).0);
        let (before, after) = source.text.split_at(cursor as usize);
        let (rest, later) = after.split_at(after.find('\n').unwrap_or(after.len()));
        let at_the_end = self.editing().endings.iter().map(|&ending| [rest, ending]);
        let at_the_cursor = self.editing().endings.iter().map(|&ending| [ending, rest]).filter(|_| !rest.is_empty());
        for (attempt, [first, second]) in [[rest, ""]].into_iter().chain(at_the_end).chain(at_the_cursor).enumerate() {
            let probed = self.analysis.with([(self.file, [before, PROBE, first, second, later].concat())])?;
            let file = *probed.files.get(&self.analysis.path(self.file))?;
            if let found @ Some(_) = self.names_for(&probed, file, cursor) {
                return found;
            }
            // A tag or a bracket that is left open may be reported further down.
            let is_sound = !probed.story.warnings.iter().any(|fault| {
                let place = fault.place.as_ref().filter(|place| place.file == source.name);
                place.is_some_and(|at| at.line == line || (at.line > line && fault.severity == Severity::Error))
            });
            if attempt == 0 && is_sound {
                break;
            }
        }
        None
    }

    fn names_for(&self, probed: &Analysis, file: FileId, cursor: u32) -> Option<(u32, Vec<(String, Kind)>)> {
        let story = &*probed.story;
        let holds = |span: Span| span.file == file && (span.start..span.end).contains(&cursor);
        if let Some(link) = story.links.0.iter().find(|link| holds(link.span)) {
            let name = without_file(story, link);
            if !holds(name) {
                return Some((link.span.start, self.files_beside()));
            }
            let mut names = targets(story, link, story.sources.text(name));
            if link.file.is_none() && self.editing().links_to_files_plainly {
                names.extend(self.files_beside());
            }
            return Some((name.start, names));
        }
        let mut notes = story.notes.iter().flatten();
        if let Some((span, _)) = notes.find(|&&(span, note)| note == Note::UnknownBlock && holds(span)) {
            // An imported file belongs to the last unit that was begun before it was read.
            let unit = story.units.iter().rfind(|unit| unit.file <= file)?;
            return Some((span.start, labels(unit).map(|name| (name.to_owned(), Kind::Label)).collect()));
        }
        let variable = probed.occurrences().iter().find(|it| holds(it.name) && it.role != Role::Defines)?;
        let known = story.variables.0.iter().filter(|variable| variable.scope == Scope::Story);
        Some((variable.name.start, known.map(|known| (known.name.to_string(), Kind::Variable)).collect()))
    }

    fn files_beside(&self) -> Vec<(String, Kind)> {
        let own = &self.source().name;
        let others = Folder::new(&self.analysis.folder).siblings(own).into_iter();
        let stories = others.filter(|name| name != own && is_story_file(name));
        stories.filter_map(|name| Some((name.rsplit('/').next()?.to_owned(), Kind::File))).collect()
    }

    /// At the start of a line: the speakers and keywords that start the file's other lines.
    fn first_words(&self, cursor: u32) -> Option<(u32, Vec<(String, Kind)>)> {
        let source = self.source();
        let typed = source.text[source.line_at(cursor).1..cursor as usize].trim_start();
        let start = typed.chars().all(is_name_char).then(|| source.span(typed).start)?;
        let words = self.marks().into_iter().filter_map(|(span, kind)| {
            let word = self.analysis.story.sources.text(span);
            let is_word = matches!(kind, Kind::Keyword | Kind::Speaker) && word.starts_with(is_name_char);
            (is_word && span.start != start).then(|| (word.to_owned(), kind))
        });
        Some((start, words.collect()))
    }
}

fn labels(unit: &Unit) -> impl Iterator<Item = &str> {
    unit.names.keys().map(|name| &**name)
}

/// The names that the link could have, in the file that it leads to.
fn targets(story: &Compiled, link: &Link, written: &str) -> Vec<(String, Kind)> {
    let unit = link.file.as_deref().map_or(story.unit(link.from), |file| story.unit_named(file));
    // What the format has put before the written name, as the scene of a narrative.
    let scope = story[link.name].strip_suffix(written).unwrap_or_default();
    let names = unit.into_iter().flat_map(labels).filter(|name| scope.is_empty() || name.contains('/'));
    names.map(|name| (name.strip_prefix(scope).unwrap_or(name).to_owned(), Kind::Label)).collect()
}
