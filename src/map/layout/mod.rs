//! Places a map on a page, in panels: one for each floor of rooms, and one for each stretch of linked blocks.
//!
//! A link that would cross panels or run far is not drawn, but written in its block. That keeps a large map readable,
//! and the work in step with its size.

mod card;
mod floor;
mod layers;
mod plan;

pub(super) use card::{Card, Label, Tone};

use self::plan::{Plan, Sort};
use super::Map;

/// Across and down, in pixels.
pub(super) type Point = [f32; 2];

const PANEL_GAP: f32 = 28.0;
const PADDING: f32 = 18.0;
pub(super) const TITLE_SIZE: f32 = 14.0;

/// A drawn link.
pub(super) struct Wire {
    pub link: usize,
    /// Whether it also stands for the link that leads back.
    pub is_two_way: bool,
    /// The start, and then three points for each cubic curve.
    pub path: Vec<Point>,
    pub label: Label,
    pub label_centre: Point,
}

/// A link to draw, and the one that leads back along it.
#[derive(Clone, Copy)]
struct Pair {
    link: usize,
    back: Option<usize>,
}

#[derive(Default)]
pub(super) struct Panel {
    pub title: Option<String>,
    pub corner: Point,
    pub size: Point,
    /// The origin of its cards and wires, from its corner.
    pub inset: Point,
    pub cards: Vec<Card>,
    pub wires: Vec<Wire>,
}

/// The panels, and the size of them all.
pub(super) fn lay_out(map: &Map, least_width: f32) -> (Vec<Panel>, Point) {
    let plan = Plan::new(map);
    let mut cards: Vec<Option<Card>> = card::cards(map, &plan).into_iter().map(Some).collect();
    let mut panels = Vec::new();
    for group in &plan.groups {
        let own = group.nodes.iter().filter_map(|&node| cards[node].take()).collect();
        let mut panel = match group.sort {
            Sort::Floor => floor::place(map, &plan, own, &group.pairs),
            Sort::Layers => layers::place(map, &plan, own, &group.pairs),
        };
        if let Some(title) = &group.title {
            panel.inset = [PADDING, PADDING + 2.0 * TITLE_SIZE];
            let width = panel.size[0].max(super::text::width(title) * TITLE_SIZE * 1.1);
            panel.size = [width + 2.0 * PADDING, panel.size[1] + panel.inset[1] + PADDING];
            panel.title = Some(title.clone());
        }
        panels.push(panel);
    }
    let size = pack(&mut panels, least_width);
    (panels, size)
}

/// Tries a few widths of page, and keeps the one that prints largest.
fn pack(panels: &mut [Panel], least_width: f32) -> Point {
    let area: f32 = panels.iter().map(|panel| (panel.size[0] + PANEL_GAP) * (panel.size[1] + PANEL_GAP)).sum();
    let widest = panels.iter().map(|panel| panel.size[0]).fold(least_width, f32::max);
    let tries = (0..12).map(|step| widest.max(area.sqrt() * (0.8 + 0.1 * step as f32))).map(|width| {
        let [across, down] = shelve(panels, width);
        (across.max(down) + 0.5 * across.min(down), width)
    });
    let best = tries.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(widest, |(_, width)| width);
    shelve(panels, best)
}

/// Fills shelves from the left. A panel goes under the one before if the shelf has room there.
fn shelve(panels: &mut [Panel], width: f32) -> Point {
    let (mut shelf_top, mut shelf_end, mut column, mut column_end, mut below, mut right) =
        (0.0_f32, 0.0_f32, 0.0_f32, 0.0_f32, 0.0_f32, 0.0_f32);
    for panel in panels {
        let [across, down] = panel.size;
        if below + down > shelf_end || column + across > width {
            (column, below) = (column_end, shelf_top);
        }
        if column + across > width {
            (shelf_top, below) = (shelf_end + PANEL_GAP, shelf_end + PANEL_GAP);
            (column, column_end) = (0.0, 0.0);
        }
        panel.corner = [column, below];
        (shelf_end, right) = (shelf_end.max(below + down), right.max(column + across));
        (column_end, below) = (column_end.max(column + across + PANEL_GAP), below + down + PANEL_GAP);
    }
    [right, shelf_end]
}
