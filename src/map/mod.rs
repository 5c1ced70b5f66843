//! A story as a graph of its blocks, with what a check has proved marked on it.

mod chart;
mod dot;
mod layout;
mod links;
mod mermaid;
mod svg;
mod text;

use std::collections::BTreeSet;

pub(crate) use chart::{Marks, chart};

/// A story's blocks and the links between them, from `Checker::map`.
///
/// ```
/// use raconte::{Story, check::Checker};
///
/// let story = Story::from_sources([("house.intfic", ":- hall\n*- Leave. -> out\n:- out\nFree.")])?;
/// let map = Checker::new(&story).map()?;
/// assert!(map.svg().contains(r#"data-block="house.intfic#out""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Map {
    /// The main file is first.
    files: Vec<String>,
    nodes: Vec<Node>,
    /// At most one of each kind from one node to another.
    links: Vec<Link>,
    is_complete: bool,
}

impl Map {
    /// Whether the check covered every way to play. If not, each mark is still true, but some may be missing.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// A picture, without scripts or style sheets. Each block is a `<g>` with `data-block="FILE#NAME"`.
    pub fn svg(&self) -> String {
        svg::Svg(self).to_string()
    }

    /// The graph in Graphviz's language.
    pub fn dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    /// The graph as a Mermaid flowchart.
    pub fn mermaid(&self) -> String {
        mermaid::Mermaid(self).to_string()
    }

    /// Which of its default limits would make Mermaid refuse [`Map::mermaid`], as in "612 links, where Mermaid takes 500".
    pub fn exceeds_mermaid(&self) -> Option<String> {
        let (links, characters) = (self.links.len(), self.mermaid().encode_utf16().count());
        if links > mermaid::MOST_EDGES {
            return Some(format!("{links} links, where Mermaid takes {}", mermaid::MOST_EDGES));
        }
        (characters > mermaid::LONGEST_TEXT)
            .then(|| format!("{characters} characters, where Mermaid takes {}", mermaid::LONGEST_TEXT))
    }

    /// The indices of each file's nodes.
    fn nodes_by_file(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.files.len()];
        self.nodes.iter().enumerate().for_each(|(index, node)| groups[node.file].push(index));
        groups
    }

    fn marks_in_use(&self) -> BTreeSet<Mark> {
        self.nodes.iter().flat_map(|node| &node.marks).copied().collect()
    }

    fn unusual_kinds_in_use(&self) -> BTreeSet<Kind> {
        self.links.iter().map(|link| link.kind).filter(|&kind| kind != Kind::Plain).collect()
    }

    /// The legend in words, for the outputs that another program draws.
    fn legend(&self) -> Vec<String> {
        let marks = self.marks_in_use().into_iter().map(|mark| format!("{}: {}", mark.label(), mark.meaning()));
        let kinds = self.unusual_kinds_in_use().into_iter().map(|kind| format!("{}{}", kind.prefix(), kind.meaning()));
        marks.chain(kinds).chain((!self.is_complete).then(|| INCOMPLETE.to_owned())).collect()
    }
}

const INCOMPLETE: &str = "The check was incomplete: each mark is true, but some may be missing.";

const INK: &str = "#1f2430";
const SLATE: &str = "#4a5262";
const GREY: &str = "#687080";
const RED: &str = "#b3261e";

#[derive(Clone, Debug)]
struct Node {
    /// `FILE#NAME`, if it is a block that a playthrough can name.
    path: Option<String>,
    name: String,
    file: usize,
    is_room: bool,
    position: Option<[i64; 3]>,
    marks: BTreeSet<Mark>,
}

impl Node {
    /// The mark that decides its outline.
    fn chief_mark(&self) -> Option<Mark> {
        self.marks.first().copied()
    }

    /// Its name, and then its marks.
    fn lines(&self) -> Vec<String> {
        text::wrap(&self.name, text::NAME)
            .into_iter()
            .chain(self.marks.iter().map(|mark| mark.label().into()))
            .collect()
    }
}

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Broken,
    Trap,
    Fault,
    Unseen,
    Ending,
    Start,
    PartlyUnseen,
    Command,
}

impl Mark {
    fn label(self) -> &'static str {
        match self {
            Mark::Broken => "× broken link",
            Mark::Trap => "▲ trap",
            Mark::Fault => "! error",
            Mark::Unseen => "○ never shown",
            Mark::Ending => "■ ending",
            Mark::Start => "► start",
            Mark::PartlyUnseen => "◐ partly shown",
            Mark::Command => "» command",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Mark::Broken => "nothing has this name",
            Mark::Trap => "a player can be stuck here for good",
            Mark::Fault => "play can fail or loop for ever here",
            Mark::Unseen => "no playthrough comes here",
            Mark::Ending => "the story can end here",
            Mark::Start => "play can begin here",
            Mark::PartlyUnseen => "some of its text is never shown",
            Mark::Command => "typed wherever its conditions hold",
        }
    }

    fn colour(self) -> &'static str {
        match self {
            Mark::Broken | Mark::Trap | Mark::Fault => RED,
            Mark::Unseen => GREY,
            Mark::Ending => "#1d4f9c",
            Mark::Start => "#1b6e3c",
            Mark::PartlyUnseen => "#8a5a00",
            Mark::Command => SLATE,
        }
    }

    fn is_dashed(self) -> bool {
        matches!(self, Mark::Broken | Mark::Unseen)
    }

    fn is_heavy(self) -> bool {
        matches!(self, Mark::Trap | Mark::Fault | Mark::Start)
    }
}

#[derive(Clone, Debug)]
struct Link {
    from: usize,
    to: usize,
    kind: Kind,
    /// Of each option or exit that it stands for.
    words: Vec<String>,
}

impl Link {
    /// The start of its first option, and how many more it stands for.
    fn caption(&self) -> String {
        let more = if self.words.len() > 1 { format!(" (+{})", self.words.len() - 1) } else { String::new() };
        let first = text::shorten(self.words.first().map_or("", String::as_str), text::LONGEST_CAPTION);
        format!("{}{first}{more}", self.kind.prefix()).trim().to_owned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Kind {
    Plain,
    Visit,
    Dead,
    Fatal,
}

impl Kind {
    fn prefix(self) -> &'static str {
        match self {
            Kind::Plain => "",
            Kind::Visit => "◊ ",
            Kind::Dead => "○ ",
            Kind::Fatal => "▲ ",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Kind::Plain => "a link",
            Kind::Visit => "a visit, from which play comes back",
            Kind::Dead => "a link that is never taken",
            Kind::Fatal => "a point of no return",
        }
    }

    fn colour(self) -> &'static str {
        match self {
            Kind::Plain | Kind::Visit => SLATE,
            Kind::Dead => GREY,
            Kind::Fatal => RED,
        }
    }
}
