//! What lines are known by outside one compiled story: in saves, translations and recording scripts.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::hash::hash;
use super::{BlockId, Compiled, Id, Landmarks, LineId, List, Subject};
use crate::source::FileId;
use crate::source::names::nfc;

/// How many hashes of its text a save carries, to tell whether it is this story's.
const SAMPLE: usize = 12;
/// The same for each file that it names, to find one that was renamed.
const FILE_SAMPLE: usize = 6;
/// Shorter lines, such as "Yes.", occur in too many stories to be a sign of one.
pub(crate) const TELLING_LENGTH: usize = 16;

/// In the place of a group, it finds marks by the ids of their lines.
pub(crate) const BY_LINE_ID: &str = "#";

/// A line within its block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Key {
    /// Of the speaker and the text.
    pub hash: u32,
    /// How many equal lines come before it in blocks of the same name.
    pub rank: u32,
}

pub(crate) struct Keys {
    pub lines: List<LineId, Key>,
    /// The hashes of the writer's own lines, sorted.
    pub known: Vec<u32>,
    /// Those of the lines that are too short to be a sign of this story.
    pub common: Vec<u32>,
    pub sample: Vec<u32>,
    /// By `FILE#NAME`. There are several only where a label is defined twice.
    blocks: HashMap<String, Vec<BlockId>>,
    /// Only saves need these, and of the landmarks only a few.
    landmarks: List<BlockId, OnceLock<Box<Landmarks>>>,
    kept: OnceLock<HashMap<(FileId, String), Vec<Subject>>>,
    files: OnceLock<FileKeys>,
}

/// What tells a story's files apart: the hashes of their lines, and of their whole texts.
pub(crate) struct FileKeys {
    names: HashMap<String, FileId>,
    /// The file that has each hash, or `None` if several have.
    pub owners: HashMap<u32, Option<FileId>>,
    /// A few of the hashes that each file has to itself.
    pub samples: HashMap<FileId, Vec<u32>>,
}

impl Keys {
    pub(super) fn new(story: &Compiled) -> Self {
        let mut blocks = HashMap::<String, Vec<BlockId>>::default();
        for (id, _) in story.blocks.iter() {
            blocks.entry(nfc(&story.block_path(id)).into_owned()).or_default().push(id);
        }

        let mut lines: List<LineId, Key> = (story.lines.0.iter())
            .map(|line| Key { hash: hash(&[&story.outline(line.speaker), &story.written(line)]), rank: 0 })
            .collect();
        for namesakes in blocks.values() {
            let mut seen = HashMap::<u32, u32>::default();
            for (line, _) in namesakes.iter().flat_map(|&block| story.lines.within(story.lines_of(block))) {
                let count = seen.entry(lines[line].hash).or_default();
                lines[line].rank = std::mem::replace(count, *count + 1);
            }
        }

        let mut ranked = Vec::with_capacity(lines.len());
        for (id, line) in story.lines.iter().filter(|(_, line)| !line.is_stock()) {
            let text = story.written(line);
            ranked.push((text.len() < TELLING_LENGTH, lines[id].hash));
            // A small story may be one long text, and adding to that must not make it another story.
            let parts = text.lines().filter(|part| (TELLING_LENGTH..text.len()).contains(&part.len()));
            ranked.extend(parts.map(|part| (false, hash(&["", part]))));
        }
        ranked.sort_unstable();
        ranked.dedup();
        let mut known: Vec<u32> = ranked.iter().map(|&(_, hash)| hash).collect();
        let sample = known.iter().copied().take(SAMPLE).collect();
        known.sort_unstable();
        let common = ranked.iter().filter(|&&(is_short, _)| is_short).map(|&(_, hash)| hash).collect();

        let landmarks = story.blocks.iter().map(|_| OnceLock::new()).collect();
        Self { lines, known, common, sample, blocks, landmarks, kept: OnceLock::new(), files: OnceLock::new() }
    }
}

impl FileKeys {
    fn new(story: &Compiled) -> Self {
        let own_lines = story.lines.iter().filter(|(_, line)| !line.is_stock());
        let lines = own_lines.map(|(id, _)| (story.keys().lines[id].hash, story[story.block_of_line(id)].unit));
        let texts = story.units.iter().map(|unit| (hash(&[&story.sources[unit.file].text]), unit.file));
        let mut owners = HashMap::default();
        for (hash, file) in lines.chain(texts) {
            owners.entry(hash).or_insert(Some(file)).take_if(|owner| *owner != file);
        }

        let mut samples = HashMap::<FileId, Vec<u32>>::default();
        for (&hash, &owner) in &owners {
            if let Some(file) = owner {
                samples.entry(file).or_default().push(hash);
            }
        }
        for sample in samples.values_mut() {
            sample.sort_unstable();
            sample.truncate(FILE_SAMPLE);
        }
        let names = story.units.iter().map(|unit| (story.sources[unit.file].name.clone(), unit.file)).collect();
        Self { names, owners, samples }
    }
}

fn kept_key(file: FileId, group: &str, words: &str) -> (FileId, String) {
    // No source can hold a NUL.
    (file, [group, "\0", &nfc(words)].concat())
}

impl Compiled {
    /// The blocks that are called `FILE#NAME`.
    pub fn blocks_called(&self, path: &str) -> &[BlockId] {
        self.keys().blocks.get(&*nfc(path)).map_or(&[], Vec::as_slice)
    }

    pub fn landmarks(&self, block: BlockId) -> &Landmarks {
        let namesakes = self.blocks_called(&self.block_path(block));
        self.keys().landmarks[namesakes[0]].get_or_init(|| Box::new(Landmarks::new(self, namesakes)))
    }

    /// The file of this name, if it was compiled by itself. Unlike a search of the sources, this takes constant time.
    pub fn file_called(&self, name: &str) -> Option<FileId> {
        self.file_keys().names.get(name).copied()
    }

    pub fn file_keys(&self) -> &FileKeys {
        self.keys().files.get_or_init(|| FileKeys::new(self))
    }

    /// The file's things, marks and counters of this group that have this name or these words.
    pub fn kept_as(&self, file: FileId, group: &str, words: &str) -> &[Subject] {
        let kept = self.keys().kept.get_or_init(|| {
            let mut kept = HashMap::<_, Vec<_>>::default();
            for (id, thing) in self.things.iter() {
                let key = kept_key(thing.unit, self[thing.group], &self[thing.name]);
                kept.entry(key).or_default().push(Subject::Thing(id));
            }
            for (&thing, &id) in &self.mark_ids {
                kept.entry(kept_key(self[thing].unit, BY_LINE_ID, &self[id])).or_default().push(Subject::Thing(thing));
            }
            for counter in &self.counters {
                let key = kept_key(self[counter.block].unit, counter.group, &counter.words(self));
                kept.entry(key).or_default().push(Subject::Counter(counter.variable));
            }
            kept
        });
        kept.get(&kept_key(file, group, words)).map_or(&[], Vec::as_slice)
    }

    /// The writer's own id, or the one that the line has kept, or else a fresh one.
    pub fn line_id(&self, line: LineId) -> String {
        if let Some(own) = self[line].details.as_ref().and_then(|details| details.id) {
            return self[own].to_owned();
        }
        self.lasting_ids.get(&line).cloned().unwrap_or_else(|| self.fresh_line_id(line))
    }

    /// `FILE#BLOCK:HASH`, with `.RANK` for a line that has equals before it.
    pub fn fresh_line_id(&self, line: LineId) -> String {
        let Key { hash, rank } = self.keys().lines.0[line.index()];
        let block = self.block_path(self.block_of_line(line));
        let id = format!("{}:{hash:08x}", nfc(&block));
        if rank == 0 { id } else { format!("{id}.{rank}") }
    }
}
