//! The console for a person at a terminal: colour, wrapping, pace, and a line editor.

mod editor;
mod keyboard;
mod layout;
mod screen;

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::builder::styling::Style;
use raconte::{Cue, Event, Heading, Line};
use textwrap::core::display_width;

use super::console::{Completions, Console};
use super::interrupt;
use super::lines::Lines;
use super::words::Words;
use editor::Editor;
use keyboard::Keyboard;
use layout::{Cast, DIM};
use screen::Screen;

/// The typewriter's time for one column: well ahead of any reader.
const PACE: Duration = Duration::from_millis(6);
/// In columns. A longer line is a whole paragraph, and gets space around it.
const LONGEST_BROKEN_LINE: usize = 100;

pub struct Terminal<'a> {
    screen: Screen,
    source: Source,
    cast: Cast,
    has_typewriter: bool,
    /// Set by a key. Nothing is then delayed until the story next stops for the player.
    is_hurried: bool,
    last: Shown,
    words: &'a Words<'a>,
}

/// What was shown, as far as it bears on the space before the next thing.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Speech,
    /// A line of narration, which the writer may have broken by hand.
    Narration,
    Paragraph,
    Question,
    Other,
}

impl Shown {
    fn of(event: Event<'_>) -> Self {
        match event {
            Event::Line(line) if line.style().question => Shown::Question,
            Event::Line(line) if line.speaker().is_some() => Shown::Speech,
            Event::Line(line) if display_width(line.text()) > LONGEST_BROKEN_LINE => Shown::Paragraph,
            Event::Line(_) => Shown::Narration,
            _ => Shown::Other,
        }
    }

    fn is_set_off_from(self, last: Shown) -> bool {
        match (last, self) {
            (_, Shown::Question) | (Shown::Paragraph, _) => true,
            (Shown::Other, _) | (_, Shown::Other) => false,
            _ => last != self,
        }
    }
}

enum Source {
    Keys(Keyboard, Editor),
    /// Nobody could skip a delay, so there is none.
    Pipe(Lines),
}

impl<'a> Terminal<'a> {
    /// Whether standard output is a terminal that can do all this.
    pub fn is_there() -> bool {
        io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
    }

    pub fn new(has_typewriter: bool, words: &'a Words<'a>) -> io::Result<Self> {
        let source = match io::stdin().is_terminal() {
            true => Source::Keys(Keyboard::new()?, Editor::default()),
            false => Source::Pipe(Lines::new()),
        };
        let (screen, cast) = (Screen::new(), Cast::default());
        Ok(Self { screen, source, cast, has_typewriter, is_hurried: false, last: Shown::Other, words })
    }

    /// `is_new` is false for what the player has seen before, which comes without delay.
    fn present(&mut self, event: Event<'_>, is_new: bool) -> io::Result<()> {
        if self.is_interrupted() {
            return Ok(());
        }
        let (width, last) = (self.screen.width(), std::mem::replace(&mut self.last, Shown::of(event)));
        if self.last.is_set_off_from(last) {
            self.screen.gap()?;
        }
        match event {
            Event::Line(line) => self.line(line, is_new),
            Event::Heading(heading) => self.heading(heading, is_new),
            Event::Options(options) => {
                if last != Shown::Question {
                    self.screen.gap()?;
                }
                self.screen.print(&layout::options(options, width))
            }
            Event::Input(_) => Ok(()),
            Event::End => self.set_off(&layout::ending(self.words.the_end, width)),
            Event::Cue(Cue::Pause(time)) => {
                if is_new {
                    self.wait(time);
                }
                Ok(())
            }
            direction => self.screen.print(&layout::note(&direction.to_string(), DIM, width)),
        }
    }

    fn line(&mut self, line: Line<'_>, is_new: bool) -> io::Result<()> {
        let is_blank = line.text().trim().is_empty();
        if is_blank && line.speaker().is_none() {
            self.screen.gap()?;
        }
        if !is_blank {
            let rows = layout::line(line, &mut self.cast, self.screen.width());
            let rest = if is_new && self.has_typewriter { self.type_out(&rows)? } else { &rows };
            self.screen.print(rest)?;
        }
        if is_new && line.style().cut { self.cut() } else { Ok(()) }
    }

    /// Writes the rows letter by letter, and gives what is left of them when a key is pressed.
    fn type_out<'r>(&mut self, mut rows: &'r str) -> io::Result<&'r str> {
        while let Some(first) = rows.chars().next() {
            // A style is written whole. Nothing else has an escape in it, as the text is printable.
            let length =
                if first == '\x1b' { rows.find('m').map_or(rows.len(), |at| at + 1) } else { first.len_utf8() };
            self.wait(PACE * display_width(&rows[..length]) as u32);
            if self.is_hurried {
                break;
            }
            self.screen.write(&rows[..length])?;
            rows = &rows[length..];
        }
        Ok(rows)
    }

    fn heading(&mut self, heading: Heading<'_>, is_new: bool) -> io::Result<()> {
        let width = self.screen.width();
        if let Some(path) = heading.picture {
            self.screen.print(&layout::note(&format!("[{}: {path}]", self.words.picture), DIM, width))?;
        }
        self.set_off(&layout::card(heading.line.text(), width))?;
        if is_new && !self.is_hurried {
            self.wait(heading.timeout);
            // The key was meant for the card, not for the text after it.
            self.is_hurried = false;
        }
        Ok(())
    }

    fn cut(&mut self) -> io::Result<()> {
        let Source::Keys(keyboard, _) = &mut self.source else { return Ok(()) };
        let sign = layout::note(self.words.press_a_key, DIM, usize::MAX);
        self.screen.rewrite_row(&sign, display_width(&sign))?;
        keyboard.wait_for_key();
        self.is_hurried = false;
        self.screen.rewrite_row("", 0)?;
        self.screen.gap()
    }

    fn wait(&mut self, time: Duration) {
        self.is_hurried = match &mut self.source {
            Source::Keys(keyboard, _) => self.is_hurried || keyboard.is_pressed_within(time),
            Source::Pipe(_) => true,
        };
    }

    fn set_off(&mut self, rows: &str) -> io::Result<()> {
        self.screen.gap()?;
        self.screen.print(rows)?;
        self.screen.gap()
    }
}

impl Console for Terminal<'_> {
    fn show(&mut self, event: Event<'_>) -> io::Result<()> {
        self.present(event, true)
    }

    fn show_again(&mut self, event: Event<'_>) -> io::Result<()> {
        self.present(event, false)
    }

    fn say(&mut self, text: &str) -> io::Result<()> {
        self.screen.print(&layout::note(text, Style::new(), self.screen.width()))
    }

    fn remark(&mut self, text: &str) -> io::Result<()> {
        self.screen.print(&layout::note(text, DIM, self.screen.width()))?;
        self.screen.gap()
    }

    fn warn(&mut self, drawn: &str) {
        // Wrapping would part an excerpt from its caret.
        let wrapped = (!drawn.contains('\n')).then(|| layout::wrap(drawn, "", "  ", self.screen.width()));
        self.screen.warn(wrapped.as_deref().unwrap_or(drawn));
        let _ = self.screen.gap();
    }

    fn read(&mut self, completions: Completions<'_>) -> io::Result<Option<String>> {
        self.is_hurried = false;
        self.screen.gap()?;
        let line = match &mut self.source {
            Source::Keys(keyboard, editor) => editor.read(keyboard, &mut self.screen, completions)?,
            Source::Pipe(lines) => lines.next()?,
        };
        if let Some(line) = &line {
            self.screen.print(&layout::answered(line, self.screen.width()))?;
            self.screen.gap()?;
        }
        Ok(line)
    }

    fn is_attended(&self) -> bool {
        matches!(self.source, Source::Keys(..))
    }

    fn outlasts_story(&self) -> bool {
        self.is_attended()
    }

    fn is_interrupted(&self) -> bool {
        match &self.source {
            Source::Keys(keyboard, _) => keyboard.has_left(),
            Source::Pipe(_) => interrupt::has_come(),
        }
    }
}
