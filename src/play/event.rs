//! What a story tells its host. Events borrow their text, so pulling one allocates nothing.

use std::fmt;
use std::time::Duration;

use crate::machine::{Offered, Said, constant};
use crate::source::Place;
use crate::story::{self, Colour, Compiled, Emphasis, Finished, LineId, Markup, Side, Store, Style};

/// One thing for the host to show, do or ask.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Narration or speech.
    Line(Line<'a>),
    /// A title, shown alone.
    Heading(Heading<'a>),
    /// The background's picture. It is `None` only when a load or an undo has taken it away.
    Background(Option<&'a str>),
    /// The picture on one side of the text, or `None` to hide it.
    Thumbnail(Side, Option<&'a str>),
    /// The music that plays from now on, round and round, or `None` for silence. The same again changes nothing.
    Music(Option<&'a str>),
    /// A sound to play once.
    Sound(&'a str),
    /// A direction for a game. A host that ignores it loses no text.
    Cue(Cue<'a>),
    /// A statement of code that nothing is bound to run: as it was written, or in ink, with its arguments worked out.
    Call(&'a str),
    /// A command for the game, such as Yarn's `<<fade_out 2>>`, with its expressions filled in.
    Command(&'a str),
    /// The story waits for [`choose`](super::Playthrough::choose) or [`answer`](super::Playthrough::answer).
    Options(Options<'a>),
    /// The story waits for [`answer`](super::Playthrough::answer).
    Input(Input),
    /// The story, or the conversation, is over.
    End,
}

/// What kind of text the story waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A command of a parser game.
    Command,
    /// Any text, such as a name.
    Text,
}

/// A direction for a game.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cue<'a> {
    /// Wait this long before pulling the next event.
    Pause(Duration),
    /// Wait until this actor, or everyone, has done speaking.
    WaitFor(Option<&'a str>),
    /// Wait while this code is true: poll [`still_waiting`](super::Playthrough::still_waiting).
    WaitWhile(&'a str),
    /// Cut all speech short.
    ShutUp,
    /// Whether objects may be used while options are shown.
    AllowObjects(bool),
}

/// A line of the story, or the text of an option.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    story: &'a Compiled,
    source: Option<&'a story::Line>,
    speaker: Option<&'a str>,
    finished: Option<&'a Finished>,
}

impl<'a> Line<'a> {
    /// The words. They may hold line breaks, and are empty for a blank line or an animation without words.
    #[inline]
    pub fn text(self) -> &'a str {
        match self.finished {
            Some(finished) => &finished.text,
            None => self.source.map_or("", |line| constant(self.story, line.text)),
        }
    }

    /// Who speaks, as the story writes it in every language, or `None` for narration.
    pub fn speaker(self) -> Option<&'a str> {
        self.speaker.or_else(|| Some(constant(self.story, self.source?.speaker))).filter(|name| !name.is_empty())
    }

    /// What to show players for the speaker: the name that the translation gives, or else the speaker as written.
    pub fn speaker_name(self) -> Option<&'a str> {
        self.speaker().map(|speaker| self.story.speaker_names.get(speaker).map_or(speaker, String::as_str))
    }

    /// How it is set.
    pub fn style(self) -> Style {
        self.source.map(|line| self.story[line.style].0).unwrap_or_default()
    }

    /// The text in parts, each with its colour.
    pub fn runs(self) -> impl Iterator<Item = (&'a str, Option<Colour>)> {
        let (mut rest, Style { colour, colours_quotations, .. }) = (self.text(), self.style());
        let plain = colour.filter(|_| !colours_quotations || quotation(rest).is_none());
        std::iter::from_fn(move || {
            let (length, colour) = match quotation(rest).filter(|_| colours_quotations) {
                Some((0, end)) => (end, colour),
                Some((start, _)) => (start, plain),
                None => (rest.len(), plain),
            };
            let run;
            (run, rest) = rest.split_at(length);
            (length > 0).then_some((run, colour))
        })
    }

    /// The marked ranges of its text, in the order in which they open.
    pub fn markup(self) -> &'a [Markup] {
        self.finished.map_or(&[], |finished| &finished.markup)
    }

    /// The text in parts, each with its colour and emphasis. Tags for emphasis that stand in the text, as ink's do, are left out,
    /// and `br` is a line break.
    pub fn emphasised(self) -> Vec<(&'a str, Option<Colour>, Emphasis)> {
        let Style { colour, has_inline_tags, .. } = self.style();
        if self.markup().is_empty() && !has_inline_tags {
            return self.runs().map(|(text, colour)| (text, colour, Emphasis::default())).collect();
        }
        let parts = story::emphasised(self.text(), self.markup(), has_inline_tags);
        parts.into_iter().map(|(text, emphasis)| (text, colour, emphasis)).collect()
    }

    /// Its tags: `wave` for yack's `{wave}`, and for `#wave` in ink and Yarn.
    pub fn tags(self) -> &'a [String] {
        let written = || Some(&self.source?.details.as_ref()?.tags);
        self.finished.map(|finished| &finished.tags).or_else(written).map_or(&[], Vec::as_slice)
    }

    /// The id that keys its translation and its voice file. It survives edits elsewhere in the story.
    /// It is empty for a line of a recap that the story no longer has.
    pub fn id(self) -> String {
        let index = self.source.and_then(|line| self.story.lines.0.element_offset(line));
        index.map(|index| self.story.line_id(LineId(index as u32))).unwrap_or_default()
    }

    /// Where it is written.
    pub fn place(self) -> Option<Place> {
        self.source.map(|line| self.story.place(line.span))
    }

    /// The name of the format that it is written in.
    pub fn format(self) -> Option<&'static str> {
        self.story.formats.get(self.source?.span.file.0 as usize).copied()
    }
}

/// The bytes of the first quotation, its marks included.
fn quotation(text: &str) -> Option<(usize, usize)> {
    let start = text.find(['"', '“'])?;
    let mut after = text[start..].char_indices().skip(1);
    after.find(|&(_, c)| c == '"' || c == '”').map(|(at, mark)| (start, start + at + mark.len_utf8()))
}

impl fmt::Debug for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Line").field("speaker", &self.speaker()).field("text", &self.text()).finish()
    }
}

/// A title that is shown alone, until its time is up or the player goes on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Heading<'a> {
    /// Its words.
    pub line: Line<'a>,
    /// How long it stays.
    pub timeout: Duration,
    /// The picture behind it, in place of black.
    pub picture: Option<&'a str>,
}

/// The options of a prompt, in the order in which they are numbered. There is at least one.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub(super) story: &'a Compiled,
    pub(super) pending: &'a [Offered],
    pub(super) withheld: &'a [Offered],
}

impl<'a> Options<'a> {
    /// How many there are.
    pub fn count(self) -> usize {
        self.pending.len()
    }

    /// Each option's text, id and tags.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Line<'a>> {
        self.pending.iter().map(move |option| self.line(option))
    }

    /// The options whose conditions fail, for a host that shows them greyed out. Each comes with its position among
    /// all options, from 0. They cannot be picked, and no number or index counts them.
    pub fn unavailable(self) -> impl ExactSizeIterator<Item = (usize, Line<'a>)> {
        self.withheld.iter().enumerate().map(move |(before, option)| {
            (before + self.pending.partition_point(|other| other.choice < option.choice), self.line(option))
        })
    }

    fn line(self, option: &'a Offered) -> Line<'a> {
        let source = Some(&self.story[self.story[option.choice].line]);
        Line { story: self.story, source, speaker: None, finished: option.finished.as_deref() }
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter().map(Line::text)).finish()
    }
}

impl Said {
    #[inline]
    pub(super) fn view<'a>(&'a self, story: &'a Compiled) -> Line<'a> {
        let source = self.line.map(|line| &story[line]);
        Line { story, source, speaker: self.speaker.as_deref(), finished: self.finished.as_deref() }
    }

    #[inline(always)]
    pub(super) fn event<'a>(&'a self, story: &'a Compiled) -> Event<'a> {
        let line = self.view(story);
        match line.source.and_then(|source| story[source.style].1.as_ref()) {
            Some(story::Heading { timeout_ms, picture }) => Event::Heading(Heading {
                line,
                timeout: Duration::from_millis(*timeout_ms),
                picture: picture.as_deref(),
            }),
            None => Event::Line(line),
        }
    }
}

impl story::Cue {
    pub(super) fn event<'a>(&'a self, story: &'a Compiled, store: &'a Store) -> Event<'a> {
        let pause = |seconds: f64| Cue::Pause(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX));
        Event::Cue(match self {
            story::Cue::Command(text) => return Event::Command(store.values[*text].as_str().unwrap_or_default()),
            story::Cue::Call(text) => return Event::Call(store.values[*text].as_str().unwrap_or_default()),
            story::Cue::PauseIn(seconds) => pause(store.values[*seconds].number().unwrap_or_default()),
            story::Cue::Background(path) => return Event::Background(Some(path)),
            story::Cue::Thumbnail(side, path) => return Event::Thumbnail(*side, path.as_deref()),
            story::Cue::Music(path) => return Event::Music(path.as_deref()),
            story::Cue::Sound(path) => return Event::Sound(path),
            story::Cue::Pause { seconds } => pause(*seconds),
            story::Cue::WaitFor(actor) => Cue::WaitFor(Some(&story[*actor]).filter(|name| !name.is_empty())),
            story::Cue::WaitWhile { code, .. } => Cue::WaitWhile(&story[*code]),
            story::Cue::ShutUp => Cue::ShutUp,
            story::Cue::AllowObjects(allowed) => Cue::AllowObjects(*allowed),
        })
    }
}

/// The event as `raconte play --plain` prints it, without a last line break. Control characters are left as they are.
impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Event::Line(line) => match line.speaker_name() {
                Some(speaker) if !line.text().is_empty() => write!(f, "{speaker}: {}", line.text()),
                _ => f.write_str(line.text()),
            },
            Event::Heading(heading) => write!(f, "[heading: {}]", heading.line.text()),
            Event::Background(path) => write!(f, "[background: {}]", path.unwrap_or("none")),
            Event::Thumbnail(Side::Left, path) => write!(f, "[thumbnail left: {}]", path.unwrap_or("hide")),
            Event::Thumbnail(Side::Right, path) => write!(f, "[thumbnail right: {}]", path.unwrap_or("hide")),
            Event::Music(path) => write!(f, "[music: {}]", path.unwrap_or("stop")),
            Event::Sound(path) => write!(f, "[sound: {path}]"),
            Event::Cue(Cue::Pause(time)) => write!(f, "[pause {}]", time.as_nanos() as f64 / 1e9),
            Event::Cue(Cue::WaitFor(None)) => f.write_str("[waitfor]"),
            Event::Cue(Cue::WaitFor(Some(actor))) => write!(f, "[waitfor {actor}]"),
            Event::Cue(Cue::WaitWhile(code)) => write!(f, "[waitwhile {code}]"),
            Event::Cue(Cue::ShutUp) => f.write_str("[shutup]"),
            Event::Cue(Cue::AllowObjects(allowed)) => {
                write!(f, "[allowobjects {}]", if allowed { "yes" } else { "no" })
            }
            Event::Call(code) => write!(f, "[call: {code}]"),
            Event::Command(text) => write!(f, "[command: {text}]"),
            Event::Options(options) => options.iter().enumerate().try_for_each(|(index, option)| {
                write!(f, "{}{}) {}", if index == 0 { "" } else { "\n" }, index + 1, option.text())
            }),
            Event::Input(_) => Ok(()),
            Event::End => f.write_str("[end]"),
        }
    }
}
