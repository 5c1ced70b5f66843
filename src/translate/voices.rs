//! Ids that last. A line's own id changes with its words and its block, which would lose its recording; so a file
//! beside the story keeps the id that each line had first, with enough of the line to know it again after an edit.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::pairing::{Known, Pairing, comparable};
use super::strings::{Listed, Role, slots, with_rank};
use crate::source::{Diagnostic, Fault, Faults, FileId, Files, Source};
use crate::story::{Compiled, LineId, Story};

const ENDING: &str = ".ids";
const HEADER: &str =
    "# The ids of this story's lines, which `raconte strings` keeps up to date. Keep it with the story.\n";

/// One line of the file.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Row {
    id: String,
    /// The id that the line would have had without the file, when that was last written; unless it is the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    speaker: Option<String>,
    text: String,
    /// The speaker and the words that a recording has, if they are others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<(Option<String>, String)>,
    /// The line has left the story. Its id is given to no other, and comes back with it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    gone: bool,
}

/// The ids of a story's lines, as they are to be kept beside it.
pub struct VoiceIds {
    file: String,
    rows: Vec<Row>,
}

impl Story {
    /// The file of ids, brought up to date with this story, which must not be a translation.
    pub fn voice_ids(&self) -> VoiceIds {
        let story = &*self.compiled;
        let kept = file_names(story).find_map(|name| story.sources.named(&name));
        let earlier = kept.map(|file| read(&story.sources[file], &mut Faults::default())).unwrap_or_default();
        let (today, gone) = follow(story, earlier);
        let rows = today.into_iter().map(|(_, row)| row).chain(gone).collect();
        VoiceIds { file: file_names(story).next().unwrap_or_default(), rows }
    }
}

impl VoiceIds {
    /// The file's name in the story's folder: the main file's, with `.ids` added.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The id of each line whose words or speaker have changed since it was recorded, and what it was then.
    pub fn changed(&self) -> impl Iterator<Item = (&str, String)> {
        self.rows.iter().filter(|row| !row.gone).filter_map(|row| match row.was.as_ref()? {
            (Some(speaker), text) => Some((&*row.id, format!("{speaker}: {text}"))),
            (None, text) => Some((&*row.id, text.clone())),
        })
    }

    /// Notes that every line has been recorded as it now stands.
    pub fn mark_as_recorded(&mut self) {
        self.rows.iter_mut().filter(|row| !row.gone).for_each(|row| row.was = None);
    }

    /// The file's text: a line of JSON for each id.
    pub fn text(&self) -> String {
        let rows = self.rows.iter().map(|row| serde_json::to_string(row).expect("a row is made of strings") + "\n");
        HEADER.to_owned() + &rows.collect::<String>()
    }
}

pub(crate) fn is_file_of_ids(name: &str) -> bool {
    name.ends_with(ENDING)
}

/// Today's name for the file, and then those that it had before the main file was renamed.
fn file_names(story: &Compiled) -> impl Iterator<Item = String> {
    let main = story.sources[FileId(0)].name.as_str();
    let former = story.project.renamed.iter().filter(move |(_, new)| &**new == main).map(|(old, _)| &**old);
    [main].into_iter().chain(former).filter_map(|name| crate::source::resolve("", name)).map(|name| name + ENDING)
}

/// Gives the lines their lasting ids, if the story has a file of them, even one from before the latest edits.
pub(crate) fn load(story: &mut Compiled, files: &dyn Files) -> Vec<Diagnostic> {
    let Some((bytes, name)) = file_names(story).find_map(|name| Some((files.read(&name).ok()?, name))) else {
        return Vec::new();
    };
    let id = FileId(story.sources.0.len() as u32);
    let (source, undecodable) = Source::new(id, name.clone(), files.display(&name), bytes);
    let mut faults = Faults::default();
    match undecodable {
        Some(fault) => faults.push(fault),
        None => {
            let moved = follow(story, read(&source, &mut faults)).0.into_iter().filter(|(_, row)| row.at.is_some());
            story.lasting_ids = moved.map(|(line, row)| (line, row.id)).collect();
        }
    }
    story.sources.0.push(Arc::new(source));
    faults.into_diagnostics(&story.sources)
}

fn read(source: &Source, faults: &mut Faults) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in source.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match serde_json::from_str(line) {
            Ok(row) => rows.push(row),
            Err(_) => faults.push(
                Fault::error(source.span(line), "This is no line of a file of ids.")
                    .hint("After a merge, keep the lines of both sides, and delete the marks between them."),
            ),
        }
    }
    rows
}

/// A row for each of today's lines, and the earlier rows that no line has taken over.
fn follow(story: &Compiled, earlier: Vec<Row>) -> (Vec<(LineId, Row)>, Vec<Row>) {
    let lines: Vec<_> = slots(story).filter(|string| !matches!(string.role, Role::Keywords | Role::Stock)).collect();
    let own_id = |string: &Listed| string.line(story).details.as_ref()?.id.map(|id| story[id].to_owned());
    let fresh_ids: Vec<_> = lines
        .iter()
        .map(|string| own_id(string).unwrap_or_else(|| story.fresh_line_id(string.line_id(story))))
        .collect();
    let today: Vec<_> = lines.iter().zip(&fresh_ids).map(|(string, id)| Known::today(id, &string.text)).collect();
    let known: Vec<_> = earlier
        .iter()
        .map(|row| Known::earlier(row.at.as_ref().unwrap_or(&row.id), &row.text, &row.id, row.gone))
        .collect();
    let origins = Pairing::of_equals(&today, &known).and_rewordings().origins;

    let mut given: HashSet<String> = lines.iter().filter_map(own_id).collect();
    let reserved: HashSet<&str> = earlier.iter().map(|row| &*row.id).collect();
    let mut last_ranks = HashMap::<String, usize>::default();
    let mut rows = Vec::with_capacity(lines.len());
    for ((string, fresh), origin) in lines.iter().zip(&fresh_ids).zip(origins) {
        let old = origin.map(|origin| &earlier[origin.index]);
        let mut id = fresh.clone();
        if own_id(string).is_none() {
            match old.filter(|old| !given.contains(&old.id)) {
                Some(old) => id.clone_from(&old.id),
                None => {
                    while reserved.contains(&*id) || given.contains(&id) {
                        let rank = last_ranks.entry(with_rank(fresh, 0)).or_default();
                        *rank += 1;
                        id = with_rank(fresh, *rank);
                    }
                }
            }
            given.insert(id.clone());
        }
        let (speaker, text) = (string.speaker(story), string.text.clone());
        let recorded = old
            .filter(|old| old.id == id)
            .map(|old| old.was.clone().unwrap_or((old.speaker.clone(), old.text.clone())));
        let was = recorded.filter(|(by, words)| *by != speaker || comparable(words) != comparable(&text));
        let at = Some(fresh.clone()).filter(|fresh| *fresh != id);
        rows.push((string.line_id(story), Row { id, at, speaker, text, was, gone: false }));
    }
    let gone = earlier.iter().filter(|row| given.insert(row.id.clone())).map(|row| Row { gone: true, ..row.clone() });
    (rows, gone.collect())
}
