//! Events as C reads them.

use std::ffi::c_char;
use std::ptr::null;

use raconte::{Colour, Cue, Event, Input, Line, Markup, Side, Value};

use crate::status::{Failure, Strings};
use crate::value::RaconteValue;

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
    /// `text` is a command for the game, such as Yarn's `<<fade_out 2>>`, with its expressions filled in.
    GameCommand,
    /// `text` is the music to play round and round, or null for silence.
    Music,
    /// `text` is a sound to play once.
    Sound,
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

/// A marked range of a line's text.
#[repr(C)]
pub struct RaconteMarkup {
    pub name: *const c_char,
    /// In bytes of the text. `end` is past the last one.
    pub start: usize,
    pub end: usize,
    /// Both have `property_count` items.
    pub property_names: *const *const c_char,
    pub property_values: *const RaconteValue,
    pub property_count: usize,
}

#[repr(C)]
pub struct RaconteEvent {
    pub kind: RaconteEventKind,
    pub lines: *const RaconteLine,
    pub line_count: usize,
    pub text: *const c_char,
    pub seconds: f64,
}

/// What a line has besides its struct, whose layout programs in other languages have copied.
pub(crate) struct Extras {
    pub markup: Vec<RaconteMarkup>,
    pub speaker_name: *const c_char,
}

/// Owns all that an event points to.
#[derive(Default)]
pub(crate) struct Held {
    strings: Strings,
    names: Vec<Vec<*const c_char>>,
    values: Vec<Vec<RaconteValue>>,
    /// The event's own, and then its unavailable options.
    lines: Vec<RaconteLine>,
    /// For each line.
    extras: Vec<Extras>,
    /// For each unavailable option.
    positions: Vec<usize>,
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
        self.names.push(tags);
        let markup = line.markup().iter().map(|markup| self.range(markup)).collect();
        self.extras.push(Extras { markup, speaker_name: self.strings.keep_or_null(line.speaker_name()) });
    }

    fn range(&mut self, markup: &Markup) -> RaconteMarkup {
        let property =
            |(name, value): &(String, Value)| (self.strings.keep(name), RaconteValue::of(value, &mut self.strings));
        let (names, values): (Vec<_>, Vec<_>) = markup.properties.iter().map(property).unzip();
        let range = RaconteMarkup {
            name: self.strings.keep(&markup.name),
            start: markup.range.start,
            end: markup.range.end,
            property_names: names.as_ptr(),
            property_values: values.as_ptr(),
            property_count: names.len(),
        };
        self.names.push(names);
        self.values.push(values);
        range
    }

    pub fn extras(&self, line: *const RaconteLine) -> Result<&Extras, Failure> {
        let index = self.lines.iter().position(|own| std::ptr::eq(own, line));
        index.map(|index| &self.extras[index]).ok_or_else(|| Failure::bad_call("That line is not the latest event's."))
    }

    pub fn unavailable(&self) -> (&[RaconteLine], &[usize]) {
        (&self.lines[self.lines.len() - self.positions.len()..], &self.positions)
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
            Event::Command(text) => (Kind::GameCommand, Some(text)),
            Event::Music(path) => (Kind::Music, path),
            Event::Sound(path) => (Kind::Sound, Some(path)),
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
            Event::Options(options) => {
                options.iter().for_each(|option| self.line(option));
                for (position, option) in options.unavailable() {
                    self.line(option);
                    self.positions.push(position);
                }
            }
            Event::Heading(heading) => {
                self.line(heading.line);
                seconds = heading.timeout.as_secs_f64();
            }
            Event::Cue(Cue::Pause(time)) => seconds = time.as_secs_f64(),
            _ => {}
        }
        let lines = if self.lines.is_empty() { null() } else { self.lines.as_ptr() };
        let line_count = self.lines.len() - self.positions.len();
        RaconteEvent { kind, lines, line_count, text: self.strings.keep_or_null(text), seconds }
    }
}
