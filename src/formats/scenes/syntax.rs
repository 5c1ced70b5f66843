//! A file of scenes, as it was written.

use super::excerpt::Excerpt;
use crate::source::{Source, Span};
use crate::story::{Colour, Side};

pub(super) struct Scene<'a> {
    pub tag: Tag,
    pub name: Excerpt<'a>,
    pub default: Option<Excerpt<'a>>,
    pub narratives: Vec<Narrative<'a>>,
}

pub(super) struct Narrative<'a> {
    pub tag: Tag,
    pub name: Excerpt<'a>,
    pub items: Vec<Item<'a>>,
}

/// An item of a narrative, or an option of a choice.
pub(super) struct Item<'a, Kind = Action<'a>> {
    pub tag: Tag,
    pub condition: Option<Box<Excerpt<'a>>>,
    pub kind: Kind,
}

/// Texts and speakers are folded. What a faulty element lacks is `None`, so that the rest of it is still checked.
pub(super) enum Action<'a> {
    Snippet(Box<Snippet<'a>>),
    Image(Option<Excerpt<'a>>),
    Heading(Box<Heading<'a>>),
    /// The picture is checked even where it is hidden.
    Thumbnail {
        side: Side,
        picture: Option<Excerpt<'a>>,
        shown: bool,
    },
    /// Without a file, the music stops.
    Music(Option<Excerpt<'a>>),
    Sound(Option<Excerpt<'a>>),
    Input {
        question: Option<Excerpt<'a>>,
        variable: Option<Excerpt<'a>>,
    },
    /// `in_content` is whether the code's lines are those of the file.
    Func {
        code: Option<Excerpt<'a>>,
        in_content: bool,
    },
    Choice {
        whole: Span,
        options: Vec<Item<'a, Offer<'a>>>,
    },
    Goto(Option<Excerpt<'a>>),
}

pub(super) struct Snippet<'a> {
    pub text: Option<Excerpt<'a>>,
    pub speaker: Option<Excerpt<'a>>,
    pub colour: Option<Colour>,
    pub cut: bool,
    pub background: Option<Excerpt<'a>>,
}

pub(super) struct Heading<'a> {
    pub text: Option<Excerpt<'a>>,
    pub timeout_ms: u64,
    pub picture: Option<Excerpt<'a>>,
}

pub(super) struct Offer<'a> {
    pub text: Option<Excerpt<'a>>,
    pub next: Option<Excerpt<'a>>,
}

/// The `<` and the name with which an element begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag(pub Span);

impl Tag {
    /// Where to report a fault in a part of the element: always on the line where it begins, and at the part if possible.
    pub fn blame(self, source: &Source, part: Span) -> Span {
        let line = |span: Span| source.line_at(span.start).0;
        if line(self.0) == line(part) { part } else { self.0 }
    }
}
