//! Decides which blocks are drawn, and puts a check's marks on them.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::links::{Target, Tracer};
use super::{Kind, Link, Map, Mark, Node};
use crate::source::{FileId, Place};
use crate::story::{Addr, BlockId, BlockKind, Compiled, Control, LinkId, List};

/// What a check has found. A block that is given as text is `FILE#NAME`.
pub(crate) struct Marks {
    pub is_complete: bool,
    pub starts: Vec<BlockId>,
    /// For each instruction, `false` only if it is proved never to run.
    pub might_run: List<Addr, bool>,
    pub with_unseen_text: HashSet<BlockId>,
    /// Each with its block, if that has a name.
    pub endings: Vec<(Place, Option<String>)>,
    /// The blocks in which a player can be stuck.
    pub trapping: Vec<String>,
    /// The blocks in which play can fail.
    pub failing: Vec<String>,
    pub points_of_no_return: Vec<Place>,
}

struct Chart<'a> {
    story: &'a Compiled,
    might_run: &'a List<Addr, bool>,
    is_entered: List<BlockId, bool>,
    map: Map,
    files: HashMap<FileId, usize>,
    nodes: HashMap<BlockId, usize>,
}

pub(crate) fn chart(story: &Compiled, marks: &Marks) -> Map {
    let Marks { starts, might_run, with_unseen_text, .. } = marks;
    let names = story.units.iter().map(|unit| story.sources[unit.file].name.clone()).collect();
    let map = Map { files: names, nodes: Vec::new(), links: Vec::new(), is_complete: marks.is_complete };
    let files = story.units.iter().enumerate().map(|(index, unit)| (unit.file, index)).collect();
    let is_entered = story.entered_blocks(might_run);
    let mut chart = Chart { story, might_run, is_entered, map, files, nodes: HashMap::default() };

    let unnamed_endings = unnamed_endings(story, marks);
    let marked = starts.iter().chain(&unnamed_endings).chain(with_unseen_text).copied();
    let wanted: HashSet<BlockId> = marked.chain(unnamed_visitors(story)).collect();
    let drawn = story.blocks.iter().filter(|(id, block)| block.kind != BlockKind::Hidden || wanted.contains(id));
    let drawn: Vec<BlockId> = drawn.map(|(id, _)| id).collect();
    drawn.iter().for_each(|&block| chart.add_block(block));

    starts.iter().for_each(|&block| chart.mark(block, Mark::Start));
    unnamed_endings.iter().for_each(|&block| chart.mark(block, Mark::Ending));
    chart.mark_findings(marks);
    chart.mark_unseen(&drawn, with_unseen_text);
    chart.add_links(&drawn, marks);
    chart.mark_commands();
    chart.map
}

/// The blocks without a name of the writer's, such as a parser game's actions, in which the story can end.
fn unnamed_endings(story: &Compiled, marks: &Marks) -> Vec<BlockId> {
    let places: HashSet<_> =
        marks.endings.iter().filter(|(_, block)| block.is_none()).map(|(place, _)| key(place)).collect();
    let hidden = story.blocks.iter().filter(|(_, block)| block.kind == BlockKind::Hidden && !places.is_empty());
    let ends_in = |&block: &BlockId| {
        let effects = || story.ops.within(story.ops_of(block)).map(|(at, _)| (at, story.effects(at)));
        !effects().any(|(_, effects)| matches!(effects.control, Control::Command(_)))
            && effects().any(|(at, effects)| {
                let may_end = effects.variable().is_some() || effects.control == Control::End;
                may_end && places.contains(&key(&story.place(story.spans[at])))
            })
    };
    hidden.map(|(id, _)| id).filter(ends_in).collect()
}

/// The unnamed blocks that pay a visit which no room can be said to pay.
fn unnamed_visitors(story: &Compiled) -> impl Iterator<Item = BlockId> {
    let is_named = |at: Addr| story[story.block_at(at)].kind != BlockKind::Hidden;
    let calls = story
        .all_effects()
        .filter_map(|(at, effects)| if let Control::Call(to) = effects.control { Some((at, to)) } else { None });
    let called = calls.filter(|&(at, _)| is_named(at)).map(|(_, to)| to).chain(story.ways.iter().map(|way| way.to));
    let called: HashSet<BlockId> = called.map(|to| story.block_at(to)).collect();
    let visits = story.all_effects().filter(|(_, effects)| matches!(effects.control, Control::Visit(_)));
    visits.map(|(at, _)| story.block_at(at)).filter(move |block| !called.contains(block))
}

fn key(place: &Place) -> (String, u32, u32) {
    (place.file.clone(), place.line, place.column)
}

impl Chart<'_> {
    fn add_block(&mut self, id: BlockId) {
        let block = &self.story[id];
        let name = &self.story[block.name];
        self.nodes.insert(id, self.map.nodes.len());
        self.map.nodes.push(Node {
            path: (block.kind != BlockKind::Hidden).then(|| self.story.block_path(id)),
            name: if name.is_empty() { "(top)" } else { name }.to_owned(),
            file: self.files[&block.unit],
            is_room: matches!(block.kind, BlockKind::Room { .. }),
            position: if let BlockKind::Room { position } = block.kind { position } else { None },
            marks: BTreeSet::new(),
        });
    }

    fn mark(&mut self, block: BlockId, mark: Mark) {
        if let Some(&node) = self.nodes.get(&block) {
            self.map.nodes[node].marks.insert(mark);
        }
    }

    fn mark_findings(&mut self, marks: &Marks) {
        let story = self.story;
        // Of two labels with one name, this is the one that play can come to.
        let blocks = self.nodes.keys().filter(|&&block| self.is_entered[block]);
        let mut blocks: Vec<BlockId> = blocks.copied().collect();
        blocks.sort_unstable();
        let by_path: HashMap<String, BlockId> = blocks.into_iter().map(|id| (story.block_path(id), id)).collect();
        let endings = marks.endings.iter().filter_map(|(_, path)| Some((path.as_ref()?, Mark::Ending)));
        let traps = marks.trapping.iter().map(|path| (path, Mark::Trap));
        let faults = marks.failing.iter().map(|path| (path, Mark::Fault));
        for (path, mark) in endings.chain(traps).chain(faults) {
            if let Some(&block) = by_path.get(path) {
                self.mark(block, mark);
            }
        }
    }

    fn mark_unseen(&mut self, drawn: &[BlockId], with_unseen_text: &HashSet<BlockId>) {
        for &block in drawn {
            if !self.is_entered[block] {
                self.mark(block, Mark::Unseen);
            } else if with_unseen_text.contains(&block) {
                self.mark(block, Mark::PartlyUnseen);
            }
        }
    }

    fn add_links(&mut self, drawn: &[BlockId], marks: &Marks) {
        let story = self.story;
        let fatal: HashSet<_> = marks.points_of_no_return.iter().map(key).collect();
        let (mut missing, mut merged) = (HashMap::default(), HashMap::default());
        for trace in Tracer::new(story, self.might_run, drawn).traces() {
            let from = self.nodes[&trace.from];
            let to = match trace.to {
                Target::Block(block) => self.nodes[&block],
                Target::Nowhere(link) => self.missing_block(link, &mut missing),
            };
            let is_fatal = |span| !fatal.is_empty() && fatal.contains(&key(&story.place(span)));
            let kind = if trace.option.is_some_and(is_fatal) { Kind::Fatal } else { trace.kind };
            let index = *merged.entry((from, to, kind)).or_insert_with(|| {
                self.map.links.push(Link { from, to, kind, words: Vec::new() });
                self.map.links.len() - 1
            });
            let words = &mut self.map.links[index].words;
            if !trace.words.is_empty() && words.last() != Some(&trace.words) {
                words.push(trace.words);
            }
        }
    }

    /// Among rooms, an unnamed block that no link leads to can only be typed.
    fn mark_commands(&mut self) {
        let linked: HashSet<usize> = self.map.links.iter().map(|link| link.to).collect();
        let worlds: HashSet<usize> = self.map.nodes.iter().filter(|node| node.is_room).map(|node| node.file).collect();
        for (index, node) in self.map.nodes.iter_mut().enumerate() {
            if node.path.is_none() && worlds.contains(&node.file) && !linked.contains(&index) {
                node.marks.insert(Mark::Command);
            }
        }
    }

    /// The node that stands for what a broken link names.
    fn missing_block(&mut self, link: LinkId, known: &mut HashMap<(usize, String), usize>) -> usize {
        let link = &self.story[link];
        let parts = link.file.as_deref().into_iter().chain([&self.story[link.name]]).filter(|part| !part.is_empty());
        let (file, name) = (self.files[&link.from], parts.collect::<Vec<_>>().join("#"));
        *known.entry((file, name.clone())).or_insert_with(|| {
            let marks = [Mark::Broken].into();
            self.map.nodes.push(Node { path: None, name, file, is_room: false, position: None, marks });
            self.map.nodes.len() - 1
        })
    }
}
