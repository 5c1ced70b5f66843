//! Places one floor's rooms on a grid, with straight lines between neighbours.

use foldhash::HashMap;

use super::plan::Plan;
use super::{Card, Label, Pair, Panel, Point, Wire};
use crate::map::{Kind, Link, Map};

const LEAST_GAP: f32 = 38.0;
/// What a line needs beside its words.
const AROUND_WORDS: f32 = 34.0;
/// Between two lines that join the same rooms.
const SIDE_STEP: f32 = 12.0;
/// By row and then column, as seen from the middle.
const COMPASS: [[(&str, &str); 3]; 3] = [
    [("northwest", "↖"), ("north", "↑"), ("northeast", "↗")],
    [("west", "←"), ("", ""), ("east", "→")],
    [("southwest", "↙"), ("south", "↓"), ("southeast", "↘")],
];

pub(super) fn place(map: &Map, plan: &Plan, mut cards: Vec<Card>, pairs: &[Pair]) -> Panel {
    let bearing = |from: usize, to: usize| {
        let [column, row] = [0, 1].map(|axis| plan.cell[to][axis] + 1 - plan.cell[from][axis]);
        COMPASS[row][column]
    };
    // A line's direction says "north" well enough.
    let is_worth_saying = |link: &Link| link.kind == Kind::Fatal || link.words != [bearing(link.from, link.to).0];
    let label = |&pair: &Pair| {
        let Link { from, to, .. } = map.links[pair.link];
        Label::of(map, pair, [bearing(from, to).1, bearing(to, from).1], is_worth_saying)
    };
    let labels: Vec<Label> = pairs.iter().map(label).collect();

    let size = [0, 1].map(|axis| {
        let count = cards.iter().map(|card| plan.cell[card.node][axis] + 1).max().unwrap_or(0);
        let (mut extents, mut gaps) = (vec![0.0_f32; count], vec![LEAST_GAP; count]);
        for card in &cards {
            let extent = &mut extents[plan.cell[card.node][axis]];
            *extent = extent.max(card.size[axis]);
        }
        for (pair, label) in pairs.iter().zip(&labels) {
            let [from, to] = [map.links[pair.link].from, map.links[pair.link].to].map(|node| plan.cell[node][axis]);
            if from != to {
                gaps[from.min(to)] = gaps[from.min(to)].max(label.size[axis] + AROUND_WORDS);
            }
        }
        let (mut centres, mut end, mut gap) = (Vec::new(), 0.0, 0.0);
        for (extent, next_gap) in extents.iter().zip(gaps) {
            centres.push(end + gap + extent / 2.0);
            (end, gap) = (end + gap + extent, next_gap);
        }
        for card in &mut cards {
            let cell = plan.cell[card.node][axis];
            (card.centre[axis], card.size[axis]) = (centres[cell], extents[cell]);
        }
        end
    });

    let mut taken = HashMap::<_, f32>::default();
    let wires = pairs.iter().zip(labels).map(|(pair, label)| {
        let link = &map.links[pair.link];
        let (from, to) = (&cards[plan.slot[link.from]], &cards[plan.slot[link.to]]);
        let earlier = taken.entry((link.from.min(link.to), link.from.max(link.to))).or_default();
        let (mut start, mut end) = (rim(from, to.centre), rim(to, from.centre));
        let side = usize::from(from.centre[1] == to.centre[1]);
        (start[side], end[side]) = (start[side] + *earlier, end[side] + *earlier);
        *earlier += SIDE_STEP;
        let label_centre = [0, 1].map(|axis| (start[axis] + end[axis]) / 2.0);
        let path = vec![start, label_centre, label_centre, end];
        Wire { link: pair.link, is_two_way: pair.back.is_some(), path, label, label_centre }
    });
    let wires = wires.collect();
    Panel { size, cards, wires, ..Panel::default() }
}

/// The middle of the side, or the corner, that faces the point.
fn rim(card: &Card, towards: Point) -> Point {
    [0, 1].map(|axis| {
        let half = card.size[axis] / 2.0;
        card.centre[axis] + (towards[axis] - card.centre[axis]).clamp(-half, half)
    })
}
