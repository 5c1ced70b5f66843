//! Where a session shows the story and gets its answers; and the plain console, whose output is a transcript's.

use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};

use anstream::adapter::strip_str;
use raconte::{Event, printable};

use super::lines::Lines;
use crate::report::Failure;

/// What can be typed at a prompt. It is worked out only where somebody could press Tab.
pub type Completions<'a> = &'a dyn Fn() -> Vec<String>;

/// The defaults are plain play's. Each console makes text [`printable`] itself.
pub trait Console {
    /// Shows the player's own words, such as the answer to `/help`.
    fn say(&mut self, text: &str) -> io::Result<()>;

    /// Shows a fault that is already drawn, apart from the story.
    fn warn(&mut self, drawn: &str);

    /// The next line, or `None` once the input has run out or the player has left.
    fn read(&mut self, completions: Completions<'_>) -> io::Result<Option<String>>;

    fn show(&mut self, event: Event<'_>) -> io::Result<()> {
        if matches!(event, Event::Input(_)) { Ok(()) } else { self.say(&event.to_string()) }
    }

    /// Shows what the player has seen before, without delay.
    fn show_again(&mut self, event: Event<'_>) -> io::Result<()> {
        self.show(event)
    }

    /// A courtesy that plain play leaves out.
    fn remark(&mut self, _text: &str) -> io::Result<()> {
        Ok(())
    }

    /// Is told that the story has no use for the last line, before the answer to that is shown.
    fn not_understood(&mut self) {}

    /// How play went, or else how keeping something of it did. If both failed, the second is told here.
    fn first_failure(&mut self, played: Result<(), Failure>, kept: Result<(), Failure>) -> Result<(), Failure> {
        if let Ok(()) | Err(Failure::ClosedPipe) = played {
            return kept;
        }
        kept.unwrap_or_else(|also| self.warn(&also.drawn()));
        played
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    /// Whether a person is typing, who should lose nothing to an error or by leaving.
    fn is_attended(&self) -> bool {
        false
    }

    /// Whether it takes commands after an ending.
    fn outlasts_story(&self) -> bool {
        false
    }

    /// Whether the player has broken off, and sees nothing more of the story.
    fn is_interrupted(&self) -> bool {
        false
    }
}

/// The standard streams, without colour, wrapping or delay.
pub struct Plain {
    out: BufWriter<StdoutLock<'static>>,
    lines: Lines,
    typed_by_hand: bool,
}

impl Plain {
    pub fn new() -> Self {
        Self { out: BufWriter::new(io::stdout().lock()), lines: Lines::new(), typed_by_hand: io::stdin().is_terminal() }
    }

    /// The next line, with no prompt and no echo.
    pub fn read_in_silence(&mut self) -> io::Result<Option<String>> {
        if !self.lines.has_one_ready() {
            self.out.flush()?;
        }
        self.lines.next()
    }
}

impl Console for Plain {
    fn say(&mut self, text: &str) -> io::Result<()> {
        writeln!(self.out, "{}", printable(text))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    fn warn(&mut self, drawn: &str) {
        // A fault of standard output shows at its next write, and with standard error closed nobody is left to tell.
        let _ = self.out.flush();
        let _ = writeln!(io::stderr(), "{}", strip_str(drawn));
    }

    fn read(&mut self, _: Completions<'_>) -> io::Result<Option<String>> {
        if self.typed_by_hand {
            self.out.flush()?;
            let _ = write!(io::stderr(), "> ");
            return self.lines.next();
        }
        let line = self.read_in_silence()?;
        if let Some(line) = &line {
            writeln!(self.out, "> {}", printable(line))?;
        }
        Ok(line)
    }

    fn is_attended(&self) -> bool {
        self.typed_by_hand
    }
}
