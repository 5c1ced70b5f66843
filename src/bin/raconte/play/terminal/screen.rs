//! Writes to a terminal that may be in raw mode, with colour only where it is wanted.

use std::io::{self, IsTerminal, StdoutLock, Write};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use crossterm::cursor::MoveToColumn;
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};

/// Longer lines of prose are hard to read.
const WIDEST_TEXT: usize = 88;
/// For a terminal that does not tell its size.
const USUAL_COLUMNS: usize = 80;

pub struct Screen {
    out: StdoutLock<'static>,
    has_colour: bool,
    /// Whether the last row was blank, or there was none.
    after_gap: bool,
}

impl Screen {
    pub fn new() -> Self {
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self { out: io::stdout().lock(), has_colour, after_gap: false }
    }

    /// Asked anew each time, so that a resized window is followed.
    pub fn columns(&self) -> usize {
        // On Unix, `size` would start a program each time that the terminal has no answer.
        let told = if cfg!(unix) {
            terminal::window_size().map(|size| size.columns)
        } else {
            terminal::size().map(|size| size.0)
        };
        told.ok().filter(|&columns| columns > 0).map_or(USUAL_COLUMNS, usize::from)
    }

    /// The width to wrap text to.
    pub fn width(&self) -> usize {
        self.columns().saturating_sub(1).clamp(1, WIDEST_TEXT)
    }

    /// Writes part of a row, or several rows, at once.
    pub fn write(&mut self, styled: &str) -> io::Result<()> {
        self.after_gap = false;
        self.out.write_all(self.dressed(styled).replace('\n', "\r\n").as_bytes())?;
        self.out.flush()
    }

    /// Writes whole rows.
    pub fn print(&mut self, styled: &str) -> io::Result<()> {
        self.write(&format!("{styled}\n"))
    }

    /// Leaves one blank row, however often it is asked.
    pub fn gap(&mut self) -> io::Result<()> {
        if !self.after_gap {
            self.write("\n")?;
        }
        self.after_gap = true;
        Ok(())
    }

    /// Replaces the row that the cursor is in.
    pub fn rewrite_row(&mut self, styled: &str, cursor: usize) -> io::Result<()> {
        let (text, cursor) = (self.dressed(styled), cursor.try_into().unwrap_or(u16::MAX));
        crossterm::execute!(self.out, Print('\r'), Print(text), Clear(ClearType::UntilNewLine), MoveToColumn(cursor))
    }

    pub fn warn(&mut self, drawn: &str) {
        let line_end = if io::stderr().is_terminal() { "\r\n" } else { "\n" };
        self.after_gap = false;
        // With standard error closed, there is nobody left to tell.
        let _ = write!(anstream::stderr(), "{}{line_end}", drawn.replace('\n', line_end));
    }

    fn dressed(&self, styled: &str) -> String {
        if self.has_colour { styled.to_owned() } else { strip_str(styled).to_string() }
    }
}
