//! What lines are known by outside one compiled story: in saves, translations and recording scripts.

use foldhash::HashMap;

use super::{BlockId, Compiled, Id, LineId, List, ThingId};
use crate::source::names::nfc;

/// How many hashes of its text a save carries, to tell whether it is this story's.
const SAMPLE: usize = 12;
/// Shorter lines, such as "Yes.", occur in too many stories to be a sign of one.
const TELLING_LENGTH: usize = 16;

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
    pub sample: Vec<u32>,
    /// By `FILE#NAME`. There are several only where a label is defined twice.
    pub blocks: HashMap<String, Vec<BlockId>>,
    /// See [`Keys::things`].
    things: HashMap<String, Vec<ThingId>>,
    /// The marks, by their block and the hash of their group and target.
    pub marks: HashMap<(BlockId, u32), Vec<ThingId>>,
}

/// FNV-1a over the parts in NFC. Saves and translations hold its results, so it can never change.
pub(crate) fn hash(parts: &[&str]) -> u32 {
    let mix = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    parts.iter().fold(0x811c_9dc5, |hash, part| mix(nfc(part).bytes().fold(hash, mix), 0))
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

        let (mut things, mut marks) = (HashMap::<_, Vec<_>>::default(), HashMap::<_, Vec<_>>::default());
        for (id, thing) in story.things.iter() {
            let (group, name) = (story[thing.group], &story[thing.name]);
            let mut file_under = |among: Among<'_>| things.entry(among.key(group, name)).or_default().push(id);
            file_under(Among::File(&story.sources[thing.unit].name));
            if let Some(mark) = thing.mark {
                let block = story.block_path(mark.block);
                file_under(Among::Block(&block));
                file_under(Among::Ways(&block, &story[mark.leads_to]));
                marks.entry((mark.block, hash(&[group, &story[mark.leads_to]]))).or_default().push(id);
            }
        }
        Self { lines, known, sample, blocks, things, marks }
    }

    /// The things of this group with this name or these words, in order.
    pub fn things(&self, group: &str, name: &str, among: Among<'_>) -> &[ThingId] {
        self.things.get(&among.key(group, name)).map_or(&[], Vec::as_slice)
    }
}

/// Where things are sought. A block is given as `FILE#NAME`.
#[derive(Clone, Copy)]
pub(crate) enum Among<'a> {
    File(&'a str),
    Block(&'a str),
    /// A block, and where its marks lead.
    Ways(&'a str, &'a str),
}

impl Among<'_> {
    fn key(self, group: &str, name: &str) -> String {
        // No source can hold a NUL.
        let parts: &[&str] = match self {
            Among::File(file) => &[group, name, file],
            Among::Block(block) => &[group, name, "", block],
            Among::Ways(block, target) => &[group, name, "", block, target],
        };
        nfc(&parts.join("\0")).into_owned()
    }
}

impl Compiled {
    /// The writer's own id, or else `FILE#BLOCK:HASH`, with `.RANK` for a line that has equals before it.
    pub fn line_id(&self, line: LineId) -> String {
        if let Some(own) = self[line].details.as_ref().and_then(|details| details.id) {
            return self[own].to_owned();
        }
        let Key { hash, rank } = self.keys().lines.0[line.index()];
        let block = self.block_path(self.block_of_line(line));
        let id = format!("{}:{hash:08x}", nfc(&block));
        if rank == 0 { id } else { format!("{id}.{rank}") }
    }
}
