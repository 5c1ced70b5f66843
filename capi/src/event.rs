//! Events as C reads them.

use std::ffi::c_char;
use std::ptr::null;

use raconte::{Colour, Cue, Event, Input, Line, Side};

use crate::status::Strings;

/// What an event is, and which of its fields count. Later releases may add kinds: ignore one that you do not know.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum RaconteEventKind {
    /// `lines[0]`.
    Line,
    /// One line for each option. Call `raconte_choose` or `raconte_answer`.
    Options,
    /// A parser game waits for `raconte_answer`.
    Command,
    /// The story waits for any text, through `raconte_answer`.
    Text,
    End,
    /// `lines[0]`, shown alone for `seconds`, over the picture in `text` or over black.
    Heading,
    /// `text` is the picture, or null for none.
    Background,
    ThumbnailLeft,
    ThumbnailRight,
    /// `text` is a statement of code that nothing is bound to run.
    Call,
    /// Wait for `seconds`.
    Pause,
    /// Wait until the actor in `text`, or everyone if it is null, has done speaking.
    WaitFor,
    /// Poll `raconte_still_waiting`. `text` is the code.
    WaitWhile,
    ShutUp,
    AllowObjects,
    ForbidObjects,
    /// Something that this interface has no kind for. `text` describes it.
    Other,
}

/// A line of the story, or an option.
#[repr(C)]
pub struct RaconteLine {
    pub text: *const c_char,
    /// Null for narration.
    pub speaker: *const c_char,
    /// The stable id that keys its voice file.
    pub id: *const c_char,
    /// A CSS colour, or null.
    pub colour: *const c_char,
    pub tags: *const *const c_char,
    pub tag_count: usize,
    /// Whether it is the question before the options.
    pub question: bool,
    /// Whether to wait for a key or a click after it.
    pub cut: bool,
}

#[repr(C)]
pub struct RaconteEvent {
    pub kind: RaconteEventKind,
    pub lines: *const RaconteLine,
    pub line_count: usize,
    pub text: *const c_char,
    pub seconds: f64,
}

/// Owns all that an event points to.
#[derive(Default)]
pub(crate) struct Held {
    strings: Strings,
    tags: Vec<Vec<*const c_char>>,
    lines: Vec<RaconteLine>,
}

impl Held {
    fn line(&mut self, line: Line<'_>) {
        let colour = line.style().colour.map(|colour| match colour {
            Colour::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
            named => format!("{named:?}").to_lowercase(),
        });
        let tags: Vec<_> = line.tags().iter().map(|tag| self.strings.keep(tag)).collect();
        self.lines.push(RaconteLine {
            text: self.strings.keep(line.text()),
            speaker: self.strings.keep_or_null(line.speaker()),
            id: self.strings.keep(&line.id()),
            colour: self.strings.keep_or_null(colour.as_deref()),
            tags: tags.as_ptr(),
            tag_count: tags.len(),
            question: line.style().question,
            cut: line.style().cut,
        });
        self.tags.push(tags);
    }

    /// Lets go of the event before.
    pub fn hold(&mut self, event: Event<'_>) -> RaconteEvent {
        use RaconteEventKind as Kind;
        *self = Self::default();
        let described;
        let (kind, text) = match event {
            Event::Line(_) => (Kind::Line, None),
            Event::Options(_) => (Kind::Options, None),
            Event::Input(Input::Command) => (Kind::Command, None),
            Event::Input(_) => (Kind::Text, None),
            Event::End => (Kind::End, None),
            Event::Heading(heading) => (Kind::Heading, heading.picture),
            Event::Background(picture) => (Kind::Background, picture),
            Event::Thumbnail(Side::Left, picture) => (Kind::ThumbnailLeft, picture),
            Event::Thumbnail(Side::Right, picture) => (Kind::ThumbnailRight, picture),
            Event::Call(code) => (Kind::Call, Some(code)),
            Event::Cue(Cue::Pause(_)) => (Kind::Pause, None),
            Event::Cue(Cue::WaitFor(actor)) => (Kind::WaitFor, actor),
            Event::Cue(Cue::WaitWhile(code)) => (Kind::WaitWhile, Some(code)),
            Event::Cue(Cue::ShutUp) => (Kind::ShutUp, None),
            Event::Cue(Cue::AllowObjects(allowed)) => {
                (if allowed { Kind::AllowObjects } else { Kind::ForbidObjects }, None)
            }
            other => {
                described = other.to_string();
                (Kind::Other, Some(described.as_str()))
            }
        };
        let mut seconds = 0.0;
        match event {
            Event::Line(line) => self.line(line),
            Event::Options(options) => options.iter().for_each(|option| self.line(option)),
            Event::Heading(heading) => {
                self.line(heading.line);
                seconds = heading.timeout.as_secs_f64();
            }
            Event::Cue(Cue::Pause(time)) => seconds = time.as_secs_f64(),
            _ => {}
        }
        let lines = if self.lines.is_empty() { null() } else { self.lines.as_ptr() };
        RaconteEvent { kind, lines, line_count: self.lines.len(), text: self.strings.keep_or_null(text), seconds }
    }
}
