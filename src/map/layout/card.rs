//! What is written in each box and on each line, and the room that it takes.

use super::plan::{Plan, Sort};
use super::{Pair, Point};
use crate::map::{Kind, Link, Map, Mark, text};

const CARD_PADDING: Point = [11.0, 7.0];
const NARROWEST_CARD: f32 = 56.0;
/// In ems: a note's words, and the name of the block that it points to.
const NOTE_WORDS: f32 = 13.0;
const NOTE_NAME: f32 = 16.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::map) enum Tone {
    Name,
    File,
    Mark(Mark),
    Link(Kind),
}

impl Tone {
    pub fn size(self) -> f32 {
        match self {
            Tone::Name => 14.0,
            Tone::File => 10.0,
            Tone::Mark(_) | Tone::Link(_) => 11.0,
        }
    }

    pub fn is_bold(self) -> bool {
        matches!(self, Tone::Name | Tone::Mark(_))
    }

    pub fn height(self) -> f32 {
        self.size() + 3.0
    }
}

pub(in crate::map) type Row = (Tone, String);

/// Centred rows of text.
#[derive(Default)]
pub(in crate::map) struct Label {
    pub rows: Vec<Row>,
    pub size: Point,
}

impl Label {
    pub fn new(rows: Vec<Row>) -> Self {
        let width = |(tone, words): &Row| text::width(words) * tone.size() * if tone.is_bold() { 1.1 } else { 0.96 };
        let size = [rows.iter().map(width).fold(0.0, f32::max), rows.iter().map(|(tone, _)| tone.height()).sum()];
        Self { rows, size }
    }

    /// The words on a line. If it leads both ways, an arrow tells each way's words from the other's.
    pub(super) fn of(map: &Map, pair: Pair, arrows: [&str; 2], is_worth_saying: impl Fn(&Link) -> bool) -> Self {
        let links = [Some(pair.link), pair.back].into_iter().zip(arrows);
        let rows = links.filter_map(|(link, arrow)| Some((&map.links[link?], arrow))).flat_map(|(link, arrow)| {
            let words = if is_worth_saying(link) { link.caption() } else { String::new() };
            let words = if pair.back.is_some() && !words.is_empty() { format!("{arrow} {words}") } else { words };
            let is_bare_sign = link.words.is_empty();
            let lines = if is_bare_sign { Vec::new() } else { text::wrap(&words, text::CAPTION) };
            lines.into_iter().map(|line| (Tone::Link(link.kind), line))
        });
        Self::new(rows.collect())
    }
}

/// A node's box.
pub(in crate::map) struct Card {
    pub node: usize,
    pub label: Label,
    pub size: Point,
    pub centre: Point,
}

impl Card {
    pub fn new(node: usize, rows: Vec<Row>) -> Self {
        let label = Label::new(rows);
        let size = [0, 1].map(|axis| label.size[axis] + 2.0 * CARD_PADDING[axis]);
        Self { node, label, size: [size[0].max(NARROWEST_CARD), size[1]], centre: [0.0; 2] }
    }
}

pub(super) fn cards(map: &Map, plan: &Plan) -> Vec<Card> {
    let count = map.nodes.len();
    let (mut leaving, mut arriving, mut has_wire) =
        (vec![Vec::new(); count], vec![Vec::new(); count], vec![false; count]);
    for (link, &is_drawn) in map.links.iter().zip(&plan.is_drawn) {
        if is_drawn {
            has_wire[link.to] = true;
        } else {
            leaving[link.from].push((Tone::Link(link.kind), note(map, plan, link)));
            arriving[link.to].extend((link.from != link.to).then_some(link.from));
        }
    }
    let cards = map.nodes.iter().zip(leaving).enumerate().map(|(index, (node, notes))| {
        let mut rows = Vec::new();
        if let Some(&from) = arriving[index].first().filter(|_| !has_wire[index]) {
            let more = if arriving[index].len() > 1 { " and others" } else { "" };
            rows.push((Tone::File, format!("from {}{more}", text::shorten(&map.nodes[from].name, NOTE_NAME))));
        }
        rows.extend(text::wrap(&node.name, text::NAME).into_iter().map(|line| (Tone::Name, line)));
        if map.files.len() > 1 && plan.groups[plan.group_of[index]].sort == Sort::Layers {
            rows.push((Tone::File, text::shorten(&map.files[node.file], NOTE_NAME)));
        }
        rows.extend(node.marks.iter().map(|&mark| (Tone::Mark(mark), mark.label().to_owned())));
        rows.extend(notes);
        Card::new(index, rows)
    });
    cards.collect()
}

/// A link in words.
fn note(map: &Map, plan: &Plan, link: &Link) -> String {
    let (from, to) = (&map.nodes[link.from], &map.nodes[link.to]);
    if link.from == link.to {
        let words = if link.words.is_empty() { format!("{}again", link.kind.prefix()) } else { link.caption() };
        return format!("↺ {}", text::shorten(&words, NOTE_NAME));
    }
    let name = if from.file == to.file { &to.name } else { to.path.as_ref().unwrap_or(&to.name) };
    let is_elsewhere = plan.group_of[link.from] != plan.group_of[link.to] && from.file == to.file;
    let panel = match (to.position, &plan.groups[plan.group_of[link.to]].title) {
        (Some([.., floor]), _) if is_elsewhere => format!(" (floor {floor})"),
        (None, Some(title)) if is_elsewhere => format!(" ({title})"),
        _ => String::new(),
    };
    let caption = link.caption();
    let words = if caption == *name { String::new() } else { text::shorten(&caption, NOTE_WORDS) };
    format!("{words} → {}{panel}", text::shorten(name, NOTE_NAME)).trim_start().to_owned()
}
