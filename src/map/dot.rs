//! The map in Graphviz's language.

use std::fmt::{self, Display, Formatter};

use super::{INK, Kind, Map, Mark, text};

pub(super) struct Dot<'a>(pub &'a Map);

/// Graphviz reads entities such as `&lt;` even in a plain string.
fn escaped(words: &str) -> String {
    text::plain(words).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

fn label(lines: &[String]) -> String {
    lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("\\n")
}

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let map = self.0;
        let legend: String = map.legend().iter().map(|line| escaped(line) + "\\l").collect();
        writeln!(f, "digraph story {{\n  graph [fontname=\"Helvetica\", labeljust=\"l\", label=\"{legend}\"];")?;
        writeln!(f, "  node [fontname=\"Helvetica\", shape=\"box\"];\n  edge [fontname=\"Helvetica\", fontsize=11];")?;
        let is_mixed = map.files.len() > 1;
        for (file, nodes) in map.nodes_by_file().into_iter().enumerate() {
            if is_mixed {
                writeln!(f, "  subgraph cluster_{file} {{\n  label=\"{}\";", escaped(&map.files[file]))?;
            }
            for index in nodes {
                let (node, mark) = (&map.nodes[index], map.nodes[index].chief_mark());
                let line = if mark.is_some_and(Mark::is_dashed) { "dashed" } else { "solid" };
                writeln!(
                    f,
                    "  n{index} [label=\"{}\", style=\"{line}{}\", color=\"{}\", penwidth={}, peripheries={}];",
                    label(&node.lines()),
                    if node.is_room { "" } else { ",rounded" },
                    mark.map_or(INK, Mark::colour),
                    if mark.is_some_and(Mark::is_heavy) { 3 } else { 1 },
                    if node.marks.contains(&Mark::Ending) { 2 } else { 1 },
                )?;
            }
            if is_mixed {
                writeln!(f, "  }}")?;
            }
        }
        for link in &map.links {
            let style = match link.kind {
                Kind::Plain => "solid",
                Kind::Visit => "dashed",
                Kind::Dead => "dotted",
                Kind::Fatal => "bold",
            };
            let (caption, colour) = (label(&text::wrap(&link.caption(), text::CAPTION)), link.kind.colour());
            writeln!(
                f,
                "  n{} -> n{} [label=\"{caption}\", style=\"{style}\", color=\"{colour}\"];",
                link.from, link.to
            )?;
        }
        writeln!(f, "}}")
    }
}
