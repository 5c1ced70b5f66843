//! The map as a picture. It has presentation attributes alone, so that a page which forbids styles can hold it.

use std::fmt::{self, Display, Formatter};

use super::layout::{self, Card, Label, Point, TITLE_SIZE, Tone, Wire};
use super::{GREY, INCOMPLETE, INK, Kind, Map, Mark, RED, SLATE, text};
use crate::source::printable;

const MARGIN: f32 = 24.0;
const LEGEND_CELL: Point = [350.0, 36.0];
const LEAST_WIDTH: f32 = 2.0 * LEGEND_CELL[0];
const SAMPLE_WIDTH: f32 = 122.0;
const ARROW_LENGTH: f32 = 8.0;
/// One for each file, in turn.
const TINTS: [&str; 8] = ["#f4f5f7", "#fdf3d8", "#e3effc", "#e4f5e6", "#f1e8fa", "#fde9e0", "#dff4f3", "#fbe7f1"];

pub(super) struct Svg<'a>(pub &'a Map);

fn escaped(words: &str) -> String {
    let words = printable(words).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    let words = words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    // In an attribute, these would be read as spaces.
    words.replace('\t', "&#9;").replace('\n', "&#10;")
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let map = self.0;
        let (panels, [across, down]) = layout::lay_out(map, LEAST_WIDTH);
        let across = across.max(LEAST_WIDTH);
        let (marks, kinds) = (map.marks_in_use(), map.unusual_kinds_in_use());
        let columns = (across / LEGEND_CELL[0]) as usize;
        let legend_top = if map.is_complete { 34.0 } else { 56.0 };
        let top = legend_top + (marks.len() + kinds.len()).div_ceil(columns) as f32 * LEGEND_CELL[1] + MARGIN;
        let (width, height) = (across + 2.0 * MARGIN, top + down + 2.0 * MARGIN);
        let title = escaped(&text::shorten(&map.files[0], across / 20.0));
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="-{MARGIN} -{MARGIN} {width:.0} {height:.0}" font-family="Helvetica, Arial, sans-serif" fill="{INK}">"#
        )?;
        writeln!(f, "<title>Map of {title}</title>")?;
        writeln!(f, r#"<rect x="-{MARGIN}" y="-{MARGIN}" width="{width:.0}" height="{height:.0}" fill="white"/>"#)?;
        writeln!(f, r#"<text y="16" font-size="18" font-weight="bold">{title}</text>"#)?;
        if !map.is_complete {
            writeln!(f, r#"<text y="40" font-size="13" font-weight="bold" fill="{RED}">{INCOMPLETE}</text>"#)?;
        }
        let mut cells = (0..).map(|index: usize| {
            [(index % columns) as f32 * LEGEND_CELL[0], legend_top + ((index / columns) as f32 + 0.5) * LEGEND_CELL[1]]
        });
        marks.into_iter().zip(&mut cells).try_for_each(|(mark, cell)| explain_mark(f, mark, cell))?;
        kinds.into_iter().zip(cells).try_for_each(|(kind, cell)| explain_kind(f, kind, cell))?;
        writeln!(f, r##"<path d="M0 {:.0}h{across:.0}" stroke="#d5d9e0"/>"##, top - MARGIN * 0.7)?;

        for panel in &panels {
            let [x, y] = [panel.corner[0], top + panel.corner[1]];
            if let Some(title) = &panel.title {
                let [width, height] = panel.size;
                writeln!(
                    f,
                    r##"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" fill="none" stroke="#d5d9e0"/>"##
                )?;
                let (x, y, title) = (x + panel.inset[0], y + 26.0, escaped(title));
                writeln!(f, r#"<text x="{x:.0}" y="{y:.0}" font-size="{TITLE_SIZE}" fill="{GREY}">{title}</text>"#)?;
            }
            writeln!(f, r#"<g transform="translate({:.0} {:.0})">"#, x + panel.inset[0], y + panel.inset[1])?;
            for wire in &panel.wires {
                line(f, map.links[wire.link].kind, &wire.path, wire.is_two_way)?;
            }
            panel.wires.iter().try_for_each(|wire| caption(f, map, wire))?;
            panel.cards.iter().try_for_each(|card| block(f, map, card))?;
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</svg>")
    }
}

fn explain_mark(f: &mut Formatter<'_>, mark: Mark, [x, y]: Point) -> fmt::Result {
    let centre = [x + SAMPLE_WIDTH / 2.0, y];
    outline(f, centre, [SAMPLE_WIDTH, 26.0], Some(mark), mark == Mark::Ending, false, "white")?;
    rows(f, &Label::new(vec![(Tone::Mark(mark), mark.label().to_owned())]), centre)?;
    explain(f, mark.meaning(), [x, y])
}

fn explain_kind(f: &mut Formatter<'_>, kind: Kind, [x, y]: Point) -> fmt::Result {
    line(f, kind, &[[x, y], [x, y], [x, y], [x + SAMPLE_WIDTH, y]], false)?;
    explain(f, &[kind.prefix(), kind.meaning()].concat(), [x, y])
}

fn explain(f: &mut Formatter<'_>, meaning: &str, [x, y]: Point) -> fmt::Result {
    writeln!(f, r#"<text x="{:.0}" y="{:.0}" font-size="11">{meaning}</text>"#, x + SAMPLE_WIDTH + 8.0, y + 4.0)
}

fn block(f: &mut Formatter<'_>, map: &Map, card: &Card) -> fmt::Result {
    let node = &map.nodes[card.node];
    match &node.path {
        Some(path) => writeln!(f, r#"<g data-block="{0}"><title>{0}</title>"#, escaped(path))?,
        None => writeln!(f, "<g><title>{}</title>", escaped(&node.name))?,
    }
    let (mark, is_ending) = (node.chief_mark(), node.marks.contains(&Mark::Ending));
    let fill = if mark.is_some_and(Mark::is_dashed) { "white" } else { TINTS[node.file % TINTS.len()] };
    outline(f, card.centre, card.size, mark, is_ending, node.is_room, fill)?;
    rows(f, &card.label, card.centre)?;
    writeln!(f, "</g>")
}

fn outline(
    f: &mut Formatter<'_>,
    centre: Point,
    size: Point,
    mark: Option<Mark>,
    is_double: bool,
    is_square: bool,
    fill: &str,
) -> fmt::Result {
    let colour = mark.map_or(SLATE, Mark::colour);
    let weight = if mark.is_some_and(Mark::is_heavy) { 3.0 } else { 1.2 };
    let dashes = if mark.is_some_and(Mark::is_dashed) { r#" stroke-dasharray="5 3""# } else { "" };
    for (inset, fill) in [(0.0, fill), (3.0, "none")].into_iter().take(1 + usize::from(is_double)) {
        let [width, height] = size.map(|extent| extent - 2.0 * inset);
        let (x, y, radius) =
            (centre[0] - width / 2.0, centre[1] - height / 2.0, if is_square { 0.0 } else { 9.0 - inset });
        writeln!(
            f,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}" fill="{fill}" stroke="{colour}" stroke-width="{weight}"{dashes}/>"#
        )?;
    }
    Ok(())
}

fn rows(f: &mut Formatter<'_>, label: &Label, [x, y]: Point) -> fmt::Result {
    let mut bottom = y - label.size[1] / 2.0;
    for (tone, words) in &label.rows {
        bottom += tone.height();
        let colour = match *tone {
            Tone::Name => INK,
            Tone::File => GREY,
            Tone::Mark(mark) => mark.colour(),
            Tone::Link(kind) => kind.colour(),
        };
        let (y, size, words) = (bottom - 0.3 * tone.size(), tone.size(), escaped(words));
        let weight = if tone.is_bold() { r#" font-weight="bold""# } else { "" };
        writeln!(
            f,
            r#"<text x="{x:.0}" y="{y:.0}" text-anchor="middle" font-size="{size}" fill="{colour}"{weight}>{words}</text>"#
        )?;
    }
    Ok(())
}

/// A link's words, on a patch that hides its line. A pointer resting there shows them in full.
fn caption(f: &mut Formatter<'_>, map: &Map, wire: &Wire) -> fmt::Result {
    if wire.label.rows.is_empty() {
        return Ok(());
    }
    let [width, height] = wire.label.size;
    let (x, y) = (wire.label_centre[0] - width / 2.0, wire.label_centre[1] - height / 2.0);
    writeln!(f, "<g><title>{}</title>", escaped(&map.links[wire.link].words.join("\n")))?;
    writeln!(f, r#"<rect x="{x:.0}" y="{y:.0}" width="{width:.0}" height="{height:.0}" fill="white"/>"#)?;
    rows(f, &wire.label, wire.label_centre)?;
    writeln!(f, "</g>")
}

fn line(f: &mut Formatter<'_>, kind: Kind, path: &[Point], is_two_way: bool) -> fmt::Result {
    let stroke = match kind {
        Kind::Plain => r#"stroke-width="1.2""#,
        Kind::Visit => r#"stroke-width="1.2" stroke-dasharray="7 4""#,
        Kind::Dead => r#"stroke-width="1.4" stroke-dasharray="2 3""#,
        Kind::Fatal => r#"stroke-width="2.6""#,
    };
    write!(f, r#"<path fill="none" stroke="{}" {stroke} d="M{:.0} {:.0}C"#, kind.colour(), path[0][0], path[0][1])?;
    path[1..].iter().try_for_each(|[x, y]| write!(f, " {x:.0} {y:.0}"))?;
    writeln!(f, r#""/>"#)?;
    arrowhead(f, kind, path[path.len() - 1], path[path.len() - 2])?;
    if is_two_way { arrowhead(f, kind, path[0], path[1]) } else { Ok(()) }
}

/// Drawn by hand, since a marker would need an id that might clash with one of the page's.
fn arrowhead(f: &mut Formatter<'_>, kind: Kind, [x, y]: Point, behind: Point) -> fmt::Result {
    let length = if kind == Kind::Fatal { 1.4 * ARROW_LENGTH } else { ARROW_LENGTH };
    let scale = length / (behind[0] - x).hypot(behind[1] - y).max(0.01);
    let (dx, dy) = ((behind[0] - x) * scale, (behind[1] - y) * scale);
    writeln!(
        f,
        r#"<path fill="{}" d="M{x:.0} {y:.0}l{:.1} {:.1} {:.1} {:.1}z"/>"#,
        kind.colour(),
        dx - 0.45 * dy,
        dy + 0.45 * dx,
        0.9 * dy,
        -0.9 * dx
    )
}
