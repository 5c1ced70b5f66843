//! Places linked blocks in layers, after Sugiyama. Between each two layers of boxes lies one of the links' words,
//! and a link holds a place in each layer that it passes, so that it runs through no box and no words.

use super::plan::Plan;
use super::{Card, Label, Pair, Panel, Point, Wire};
use crate::map::Map;

/// With more boxes than this in a layer, the layers run from left to right, since text is wider than it is high.
const BROADEST_LAYER: usize = 12;
const ORDERING_SWEEPS: usize = 12;
const BALANCING_SWEEPS: usize = 24;
const BOX_MARGIN: f32 = 11.0;
const WIRE_MARGIN: f32 = 7.0;
const LEAST_GAP: f32 = 17.0;
const MOST_GAP: f32 = 110.0;
/// No line meets a box this near its corner.
const CORNER: f32 = 10.0;
/// Between two lines at a box's side, if it has the room.
const PORT_STEP: f32 = 16.0;

/// A box, or a link's place in a layer.
#[derive(Default)]
struct Item {
    layer: usize,
    breadth: f32,
    depth: f32,
    is_box: bool,
    /// Its neighbours in the layer before, and in the one after.
    neighbours: [Vec<usize>; 2],
    /// Across the layer: first its number, and then its centre.
    at: f32,
}

struct Layers {
    items: Vec<Item>,
    rows: Vec<Vec<usize>>,
}

pub(super) fn place(map: &Map, plan: &Plan, mut cards: Vec<Card>, pairs: &[Pair]) -> Panel {
    let layer = |node: usize| 2 * plan.cell[node][1];
    let mut counts = vec![0; cards.iter().map(|card| layer(card.node) + 1).max().unwrap_or(0)];
    cards.iter().for_each(|card| counts[layer(card.node)] += 1);
    let is_sideways = counts.iter().any(|&count| count > BROADEST_LAYER);
    let turned = |[a, b]: Point| if is_sideways { [b, a] } else { [a, b] };

    let mut layers = Layers { items: Vec::new(), rows: vec![Vec::new(); counts.len()] };
    cards.iter().for_each(|card| _ = layers.add(layer(card.node), turned(card.size), true));
    let mut chains = Vec::new();
    for &pair in pairs {
        let link = &map.links[pair.link];
        let leads_back = layer(link.from) > layer(link.to);
        let (mut ends, mut arrows) = ([link.from, link.to], if is_sideways { ["→", "←"] } else { ["↓", "↑"] });
        if leads_back {
            ends.reverse();
            arrows.reverse();
        }
        let label = Label::of(map, pair, arrows, |_| true);
        // An option's words stand next to the block that offers it.
        let labelled = if leads_back { layer(link.from) - 1 } else { layer(link.from) + 1 };
        let mut chain = vec![plan.slot[ends[0]]];
        for between in layer(ends[0]) + 1..layer(ends[1]) {
            chain.push(layers.add(between, if between == labelled { turned(label.size) } else { [0.0; 2] }, false));
        }
        chain.push(plan.slot[ends[1]]);
        for step in chain.windows(2) {
            layers.items[step[0]].neighbours[1].push(step[1]);
            layers.items[step[1]].neighbours[0].push(step[0]);
        }
        chains.push((chain, label, leads_back));
    }
    layers.untangle();
    layers.balance();
    chains.iter().for_each(|(chain, ..)| layers.straighten(chain));
    let breadth = layers.fix();
    let bands = layers.bands();

    let centre =
        |item: usize| turned([layers.items[item].at, bands[layers.items[item].layer].iter().sum::<f32>() / 2.0]);
    cards.iter_mut().enumerate().for_each(|(item, card)| card.centre = centre(item));
    let wires = pairs.iter().zip(chains).map(|(pair, (chain, label, leads_back))| {
        let mut path: Vec<Point> = layers.path(&chain, &bands).into_iter().map(turned).collect();
        if leads_back {
            path.reverse();
        }
        let label_centre = centre(chain[if leads_back { chain.len() - 2 } else { 1 }]);
        Wire { link: pair.link, is_two_way: pair.back.is_some(), path, label, label_centre }
    });
    let size = turned([breadth, bands.last().map_or(0.0, |band| band[1])]);
    Panel { size, wires: wires.collect(), cards, ..Panel::default() }
}

impl Layers {
    fn add(&mut self, layer: usize, [breadth, depth]: Point, is_box: bool) -> usize {
        let breadth = breadth + 2.0 * if is_box { BOX_MARGIN } else { WIRE_MARGIN };
        let at = self.rows[layer].len() as f32;
        self.rows[layer].push(self.items.len());
        self.items.push(Item { layer, breadth, depth, is_box, at, ..Item::default() });
        self.items.len() - 1
    }

    /// The layers from the first to the last if `side` is 0, and else the other way.
    fn sweep(&self, side: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.rows.len();
        (0..count).map(move |step| if side == 0 { step } else { count - 1 - step })
    }

    /// Sorts each layer by where its items' neighbours stand, and keeps the order with the fewest crossings.
    fn untangle(&mut self) {
        let mut best = (usize::MAX, Vec::new());
        for side in (0..ORDERING_SWEEPS).map(|sweep| sweep % 2) {
            for layer in self.sweep(side) {
                let mean = |&item: &usize| {
                    let others = &self.items[item].neighbours[side];
                    let sum: f32 = others.iter().map(|&other| self.items[other].at).sum();
                    (!others.is_empty()).then(|| (sum / others.len() as f32, item))
                };
                let mut movable: Vec<(f32, usize)> = self.rows[layer].iter().filter_map(mean).collect();
                movable.sort_by(|a, b| a.0.total_cmp(&b.0));
                let places = self.rows[layer].iter_mut().filter(|item| !self.items[**item].neighbours[side].is_empty());
                places.zip(movable).for_each(|(place, (_, item))| *place = item);
                self.rows[layer].iter().enumerate().for_each(|(number, &item)| self.items[item].at = number as f32);
            }
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    fn crossings(&self) -> usize {
        let below = |row: &Vec<usize>| {
            let ends = row.iter().flat_map(|&item| {
                let mut ends: Vec<usize> =
                    self.items[item].neighbours[1].iter().map(|&other| self.items[other].at as usize).collect();
                ends.sort_unstable();
                ends
            });
            inversions(&ends.collect::<Vec<_>>())
        };
        self.rows.iter().map(below).sum()
    }

    /// Moves each item towards its neighbours, keeping the order.
    fn balance(&mut self) {
        (0..self.rows.len()).for_each(|layer| self.settle(layer, &[]));
        for sweep in 0..BALANCING_SWEEPS {
            // Looking one way moves whole branches, and looking both ways then evens them out.
            let sides = if sweep < BALANCING_SWEEPS / 4 { &[sweep % 2][..] } else { &[0, 1] };
            self.sweep(sweep % 2).for_each(|layer| self.settle(layer, sides));
        }
    }

    /// Lines up as many of a link's places as the items beside them allow.
    fn straighten(&mut self, chain: &[usize]) {
        let mut rest = &chain[1..chain.len() - 1];
        while let [first, ..] = *rest {
            let (mut count, [mut least, mut most]) = (1, self.leeway(first));
            while let Some([low, high]) = rest.get(count).map(|&item| self.leeway(item))
                && low.max(least) <= high.min(most)
            {
                (count, least, most) = (count + 1, low.max(least), high.min(most));
            }
            let (run, later) = rest.split_at(count);
            let mean = run.iter().map(|&item| self.items[item].at).sum::<f32>() / count as f32;
            // With one end straight, the line bends once and not twice.
            let ends = [chain[chain.len() - 1], chain[0]].map(|end| self.items[end].at);
            let at = ends.into_iter().find(|end| (least..=most).contains(end)).unwrap_or(mean.max(least).min(most));
            run.iter().for_each(|&item| self.items[item].at = at);
            rest = later;
        }
    }

    /// How far the item's centre may move each way.
    fn leeway(&self, index: usize) -> [f32; 2] {
        let (item, row) = (&self.items[index], &self.rows[self.items[index].layer]);
        let number = row.partition_point(|&other| self.items[other].at < item.at);
        let bound = |number: Option<usize>, sign: f32| {
            let other = number.and_then(|number| row.get(number)).map(|&other| &self.items[other]);
            other.map_or(sign * f32::MAX, |other| other.at - sign * (other.breadth + item.breadth) / 2.0)
        };
        [bound(number.checked_sub(1), -1.0), bound(Some(number + 1), 1.0)]
    }

    /// Starts the whole at zero, sorts each item's neighbours by their places, and gives the breadth.
    fn fix(&mut self) -> f32 {
        let left = self.items.iter().map(|item| item.at - item.breadth / 2.0).fold(f32::MAX, f32::min);
        self.items.iter_mut().for_each(|item| item.at -= left);
        for index in 0..self.items.len() {
            let mut neighbours = std::mem::take(&mut self.items[index].neighbours);
            neighbours.iter_mut().for_each(|side| side.sort_by(|&a, &b| self.items[a].at.total_cmp(&self.items[b].at)));
            self.items[index].neighbours = neighbours;
        }
        self.items.iter().map(|item| item.at + item.breadth / 2.0).fold(0.0, f32::max)
    }

    /// The best places for one layer: items that would overlap are pooled, and move as one.
    fn settle(&mut self, layer: usize, sides: &[usize]) {
        // Each pool's weight, its shift from being packed against zero, and its count.
        let (mut pools, mut packed) = (Vec::<(f32, f32, usize)>::new(), 0.0);
        for item in self.rows[layer].iter().map(|&item| &self.items[item]) {
            let slight = 0.01;
            let (mut weight, mut sum) = (slight, if sides.is_empty() { 0.0 } else { slight * item.at });
            for other in sides.iter().flat_map(|&side| &item.neighbours[side]).map(|&other| &self.items[other]) {
                let pull = if item.is_box || other.is_box { 1.0 } else { 3.0 };
                (weight, sum) = (weight + pull, sum + pull * other.at);
            }
            let mut pool = (weight, sum / weight - packed - item.breadth / 2.0, 1);
            while let Some(last) = pools.pop_if(|last| last.1 > pool.1) {
                pool = (last.0 + pool.0, (last.0 * last.1 + pool.0 * pool.1) / (last.0 + pool.0), last.2 + pool.2);
            }
            pools.push(pool);
            packed += item.breadth;
        }
        let shifts = pools.into_iter().flat_map(|(_, shift, count)| std::iter::repeat_n(shift, count));
        packed = 0.0;
        for (&item, shift) in self.rows[layer].iter().zip(shifts) {
            self.items[item].at = shift + packed + self.items[item].breadth / 2.0;
            packed += self.items[item].breadth;
        }
    }

    /// Where each layer begins and ends. Lines that run far across get more room to turn.
    fn bands(&self) -> Vec<[f32; 2]> {
        let mut next = 0.0;
        let band = |row: &Vec<usize>| {
            let items = || row.iter().map(|&item| &self.items[item]);
            let band = [next, next + items().map(|item| item.depth).fold(0.0, f32::max)];
            let slants = items().flat_map(|item| item.neighbours[1].iter().map(|&to| self.items[to].at - item.at));
            next = band[1] + (LEAST_GAP + slants.map(f32::abs).fold(0.0, f32::max) / 9.0).min(MOST_GAP);
            band
        };
        self.rows.iter().map(band).collect()
    }

    /// Straight through each layer, and curved between them.
    fn path(&self, chain: &[usize], bands: &[[f32; 2]]) -> Vec<Point> {
        let mut path: Vec<Point> = Vec::new();
        for (step, &index) in chain.iter().enumerate() {
            let item = &self.items[index];
            let [top, bottom] = bands[item.layer];
            let (middle, half) = ((top + bottom) / 2.0, item.depth / 2.0);
            let (at, first, last) = match step {
                0 => (self.port(item, 1, chain[1]), middle + half, bottom),
                _ if item.is_box => (self.port(item, 0, chain[step - 1]), top, middle - half),
                _ => (item.at, top, bottom),
            };
            if let Some(&[from, end]) = path.last() {
                path.extend([[from, end + (first - end) * 0.6], [at, end + (first - end) * 0.4]]);
            }
            path.push([at, first]);
            if last - first > 0.5 {
                path.extend([[at, (first + last) / 2.0], [at, (first + last) / 2.0], [at, last]]);
            }
        }
        path
    }

    /// Where the line to a neighbour meets the box.
    fn port(&self, item: &Item, side: usize, neighbour: usize) -> f32 {
        let others = &item.neighbours[side];
        let number = others.partition_point(|&other| self.items[other].at < self.items[neighbour].at);
        let half = item.breadth / 2.0 - BOX_MARGIN - CORNER;
        let step = PORT_STEP.min(2.0 * half / others.len() as f32);
        let (least, most) = (number as f32 * step - half, half - (others.len() - 1 - number) as f32 * step);
        item.at + (self.items[neighbour].at - item.at).max(least).min(most)
    }
}

/// How many pairs are out of order, counted with a Fenwick tree.
fn inversions(numbers: &[usize]) -> usize {
    let most = numbers.iter().copied().max().unwrap_or(0);
    let (mut tree, mut count) = (vec![0; most + 2], 0);
    for number in numbers {
        let (mut greater, mut own) = (most - number, most - number + 1);
        while greater > 0 {
            count += tree[greater];
            greater &= greater - 1;
        }
        while own < tree.len() {
            tree[own] += 1;
            own += own & own.wrapping_neg();
        }
    }
    count
}
