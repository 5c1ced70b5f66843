//! `--json`: the console for another program, which prints one object a line and nothing else.

use std::io;

use raconte::Event;
use serde::Serialize;
use serde_json::json;

use super::console::{Completions, Console, Plain};
use crate::report::Failure;

pub struct Json(Plain);

impl Json {
    pub fn new() -> Self {
        Self(Plain::new())
    }

    fn print(&mut self, object: impl Serialize) -> io::Result<()> {
        let mut line = String::new();
        for c in serde_json::to_string(&object)?.chars() {
            // JSON lets these stand, but a terminal obeys some, and some readers end a line at the others.
            if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
                line += &format!("\\u{:04x}", c as u32);
            } else {
                line.push(c);
            }
        }
        self.0.say(&line)
    }

    /// Prints an `error` object for each fault.
    pub fn fail(&mut self, failure: &Failure) -> io::Result<()> {
        let errors = match failure {
            Failure::Diagnostics(found) => found.iter().map(|diagnostic| json!(diagnostic)).collect(),
            Failure::Message { message, hint } => vec![json!({ "message": message, "hint": hint })],
            Failure::ClosedPipe => Vec::new(),
        };
        for mut error in errors {
            error["type"] = "error".into();
            self.print(error)?;
        }
        self.flush()
    }
}

impl Console for Json {
    fn say(&mut self, text: &str) -> io::Result<()> {
        self.print(json!({ "type": "message", "text": text }))
    }

    fn show(&mut self, event: Event<'_>) -> io::Result<()> {
        self.print(event)
    }

    fn warn(&mut self, drawn: &str) {
        self.0.warn(drawn);
    }

    fn read(&mut self, _: Completions<'_>) -> io::Result<Option<String>> {
        self.0.read_in_silence()
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
