//! How a subcommand fails, and how diagnostics reach the terminal.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::builder::styling::{AnsiColor, Style};
use raconte::{CompileError, Diagnostic, Severity, printable};

pub type Outcome = Result<ExitCode, Failure>;

pub enum Failure {
    Diagnostics(Vec<Diagnostic>),
    Message {
        message: String,
        hint: String,
    },
    /// Whoever reads the output has had enough, which is no fault.
    ClosedPipe,
}

impl Failure {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Failure::Message { message: message.into(), hint: hint.into() }
    }

    /// `verb` is "read" or "write".
    pub fn file(verb: &str, path: &Path, error: &io::Error) -> Self {
        Failure::new(
            format!("I can't {verb} `{}`: {error}.", path.display()),
            "Check its name, its folder and its permissions.",
        )
    }

    /// What went wrong first, without its place or hint.
    pub fn summary(&self) -> String {
        match self {
            Failure::ClosedPipe => String::new(),
            Failure::Diagnostics(found) => found.first().map(|first| first.message.clone()).unwrap_or_default(),
            Failure::Message { message, .. } => message.clone(),
        }
    }

    /// In full, with ANSI colours.
    pub fn drawn(&self) -> String {
        match self {
            Failure::ClosedPipe => String::new(),
            Failure::Diagnostics(found) => found.iter().map(Diagnostic::coloured).collect::<Vec<_>>().join("\n\n"),
            Failure::Message { message, hint } => {
                let (red, bold) = (AnsiColor::BrightRed.on_default().bold(), Style::new().bold());
                let (message, hint) = (printable(message), printable(hint));
                format!("{red}error{red:#}{bold}: {message}{bold:#}\n  = {bold}hint{bold:#}: {hint}")
            }
        }
    }

    /// Prints it, and gives the exit status.
    pub fn report(self) -> ExitCode {
        if let Failure::ClosedPipe = self {
            return ExitCode::SUCCESS;
        }
        tell(&self.drawn());
        ExitCode::FAILURE
    }
}

/// A warning of one line, with ANSI colours.
pub fn warning(text: &str) -> String {
    let yellow = AnsiColor::Yellow.on_default().bold();
    format!("{yellow}warning{yellow:#}: {}", printable(text.trim_end()))
}

/// Draws a diagnostic on standard error.
pub fn show(diagnostic: &Diagnostic) {
    tell(&(diagnostic.coloured() + "\n"));
}

/// On standard error, so that a command's output can go to `/dev/stdout`. With that closed, nobody is left to tell.
pub fn tell(message: &str) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        Failure::Diagnostics(
            error.diagnostics().iter().filter(|found| found.severity == Severity::Error).cloned().collect(),
        )
    }
}

impl From<raconte::Error> for Failure {
    fn from(error: raconte::Error) -> Self {
        match error {
            raconte::Error::Story(diagnostic) | raconte::Error::NoSuchTarget(diagnostic) => {
                Failure::Diagnostics(vec![*diagnostic])
            }
            other => Failure::new(other.to_string(), "This is a fault of raconte, not of the story."),
        }
    }
}

impl From<raconte::transcript::Malformed> for Failure {
    fn from((message, hint): raconte::transcript::Malformed) -> Self {
        Failure::new(message, hint)
    }
}

/// For the standard streams. A file's errors go through [`Failure::file`], which names it.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::new(format!("Input or output failed: {error}."), "Check where they are redirected to."),
        }
    }
}
