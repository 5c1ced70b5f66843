//! The map as a Mermaid flowchart.

use std::fmt::{self, Display, Formatter};

use super::{Kind, Map, Mark, text};

/// The defaults of its settings `maxEdges` and `maxTextSize`.
pub(super) const MOST_EDGES: usize = 500;
pub(super) const LONGEST_TEXT: usize = 50_000;

pub(super) struct Mermaid<'a>(pub &'a Map);

/// Even within quotes Mermaid reads HTML, Markdown, formulas and icons, so only harmless punctuation stays as it is.
fn escaped(words: &str) -> String {
    let (words, mut spelt) = (text::plain(words), String::new());
    for (at, c) in words.char_indices() {
        let (before, after) = (&words[..at], &words[at + c.len_utf8()..]);
        let is_harmless = match c {
            // `direction LR` is obeyed wherever it stands.
            ' ' => !before.ends_with("direction"),
            '_' | '-' => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
            // These could start a list, or make a web address.
            '.' | ')' => !before.ends_with(|c: char| c.is_ascii_digit()) && !before.ends_with("www"),
            _ => !c.is_ascii_punctuation() || ",'?!/(".contains(c),
        };
        if is_harmless { spelt.push(c) } else { spelt += &format!("#{};", c as u32) }
    }
    spelt
}

fn label(lines: &[String]) -> String {
    let joined = lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("<br>");
    // An empty label is a syntax error.
    format!("\"{}\"", if joined.is_empty() { " " } else { &joined })
}

impl Display for Mermaid<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let map = self.0;
        writeln!(f, "flowchart TD")?;
        let is_mixed = map.files.len() > 1;
        for (file, nodes) in map.nodes_by_file().into_iter().enumerate() {
            if is_mixed {
                writeln!(f, "  subgraph f{file} [{}]", label(&map.files[file..=file]))?;
            }
            for index in nodes {
                let node = &map.nodes[index];
                let (open, close) = match node.marks.contains(&Mark::Ending) {
                    true => ("[[", "]]"),
                    false if node.is_room => ("[", "]"),
                    false => ("(", ")"),
                };
                let class = node.chief_mark().map(|mark| format!(":::m{}", mark as u8)).unwrap_or_default();
                writeln!(f, "  n{index}{open}{}{close}{class}", label(&node.lines()))?;
            }
            if is_mixed {
                writeln!(f, "  end")?;
            }
        }
        for link in &map.links {
            let arrow = match link.kind {
                Kind::Plain => "-->",
                Kind::Visit | Kind::Dead => "-.->",
                Kind::Fatal => "==>",
            };
            let lines = text::wrap(&link.caption(), text::CAPTION);
            let caption = if lines.is_empty() { String::new() } else { format!("|{}|", label(&lines)) };
            writeln!(f, "  n{} {arrow}{caption} n{}", link.from, link.to)?;
        }
        writeln!(f, "  legend[{}]\n  style legend fill:none,stroke:none", label(&map.legend()))?;
        for mark in map.marks_in_use() {
            let width = if mark.is_heavy() { 3 } else { 1 };
            let dashes = if mark.is_dashed() { ",stroke-dasharray:5 3" } else { "" };
            writeln!(f, "  classDef m{} stroke:{},stroke-width:{width}px{dashes}", mark as u8, mark.colour())?;
        }
        Ok(())
    }
}
